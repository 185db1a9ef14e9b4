package pulls

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/iterative-works/iw/internal/apiclient"
	"github.com/iterative-works/iw/internal/apiclient/cache"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/forge"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/hosting"
	"github.com/iterative-works/iw/internal/key"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/trash"
	"github.com/iterative-works/iw/internal/ui"
	"github.com/iterative-works/iw/internal/work/merge"
	"github.com/iterative-works/iw/internal/work/remove"
)

// CreateOptions are the flags of iw pr create.
type CreateOptions struct{ Draft, NoHooks, DryRun bool }

// CreateReport is the result of iw pr create.
type CreateReport struct {
	Key     string         `json:"key"`
	PR      *cache.Summary `json:"pr"`
	Created bool           `json:"created"`
	Pushed  bool           `json:"pushed"`
	Forced  bool           `json:"forced"`
	// Uncommitted is the work that stayed behind.
	Uncommitted []trash.Item `json:"uncommitted"`
	Plan        []string     `json:"plan,omitempty"`
}

// creation is one run of iw pr create.
type creation struct {
	*request
	opts   CreateOptions
	result CreateReport
}

// Create pushes a checkout's branch, and opens its pull request unless one is open.
func Create(ctx context.Context, p *project.Project, caller *op.Caller, name string, opts CreateOptions) (CreateReport, error) {
	r, err := look(ctx, p, caller, name)
	if err != nil {
		return CreateReport{}, err
	}
	c := &creation{request: r, opts: opts, result: CreateReport{Key: r.checkout.Key}}
	steps, err := c.planWithCheck(ctx)
	if err != nil {
		return CreateReport{}, err
	}
	switch {
	case len(steps) == 0:
		caller.Console.Say("Pull request #%d is up to date: %s", c.pr.Number, c.pr.URL)
	case opts.DryRun:
		c.result.Plan = steps.Lines()
		caller.Console.Say("For %s, iw would:\n%s", c.checkout.Key, steps)
	default:
		err = steps.Run(ctx)
	}
	if err != nil {
		return CreateReport{}, err
	}
	c.result.PR = c.report().PR
	return c.result, c.noteUncommitted(ctx)
}

// planWithCheck puts hooks.check first, unless there is nothing to do. A check may
// commit, as a formatter does, and then the rest is planned again.
func (c *creation) planWithCheck(ctx context.Context) (plan.Plan, error) {
	rest, err := c.plan(ctx)
	if err != nil || len(rest) == 0 {
		return nil, err
	}
	steps, err := merge.PlanCheck(ctx, c.project, c.caller, c.checkout, merge.Options{NoHooks: c.opts.NoHooks, DryRun: c.opts.DryRun})
	if err != nil || len(steps) == 0 {
		return rest, err
	}
	steps.AddLines(func(ctx context.Context) error {
		tip, err := c.project.Repo.Tip(ctx, git.Heads+c.checkout.Branch)
		if err == nil && tip != c.tip {
			c.tip = tip
			rest, err = c.plan(ctx)
		}
		if err != nil {
			return err
		}
		return rest.Run(ctx)
	}, rest.Lines()...)
	return steps, nil
}

func (c *creation) plan(ctx context.Context) (plan.Plan, error) {
	if err := c.checkBranch(ctx); err != nil {
		return nil, err
	}
	to, err := c.findTarget(ctx)
	if err != nil {
		return nil, err
	}
	if err := c.checkUnmerged(ctx, to); err != nil {
		return nil, err
	}
	steps, err := c.planPush(ctx)
	if err != nil {
		return nil, err
	}
	if err := c.warnOfStrayCommits(ctx, to); err != nil {
		return nil, err
	}
	var opening plan.Plan
	switch {
	case !c.pr.State.Live():
		opening, err = c.planOpening(ctx, to)
	case c.outgrewTarget(to):
		err = c.checkTarget(ctx, to)
		opening.Add(func(ctx context.Context) error { return c.retarget(ctx, to.branch) }, "point pull request #%d at %s", c.pr.Number, to.branch)
	case len(steps) > 0:
		opening.AddLines(c.announceUpdate)
	}
	return slices.Concat(steps, opening), err
}

// checkBranch refuses a branch that is not the user's to propose.
func (c *creation) checkBranch(ctx context.Context) error {
	cfg, err := c.project.Repo.Config(ctx)
	if err != nil {
		return err
	}
	lasting, err := c.project.Bases().Lasting(ctx)
	branch := c.checkout.Branch
	switch operation := c.checkout.Operation(); {
	case operation != "":
		return inProgress(c.checkout, operation)
	case slices.Contains(lasting, branch):
		return fault.New(project.CodeBadBranch, "'%s' is the branch that pull requests go to", branch).WithHint("Give the work a branch of its own with 'iw start KEY'")
	case key.PullNumber(cfg.Upstream(branch).Ref) > 0:
		return fault.New(codePushRefused, "%s is a copy of a pull request, and cannot be pushed back to it", c.checkout.Key).
			WithHint("Unless it comes from a fork, work on its own branch: iw start --branch %s", run.Quote(c.pr.Branch))
	}
	return err
}

// checkUnmerged refuses work that has been merged, and warns of a target that has.
func (c *creation) checkUnmerged(ctx context.Context, to target) error {
	merged, err := c.isAllMerged(ctx, to)
	if merged {
		return fault.New(codeNothingToMerge, "Pull request #%d has been merged, and %s has no commit since", c.pr.Number, c.checkout.Key).
			WithHint("Remove it with '%s'", c.command("merge"))
	}
	if stranded := c.mergedParent(to); stranded != nil {
		c.caller.Warn("%s. %s", stranded.Message, stranded.Hint)
	}
	return err
}

