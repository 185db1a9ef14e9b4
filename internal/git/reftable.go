package git

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/iterative-works/iw/internal/paths"
)

// Under reftable, HEAD and the refs of a cherry-pick or revert are no files, so git must be asked.

func usesReftable(common string) bool { return paths.Exists(filepath.Join(common, "reftable")) }

// listHeads has each worktree's branch by its folder, from one git. The branch of a
// detached one is empty. It is nil without reftable, and while another git adds or removes a worktree.
func (r *Repo) listHeads(ctx context.Context) map[string]string {
	if !usesReftable(r.Common) {
		return nil
	}
	fields, err := fieldsOf(ctx, r.Command("worktree", "list", "--porcelain", "-z"))
	if err != nil {
		return nil
	}
	heads := map[string]string{}
	var dir string
	for _, field := range fields {
		switch name, value, _ := strings.Cut(field, " "); name {
		case "worktree":
			dir = value
		case "branch":
			heads[dir] = shortBranch(value)
		case "detached":
			heads[dir] = ""
		}
	}
	return heads
}

// hasTableRef reports whether the worktree's own reftable has a ref such as REVERT_HEAD.
// It asks git only if a table has the name's end: the start is shared with the name before.
func (w Worktree) hasTableRef(name string) bool {
	const shared = len("RE")
	dir := filepath.Join(w.Admin, "reftable")
	tables, _ := os.ReadDir(dir)
	mentioned := slices.ContainsFunc(tables, func(table os.DirEntry) bool {
		data, _ := paths.Read(filepath.Join(dir, table.Name()))
		return bytes.Contains(data, []byte(name[shared:]))
	})
	if !mentioned {
		return false
	}
	// Without a work tree, since the folder may be gone.
	cmd := Command(w.Admin, "--git-dir=.", "show-ref", "--exists", name)
	return cmd.Run(context.Background()) == nil
}
