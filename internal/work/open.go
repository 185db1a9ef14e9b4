package work

import (
	"context"
	"errors"
	"path/filepath"
	"slices"

	"github.com/iterative-works/iw/hooks"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/port"
)

// Open focuses an issue's workspace, and creates it first if it is absent. The
// empty name is the current worktree.
func Open(ctx context.Context, p *Project, name string, opts LaunchOptions) []Report {
	l := launcher{Project: p, opts: opts}
	return l.arrive(ctx, []arrival{l.openByName(ctx, name)})
}

// OpenAll brings back the workspaces that iw opened and has not closed. It focuses none.
func OpenAll(ctx context.Context, p *Project, opts LaunchOptions) ([]Report, error) {
	issues, err := p.Issues(ctx)
	if err != nil {
		return nil, err
	}
	opts.NoFocus, opts.quiet = true, true
	l := launcher{Project: p, opts: opts}
	var arrivals []arrival
	for _, issue := range issues {
		if issue.record.Open && !issue.Missing {
			arrivals = append(arrivals, l.openByName(ctx, issue.Key))
		}
	}
	if len(arrivals) == 0 {
		p.UI.Say("No workspace of %s was open", p.Name)
	}
	return l.arrive(ctx, arrivals), nil
}

func (l launcher) openByName(ctx context.Context, name string) (a arrival) {
	issue, lock, err := l.Hold(ctx, name)
	if fault.Is(err, CodeNotFound) {
		if a, found := l.orphan(ctx, name); found {
			return a
		}
	}
	if err != nil {
		return arrival{name: name, err: err}
	}
	defer lock.Release()
	a, err = l.open(ctx, issue)
	a.name, a.err = issue.Key, err
	return a
}

// orphan finds a workspace that has outlived its worktree. It keeps the key from
// being started, so the user must be able to get to it.
func (l launcher) orphan(ctx context.Context, name string) (arrival, bool) {
	key, _ := l.parseKey(name)
	dir := paths.Real(l.Config.Worktree.Dir(l.Repo.Root(), l.Name, key))
	issue := &Issue{Key: key, Worktree: git.Worktree{Dir: dir, Missing: true}, Ref: l.ref(key, dir)}
	workspace, err := l.workspaceOf(ctx, issue)
	if err != nil {
		return arrival{}, false
	}
	return arrival{name: key, err: l.outlived(issue, workspace)}, true
}

// outlived is the error for a workspace whose folder is gone. It cannot just
// point to iw start, which would point back here.
func (p *Project) outlived(issue *Issue, workspace port.Workspace) error {
	info := p.Backend.Describe()
	return fault.New(CodeNotFound, "Worktree not found: %s, though %s '%s' is open", filepath.Base(issue.Dir), info.Noun, workspace.Name).
		WithHint("Get there with: %s\nOnce it is closed, 'iw start %s' creates a new worktree", info.Reach(workspace), issue.Key)
}

// open needs the key's lock.
func (l launcher) open(ctx context.Context, issue *Issue) (arrival, error) {
	if issue.Missing {
		if workspace, err := l.workspaceOf(ctx, issue); err == nil {
			return arrival{}, l.outlived(issue, workspace)
		}
		return arrival{}, l.notFound(issue.Key)
	}
	if paths.Exists(l.journal(issue.Key).Path) {
		if err := l.prepare(ctx, "hooks", "panes", "agents"); err != nil {
			return arrival{}, err
		}
		a, finished, err := l.finishKilledStart(ctx, issue.Key)
		if finished || err != nil {
			return a, err
		} else if !paths.Exists(issue.Dir) {
			return a, l.notFound(issue.Key)
		}
	}
	workspace, err := l.workspaceOf(ctx, issue)
	fresh := errors.Is(err, port.ErrNotFound)
	if err != nil && !fresh {
		return arrival{}, err
	}
	if !fresh {
		if handed, err := l.handToAgent(ctx, issue, workspace); handed || err != nil {
			return arrival{issue: issue, workspace: &workspace}, err
		}
	}
	if err := l.prepareToOpen(ctx, issue, fresh); err != nil {
		return arrival{}, err
	}
	if fresh {
		noun := l.Backend.Describe().Noun
		l.UI.Say("Creating %s '%s' for existing worktree...", noun, issue.Ref.Name)
		if workspace, err = l.Backend.Create(ctx, issue.Ref); err != nil {
			return arrival{}, err
		}
		l.UI.Say("%s created", capitalised(noun))
	}
	a := arrival{issue: issue, workspace: &workspace}
	if !issue.IsMain && !issue.record.Open {
		if err := issue.amend(func(r *record) { r.Open = true }); err != nil {
			return a, err
		}
	}
	if l.opts.quiet && !l.opts.NoHooks && !issue.record.Stranger {
		if l.action, err = l.resumption(ctx, issue, workspace); err != nil {
			return a, err
		}
	}
	a.launched, err = l.launch(ctx, issue, workspace, fresh)
	return a, err
}

// prepareToOpen asks for consent only if something is going to run.
func (l *launcher) prepareToOpen(ctx context.Context, issue *Issue, fresh bool) error {
	if issue.record.Stranger && !l.opts.NoHooks {
		vouched, err := l.vouch(ctx, issue.Key, l.opts)
		if err != nil || !vouched {
			l.cfg = l.Config
			return err
		}
	}
	var needed []string
	if wantsSetup(issue, fresh) {
		needed = append(needed, "hooks.setup")
	}
	if fresh || l.opts.quiet {
		needed = append(needed, "panes")
	}
	if l.opts.Prompt != nil || l.opts.Agent != "" {
		needed = append(needed, "hooks.action", "agents")
	}
	if err := l.prepare(ctx, needed...); err != nil {
		return err
	}
	if issue.record.Stranger && !l.opts.NoHooks {
		head, err := git.Commit(ctx, issue.Dir, "HEAD")
		if err == nil {
			err = l.furnish(ctx, issue, head)
		}
		if err == nil {
			err = issue.amend(func(r *record) { r.Stranger = false })
		}
		if err != nil {
			return err
		}
	}
	if wantsSetup(issue, fresh) || fresh {
		return l.ready(ctx, issue)
	}
	return nil
}

// wantsSetup reports whether setup is still to run. A worktree that iw did not
// make, and that somebody already has a workspace for, counts as set up.
func wantsSetup(issue *Issue, fresh bool) bool {
	state := issue.site().Setup().State
	if state == hooks.SetupNone {
		return !issue.IsMain && (fresh || issue.record.Made)
	}
	return slices.Contains([]hooks.SetupState{hooks.SetupPending, hooks.SetupFailed}, state)
}

// workspaceOf is the issue's workspace as it is now, or port.ErrNotFound.
func (p *Project) workspaceOf(ctx context.Context, issue *Issue) (port.Workspace, error) {
	all, err := p.workspaces(ctx)
	if err != nil {
		return port.Workspace{}, err
	}
	return port.Resolve(all, issue.Ref)
}
