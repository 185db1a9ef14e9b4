package trash

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/iterative-works/iw/internal/run"
)

// status lists the work that git status shows. hiddenWork looks inside submodules.
func (c checkout) status(ctx context.Context) ([]Item, error) {
	var warnings strings.Builder
	submodules := "dirty"
	if c.entry != nil { // git would fail on their links
		submodules = "all"
	}
	cmd := c.git("status", "--porcelain", "-z", "--no-renames",
		"--untracked-files=normal", "--ignored=traditional", "--ignore-submodules="+submodules)
	cmd.Env = run.With(cmd.Env, "LC_ALL=C")
	cmd.Stderr = &warnings
	out, err := cmd.Output(ctx)
	if failed, ok := errors.AsType[*run.Error](err); ok {
		failed.Stderr = strings.TrimSpace(warnings.String())
	}
	items := slices.DeleteFunc(parseStatus(split(out, 0)), c.isFinderLitter)
	for _, name := range unreadableFolders(warnings.String(), items) {
		kind := Untracked
		if c.git("check-ignore", "--quiet", "--", "./"+name).Run(ctx) == nil {
			kind = Ignored
		}
		items = append(items, Item{kind, name})
	}
	return items, err
}

// isFinderLitter reports whether an item that git does not track is a .DS_Store, or a new
// folder that holds no other file. The Finder of macOS leaves one in each folder that it shows.
func (c checkout) isFinderLitter(item Item) bool {
	const litter = ".DS_Store"
	if !strings.HasSuffix(item.Name, "/") {
		return (item.Kind == Untracked || item.Kind == Ignored) && filepath.Base(item.Name) == litter
	}
	if item.Kind != Untracked {
		return false
	}
	found := false
	err := filepath.WalkDir(filepath.Join(c.dir, item.Name), func(_ string, d fs.DirEntry, err error) error {
		if err != nil || d.IsDir() {
			return err
		}
		if d.Name() != litter {
			return fs.ErrExist
		}
		found = true
		return nil
	})
	return found && err == nil
}

func parseStatus(records []string) []Item {
	var items []Item
	for _, record := range records {
		if len(record) <= len("XY ") {
			continue
		}
		code := record[:2]
		name := record[3:]
		switch {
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

// unreadableFolders names the folders that git had no permission to read, such as a
// container's database. Git only warns of them, and treats them as empty. Those
// inside a listed folder are left out.
func unreadableFolders(warnings string, listed []Item) (names []string) {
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
