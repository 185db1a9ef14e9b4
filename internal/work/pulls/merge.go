package pulls

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/iterative-works/iw/internal/apiclient"
	"github.com/iterative-works/iw/internal/apiclient/cache"
	"github.com/iterative-works/iw/internal/event"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/forge"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/ui"
	"github.com/iterative-works/iw/internal/work/driver"
	"github.com/iterative-works/iw/internal/work/merge"
	"github.com/iterative-works/iw/internal/work/remove"
)

// skippedQueued is why the worktree of a pull request in a merge queue stays.
const skippedQueued = "queued: its pull request is not merged yet"

// MergeRequest is the flags of iw pr merge.
type MergeRequest struct {
	merge.Options
	// Method is empty for the repository's default.
	Method forge.Method
	// Admin passes over the forge's rules, which Yes does not.
	Admin, Keep bool
}

// MergeReport is the result of iw pr merge.
type MergeReport struct {
	project.Report
	PR *cache.Summary `json:"pr"`
}

// merging is one run of iw pr merge.
type merging struct {
	*subject
	req MergeRequest
	to  target
	// landed is set once only the removal is left to do.
	landed bool
	// fetched is the base's commit after the merge, if it could be fetched.
	fetched string
	// removal is nil if the worktree is to be kept.
	removal *remove.Merged
	// accepted are the doubts about which the user has been asked.
	accepted []string
	// isPart is set where the issue has other repositories, and is removed only once all have landed.
	isPart bool
}

// Merge has the forge merge the commit whose checks iw has just read, and then removes the issue
// as prune would. For a pull request that is merged already, it only removes. Where there is a
// merge queue, it only joins that. It waits only while the verdict is forge.Settling.
func Merge(ctx context.Context, p *project.Project, caller *op.Caller, issue remove.Target, req MergeRequest) (MergeReport, error) {
	m := &merging{req: req}
	return m.run(ctx, p, caller, issue, m.plan)
}

func (m *merging) run(ctx context.Context, p *project.Project, caller *op.Caller, issue remove.Target, makePlan func(context.Context) (plan.Plan, error)) (MergeReport, error) {
	planned, err := driver.Run(ctx, p, caller, driver.Operation{
		Command: "pr merge",
		Key:     issue.Key,
		Recover: func(context.Context) (plan.Plan, error) { return remove.PlanRecovery(p, caller, issue.Key), nil },
		Plan: func(ctx context.Context) (plan.Plan, error) {
			now, err := issue.Checkout(ctx, p)
			if err != nil {
				return nil, err
			}
			if m.subject, err = lookAtExisting(ctx, p, caller, now); err != nil {
				return nil, err
			}
			return makePlan(ctx)
		},
		Finish: func(_ context.Context, err error) error {
			if plan.Failure(err) != nil && m.landed {
				return fmt.Errorf("pull request #%d is merged, but the removal of %s failed: %w", m.pr.Number, issue.Key, err)
			}
			return err
		},
	})
	if m.subject == nil {
		report := p.Failure(issue.Key, nil)
		report.Plan = planned
		return MergeReport{Report: report}, err
	}
	return m.result(planned), err
}

func (m *merging) result(planned []string) MergeReport {
	report := m.project.Report(m.issue, nil)
	report.Workspace.MarkUnknown()
	if m.removal != nil {
		report = m.removal.Report()
	}
	if m.pr.Queued {
		report.Skipped = skippedQueued
	}
	report.Plan = planned
	return MergeReport{Report: report, PR: m.pr.Summary()}
}

func (m *merging) plan(ctx context.Context) (steps plan.Plan, err error) {
	if err := m.awaitSettled(ctx); err != nil {
		return nil, err
	}
	if m.to, err = m.findTarget(ctx); err != nil {
		return nil, err
	}
	merged, err := m.isAllMerged(ctx, m.to)
	switch {
	case err != nil:
		return nil, err
	case merged:
		m.landed = true
		m.caller.Emit(MergedByForge{Number: m.pr.Number, Already: true})
		steps.AddLines(m.emitMerged)
		cleanup, err := m.planCleanup(ctx)
		return slices.Concat(steps, cleanup), err
	case m.pr.Queued && m.pr.Head == m.tip:
		steps.Add(func(context.Context) error { return nil }, "leave pull request #%d in the merge queue", m.pr.Number)
		return steps, nil
	}
	if steps, err = m.planMerge(ctx); err != nil || m.joinsQueue() {
		return steps, err
	}
	cleanup, err := m.planCleanup(ctx)
	return slices.Concat(steps, cleanup), err
}

