// Package merge is iw merge: it lands an issue's branch on its local base, and removes the issue.
// It also has the steps that follow any landing, for iw pr merge and iw prune.
package merge

import (
	"context"
	"fmt"
	"slices"

	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/work/check"
	"github.com/iterative-works/iw/internal/work/driver"
	"github.com/iterative-works/iw/internal/work/remove"
)

// Options are the flags that iw merge and iw pr merge share.
type Options struct {
	Yes, NoHooks bool
	// Checked, if set, is a commit that has just passed hooks.check. Only that one lands, only on
	// a base that it contains, and the check is not run again.
	Checked string
	// Leave is as in remove.Options.
	Leave *remove.Deferred
}

func (o Options) removal() remove.Options {
	return remove.Options{NoHooks: o.NoHooks, Leave: o.Leave}
}

// Request is how to merge.
type Request struct {
	Options
	Method project.MergeMethod
	// Message is for a merge or squash commit. If empty, iw writes one.
	Message string
	// Keep leaves the worktree, its branch and its workspace in place.
	Keep bool
}

// merge is one run of iw merge.
type merge struct {
	project *project.Project
	caller  *op.Caller
	req     Request

	// These are set by plan. The removal is nil under Keep.
	issue   *project.Checkout
	before  project.Report
	landing *landing
	removal *remove.Merged
}

// Merge lands an issue's branch on its local base, and then removes the issue as prune
// would. The report's Merge is set once the branch has landed, even if the removal then fails.
func Merge(ctx context.Context, p *project.Project, caller *op.Caller, target remove.Target, req Request) (project.Report, error) {
	m := &merge{project: p, caller: caller, req: req, before: p.Failure(target.Key, nil)}
	planned, err := driver.Run(ctx, p, caller, driver.Operation{
		Command: "merge",
		Key:     target.Key,
		// A killed removal may not have been a merge's, so finishing it is no success.
		Recover: func(context.Context) (plan.Plan, error) { return remove.PlanRecovery(p, caller, target.Key), nil },
		Plan:    func(ctx context.Context) (plan.Plan, error) { return m.plan(ctx, target) },
	})
	if len(planned) > 0 {
		report := m.report()
		report.Plan = planned
		return report, err
	}
	if m.landing == nil || !m.landing.done {
		return m.before, err
	}
	report := m.report()
	report.Merge.Commit = &m.landing.result
	if err != nil {
		return report, fmt.Errorf("'%s' has landed on %s, but its removal failed: %w", m.issue.Branch, m.landing.branch, err)
	}
	return report, nil
}

func (m *merge) report() project.Report {
	report := m.before
	if m.removal != nil {
		report = m.removal.Report()
	}
	if m.landing != nil {
		report.Merge = &project.MergeReport{Base: m.landing.branch, Method: m.req.Method}
	}
	return report
}

func (m *merge) plan(ctx context.Context, target remove.Target) (_ plan.Plan, err error) {
	if m.issue, err = target.Checkout(ctx, m.project); err != nil {
		return nil, err
	}
	work, err := m.inspectWork(ctx)
	if err != nil {
		return nil, err
	}
	// The result is made first, so that no question is asked and no check is run before a conflict.
	if m.landing, err = inspectLanding(ctx, m.project, m.issue, m.req); err != nil {
		return nil, err
	}
	preparation, err := m.planQuestionsAndCheck(ctx, work)
	if err != nil {
		return nil, err
	}
	attempts, err := PlanOtherAttempts(ctx, m.project, m.caller, m.issue, m.req.Options)
	if err != nil {
		return nil, err
	}
	removal, err := m.planRemoval(ctx)
	return slices.Concat(preparation, m.planLanding(), attempts, removal), err
}

func (m *merge) planQuestionsAndCheck(ctx context.Context, work looseWork) (plan.Plan, error) {
	warnOfKept(m.caller, m.issue, m.landing.destination)
	checks, err := m.planCheck(ctx)
	if err != nil {
		return nil, err
	}
	return slices.Concat(m.planLeftOutQuestion(work), m.planParentQuestion(), m.planGuessQuestion(), checks), nil
}

// planCheck runs hooks.check on the commit that is to land. It skips the check if the base has the work already.
func (m *merge) planCheck(ctx context.Context) (plan.Plan, error) {
	if m.req.Checked != "" && m.req.Checked != m.landing.tip {
		return nil, m.landing.branchMoved()
	}
	if m.req.NoHooks || m.req.Checked != "" || m.landing.needless() {
		return nil, nil
	}
	var result check.Result
	steps, err := check.Plan(ctx, m.project, m.caller, m.issue, &result)
	if len(steps) == 0 {
		return nil, err
	}
	steps.AddLines(func(context.Context) error {
		if result.Commit != m.landing.tip {
			return m.landing.branchMoved()
		}
		return nil
	})
	return steps, err
}

// planLanding lets go of the issue's lock, since git runs the post-merge hook, which may well run iw.
func (m *merge) planLanding() (steps plan.Plan) {
	land := func(ctx context.Context) error { return m.landing.land(ctx, m.caller) }
	steps.AddLines(unlocked(land), m.landing.line())
	return steps
}

func (m *merge) planRemoval(ctx context.Context) (steps plan.Plan, err error) {
	if m.req.Keep {
		return nil, nil
	}
	m.removal, steps, err = PlanRemoval(ctx, m.project, m.caller, HandOver{Parent: m.issue, Tip: m.landing.tip, Onto: m.landing.newBase}, m.req.Options)
	return steps, err
}

// PlanRemoval removes an issue that has landed, after giving its base to the issues stacked on it.
// If the worktree has to stay, the plan only says why.
func PlanRemoval(ctx context.Context, p *project.Project, caller *op.Caller, h HandOver, opts Options) (removal *remove.Merged, steps plan.Plan, err error) {
	if removal, err = remove.InspectMerged(ctx, p, caller, p.Bases(), h.Parent, h.Tip, opts.removal()); err != nil {
		return removal, nil, err
	}
	if reason := removal.Report().Skipped; reason != "" {
		steps.Add(func(context.Context) error { return nil }, "keep the worktree (%s)", reason)
		return removal, steps, nil
	}
	children, err := PlanHandOver(ctx, p, caller, h)
	if err != nil {
		return removal, nil, err
	}
	steps, err = removal.Plan(ctx)
	return removal, slices.Concat(children, steps), err
}

// unlocked is a step that lets go of the issue's lock, to wait for a person, a hook or another issue's lock.
func unlocked(step func(context.Context) error) func(context.Context) error {
	return func(ctx context.Context) error {
		return driver.Unlocked(ctx, func() error { return step(ctx) })
	}
}
