package work

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"sync"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/store"
	"github.com/iterative-works/iw/internal/trash"
	"github.com/iterative-works/iw/port"
)

// Reasons for which an issue is not removed.
const (
	codeMainCheckout    fault.Code = "main_checkout"
	codeInsideWorkspace fault.Code = "inside_workspace"
	codeWorkAtRisk      fault.Code = "work_at_risk"
)

// RemoveOptions are the flags of iw rm.
type RemoveOptions struct {
	// Yes answers the question. Force does too, and also removes a worktree that
	// git cannot read.
	Force, Yes                           bool
	DeleteBranch, Purge, NoHooks, DryRun bool
}

// Remove moves each name's worktree to the trash, and closes its workspace.
func Remove(ctx context.Context, p *Project, names []string, opts RemoveOptions) []Report {
	reports := make([]Report, len(names))
	for n, name := range names {
		report, err := p.remove(ctx, name, opts)
		if report.Key == "" {
			report = p.failure(name, err)
		}
		report.Error = fault.From(err)
		reports[n] = report
	}
	return reports
}

func (p *Project) remove(ctx context.Context, name string, opts RemoveOptions) (Report, error) {
	if err := ctx.Err(); err != nil {
		return Report{}, err
	}
	if !opts.DryRun {
		if report, finished, err := p.finishKilledRemoval(ctx, name, opts); finished || err != nil {
			return report, err
		}
	}
	r, err := p.inspectRemoval(ctx, name, opts)
	if err != nil {
		return Report{}, p.pointToTrash(name, err)
	}
	defer r.release()
	if opts.DryRun {
		return r.showPlan(ctx), nil
	}
	if err := r.consent(ctx); err != nil {
		return r.report(ctx), err
	}
	if agreed, err := r.confirm(ctx); !agreed {
		return r.report(ctx), err
	}
	return r.execute(ctx)
}

// removal is an issue that may be removed, and what is known about it. Every
// operation that removes one goes through inspectRemoval, then looks at atRisk
// or plan, then calls execute, and in any case release.
type removal struct {
	*Project
	opts  RemoveOptions
	issue *Issue
	lock  *store.Lock
	// workspace is nil if none is open.
	workspace *port.Workspace
	work      trash.Work
	// doomed is the work that Purge would destroy.
	doomed []trash.Item
	// landedAt, if set, is the only commit at which the branch may be deleted.
	landedAt string
}

// inspectRemoval finds an issue and the work in it, or refuses. Unless this is a
// dry run, the result holds the key's lock.
func (p *Project) inspectRemoval(ctx context.Context, name string, opts RemoveOptions) (*removal, error) {
	r := &removal{Project: p, opts: opts}
	if err := r.inspect(ctx, name); err != nil {
		r.release()
		return nil, err
	}
	return r, nil
}

func (r *removal) release() {
	if r.lock != nil {
		r.lock.Release()
	}
}

func (r *removal) inspect(ctx context.Context, name string) (err error) {
	var issue *Issue
	if r.opts.DryRun {
		issue, err = r.Find(ctx, name)
	} else {
		issue, r.lock, err = r.Hold(ctx, name)
	}
	if err != nil {
		return err
	}
	r.issue = issue
	if err := r.refusal(ctx); err != nil {
		return err
	}
	var workspace port.Workspace
	var backendErr error
	var wg sync.WaitGroup
	wg.Go(func() { workspace, backendErr = r.workspaceOf(ctx, issue) })
	r.work, err = r.trash().Inspect(ctx, issue.Worktree)
	wg.Wait()

	switch info := r.Backend.Describe(); {
	case errors.Is(backendErr, port.ErrNotFound):
		r.workspace = nil
	case backendErr != nil:
		return backendErr
	case workspace.Current:
		return fault.New(codeInsideWorkspace, "Cannot remove worktree - you are in its %s %s", info.Name, info.Noun).WithHint("%s", info.Leave)
	default:
		r.workspace = &workspace
	}
	if err != nil && (r.opts.Force || issue.Missing) && ctx.Err() == nil {
		r.work, err = trash.Unreadable(err), nil
	}
	if err == nil && r.opts.Purge {
		r.doomed, err = r.trash().WouldLose(ctx, issue.Worktree, r.work, r.opts.DeleteBranch, r.trashPolicy().Discard)
	}
	if err != nil {
		return cmp.Or(ctx.Err(), error(fault.New(fault.Failed, "Failed to check for uncommitted changes: %w", err).
			WithHint("Add --force to move the worktree to the trash as it is")))
	}
	return nil
}

// refusal is what no flag overrides, as far as files can tell.
func (r *removal) refusal(ctx context.Context) error {
	issue := r.issue
	if issue.IsMain {
		return fault.New(codeMainCheckout, "Cannot remove the main checkout: %s", issue.Dir).WithHint("'iw list' shows the worktrees that can be removed")
	}
	if err := r.trash().Check(ctx, issue.Worktree); err != nil {
		return err
	}
	if issue.Missing && !trash.Vacant(issue.Dir) {
		return fault.New(trash.CodeReplaced, "%s now holds something other than the worktree of %s, and was left as it is", issue.Dir, issue.Key).
			WithHint("Move it away, then run 'iw rm %s' again. If it is the worktree, run 'git worktree repair' first", issue.Key)
	}
	return nil
}

// unlocked lets other commands at the issue while a person or a hook takes their
// time, and then looks at it afresh. A hook may well run iw itself.
func (r *removal) unlocked(ctx context.Context, wait func() error) error {
	before := r.issue
	r.release()
	if err := wait(); err != nil {
		return err
	}
	if err := r.inspect(ctx, before.Key); err != nil {
		return err
	}
	if r.issue.Admin != before.Admin || r.issue.Dir != before.Dir {
		return fault.New(trash.CodeReplaced, "%s has become another worktree meanwhile, and was left as it is", before.Key).
			WithHint("Run the command again")
	}
	return nil
}

// inRemovedFolder reports whether the user's shell is about to lose its folder.
func (r *removal) inRemovedFolder() bool { return paths.Within(r.issue.Dir, paths.Real(r.Dir)) }

func (r *removal) folder() string { return filepath.Base(r.issue.Dir) }
