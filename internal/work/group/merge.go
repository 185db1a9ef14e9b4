package group

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/iterative-works/iw/internal/config"
	"github.com/iterative-works/iw/internal/event"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/forge"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/trash"
	"github.com/iterative-works/iw/internal/work/merge"
	"github.com/iterative-works/iw/internal/work/pulls"
	"github.com/iterative-works/iw/internal/work/remove"
)

// Heads are the commits that have passed their checks, by the name of the part. Only those land.
type Heads map[string]string

// MergeReport is the result of either merge. Its Repos tell how far it came, also after a failure.
type MergeReport struct {
	project.Report
	// AllMerged is set once every part has landed.
	AllMerged bool `json:"-"`
}

// landing lands one part that has been found ready, and fills in its report. It is not done if
// the user has said no, or the forge has only queued it.
type landing func(ctx context.Context, report *project.RepoReport) (done bool, err error)

// preparation refuses, asks and checks for one part. The landing is nil if the part has nothing to land.
type preparation func(part project.Part, caller *op.Caller, branch project.BranchState) (landing, error)

// Merge is iw merge for the whole issue. checked may be nil.
func (i *Issue) Merge(ctx context.Context, req merge.Request, checked Heads) (MergeReport, error) {
	return i.land(ctx, "merge", req.Options, req.Keep, checked, func(part project.Part, caller *op.Caller, _ project.BranchState) (landing, error) {
		req.Checked = checked[part.Name]
		prepared, err := merge.Prepare(ctx, part.Project, caller, part.Checkout, req)
		if err != nil || !prepared.HasCommits() {
			return nil, err
		}
		return func(ctx context.Context, report *project.RepoReport) (_ bool, err error) {
			report.Plan = prepared.Plan
			report.Merge, err = prepared.Land(ctx)
			return report.Merge != nil, err
		}, nil
	})
}

// MergePulls is iw pr merge for the whole issue or, after Only, for one pull request. checked may be nil.
func (i *Issue) MergePulls(ctx context.Context, req pulls.MergeRequest, checked Heads) (MergeReport, error) {
	req.Keep = req.Keep || len(i.Parts) < len(i.all)
	linked := false
	return i.land(ctx, "pr merge", req.Options, req.Keep, checked, func(part project.Part, caller *op.Caller, branch project.BranchState) (landing, error) {
		if !isProposed(part, branch) {
			return nil, requireCommitted(ctx, part, caller, req.Yes)
		}
		req.Checked = branch.Tip
		prepared, err := pulls.PrepareMerge(ctx, part.Project, caller, part.Checkout, req)
		return func(ctx context.Context, report *project.RepoReport) (bool, error) {
			if !linked { // which of them closes the ticket may have changed since they were opened
				if err := i.relink(ctx, i.mergeOrder()); err != nil {
					return false, err
				}
				linked = true
			}
			merged, err := prepared.Merge(ctx)
			report.PR, report.Plan = merged.PR, merged.Plan
			return plan.IsDryRun(ctx) || (merged.PR != nil && merged.PR.State == forge.Merged), err
		}, err
	})
}

// ClearAway is for an issue that has landed by other means. It merges nothing, and leaves any open pull request alone.
func (i *Issue) ClearAway(ctx context.Context, landedAt Heads) (MergeReport, error) {
	var landed []string
	for _, part := range i.Parts {
		if branch, err := part.BranchState(ctx); err == nil && !branch.Status.LooksEmpty() {
			landed = append(landed, part.Name)
		}
	}
	i.caller.Emit(event.AllMerged{Key: i.key(), Repos: landed})
	return i.clearAway(ctx, MergeReport{AllMerged: true}, landedAt[i.Lead.Project.LeadName()], merge.Options{})
}

// mergeOrder puts the part that is merged by itself ahead of the others.
func (i *Issue) mergeOrder() []project.Part {
	later := slices.DeleteFunc(slices.Clone(i.all), func(part project.Part) bool {
		return slices.ContainsFunc(i.Parts, func(chosen project.Part) bool { return chosen.Name == part.Name })
	})
	return slices.Concat(i.Parts, later)
}

