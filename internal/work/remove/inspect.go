package remove

import (
	"context"
	"slices"
	"sync"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/trash"
	"github.com/iterative-works/iw/internal/work/driver"
	"github.com/iterative-works/iw/port"
)

// CodeInsideWorkspace is a removal from the very workspace that it would close.
const CodeInsideWorkspace fault.Code = "inside_workspace"

// kindAgent is work that no file shows: an agent in the middle of its turn.
const kindAgent trash.Kind = "agent"

// removal is a checkout that may be removed, and what is known about it.
type removal struct {
	project *project.Project
	caller  *op.Caller
	trash   *trash.Trash
	target  Target
	opts    Options

	// These are set by inspect.
	checkout  *project.Checkout
	untrusted bool
	// where has all its workspaces. workspace is the main one, or nil if none is open.
	where     project.Whereabouts
	workspace *port.Workspace
	work      trash.Work
	// lostByPurge is the work that Purge would destroy.
	lostByPurge []trash.Item
	// leadsAgents are those at work in a member that is removed by itself.
	leadsAgents []string
	report      project.Report

	// mergedAt, if set, is the only commit at which the branch may be deleted.
	mergedAt string
	// agreed is lostByPurge as it was for the question.
	agreed []trash.Item
	// members are a lead's. membersMergedAt is mergedAt for each, by the ID of its tie.
	members         []member
	membersMergedAt map[string]string
	// withLead is set for a member whose lead goes too.
	withLead bool
	// stacks are the docker compose projects that were stopped.
	stacks []string
}

func newRemoval(p *project.Project, caller *op.Caller, target Target, opts Options) *removal {
	return &removal{project: p, caller: caller, trash: trash.Of(p.Repo), target: target, opts: opts, report: p.Failure(target.Key, nil)}
}

// inspect looks at the checkout afresh and finds the work in it, or refuses.
func (r *removal) inspect(ctx context.Context) error {
	c, err := r.target.Checkout(ctx, r.project)
	if err != nil {
		return err
	}
	r.checkout = c
	r.untrusted = r.project.Untrusted(ctx, c)
	if err := r.checkRemovable(ctx); err != nil {
		return err
	}
	var wg sync.WaitGroup
	wg.Go(func() { r.where = r.project.Locate(ctx, c) })
	workErr := r.findWork(ctx)
	wg.Wait()

	r.workspace = r.where.First()
	switch {
	case r.where.Err != nil:
		return r.where.Err
	case r.where.Current() != nil && r.opts.Leave == nil:
		info := r.where.Current().Backend.Describe()
		return fault.New(CodeInsideWorkspace, "Cannot remove worktree - you are in its %s %s", info.Name, info.Noun).
			WithHint("%s\nOr add --leave, which takes you to another %s and finishes from there", info.Leave, info.Noun)
	case ctx.Err() != nil:
		return ctx.Err()
	case workErr != nil:
		return fault.New(fault.Failed, "Failed to check for uncommitted changes: %w", workErr).
			WithHint("Add --force to move the worktree to the trash as it is")
	}
	if err := r.inspectMembers(ctx); err != nil {
		return err
	}
	r.leadsAgents = nil
	if !r.withLead {
		r.leadsAgents = r.project.BusyLead(ctx, c)
	}
	r.report = r.project.Report(c, r.workspace)
	r.report.Removal = &project.RemovalReport{Work: append([]trash.Item{}, r.atRisk()...)}
	return nil
}

// checkRemovable refuses what no flag overrides, as far as files can tell.
func (r *removal) checkRemovable(ctx context.Context) error {
	c := r.checkout
	if c.IsMain {
		return fault.New(project.CodeMainCheckout, "Cannot remove the main checkout: %s", c.Dir).WithHint("'iw list' shows the worktrees that can be removed")
	}
	if c.RecordErr != nil {
		return c.RecordErr
	}
	if err := r.trash.Check(ctx, c.Worktree); err != nil {
		return err
	}
	if c.Missing && !trash.Vacant(c.Dir) {
		return fault.New(trash.CodeReplaced, "%s now holds something other than the worktree of %s, and was left as it is", c.Dir, c.Key).
			WithHint("Move it away, then run 'iw rm %s' again. If it is the worktree, run 'git worktree repair' first", c.Key)
	}
	return c.BrokenLink()
}

func (r *removal) findWork(ctx context.Context) (err error) {
	c := r.checkout
	r.work, err = r.trash.Inspect(ctx, c.Worktree)
	if err != nil && !r.opts.Force && !c.Missing {
		return err
	}
	if err != nil {
		r.work = trash.Unreadable(err)
	}
	if !r.opts.Purge {
		return nil
	}
	r.lostByPurge, err = r.trash.WouldLose(ctx, c.Worktree, r.work, r.opts.DeleteBranch, r.project.Config.Trash.Discard)
	return err
}

// atRisk is what the user is asked about. A folder that is gone has nothing left
// to be asked about, unless its admin folder is to be destroyed too.
func (r *removal) atRisk() []trash.Item {
	var items []trash.Item
	if r.opts.Purge {
		items = slices.Clone(r.lostByPurge)
	} else if !r.checkout.Missing {
		items = r.work.AtRisk()
	}
	for _, m := range r.removable() {
		if !r.opts.Purge { // lostByPurge has the members' too
			items = append(items, m.named(m.removal.atRisk())...)
		}
	}
	for _, phrase := range slices.Concat(r.checkout.BusyAgents(r.workspace), r.leadsAgents) {
		items = append(items, trash.Item{Kind: kindAgent, Name: phrase})
	}
	return items
}

// whileUnlocked waits for a person or a hook, and then looks at the checkout afresh.
func (r *removal) whileUnlocked(ctx context.Context, wait func() error) error {
	before := r.checkout
	if err := driver.Unlocked(ctx, wait); err != nil {
		return err
	}
	if err := r.inspect(ctx); err != nil {
		return err
	}
	if r.checkout.Admin != before.Admin || r.checkout.Dir != before.Dir {
		return fault.New(trash.CodeReplaced, "%s has become another worktree meanwhile, and was left as it is", before.Key).
			WithHint("Run the command again")
	}
	if !r.withLead { // the lead has asked about the work of all, and judges for all
		r.callOffPurgeIfNewWork(r.lostByPurge, nil)
	}
	return nil
}

// callerIsInside reports whether the user's shell is about to lose its folder.
func (r *removal) callerIsInside() bool {
	return paths.Inside(r.checkout.Dir, paths.Real(r.project.Dir))
}
