package remove

import (
	"context"
	"errors"
	"slices"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/trash"
	"github.com/iterative-works/iw/internal/work/driver"
	"github.com/iterative-works/iw/port"
)

// A lead takes its members along, whoever removes it. They go first, so that the lead is
// still there to finish a removal that was killed. The workspace closes before any of
// them moves, since its programs write in them all.

// member is a part of the issue in another repository.
type member struct {
	project.Part
	// removal is nil if it has no worktree that iw can remove. Part.Err then says why.
	removal *removal
}

// inspectMembers first ends their killed removals and undos, since nothing can be seen before that.
func (r *removal) inspectMembers(ctx context.Context) error {
	r.members = nil
	for _, part := range r.project.Members(ctx, r.checkout) {
		if part.Project == nil {
			continue
		}
		killed := PlanRecovery(part.Project, part.Caller(r.caller), r.checkout.Key)
		if len(killed) > 0 {
			killed = plan.Plan{{Says: killed.Lines(), Do: func(ctx context.Context) error {
				_, err := Finish(driver.Apart(ctx), part.Project, part.Caller(r.caller), Target{Key: r.checkout.Key})
				return err
			}}}
		}
		if err := killed.RunUnlessDry(ctx); err != nil {
			return part.Explain(err)
		}
	}
	for _, part := range r.project.Members(ctx, r.checkout) {
		m := member{Part: part}
		if part.Checkout != nil && part.Checkout.BrokenLink() == nil {
			m.removal = newRemoval(part.Project, part.Caller(r.caller), TargetOf(part.Checkout), r.opts)
			m.removal.withLead = true
			if err := m.removal.inspect(ctx); err != nil {
				return part.Explain(err)
			}
			r.lostByPurge = append(r.lostByPurge, m.named(m.removal.lostByPurge)...)
		}
		if !part.ClearedAway() {
			r.members = append(r.members, m)
		}
	}
	return nil
}

// named is the member's work as it is listed beside the lead's.
func (m member) named(items []trash.Item) []trash.Item {
	items = slices.Clone(items)
	for n := range items {
		items[n].Name = m.Name + ": " + items[n].Name
	}
	return items
}

// removable are the members that have a worktree to remove.
func (r *removal) removable() []member {
	return slices.DeleteFunc(slices.Clone(r.members), func(m member) bool { return m.removal == nil })
}

// planMembers follows the lead's cleanup hooks.
func (r *removal) planMembers() (steps plan.Plan) {
	for _, m := range r.members {
		if m.removal == nil {
			steps.Add(func(context.Context) error {
				r.caller.Warn("%s, so nothing is removed there", m.Explain(m.Err))
				return nil
			}, "leave %s out", m.Name)
			continue
		}
		cleanup := m.removal.planCleanup()
		steps.AddLines(func(ctx context.Context) error { return m.Explain(cleanup.Run(plan.Unobserved(ctx))) }, m.lines(cleanup.Lines())...)
	}
	if len(r.removable()) == 0 {
		return steps
	}
	steps.Append(r.project.PlanInterrupt(r.checkout, r.where.Open))
	steps.AddLines(func(ctx context.Context) error {
		return r.whileUnlocked(ctx, func() error { return r.closeWorkspaces(ctx) })
	}, closeLines(r.where.Open)...)
	var lines []string
	for _, m := range r.removable() {
		lines = append(lines, m.lines(m.removal.moveLines())...)
	}
	steps.AddLines(r.removeMembers, lines...)
	return steps
}

func (m member) lines(own []string) (named []string) {
	for _, line := range own {
		named = append(named, "in "+m.Name+", "+line)
	}
	return named
}

func (r *removal) closeWorkspaces(ctx context.Context) error {
	sessions := sessionsIn(ctx, r.where.Open...)
	for _, w := range r.where.Open {
		info := w.Backend.Describe()
		r.caller.Emit(ClosingWorkspace{Backend: info, Name: w.Name})
		if err := w.Backend.Close(ctx, w.Ref); err != nil && !errors.Is(err, port.ErrNotFound) {
			return err
		}
		r.caller.Emit(WorkspaceGone{Backend: info})
	}
	sessions.End()
	return nil
}

// removeMembers takes them as they are now that their programs have ended.
func (r *removal) removeMembers(ctx context.Context) error {
	for _, m := range r.removable() {
		landedAt := r.membersMergedAt[m.ID]
		if r.mergedAt != "" && landedAt == "" {
			return fault.New(trash.CodeReplaced, "%s has joined %s meanwhile, so the issue stays", m.Name, r.checkout.Key).WithHint("Run the command again")
		}
		m.Branch = m.Checkout.Branch
		m.LandedAt = landedAt
		err := r.checkout.Amend(func(record *project.Record) { record.Members = project.WithTies(record.Members, m.Tie) })
		if err == nil {
			err = r.removeMember(ctx, m, landedAt)
		}
		if err != nil {
			failed := fault.From(m.Explain(err))
			return failed.WithHint("%s\nThe workspace is closed. Run the command again to go on, or get it all back with: iw undo %s", failed.Hint, r.checkout.Key)
		}
	}
	return nil
}

func (r *removal) removeMember(ctx context.Context, m member, landedAt string) error {
	opts := r.opts
	opts.NoHooks = true // they have run
	own := newRemoval(m.Project, m.removal.caller, m.removal.target, opts)
	own.withLead = true
	own.mergedAt = landedAt
	own.agreed = m.removal.lostByPurge
	_, err := driver.Run(plan.Unobserved(driver.Apart(ctx)), m.Project, own.caller, driver.Operation{
		Command: "rm",
		Key:     own.target.Key,
		Plan: func(ctx context.Context) (plan.Plan, error) {
			if err := own.inspect(ctx); err != nil {
				return nil, err
			}
			own.callOffPurgeIfNewWork(own.lostByPurge, nil)
			return own.planRemoval(), nil
		},
	})
	if own.purged() {
		forget(ctx, m.Project, own.caller, own.checkout)
	}
	return err
}

// membersReasonToStay is empty once every member has landed, and holds no work.
func (r *removal) membersReasonToStay(ctx context.Context) string {
	r.membersMergedAt = map[string]string{}
	for _, m := range r.members {
		branch, err := m.BranchState(ctx)
		switch {
		case err != nil:
			return "unknown: " + m.Explain(err).Error()
		case branch.HasWorkToLand():
			return "waiting: " + m.Name + " has yet to land"
		case m.removal.callerIsInside() && r.opts.Leave == nil:
			return skippedInside
		case len(m.removal.atRisk()) > 0:
			return "dirty: " + SummariseWork(m.named(m.removal.atRisk()))
		}
		if lasting, err := m.Project.Bases().Lasting(ctx); err != nil || slices.Contains(lasting, m.Checkout.Branch) {
			return "in use: other issues start from its branch in " + m.Name
		}
		r.membersMergedAt[m.ID] = branch.Tip
	}
	return ""
}