func (m *merging) joinsQueue() bool { return m.pr.HasQueue && !m.req.Admin }

// awaitSettled waits while nothing but a few seconds stands in the way of the merge.
func (m *merging) awaitSettled(ctx context.Context) error {
	if firstRefusal(m.pr.Verdict, m.req.Admin).Kind != forge.Settling {
		return nil
	}
	err := driver.Unlocked(ctx, func() error {
		_, err := settle(ctx, m.forge, m.caller, m.pr, m.req.Admin, m.forge.Grace+time.Minute)
		return err
	})
	if err == nil { // another iw may have merged it while this one did not hold the lock
		m.subject, err = lookAtExisting(ctx, m.project, m.caller, m.issue)
	}
	return err
}

// inspect refuses a pull request that may not be merged. The doubts are those that nobody has accepted yet.
func (m *merging) inspect(ctx context.Context) (method forge.Method, doubts []string, err error) {
	if err := cmp.Or(m.requireTip(m.req.Checked), m.refusal(ctx)); err != nil {
		return "", nil, err
	}
	if method, err = m.method(ctx); err != nil {
		return "", nil, err
	}
	doubts, err = m.newDoubts(ctx)
	return method, doubts, err
}

func (m *merging) newDoubts(ctx context.Context) ([]string, error) {
	doubts, err := m.doubts(ctx)
	return slices.DeleteFunc(doubts, func(doubt string) bool { return slices.Contains(m.accepted, doubt) }), err
}

func (m *merging) planMerge(ctx context.Context) (steps plan.Plan, err error) {
	method, doubts, err := m.inspect(ctx)
	if err != nil {
		return nil, err
	}
	if m.req.Yes {
		steps.Append(m.planWarning("--yes", doubts))
	} else if len(doubts) > 0 {
		steps.Add(func(ctx context.Context) error { return m.confirm(ctx, doubts) }, "ask first, because %s", strings.Join(doubts, "; "))
	}
	steps.Append(m.planWarning("--admin", reasons(m.pr.Verdict, forge.ByAdmin)))
	line := fmt.Sprintf("%s pull request #%d at %s into %s", method, m.pr.Number, short(m.pr.Head), m.pr.Base)
	if m.joinsQueue() {
		line = fmt.Sprintf("add pull request #%d at %s to the merge queue of %s, and keep the worktree", m.pr.Number, short(m.pr.Head), m.pr.Base)
	}
	steps.AddLines(func(ctx context.Context) error { return m.merge(ctx, method) }, line)
	return steps, nil
}

// planWarning says what a flag passes over.
func (m *merging) planWarning(flag string, passedOver []string) (steps plan.Plan) {
	if although := strings.Join(passedOver, "; "); although != "" {
		steps.Add(func(context.Context) error {
			m.caller.Warn("Merging with %s, although %s", flag, although)
			return nil
		}, "go ahead with %s, although %s", flag, although)
	}
	return steps
}

func (m *merging) method(ctx context.Context) (forge.Method, error) {
	allowed, err := m.forge.Methods(ctx, m.pr.PullRequest)
	if err != nil {
		return "", err
	}
	return chooseMethod(m.req.Method, allowed)
}

// confirm looks again after each answer, which may have taken long, and asks about the doubts that are new.
func (m *merging) confirm(ctx context.Context, doubts []string) error {
	for len(doubts) > 0 {
		unanswered := fault.New(CodeUnconfirmed, "Pull request #%d was not merged, because %s", m.pr.Number, strings.Join(doubts, "; ")).
			WithHint("Add --yes to merge it all the same")
		err := driver.Unlocked(ctx, func() error {
			return m.caller.Require(ctx, MergeDespite{Number: m.pr.Number, Doubts: doubts}, unanswered)
		})
		if err != nil {
			return err
		}
		m.accepted = append(m.accepted, doubts...)
		if err := m.requireUnchanged(ctx); err != nil {
			return err
		}
		if doubts, err = m.newDoubts(ctx); err != nil {
			return err
		}
	}
	return nil
}

