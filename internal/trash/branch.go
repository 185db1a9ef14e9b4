package trash

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/run"
)

// setting is a line of a branch's section in the repository's config, such as
// its upstream. Git drops the section with the branch.
type setting struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// branchConfig reads the repository's own file afresh, without includes.
func (t *Trash) branchConfig(ctx context.Context, branch string) ([]setting, error) {
	text, err := os.ReadFile(filepath.Join(t.repo.Common, "config"))
	beforeEscapes, _, _ := strings.Cut(branch, `"`)
	if branch == "" || err == nil && !bytes.Contains(text, []byte(beforeEscapes)) {
		return nil, nil
	}
	out, err := plumbing(t.repo.Common, "config", "--local", "-z", "--list").Output(ctx)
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

// setBranchConfig replaces the branch's section. The repository must be locked.
func (c *Claim) setBranchConfig(ctx context.Context, branch string, settings []setting) error {
	common := c.t.repo.Common
	old, err := c.t.branchConfig(ctx, branch)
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

// worktreeUsing is the folder of a worktree that has the branch checked out or is
// rebasing it, other than the one with the admin folder except.
func (t *Trash) worktreeUsing(ctx context.Context, branch, except string) (string, error) {
	all, err := t.repo.Worktrees(ctx)
	if main, ok := t.repo.MainWorktree(ctx); ok {
		all = append(all, main)
	}
	for _, w := range all {
		if w.Branch == branch && w.Admin != except {
			return w.Dir, err
		}
	}
	return "", err
}

// updateBranch is git update-ref for a branch. Unlike a write to a pin, it runs
// the user's hooks. --no-deref keeps a symbolic branch from changing its target.
func (t *Trash) updateBranch(args ...string) run.Cmd {
	return git.Command(t.repo.Common, append([]string{"--git-dir=.", "-c", "core.packedRefsTimeout=5000", "update-ref", "--no-deref"}, args...)...)
}

// deleteBranch deletes the branch only at the commit that is pinned. The
// repository must be locked.
func (c *Claim) deleteBranch(ctx context.Context) error {
	switch user, err := c.t.worktreeUsing(ctx, c.Branch, ""); {
	case err != nil:
		return err
	case user != "":
		return fmt.Errorf("it is checked out in %s", user)
	}
	switch tip, err := c.t.tipOf(ctx, c.Branch); {
	case err != nil:
		return err
	case tip == "":
	case tip != c.Tip:
		return fmt.Errorf("it has moved to %.12s", tip)
	default:
		if err := c.write(ctx, c.t.updateBranch("-d", git.Heads+c.Branch, c.Tip)); err != nil {
			return err
		}
	}
	return c.setBranchConfig(ctx, c.Branch, nil)
}

// createBranch brings back a deleted branch. Its config comes first, so that a
// branch which exists needs nothing more. The repository must be locked.
func (c *Claim) createBranch(ctx context.Context, name string) error {
	if tip, err := c.t.tipOf(ctx, name); err != nil || tip != "" || c.Tip == "" {
		return err
	}
	if err := c.setBranchConfig(ctx, name, c.BranchConfig); err != nil {
		return err
	}
	return c.write(ctx, c.t.updateBranch("-m", "iw undo", git.Heads+name, c.Tip, ""))
}
