package herdr

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"github.com/iterative-works/iw/internal/adapterkit"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/port"
)

func (b *backend) Create(ctx context.Context, ref port.Ref) (port.Workspace, error) {
	if err := adapterkit.CheckDir(ref); err != nil {
		return port.Workspace{}, err
	}
	ref = b.withSpelledName(ref)
	s, err := b.snapshot(ctx)
	if err != nil {
		return port.Workspace{}, err
	}
	name, err := adapterkit.FreeName(s.all, ref)
	if err != nil {
		return port.Workspace{}, err
	}
	// These calls are not concurrent, on purpose. herdr sleeps for 100 ms when a request
	// does not follow its connection at once, as happens when calls compete for a core.
	if parent := s.parentFor(ref); parent != "" && b.hasNoWorkspace(ctx, ref) {
		reply, err := b.client.callGit(ctx, "worktree", "open", "--workspace", parent, "--path", ref.Dir, "--label", name, "--no-focus")
		_, declined := errors.AsType[refusal](err)
		switch {
		case err == nil && reply.Get("already_open").Bool():
			return port.Workspace{}, adapterkit.Exists(name)
		case err == nil:
			return created(reply, ref), nil
		case !declined && !errors.Is(err, port.ErrNotFound):
			return port.Workspace{}, err
		}
	}
	reply, err := b.client.call(ctx, "workspace", "create", "--cwd", ref.Dir, "--label", name, "--no-focus")
	if err != nil {
		return port.Workspace{}, err
	}
	w := created(reply, ref)
	// Without tokens the workspace is still found by name, as after a restart.
	_ = b.client.setTokens(ctx, w.ID, ownerTokens(ref))
	return w, nil
}

func created(reply gjson.Result, ref port.Ref) port.Workspace {
	return port.Workspace{
		ID: reply.Get("workspace.workspace_id").String(), Name: reply.Get("workspace.label").String(),
		Bound: ref.Tag(), Repo: ref.RepoTag(),
		Panes: []port.Pane{{ID: port.PaneID(reply.Get("root_pane.pane_id").String()), Dir: ref.Dir}},
	}
}

// hasNoWorkspace reports whether `worktree open` would make a new workspace. If a workspace's shell is in the
// folder, or lately was, that command adopts and renames it instead.
func (b *backend) hasNoWorkspace(ctx context.Context, ref port.Ref) bool {
	reply, err := b.client.callGit(ctx, "worktree", "list", "--cwd", ref.Dir)
	return err == nil && hasNoWorkspaceIn(reply, ref.Dir)
}

func hasNoWorkspaceIn(list gjson.Result, dir string) bool {
	return slices.ContainsFunc(list.Get("worktrees").Array(), func(entry gjson.Result) bool {
		return entry.Get("is_linked_worktree").Bool() && entry.Get("open_workspace_id").String() == "" &&
			paths.Real(entry.Get("path").String()) == dir
	})
}

// callGit is call for commands in which herdr runs `git worktree list`. That
// fails now and then while another worktree is being added.
func (c *client) callGit(ctx context.Context, args ...string) (gjson.Result, error) {
	for pause := 20 * time.Millisecond; ; pause *= 2 {
		reply, err := c.call(ctx, args...)
		if !refused(err, "worktree_list_failed") || pause > 100*time.Millisecond || run.Pause(ctx, pause) != nil {
			return reply, err
		}
	}
}

// parentFor is the id of the repository's own workspace, or empty if there is
// none or if nesting could adopt a workspace that sits in the worktree.
func (s snapshot) parentFor(ref port.Ref) string {
	if slices.ContainsFunc(s.all, func(w port.Workspace) bool { return w.SitsIn(ref.Dir) }) {
		return ""
	}
	for _, w := range s.all {
		if w.Repo == ref.RepoTag() && slices.Contains(s.parents, w.ID) {
			return w.ID
		}
	}
	for _, w := range s.all {
		if w.Bound == "" && len(w.Panes) > 0 && inMainCheckout(w.Panes[0].Dir, ref.Repo) {
			return w.ID
		}
	}
	return ""
}

func inMainCheckout(dir, common string) bool {
	for ; filepath.IsAbs(dir) && dir != "/"; dir = filepath.Dir(dir) {
		if admin := git.AdminOf(dir); admin != "" || dir == common {
			return admin == common || dir == common
		}
	}
	return false
}
