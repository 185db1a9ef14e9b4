package trash

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"strconv"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/run"
)

// target is where an entry comes back.
type target struct {
	Dir string `json:"dir"`
	// Admin is the admin folder's name.
	Admin  string `json:"admin"`
	Branch string `json:"branch"`
	Links  []link `json:"links,omitempty"`
}

// targetAt has the entry's old names, and its old path unless to is given.
func (e Entry) targetAt(to string) target {
	return target{Dir: cmp.Or(to, e.Dir), Admin: e.Admin, Branch: e.Branch}
}

// targetFor chooses the entry's old path and branch, and refuses if either is in use. If another folder is
// given in to, it chooses a new branch name instead of refusing.
func (t *Trash) targetFor(ctx context.Context, e Entry, to string) (target, error) {
	var own string // this admin folder is in nobody's way, since a restore first finishes the removal
	if w, ok := t.leftBehind(ctx, e); ok {
		// Finishing the removal records the branch as it is by then.
		tip, err := t.branches.tipOf(ctx, w.Branch)
		if err != nil {
			return target{}, err
		}
		own, e.Branch, e.Tip = w.Admin, w.Branch, tip
	}
	found := e.targetAt(to)
	if err := t.checkPathFree(ctx, e, found.Dir, own); err != nil {
		return found, err
	}
	for n := 1; found.Branch != ""; n++ {
		obstacle, err := t.branches.obstacle(ctx, found.Branch, e.Tip, own)
		if err != nil {
			return found, err
		}
		if obstacle == "" {
			break
		}
		if to == "" {
			return found, cannotRestore(e, CodeBranchInUse, ": branch '%s' %s", e.Branch, obstacle)
		}
		// The prefix keeps the branch from being taken for the issue's own.
		found.Branch = numbered("restored", n) + "-" + e.Branch
	}
	if own != "" {
		return found, nil
	}
	for n := 1; paths.Exists(t.registered(found.Admin)); n++ {
		found.Admin = numbered(e.Admin+"-restored", n)
	}
	return found, nil
}

// checkPathFree says why the entry cannot be restored to dir, if it cannot. The worktree whose
// admin folder is ignored does not count.
func (t *Trash) checkPathFree(ctx context.Context, e Entry, dir, ignored string) error {
	if !Vacant(dir) && !t.cameBack(ctx, e, dir) {
		return cannotRestore(e, CodePathInUse, ": %s is in use", dir)
	}
	if paths.Inside(t.dir, dir) || paths.Inside(t.repo.StateDir(), dir) || paths.Inside(t.registered(""), dir) {
		return cannotRestore(e, CodePathInUse, " into the git folder")
	}
	all, err := t.repo.Worktrees(ctx)
	if err != nil {
		return err
	}
	for _, w := range all {
		if samePath(w.Dir, dir) && !paths.Same(w.Admin, ignored) {
			return cannotRestore(e, CodePathInUse, ": another worktree is registered at %s", w.Dir)
		}
	}
	return nil
}

// cannotRestore is a refusal whose message goes on from "Cannot restore KEY".
func cannotRestore(e Entry, code fault.Code, format string, args ...any) error {
	hint := fmt.Sprintf("Restore it to another folder: iw undo %s --to DIR", run.Quote(e.ID))
	if paths.Exists(e.Files()) {
		hint += "\nOr copy what you need from " + e.Files()
	}
	return fault.New(code, "Cannot restore %s%s", e.Key, fmt.Sprintf(format, args...)).WithHint("%s", hint)
}

// cameBack reports whether dir is the worktree's own folder, which was missing at the removal because its
// disk was unmounted or it had been moved.
func (t *Trash) cameBack(ctx context.Context, e Entry, dir string) bool {
	admin := t.registered(e.Admin)
	if !e.Missing || paths.Exists(e.Files()) || !samePath(git.AdminOf(dir), admin) {
		return false
	}
	if !paths.Exists(admin) {
		return true
	}
	// A new start of the key has been given the same admin name.
	successor, ok := t.repo.WorktreeAt(ctx, admin)
	return ok && !successor.Missing && !paths.Same(successor.Dir, dir)
}

// samePath is paths.Same for paths that need not exist.
func samePath(a, b string) bool {
	if paths.Same(a, b) {
		return true
	}
	return a != "" && paths.Absent(a) && filepath.Base(a) == filepath.Base(b) && samePath(filepath.Dir(a), filepath.Dir(b))
}

func numbered(name string, n int) string {
	if n == 1 {
		return name
	}
	return name + strconv.Itoa(n)
}
