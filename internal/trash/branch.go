package trash

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/run"
)

// branches answers questions about a repository's local branches.
type branches struct{ repo *git.Repo }

// setting is a line of a branch's section in the repository's config, such as
// its upstream. Git drops the section with the branch.
type setting struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// config reads the branch's settings from the repository's own config file, without its includes.
func (b branches) config(ctx context.Context, branch string) ([]setting, error) {
	text, err := os.ReadFile(filepath.Join(b.repo.Common, "config"))
	beforeEscapes, _, _ := strings.Cut(branch, `"`)
	if branch == "" || (err == nil && !bytes.Contains(text, []byte(beforeEscapes))) {
		return nil, nil
	}
	out, err := plumbing(b.repo.Common, "config", "--local", "-z", "--list").Output(ctx)
	var settings []setting
	for _, record := range split(out, 0) {
		key, value, hasValue := strings.Cut(record, "\n")
		if !hasValue {
			value = "true"
		}
		if name, ok := strings.CutPrefix(key, "branch."+branch+"."); ok && !strings.Contains(name, ".") {
			settings = append(settings, setting{name, value})
		}
	}
	return settings, err
}

// worktreeUsing is the folder of a worktree that has the branch checked out or is
// rebasing it. The worktree whose admin folder is ignored does not count.
func (b branches) worktreeUsing(ctx context.Context, branch, ignored string) (string, error) {
	all, err := b.repo.WorktreesWithMain(ctx)
	for _, w := range all {
		if w.Branch == branch && !paths.Same(w.Admin, ignored) {
			return w.Dir, err
		}
	}
	return "", err
}

// update is git update-ref for a branch, with the user's hooks. --no-deref keeps a
// symbolic branch from changing its target.
func (b branches) update(args ...string) run.Cmd {
	return b.repo.Command(append([]string{"-c", "core.packedRefsTimeout=5000", "update-ref", "--no-deref"}, args...)...)
}

// tipOf is the branch's commit, or empty if there is no such branch.
func (b branches) tipOf(ctx context.Context, branch string) (string, error) {
	if branch == "" {
		return "", nil
	}
	return b.repo.Tip(ctx, git.Heads+branch)
}

// obstacle says why a worktree that was removed at tip cannot be restored on the branch, or is empty if it
// can. If the branch has moved, the restored files would look like a revert of its new commits.
// ignored is as for worktreeUsing.
func (b branches) obstacle(ctx context.Context, branch, tip, ignored string) (string, error) {
	if user, err := b.worktreeUsing(ctx, branch, ignored); user != "" || err != nil {
		return "is checked out in " + user, err
	}
	now, err := b.tipOf(ctx, branch)
	if err != nil || now == tip {
		return "", err
	}
	if now != "" {
		return "has moved since", nil
	}
	return b.nameClash(ctx, branch)
}

// nameClash says which branch keeps this one from being created, if any does:
// a and a/b cannot both exist.
func (b branches) nameClash(ctx context.Context, branch string) (string, error) {
	for name := branch; name != "."; name = filepath.Dir(name) {
		clashes, err := lines(ctx, plumbing(b.repo.Common, "for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads/"+name))
		for _, other := range clashes {
			if other == name || name == branch {
				return "clashes with branch '" + other + "'", nil
			}
		}
		if err != nil {
			return "", err
		}
	}
	return "", nil
}

// setBranchConfig replaces the branch's section. The repository must be locked.
func (c *LockedEntry) setBranchConfig(ctx context.Context, branch string, settings []setting) error {
	common := c.t.repo.Common
	old, err := c.t.branches.config(ctx, branch)
	if len(old) > 0 {
		err = c.write(ctx, plumbing(common, "config", "--local", "--remove-section", "branch."+branch))
	}
	for _, s := range settings {
		if err == nil {
			err = c.write(ctx, plumbing(common, "config", "--local", "--add", "--", "branch."+branch+"."+s.Name, s.Value))
		}
	}
	return err
}

// deleteBranch deletes the branch only at the commit that is backed up. The
// repository must be locked.
func (c removal) deleteBranch(ctx context.Context) error {
	switch user, err := c.t.branches.worktreeUsing(ctx, c.Branch, ""); {
	case err != nil:
		return err
	case user != "":
		return fmt.Errorf("it is checked out in %s", user)
	}
	switch tip, err := c.t.branches.tipOf(ctx, c.Branch); {
	case err != nil:
		return err
	case tip == "":
	case tip != c.Tip:
		return fmt.Errorf("it has moved to %.12s", tip)
	default:
		if err := c.write(ctx, c.t.branches.update("-d", git.Heads+c.Branch, c.Tip)); err != nil {
			return err
		}
	}
	return c.setBranchConfig(ctx, c.Branch, nil)
}

// createBranch brings back a deleted branch. Its config and reflog come first, so
// that a branch which exists needs nothing more. The repository must be locked.
func (c restoration) createBranch(ctx context.Context, name string) error {
	if tip, err := c.t.branches.tipOf(ctx, name); err != nil || tip != "" || c.Tip == "" {
		return err
	}
	if err := c.setBranchConfig(ctx, name, c.BranchConfig); err != nil {
		return err
	}
	if err := c.restoreReflog(ctx, name); err != nil {
		return err
	}
	return c.write(ctx, c.t.branches.update("-m", "iw undo", git.Heads+name, c.Tip, ""))
}
