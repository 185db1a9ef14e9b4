package start

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/trash"
	"github.com/iterative-works/iw/internal/ui"
	"github.com/iterative-works/iw/port"
)

// CodeWorktreeExists is a key or a folder that a worktree has already.
const CodeWorktreeExists fault.Code = "worktree_exists"

func (t target) inTheWay(c *project.Checkout) bool {
	return c.Key == t.key || c.Dir == t.dir || c.Branch == t.branch
}

// splitStale takes out of all the registrations that are in the target's way and
// whose folder is gone.
func (t target) splitStale(all []*project.Checkout) (stale, others []*project.Checkout) {
	for _, c := range all {
		if t.inTheWay(c) && c.Missing && !c.Locked && c.BrokenLink() == nil {
			stale = append(stale, c)
		} else {
			others = append(others, c)
		}
	}
	return stale, others
}

// checkFree refuses a key, a folder or a branch that one of others, or anything else, has.
func (t target) checkFree(ctx context.Context, p *project.Project, others []*project.Checkout) error {
	occupied := paths.Exists(t.dir)
	for _, c := range others {
		switch {
		case c.Key != t.key && c.Dir != t.dir && (!occupied || !paths.Same(c.Dir, t.dir)):
		case c.BrokenLink() != nil:
			return c.BrokenLink()
		case c.Missing:
			return fault.New(CodeWorktreeExists, "%s has a locked worktree whose folder is not there: %s", c.Key, c.Dir).
				WithHint("Bring the folder back, or run 'git worktree unlock' on it")
		default:
			return fault.New(CodeWorktreeExists, "Directory %s already exists", filepath.Base(c.Dir)).
				WithHint("Use 'iw open %s' to open existing worktree", c.Key)
		}
	}
	if occupied && t.dir != t.takenBack.Dir {
		return fault.New(trash.CodePathInUse, "Directory %s already exists, and is not a worktree of this repository", filepath.Base(t.dir)).
			WithHint("Move %s away, or change worktree.path", t.dir)
	}
	if holder, held := p.HolderOf(ctx, others, t.branch); held {
		return fault.New(trash.CodeBranchInUse, "Branch '%s' is already checked out at %s", t.branch, holder.Dir).
			WithHint("Work there, or switch that checkout to another branch first")
	}
	return nil
}

// openWorkspaces is one listing of the backend, which saves a start of many keys a
// request for each. The zero value rules nothing out.
type openWorkspaces struct {
	all    []port.Workspace
	listed bool
}

func listOpen(ctx context.Context, backend port.Backend) openWorkspaces {
	all, err := project.Workspaces(ctx, backend)
	return openWorkspaces{all: all, listed: err == nil}
}

func (o openWorkspaces) rulesOut(ref port.Ref) bool {
	_, err := port.Resolve(o.all, ref)
	return o.listed && errors.Is(err, port.ErrNotFound)
}

// checkNoWorkspace also refuses a backend that is down.
func (t target) checkNoWorkspace(ctx context.Context, p *project.Project, open openWorkspaces) error {
	ref := p.Ref(t.key, t.dir)
	if t.workspaceCloses || open.rulesOut(ref) {
		return nil
	}
	taken, err := p.Backend.Exists(ctx, ref)
	if !taken {
		return err
	}
	info := p.Backend.Describe()
	return port.Fail(port.ErrExists, fmt.Sprintf("Use 'iw open %s' to attach to existing %s", t.key, info.Noun),
		"%s %s '%s' already exists", ui.Capitalised(info.Name), info.Noun, ref.Name)
}
