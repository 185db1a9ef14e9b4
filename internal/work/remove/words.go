package remove

import (
	"fmt"
	"strings"

	"github.com/iterative-works/iw/internal/trash"
	"github.com/iterative-works/iw/internal/ui"
)

func kindWords(kind trash.Kind) string {
	switch kind {
	case trash.Operation:
		return "in progress"
	case trash.Commit:
		return "commit on no branch"
	case trash.Submodule:
		return "unpushed submodule"
	default:
		return strings.ReplaceAll(string(kind), "_", "-")
	}
}

// ListWork has a line for each item. No kind can crowd another off the screen.
func ListWork(items []trash.Item) string {
	const shown = 20
	var lines []string
	kinds, names := groupWork(items)
	for _, kind := range kinds {
		for _, name := range names[kind][:min(shown, len(names[kind]))] {
			lines = append(lines, "  "+kindWords(kind)+": "+name)
		}
		if more := len(names[kind]) - shown; more > 0 {
			lines = append(lines, fmt.Sprintf("  %s: and %d more", kindWords(kind), more))
		}
	}
	return strings.Join(lines, "\n")
}

// SummariseWork is one line, such as "edited a.txt, b.txt; untracked c.txt".
func SummariseWork(items []trash.Item) string {
	var parts []string
	kinds, names := groupWork(items)
	for _, kind := range kinds {
		if kind == trash.Operation {
			parts = append(parts, ui.FirstFew(names[kind])+" in progress")
		} else {
			parts = append(parts, kindWords(kind)+" "+ui.FirstFew(names[kind]))
		}
	}
	return strings.Join(parts, "; ")
}

func groupWork(items []trash.Item) (kinds []trash.Kind, names map[trash.Kind][]string) {
	names = map[trash.Kind][]string{}
	for _, item := range items {
		if names[item.Kind] == nil {
			kinds = append(kinds, item.Kind)
		}
		names[item.Kind] = append(names[item.Kind], ui.QuoteIfMultiline(item.Name))
	}
	return kinds, names
}