// land prepares every part, and only then lands them, in order.
func (i *Issue) land(ctx context.Context, command string, opts merge.Options, keep bool, checked Heads, prepare preparation) (MergeReport, error) {
	report := MergeReport{Report: i.Lead.Project.Report(i.Lead.Checkout, nil)}
	report.Workspace.MarkUnknown()
	if err := i.settleOrder(ctx); err != nil {
		return report, err
	}
	report.Repos = make([]project.RepoReport, len(i.Parts))
	for n, part := range i.Parts {
		report.Repos[n] = project.RepoReport{Name: part.Name, Path: part.Dir, Branch: part.Branch}
	}
	landings, tips, err := i.prepareAll(ctx, checked, prepare)
	if err != nil {
		return report, plan.Failure(err)
	}
	var landed []string
	for n, part := range i.Parts {
		if landings[n] == nil {
			continue
		}
		done, err := landings[n](ctx, &report.Repos[n])
		if done {
			landed = append(landed, part.Name)
		}
		if err != nil {
			return report, i.stoppedAt(ctx, part, landed, command, err)
		}
		if !done {
			report.Skipped = fmt.Sprintf("waiting: %s is not merged yet", part.Name)
			return report, nil
		}
	}
	if len(i.Parts) < len(i.all) {
		return report, nil
	}
	if report.AllMerged = !plan.IsDryRun(ctx); report.AllMerged && len(landed) > 0 {
		i.caller.Emit(event.AllMerged{Key: i.key(), Repos: landed})
	}
	if keep {
		return report, nil
	}
	return i.clearAway(ctx, report, tips[i.Lead.Project.LeadName()], opts)
}

// settleOrder gets consent to repos, without which the order would be another.
func (i *Issue) settleOrder(ctx context.Context) error {
	p := i.Lead.Project
	if !p.Config.Withholds(config.ScopeRepos) {
		return nil
	}
	if err := p.Consent(i.caller).Essential().Require(ctx, config.ScopeRepos); err != nil {
		return err
	}
	whole := len(i.Parts) == len(i.all)
	if i.all = p.Parts(ctx, i.Lead.Checkout); whole {
		i.Parts = i.all
	}
	return nil
}

// prepareAll gives a landing for each of the Parts, and the commits that they were made for.
func (i *Issue) prepareAll(ctx context.Context, checked Heads, prepare preparation) (landings []landing, tips Heads, err error) {
	branches := make([]project.BranchState, len(i.Parts))
	for n, part := range i.Parts { // before any check is run in vain
		if branches[n], err = part.BranchState(ctx); err != nil {
			return nil, nil, nothingMerged(part, err)
		}
	}
	tips = Heads{}
	if checked != nil && len(checked) != len(i.Parts) {
		return nil, nil, fault.New(project.CodeBranchMoved, "%s has gained or lost a repository since it was checked", i.key())
	}
	hasLanded := slices.ContainsFunc(i.Lead.Project.Members(ctx, i.Lead.Checkout), project.Part.ClearedAway)
	for n, part := range i.Parts {
		next, err := prepare(part, part.Caller(i.caller), branches[n])
		if err != nil {
			return nil, nil, nothingMerged(part, err)
		}
		landings = append(landings, next)
		tips[part.Name] = cmp.Or(checked[part.Name], branches[n].Tip)
		hasLanded = hasLanded || next != nil
	}
	if !hasLanded {
		return nil, nil, fault.New(pulls.CodeNothingToMerge, "%s has no commits of its own to land", i.key()).
			WithHint("Commit your work first, or drop the issue with: iw rm %s --delete-branch", run.Quote(i.key()))
	}
	for _, part := range i.Parts { // a question or a check may have taken long
		if now, err := part.Project.Repo.Tip(ctx, git.Heads+part.Checkout.Branch); err != nil || now != tips[part.Name] {
			moved := fault.New(project.CodeBranchMoved, "'%s' has moved since the merge began", part.Checkout.Branch).WithHint("Run the command again")
			return nil, nil, nothingMerged(part, cmp.Or(err, error(moved)))
		}
	}
	return landings, tips, nil
}

