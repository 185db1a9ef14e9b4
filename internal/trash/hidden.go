package trash

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/paths"
)

// flagged is an index entry whose file git has been told not to look at.
type flagged struct {
	Item
	id string
}

// hiddenWork finds what git status does not show: edits to flagged files, and work inside submodules.
func (c checkout) hiddenWork(ctx context.Context) ([]Item, error) {
	out, err := c.git("ls-files", "-z", "-v", "--stage").Output(ctx)
	if err != nil {
		return nil, err
	}
	var files []flagged
	var items []Item
	for _, record := range split(out, 0) {
		// "H 100644 ID STAGE\tNAME". S is skip-worktree, and lower case assume-unchanged.
		about, name, _ := strings.Cut(record, "\t")
		fields := strings.Fields(about)
		if len(fields) != 4 || fields[3] > "0" {
			continue
		}
		tag := fields[0]
		mode := fields[1]
		id := fields[2]
		switch {
		case mode == "160000":
			inside, err := c.inSubmodule(ctx, name)
			if err != nil {
				return nil, err
			}
			items = append(items, inside...)
		case strings.EqualFold(tag, "S"):
			files = append(files, flagged{Item{SkipWorktree, name}, id})
		case unicode.IsLower(rune(tag[0])):
			files = append(files, flagged{Item{AssumeUnchanged, name}, id})
		}
	}
	edits, err := c.editedFiles(ctx, files)
	return append(edits, items...), err
}

// editedFiles picks the files that differ from their index entry. An absent one, as
// outside a sparse checkout, holds no work.
func (c checkout) editedFiles(ctx context.Context, files []flagged) ([]Item, error) {
	var items []Item
	var regular []flagged
	var names []string
	for _, f := range files {
		path := filepath.Join(c.dir, f.Name)
		switch info, err := os.Lstat(path); {
		case err != nil:
		case info.Mode().IsRegular():
			regular = append(regular, f)
			names = append(names, git.QuotePath(f.Name))
		case info.Mode()&fs.ModeSymlink == 0 || !linkIs(path, f.id):
			items = append(items, f.Item)
		}
	}
	if len(regular) == 0 {
		return items, nil
	}
	ids, err := lines(ctx, c.git("hash-object", "--stdin-paths"), names...)
	for i, f := range regular {
		if i >= len(ids) || ids[i] != f.id {
			items = append(items, f.Item)
		}
	}
	return items, err
}

// linkIs reports whether the symbolic link at path has this blob id. git hash-object would follow the
// link.
func linkIs(path, id string) bool {
	target, _ := os.Readlink(path)
	return git.IsBlob([]byte(target), id)
}

// inSubmodule finds the work in the submodule at name, as paths of the worktree.
func (c checkout) inSubmodule(ctx context.Context, name string) ([]Item, error) {
	sub, ok := c.submodule(name)
	if !ok {
		// Git never looks into the folder of a submodule that is not checked out.
		if stray, _ := os.ReadDir(sub.dir); len(stray) > 0 {
			return []Item{{Untracked, name + "/"}}, nil
		}
		return nil, nil
	}
	items, err := gather(
		func() ([]Item, error) { return sub.status(ctx) },
		func() ([]Item, error) { return sub.hiddenWork(ctx) },
	)
	for i := range items {
		items[i].Name = name + "/" + items[i].Name
	}
	for _, op := range operations(sub.gitDir) {
		items = append(items, Item{Operation, op.Name + " in " + name})
	}
	if err == nil && paths.Within(sub.dir, sub.gitDir) { // unpushedModules covers the others
		var only []Item
		only, err = unpushed(ctx, sub.gitDir, name)
		items = append(items, only...)
	}
	return items, err
}
