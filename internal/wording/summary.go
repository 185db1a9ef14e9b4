package wording

import (
	"fmt"
	"strings"

	"github.com/iterative-works/iw/internal/work/list"
)

// Summary is the line of iw summary, or empty. For tmux, each count has a background of its
// own, so that it can be read on a status line of any colour.
func Summary(s list.Summary, forTmux bool) string {
	const urgent, done, busy = "fg=brightwhite,bg=red,bold", "fg=brightwhite,bg=blue,bold", "fg=black,bg=yellow"
	var parts []string
	add := func(count int, word, style string) {
		switch {
		case count == 0:
		case forTmux:
			parts = append(parts, fmt.Sprintf("#[%s]%d %s#[default]", style, count, word))
		default:
			parts = append(parts, fmt.Sprintf("%d %s", count, word))
		}
	}
	add(s.Blocked, "blocked", urgent)
	add(s.Parked, "parked", urgent)
	add(s.Failed, "failed", urgent)
	add(s.Ready, "ready", done)
	add(s.New, "new", done)
	add(s.Working, "working", busy)
	add(s.Unknown, "unknown", busy)
	return strings.Join(parts, ", ")
}
