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

// UsesReftable reports whether a git folder keeps its refs in reftable format rather than in files.
func UsesReftable(gitDir string) bool { return paths.IsDir(filepath.Join(gitDir, "reftable")) }

// listHeads asks one git for each worktree's branch, by folder. A detached worktree has an empty branch.
// The result is nil without reftable, and if git fails because another git is adding or removing a
// worktree.
func (r *Repo) listHeads(ctx context.Context) map[string]string {
	if !UsesReftable(r.Common) {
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

// hasTableRef reports whether the worktree's reftable has a ref such as REVERT_HEAD. Git gives the answer,
// but is asked only if the name occurs in a table. Its first letters may be missing there, because a table
// omits what a name shares with the one before it.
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