// requireUnchanged fails if the plan no longer fits the pull request.
func (m *merging) requireUnchanged(ctx context.Context) error {
	base := m.pr.Base
	if err := m.reread(ctx); err != nil {
		return err
	}
	const again = "Run '%s' again"
	switch {
	case m.pr.State == forge.Merged:
		return fault.New(CodeNotReady, "Pull request #%d has been merged meanwhile", m.pr.Number).WithHint(again, command("merge", m.issue.Key))
	case m.pr.Base != base:
		return fault.New(CodeNotReady, "Pull request #%d has been pointed at %s meanwhile", m.pr.Number, m.pr.Base).WithHint(again, command("merge", m.issue.Key))
	}
	return m.refusal(ctx)
}

func (m *merging) merge(ctx context.Context, method forge.Method) error {
	if err := requestMerge(ctx, m.forge, &m.pr, method, m.req.Admin, m.issue.Key); err != nil || m.pr.State != forge.Merged {
		return cmp.Or(err, plan.ErrCalledOff) // in the queue, so nothing may be removed
	}
	m.landed = true
	m.caller.Emit(MergedByForge{Number: m.pr.Number, Base: m.pr.Base, URL: m.pr.URL})
	return m.emitMerged(ctx)
}

func (m *merging) emitMerged(context.Context) error {
	m.caller.Emit(event.Merged{Key: m.issue.Key, Branch: m.issue.Branch, Base: m.pr.Base, Commit: m.pr.MergeCommit, PullRequest: m.pr.Number})
	return nil
}

// planCleanup is all that follows the merge.
func (m *merging) planCleanup(ctx context.Context) (steps plan.Plan, err error) {
	steps.Add(m.fetchBase, "fetch %s from %s", m.pr.Base, m.forge.Remotes.Target)
	attempts, err := merge.PlanOtherAttempts(ctx, m.project, m.caller, m.issue, m.req.Options)
	steps.Append(attempts)
	if err != nil || m.req.Keep {
		return steps, err
	}
	handOver := merge.HandOver{Parent: m.issue, Tip: m.tip, Onto: m.baseOfChildren}
	var rest plan.Plan
	if m.isPart {
		rest, err = merge.PlanHandOver(ctx, m.project, m.caller, handOver)
	} else {
		m.removal, rest, err = merge.PlanRemoval(ctx, m.project, m.caller, handOver, m.req.Options)
	}
	return slices.Concat(steps, rest), err
}

// baseOfChildren is the issue's own base, unless that does not follow the branch that
// took the pull request, as a fork's main does not.
func (m *merging) baseOfChildren() project.Base {
	merged := m.onForge(m.pr.Base).Tracking()
	intoParent := m.to.Parent != nil && m.pr.Base == m.to.branch
	if intoParent || m.to.Upstream.Ref == merged {
		return project.Base{Ref: m.to.Named.Ref, Commit: m.fetched}
	}
	return project.Base{Ref: merged, Commit: m.fetched}
}

// fetchBase lets the next start and sync see the merge. The merge stands without it.
func (m *merging) fetchBase(ctx context.Context) error {
	const deadline = time.Minute
	base := m.onForge(m.pr.Base)
	if !git.ValidBranch(m.pr.Base) {
		return nil
	}
	err := m.project.Repo.Network().Fetch(ctx, deadline, base, base.Tracking())
	if err == nil {
		m.fetched, err = m.project.Repo.Tip(ctx, base.Tracking())
	}
	if err != nil && ctx.Err() == nil {
		m.caller.Warn("Could not fetch %s (%s)", m.pr.Base, apiclient.Line(ui.FirstLine(err)))
	}
	return ctx.Err()
}
