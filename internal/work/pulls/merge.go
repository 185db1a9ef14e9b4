package pulls

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/iterative-works/iw/internal/apiclient"
	"github.com/iterative-works/iw/internal/apiclient/cache"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/forge"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/trash"
	"github.com/iterative-works/iw/internal/ui"
	"github.com/iterative-works/iw/internal/work/merge"
	"github.com/iterative-works/iw/internal/work/remove"
)

// MergeOptions are the flags of iw pr merge.
type MergeOptions struct {
	merge.Options
	Method forge.Method
	Keep   bool
}

// MergeReport is the result of iw pr merge.
type MergeReport struct {
	project.Report
	PR *cache.Summary `json:"pr"`
}

// merging is one run of iw pr merge.
type merging struct {
	*request
	opts MergeOptions
	to   target
	// fetched is the base's commit after the merge, if it could be fetched.
	fetched string
	// removal is nil under Keep.
	removal *remove.Merged
}

// Merge has the forge merge the commit whose checks iw has just read, and then
// removes the checkout as prune would. For one that is merged already, it only removes.
func Merge(ctx context.Context, p *project.Project, caller *op.Caller, name string, opts MergeOptions) (MergeReport, error) {
	if !opts.DryRun {
		target, _ := remove.Find(ctx, p, name)
		if err := remove.PlanRecovery(p, caller, target.Key).Run(ctx); err != nil {
			return MergeReport{}, err
		}
	}
	r, err := lookAtExisting(ctx, p, caller, name)
	if err != nil {
		return MergeReport{}, remove.PointToTrash(p, name, err)
	}
	m := &merging{request: r, opts: opts}
	steps, err := m.plan(ctx)
	if err != nil {
		return MergeReport{}, err
	}
	if opts.DryRun {
		result := m.result()
		result.Plan = steps.Lines()
		caller.Console.Say("To merge %s, iw would:\n%s", result.Key, steps)
		return result, nil
	}
	err = plan.Failure(steps.Run(ctx))
	result := m.result()
	switch {
	case m.pr.State != forge.Merged:
	case err != nil:
		err = fmt.Errorf("pull request #%d is merged, but the removal of %s failed: %w", m.pr.Number, result.Key, err)
	case result.Skipped != "":
		caller.Console.Say("Keeping the worktree (%s). Remove it later with: iw rm %s --delete-branch", result.Skipped, run.Quote(result.Key))
	}
	return result, err
}

func (m *merging) result() MergeReport {
	if m.removal != nil {
		return MergeReport{Report: m.removal.Report(), PR: m.report().PR}
	}
	report := m.project.Report(m.checkout, nil)
	report.Workspace.MarkUnknown()
	return MergeReport{Report: report, PR: m.report().PR}
}

