package trash

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/iterative-works/iw/internal/run"
)

// status leaves the inside of submodules to hidden, which names their files.
func status(ctx context.Context, dir string) ([]Item, error) {
	var warnings strings.Builder
	cmd := inCheckout(dir, "status", "--porcelain", "-z", "--no-renames",
		"--untracked-files=normal", "--ignored=traditional", "--ignore-submodules=dirty")
	cmd.Env, cmd.Stderr = run.With(cmd.Env, "LC_ALL=C"), &warnings
	out, err := cmd.Output(ctx)
	if failed, ok := errors.AsType[*run.Error](err); ok {
		failed.Stderr = strings.TrimSpace(warnings.String())
	}
	items := parseStatus(split(out, 0))
	for _, name := range unopened(warnings.String(), items) {
		kind := Untracked
		if inCheckout(dir, "check-ignore", "--quiet", "--", "./"+name).Run(ctx) == nil {
			kind = Ignored
		}
		items = append(items, Item{kind, name})
	}
	return items, err
}

func parseStatus(records []string) []Item {
	var items []Item
	for _, record := range records {
		if len(record) <= len("XY ") {
			continue
		}
		switch code, name := record[:2], record[3:]; {
		case code == "##":
		case code == "??":
			items = append(items, Item{Untracked, name})
		case code == "!!":
			items = append(items, Item{Ignored, name})
		case code == "AA" || code == "DD" || strings.Contains(code, "U"):
			items = append(items, Item{Conflicted, name})
		default:
			if code[0] != ' ' {
				items = append(items, Item{Staged, name})
			}
			if code[1] != ' ' {
				items = append(items, Item{Edited, name})
			}
		}
	}
	return items
}

// unopened names the folders that git may not read, such as a container's
// database, and that lie in none that it listed. It only warns of them, and then
// takes them for empty.
func unopened(warnings string, listed []Item) (names []string) {
	if warnings == "" {
		return nil
	}
	for _, found := range regexp.MustCompile(`(?ms)^warning: could not open directory '(.*?/)': `).FindAllStringSubmatch(warnings, -1) {
		name := found[1]
		if !slices.Contains(names, name) && !slices.ContainsFunc(listed, func(i Item) bool {
			return strings.HasSuffix(i.Name, "/") && strings.HasPrefix(name, i.Name)
		}) {
			names = append(names, name)
		}
	}
	return names
}