func nothingMerged(part project.Part, err error) error {
	if plan.Failure(err) == nil {
		return err
	}
	failed := fault.From(part.Explain(err))
	return failed.WithHint("%s", strings.TrimSpace(failed.Hint+"\nNothing is merged until every repository of the issue is ready"))
}

// stoppedAt says what has landed ahead of a failure.
func (i *Issue) stoppedAt(ctx context.Context, part project.Part, landed []string, command string, err error) error {
	failed := fault.From(part.Explain(err))
	if len(landed) == 0 || plan.IsDryRun(ctx) {
		return failed
	}
	failed.Message = fmt.Sprintf("%s has landed only in %s. %s", i.key(), strings.Join(landed, " and "), failed.Message)
	return failed.WithHint("%s", strings.TrimSpace(fmt.Sprintf("%s\nThen 'iw %s %s' goes on from there", failed.Hint, command, run.Quote(i.key()))))
}

// clearAway removes the issue as prune would.
func (i *Issue) clearAway(ctx context.Context, report MergeReport, leadsTip string, opts merge.Options) (MergeReport, error) {
	if plan.IsDryRun(ctx) { // nothing has landed, so it would only find that the issue has to stay
		report.Plan = []string{"remove the worktrees and their branches, unless one is in use or holds work"}
		return report, nil
	}
	p := i.Lead.Project
	removal, err := remove.InspectMerged(ctx, p, i.caller, p.Bases(), i.Lead.Checkout, leadsTip, remove.Options{NoHooks: opts.NoHooks, Leave: opts.Leave})
	var steps plan.Plan
	if err == nil {
		steps, err = removal.Plan(ctx)
	}
	if err == nil {
		err = steps.Run(ctx)
	}
	if err != nil {
		return report, fmt.Errorf("%s has landed, but its removal failed: %w", i.key(), err)
	}
	repos := report.Repos
	report.Report = removal.Report()
	report.Repos = repos
	return report, nil
}

// requireCommitted is for a part without a pull request, whose share of the work may just not be committed yet.
func requireCommitted(ctx context.Context, part project.Part, caller *op.Caller, yes bool) error {
	work, err := trash.Of(part.Project.Repo).Inspect(ctx, part.Checkout.Worktree)
	if err != nil || len(work.AtRisk()) == 0 {
		return err
	}
	caller.Warn("This is not committed, and is left out of the merge:\n%s", remove.ListWork(work.AtRisk()))
	if yes || plan.IsDryRun(ctx) {
		return nil
	}
	unanswered := fault.New(pulls.CodeUnconfirmed, "It has no pull request, and holds uncommitted work: %s", remove.SummariseWork(work.AtRisk())).
		WithHint("Commit it and run 'iw pr create', or add --yes to merge without it")
	return caller.Require(ctx, merge.LandWithoutWork{}, unanswered)
}

// RequireLead asks before a member is merged whose lead cannot be found, since the rest of its issue may not be ready.
func RequireLead(ctx context.Context, caller *op.Caller, c *project.Checkout, yes bool) error {
	tie := c.Record.Lead
	if tie == nil || yes || plan.IsDryRun(ctx) {
		return nil
	}
	unanswered := fault.New(pulls.CodeUnconfirmed, "%s was not merged, because it is part of an issue that is no longer in %s", c.Key, tie.Root).
		WithHint("If that repository has moved, run there: iw open %s --with %s\nTo merge this part by itself, add --yes", run.Quote(c.Key), tie.Name)
	return caller.Require(ctx, MergeWithoutLead{Key: c.Key, LeadRoot: tie.Root}, unanswered)
}