func (c *creation) noteUncommitted(ctx context.Context) error {
	work, err := trash.Of(c.project.Repo).Inspect(ctx, c.checkout.Worktree)
	c.result.Uncommitted = append([]trash.Item{}, work.AtRisk()...)
	if len(c.result.Uncommitted) > 0 {
		c.caller.Warn("This is not committed, and stays behind:\n%s", remove.ListWork(c.result.Uncommitted))
	}
	return err
}

// outgrewTarget reports whether the issue's base has changed since iw chose the pull
// request's, as when its parent has landed. A base that the user chose there stays.
func (r *request) outgrewTarget(to target) bool {
	return r.pr.Base != to.branch && r.pr.Base == r.lastPush().Target
}

// checkTarget fails if the forge lacks the branch, which for a stacked issue is its parent's.
func (c *creation) checkTarget(ctx context.Context, to target) error {
	tip, err := c.remoteTip(ctx, c.onForge(to.branch))
	if err != nil || tip != "" {
		return err
	}
	if stranded := c.mergedParent(to); stranded != nil {
		return stranded
	}
	remotes := c.forge.Remotes
	lacking := fault.New(project.CodeBadBase, "%s is based on '%s', which %s does not have", c.checkout.Key, to.branch, remotes.Target)
	if to.Parent != nil && remotes.Target != remotes.Push {
		return lacking.WithHint("A fork's branch cannot be the target. Open this one once %s has been merged", to.Parent.Key)
	}
	return lacking.WithHint("Push that first: %s", c.commandToPush(to))
}

func (c *creation) planOpening(ctx context.Context, to target) (steps plan.Plan, err error) {
	proposal := forge.Proposal{Branch: c.checkout.Branch, Base: to.branch, Draft: c.opts.Draft}
	proposal.Title, proposal.Body, err = c.project.Repo.History().FirstMessage(ctx, cmp.Or(to.Cut, to.Commit), c.tip)
	if err != nil {
		return nil, err
	}
	if proposal.Title == "" {
		return nil, fault.New(codeNothingToMerge, "%s has no commit that %s lacks", c.checkout.Key, to.Name()).WithHint("Commit your work first")
	}
	if err := c.checkTarget(ctx, to); err != nil {
		return nil, err
	}
	c.nameAfterIssue(ctx, &proposal)
	steps.Add(func(ctx context.Context) error { return c.open(ctx, proposal) }, "open a pull request into %s: %s", to.branch, proposal.Title)
	return steps, ctx.Err()
}

// nameAfterIssue leaves the first commit's message in place if there is no issue.
// A tracker that is down does not hold the pull request up.
func (c *creation) nameAfterIssue(ctx context.Context, proposal *forge.Proposal) {
	issueKey := c.checkout.TrackerKey()
	t, err := hosting.FindTracker(ctx, c.project)
	if err != nil || !t.Owns(issueKey) {
		return
	}
	known := cache.Read(c.project.Repo)
	issue, err := t.Fetch(ctx, c.caller, issueKey)
	if err != nil {
		c.caller.Warn("The tracker gave no title for %s (%s)", issueKey, ui.FirstLine(err))
		issue.Title = known.Issues[issueKey].Title
		issue.URL = project.IssueURL(c.project, c.checkout, known)
	}
	if apiclient.IsMissing(err) {
		return
	}
	if issue.Title != "" {
		proposal.Title = issue.Title
	}
	proposal.Body = t.Closing(issueKey, issue.URL, c.forge.Repo)
}

func (c *creation) open(ctx context.Context, proposal forge.Proposal) error {
	number, err := c.forge.Create(ctx, proposal)
	if err != nil {
		return fmt.Errorf("'%s' is pushed, but has no pull request yet: %w", proposal.Branch, err)
	}
	c.result.Created = true
	c.pr = forge.PullRequest{Number: number}
	if err := c.recordTarget(ctx, proposal.Base); err != nil {
		return fmt.Errorf("pull request #%d is open, but cannot be read: %w", number, err)
	}
	c.caller.Console.Say("Opened pull request #%d into %s: %s", number, c.pr.Base, c.pr.URL)
	return nil
}

func (c *creation) retarget(ctx context.Context, base string) error {
	if err := c.forge.Retarget(ctx, c.pr.Number, base); err != nil {
		return err
	}
	c.caller.Console.Say("Pull request #%d now goes into %s: %s", c.pr.Number, base, c.pr.URL)
	return c.recordTarget(ctx, base)
}

func (c *creation) recordTarget(ctx context.Context, base string) error {
	if err := c.amendPush(ctx, func(push *cache.Push) { push.Target = base }); err != nil {
		return err
	}
	return c.settle(ctx)
}

func (c *creation) announceUpdate(ctx context.Context) error {
	c.caller.Console.Say("Updated pull request #%d: %s", c.pr.Number, c.pr.URL)
	return c.settle(ctx)
}

// settle renews the cache after a push. A forge that has not yet heard of it
// still reports the checks of the commit before.
func (c *creation) settle(ctx context.Context) error {
	if err := c.reread(ctx); err != nil || c.pr.Head == c.tip {
		return err
	}
	c.pr.Head = c.tip
	c.pr.Checks = forge.NoChecks
	return hosting.Remember(ctx, c.project, func(known *cache.Cache) { known.SetPull(c.checkout.Branch, c.pr) })
}