func (m *merging) plan(ctx context.Context) (steps plan.Plan, err error) {
	if m.to, err = m.findTarget(ctx); err != nil {
		return nil, err
	}
	merged, err := m.isAllMerged(ctx, m.to)
	if err != nil {
		return nil, err
	}
	if merged {
		m.caller.Console.Say("Pull request #%d has been merged already", m.pr.Number)
	} else if steps, err = m.planMerge(ctx); err != nil {
		return nil, err
	}
	steps.Add(m.fetchBase, "fetch %s from %s", m.pr.Base, m.forge.Remotes.Target)
	attempts, err := merge.PlanOtherAttempts(ctx, m.project, m.caller, m.checkout, m.opts.Options)
	steps.Append(attempts)
	if err != nil || m.opts.Keep {
		return steps, err
	}
	options := remove.Options{NoHooks: m.opts.NoHooks, Leave: m.opts.Leave}
	if m.removal, err = remove.InspectMerged(ctx, m.project, m.caller, m.project.Bases(), m.checkout, m.tip, options); err != nil {
		return nil, err
	}
	if reason := m.removal.Report().Skipped; reason != "" {
		steps.Add(func(context.Context) error { return nil }, "keep the worktree (%s)", reason)
		return steps, nil
	}
	children, err := merge.PlanHandOver(ctx, m.project, m.caller, merge.HandOver{Parent: m.checkout, Tip: m.tip, Onto: m.baseOfChildren})
	if err != nil {
		return nil, err
	}
	removal, err := m.removal.Plan(ctx)
	return slices.Concat(steps, children, removal), err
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

func (m *merging) planMerge(ctx context.Context) (steps plan.Plan, err error) {
	if err := m.refusal(ctx); err != nil {
		return nil, err
	}
	doubts, err := m.doubts(ctx)
	if err != nil {
		return nil, err
	}
	if because := strings.Join(doubts, "; "); because != "" && !m.opts.Yes {
		steps.Add(func(ctx context.Context) error { return m.confirm(ctx, because) }, "ask first, because %s", because)
	}
	steps.Add(m.merge, "%s pull request #%d at %s into %s", m.opts.Method, m.pr.Number, short(m.pr.Head), m.pr.Base)
	return steps, nil
}

// refusal is what no flag overrides.
func (m *merging) refusal(ctx context.Context) error {
	notReady := func(format string, args ...any) *fault.Error {
		return fault.New(codeNotReady, "Pull request #%d %s", m.pr.Number, fmt.Sprintf(format, args...))
	}
	stranded := m.mergedParent(m.to)
	switch {
	case m.pr.State == forge.Closed:
		return m.closed()
	case m.pr.State == forge.Merged:
		return notReady("was merged at %s, and the branch here is at %s", short(m.pr.Head), short(m.tip)).
			WithHint("Open another for what is new with '%s'. If nothing is, run 'git fetch' and try again", m.command("create"))
	case m.pr.State == forge.Draft:
		return notReady("is a draft").WithHint("Mark it as ready at %s", m.pr.URL)
	case m.pr.Head != m.tip:
		return notReady("is at %s, and the branch here at %s", short(m.pr.Head), short(m.tip)).WithHint("%s", m.howToMeet(ctx))
	case m.outgrewTarget(m.to):
		return notReady("still goes into %s, and the issue's base is now %s", m.pr.Base, m.to.branch).WithHint("Run 'iw sync', and then '%s'", m.command("create"))
	case stranded != nil:
		return stranded
	case m.pr.Checks == forge.Failed:
		return m.failedChecks()
	case m.pr.Checks == forge.Pending:
		return notReady("is still being checked: %s", namesOf(m.checks, forge.Pending)).WithHint("Wait for that with '%s'", m.command("wait"))
	case m.pr.Blocked != "":
		return notReady("is blocked: %s", m.pr.Blocked).WithHint("See %s", m.pr.URL)
	}
	return nil
}

// doubts are the reasons to ask first.
func (m *merging) doubts(ctx context.Context) (doubts []string, err error) {
	known := cache.Read(m.project.Repo)
	if m.pr.Checks == forge.NoChecks && known.HasChecks {
		doubts = append(doubts, "its commit has no checks, as others here have had")
	}
	if m.pr.Verdict() == forge.ChangesRequested {
		doubts = append(doubts, "a reviewer has requested changes")
	}
	if parent := m.to.Parent; parent != nil && parent.Branch == m.pr.Base {
		doubts = append(doubts, "it goes into the branch of "+parent.Key)
	} else if m.pr.Base != m.to.branch {
		doubts = append(doubts, "it goes into "+m.pr.Base+", not into "+m.to.branch)
	}
	work, err := trash.Of(m.project.Repo).Inspect(ctx, m.checkout.Worktree)
	if uncommitted := work.AtRisk(); len(uncommitted) > 0 {
		doubts = append(doubts, "it lacks uncommitted work ("+remove.SummariseWork(uncommitted)+")")
	}
	return doubts, err
}

func (m *merging) confirm(ctx context.Context, because string) error {
	agreed, err := m.caller.Confirm(ctx, fmt.Sprintf("Merge pull request #%d, although %s?", m.pr.Number, because))
	if errors.Is(err, ui.ErrNoAnswer) {
		return fault.New(codeUnconfirmed, "Pull request #%d was not merged, because %s", m.pr.Number, because).WithHint("Add --yes to merge it all the same")
	}
	if err == nil && !agreed {
		m.caller.Console.Say("Nothing was merged")
		return plan.ErrCalledOff
	}
	return err
}

// merge believes the pull request's state, and not the answer, which may get lost on the way.
func (m *merging) merge(ctx context.Context) error {
	mergeErr := m.forge.Merge(ctx, m.pr.Number, m.tip, m.opts.Method)
	readErr := m.reread(ctx)
	switch {
	case m.pr.State == forge.Merged && m.pr.Head == m.tip:
		m.caller.Console.Say("Merged pull request #%d into %s: %s", m.pr.Number, m.pr.Base, m.pr.URL)
		return nil
	case mergeErr != nil:
		return fmt.Errorf("Pull request #%d was not merged: %w", m.pr.Number, mergeErr) //nolint:staticcheck // a whole message
	case readErr != nil:
		return fmt.Errorf("The merge of pull request #%d could not be confirmed, so nothing was removed: %w", m.pr.Number, readErr) //nolint:staticcheck // a whole message
	}
	return fault.New(codeNotReady, "The forge took the request to merge #%d, and has not merged it yet", m.pr.Number).
		WithHint("Once it has, '%s' removes the issue", m.command("merge"))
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
