// Package merge ends an issue's work: iw merge lands its branch, and iw prune
// removes those that have landed.
package merge

import (
	"context"
	"fmt"
	"slices"

	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/work/remove"
)

// Options are the flags that iw prune and iw merge share.
type Options struct {
	Yes, NoHooks, DryRun bool
	// Leave is as in remove.Options.
	Leave *remove.Deferred
}

func (o Options) removal() remove.Options {
	return remove.Options{NoHooks: o.NoHooks, Leave: o.Leave}
}

// MergeOptions are the flags of iw merge.
type MergeOptions struct {
	Options
	Method project.MergeMethod
	// Message is for a merge or squash commit. If empty, iw writes one.
	Message string
	Keep    bool
}

// merge is one run of iw merge.
type merge struct {
	project *project.Project
	caller  *op.Caller
	opts    MergeOptions
	name    string

	// These are set by plan. The removal is nil under Keep.
	checkout *project.Checkout
	before   project.Report
	landing  *landing
	removal  *remove.Merged
}

// Merge lands a checkout's branch on its local base, and then removes the checkout
// as Prune would. The report's Merge is set once the branch has landed.
func Merge(ctx context.Context, p *project.Project, caller *op.Caller, name string, opts MergeOptions) (project.Report, error) {
	m := &merge{project: p, caller: caller, opts: opts, name: name, before: p.Failure(name, nil)}
	steps, err := m.planWithRecovery(ctx)
	if err != nil {
		return project.Report{}, err
	}
	if opts.DryRun {
		report := m.report()
		report.Plan = steps.Lines()
		caller.Console.Say("To merge %s, iw would:\n%s", report.Key, steps)
		return report, nil
	}
	err = plan.Failure(steps.Run(ctx))
	if m.landing == nil || !m.landing.done {
		return m.before, err
	}
	report := m.report()
	report.Merge.Commit = &m.landing.result
	if err != nil {
		return report, fmt.Errorf("'%s' has landed on %s, but its removal failed: %w", m.checkout.Branch, m.landing.branch, err)
	}
	if report.Skipped != "" {
		caller.Console.Say("Keeping the worktree (%s). Remove it later with: iw rm %s --delete-branch", report.Skipped, run.Quote(report.Key))
	}
	return report, nil
}

func (m *merge) report() project.Report {
	report := m.before
	if m.removal != nil {
		report = m.removal.Report()
	}
	if m.landing != nil {
		report.Merge = &project.MergeReport{Base: m.landing.branch, Method: m.opts.Method}
	}
	return report
}

// planWithRecovery first ends a killed removal. That may not have been a merge's,
// so finishing it is no success.
func (m *merge) planWithRecovery(ctx context.Context) (plan.Plan, error) {
	target, _ := remove.Find(ctx, m.project, m.name)
	steps := remove.PlanRecovery(m.project, m.caller, target.Key)
	if len(steps) == 0 {
		return m.plan(ctx)
	}
	steps.AddLater(m.plan, "then look at %s again", m.before.Key)
	return steps, nil
}

func (m *merge) plan(ctx context.Context) (steps plan.Plan, err error) {
	if m.checkout, err = m.project.FindPresent(ctx, m.name); err != nil {
		return nil, remove.PointToTrash(m.project, m.name, err)
	}
	leftOut, err := m.checkReady(ctx)
	if err != nil {
		return nil, err
	}
	if m.landing, err = inspectLanding(ctx, m.project, m.checkout, m.opts); err != nil {
		return nil, err
	}
	warnOfKept(m.caller, m.checkout, m.landing.destination)
	// Combining comes first, so that no question is asked and no check is run before a conflict.
	steps.AddLines(func(ctx context.Context) error { return m.landing.prepare(ctx, m.landing.combiner()) })
	steps.Append(m.planTargetQuestion())
	steps.Append(leftOut)
	checks, err := PlanCheck(ctx, m.project, m.caller, m.checkout, m.opts.Options)
	if err != nil {
		return nil, err
	}
	steps.Append(m.unlessLanded(checks))
	steps.AddLines(func(ctx context.Context) error { return m.landing.land(ctx, m.caller) }, m.landing.line())
	attempts, err := PlanOtherAttempts(ctx, m.project, m.caller, m.checkout, m.opts.Options)
	if err != nil {
		return nil, err
	}
	steps.Append(attempts)
	if m.opts.Keep {
		return steps, nil
	}
	m.removal, err = remove.InspectMerged(ctx, m.project, m.caller, m.project.Bases(), m.checkout, m.landing.tip, m.opts.removal())
	if err != nil {
		return nil, err
	}
	if reason := m.removal.Report().Skipped; reason != "" {
		steps.Add(func(context.Context) error { return nil }, "keep the worktree (%s)", reason)
	} else {
		children, err := PlanHandOver(ctx, m.project, m.caller, HandOver{Parent: m.checkout, Tip: m.landing.tip, Onto: m.landing.newBase})
		if err != nil {
			return nil, err
		}
		steps.Append(children)
	}
	removal, err := m.removal.Plan(ctx)
	return slices.Concat(steps, removal), err
}

// unlessLanded spares the checks of a branch that leaves nothing to land.
func (m *merge) unlessLanded(checks plan.Plan) plan.Plan {
	if len(checks) == 0 || m.landing.needless() {
		return nil
	}
	var steps plan.Plan
	steps.AddLines(func(ctx context.Context) error {
		if m.landing.needless() {
			return nil
		}
		return checks.Run(ctx)
	}, checks.Lines()...)
	return steps
}
