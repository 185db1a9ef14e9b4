package pulls

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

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
	"github.com/iterative-works/iw/internal/work/check"
	"github.com/iterative-works/iw/internal/work/driver"
	"github.com/iterative-works/iw/internal/work/remove"
)

// CreateRequest is the flags of iw pr create.
type CreateRequest struct {
	// Title and Body, unless empty, take the place of the defaults.
	Title, Body    string
	Reviewers      []string
	Draft, NoHooks bool
	// Summary is an agent's text for a new pull request. Unlike a Body, it gives the forge no command.
	Summary string
	// Commit, if set, is the only commit that may be pushed.
	Commit string
	// Series is set for an issue over several repositories.
	Series *Series
}

// CreateReport is the result of iw pr create.
type CreateReport struct {
	Key string `json:"key"`
	// PR is null only in a dry run that would open one.
	PR      *cache.Summary `json:"pr"`
	Created bool           `json:"created"`
	Pushed  bool           `json:"pushed"`
	Forced  bool           `json:"forced"`
	// Uncommitted is the work that stayed behind.
	Uncommitted []trash.Item `json:"uncommitted"`
	Plan        []string     `json:"plan,omitempty"`
	// Edited is set if the title, the body or the reviewers have changed, and UpToDate if there was nothing to do.
	Edited, UpToDate bool `json:"-"`
	// Check is the run of hooks.check, if there was one.
	Check check.Result `json:"-"`
}

// creation is one run of iw pr create.
type creation struct {
	*subject
	req    CreateRequest
	to     target
	result CreateReport
}

// Create pushes an issue's branch, and opens its pull request unless one is open.
func Create(ctx context.Context, p *project.Project, caller *op.Caller, issue *project.Checkout, req CreateRequest) (CreateReport, error) {
	req.Title, req.Body = strings.TrimSpace(req.Title), strings.TrimSpace(req.Body)
	c := &creation{req: req, result: CreateReport{Key: issue.Key}}
	planned, err := driver.Run(ctx, p, caller, driver.Operation{
		Command: "pr create",
		Key:     issue.Key,
		Plan: func(ctx context.Context) (plan.Plan, error) {
			now, err := p.Reread(ctx, issue)
			if err != nil {
				return nil, err
			}
			if c.subject, err = look(ctx, p, caller, now); err != nil {
				return nil, err
			}
			return c.planWithCheck(ctx)
		},
	})
	if err != nil || c.subject == nil {
		return c.result, err
	}
	c.result.Plan = planned
	c.result.PR = c.pr.Summary()
	return c.result, c.noteUncommitted(ctx)
}

// planWithCheck puts hooks.check ahead of a push or an opening. A check may commit,
// as a formatter does, and other commands may run meanwhile, so the rest is then planned again.
func (c *creation) planWithCheck(ctx context.Context) (plan.Plan, error) {
	rest, proposesWork, err := c.plan(ctx)
	if err != nil {
		return nil, err
	}
	c.result.UpToDate = len(rest) == 0
	if err := c.warnOfStrayCommits(ctx, c.to); err != nil || !proposesWork || c.req.NoHooks {
		return rest, err
	}
	steps, err := check.Plan(ctx, c.project, c.caller, c.issue, &c.result.Check)
	if err != nil || len(steps) == 0 {
		return rest, err
	}
	steps.AddLines(func(ctx context.Context) (err error) {
		if c.subject, err = look(ctx, c.project, c.caller, c.issue); err != nil {
			return err
		}
		c.tip = c.result.Check.Commit
		if rest, _, err = c.plan(ctx); err != nil {
			return err
		}
		return rest.Run(ctx)
	}, rest.Lines()...)
	return steps, nil
}

// plan also reports whether its steps put commits before the forge.
func (c *creation) plan(ctx context.Context) (steps plan.Plan, proposesWork bool, err error) {
	if err := c.checkBranch(ctx); err != nil {
		return nil, false, err
	}
	if err := c.requireTip(c.req.Commit); err != nil {
		return nil, false, err
	}
	if c.to, err = c.findTarget(ctx); err != nil {
		return nil, false, err
	}
	if err := c.checkUnmerged(ctx); err != nil {
		return nil, false, err
	}
	push, err := c.planPush(ctx)
	if err != nil {
		return nil, false, err
	}
	// The target moves first: a push starts the CI of the base that the pull request has then.
	retarget, err := c.planRetarget(ctx, len(push) > 0)
	if err != nil {
		return nil, false, err
	}
	planText := c.planOpening
	if c.pr.State.Live() {
		planText = c.planEdit
	}
	text, err := planText(ctx)
	if err != nil {
		return nil, false, err
	}
	steps = slices.Concat(retarget, push, text)
	if len(c.req.Reviewers) > 0 {
		steps.Add(c.requestReviews, "ask %s for a review", strings.Join(c.req.Reviewers, ", "))
	}
	if len(steps) > 0 && c.pr.State.Live() {
		steps.AddLines(c.reread)
	}
	return steps, len(push) > 0 || !c.pr.State.Live(), nil
}

// checkBranch refuses a branch that is not the user's to propose.
func (c *creation) checkBranch(ctx context.Context) error {
	cfg, err := c.project.Repo.Config(ctx)
	if err != nil {
		return err
	}
	lasting, err := c.project.Bases().Lasting(ctx)
	isCopy := key.PullNumber(cfg.Upstream(c.issue.Branch).Ref) > 0
	switch operation := c.issue.Operation(); {
	case operation != "":
		return inProgress(c.issue, operation)
	case isCopy && (c.pr.FromFork || !c.pr.State.Live()):
		return fault.New(CodePushRefused, "%s is a copy of a pull request that is closed or comes from a fork, so iw cannot push to it", c.issue.Key).
			WithHint("Propose your commits from an issue of their own: iw start KEY --base %s", run.Quote(c.issue.Branch))
	case slices.Contains(lasting, c.remoteBranch()):
		return fault.New(project.CodeBadBranch, "'%s' is the branch that pull requests go to", c.remoteBranch()).WithHint("Give the work a branch of its own with 'iw start KEY'")
	case !git.ValidBranch(c.remoteBranch()):
		return fault.New(project.CodeBadBranch, "The forge calls the pull request's branch '%s', which git does not allow", c.remoteBranch()).WithHint("See %s", c.pr.URL)
	}
	return err
}

// checkUnmerged refuses work that has been merged.
func (c *creation) checkUnmerged(ctx context.Context) error {
	merged, err := c.isAllMerged(ctx, c.to)
	if merged {
		return fault.New(CodeNothingToMerge, "Pull request #%d has been merged, and %s has no commit since", c.pr.Number, c.issue.Key).
			WithHint("Remove it with '%s'", command("merge", c.issue.Key))
	}
	return err
}

func (c *creation) noteUncommitted(ctx context.Context) error {
	work, err := trash.Of(c.project.Repo).Inspect(ctx, c.issue.Worktree)
	c.result.Uncommitted = append([]trash.Item{}, work.AtRisk()...)
	if len(c.result.Uncommitted) > 0 {
		c.caller.Warn("This is not committed, and stays behind:\n%s", remove.ListWork(c.result.Uncommitted))
	}
	return err
}

// checkTarget fails if the forge lacks the branch, which for a stacked issue is its parent's.
func (c *creation) checkTarget(ctx context.Context) error {
	to := c.to
	tip, err := c.remoteTip(ctx, c.onForge(to.branch))
	if err != nil || tip != "" {
		return err
	}
	if stranded := c.mergedParent(to); stranded != nil {
		return stranded
	}
	remotes := c.forge.Remotes
	lacking := fault.New(project.CodeBadBase, "%s is based on '%s', which %s does not have", c.issue.Key, to.branch, remotes.Target)
	if to.Parent != nil && remotes.Target != remotes.Push {
		return lacking.WithHint("A fork's branch cannot be the target. Open this one once %s has been merged", to.Parent.Key)
	}
	return lacking.WithHint("Push that first: %s", c.commandToPush(to))
}

func (c *creation) planRetarget(ctx context.Context, pushFollows bool) (steps plan.Plan, err error) {
	if !c.pr.State.Live() || !c.outgrewTarget(c.to) {
		return nil, nil
	}
	base := c.to.branch
	steps.Add(func(ctx context.Context) error {
		err := c.update(ctx, forge.Change{Base: base})
		if apiclient.IsRefusal(err) {
			return fault.New(apiclient.CodeRefused, "Pull request #%d was not pointed at %s, so nothing was pushed: %w", c.pr.Number, base, err).
				WithHint("Change its base at %s, and run '%s' again", c.pr.URL, command("create", c.issue.Key))
		}
		if err != nil {
			return err
		}
		c.caller.Emit(Retargeted{Number: c.pr.Number, Base: base, URL: c.pr.URL})
		if !pushFollows {
			c.caller.Warn("There is nothing to push, and a new base alone may not start CI. If it does not, run 'iw sync %s' and '%s'", run.Quote(c.issue.Key), command("create", c.issue.Key))
		}
		return c.recordPush(ctx, func(push *cache.Push) { push.Target = base })
	}, "point pull request #%d at %s", c.pr.Number, base)
	return steps, c.checkTarget(ctx)
}

func (c *creation) planOpening(ctx context.Context) (steps plan.Plan, err error) {
	proposal, err := c.propose(ctx)
	if err != nil {
		return nil, err
	}
	steps.Add(func(ctx context.Context) error { return c.open(ctx, proposal) }, "open a pull request into %s: %s", proposal.Base, proposal.Title)
	return steps, c.checkTarget(ctx)
}

func (c *creation) open(ctx context.Context, proposal forge.Proposal) error {
	if err := c.recordPush(ctx, func(push *cache.Push) { push.Target = proposal.Base }); err != nil {
		return err
	}
	number, err := c.forge.Create(ctx, proposal)
	if apiclient.Unanswered(err) {
		opened, _ := lookAgain(ctx, func() (bool, error) {
			found, err := c.forge.Find(ctx, []string{proposal.Branch})
			number = found[proposal.Branch].Number
			return found[proposal.Branch].State.Live(), err
		})
		if !opened {
			return outcomeUnknown("a pull request was opened for '"+proposal.Branch+"', which is pushed", err, command("create", c.issue.Key))
		}
	} else if err != nil {
		return fmt.Errorf("'%s' is pushed, but has no pull request yet: %w", proposal.Branch, err)
	}
	c.result.Created = true
	c.pr = hosting.NewPull(c.issue.Branch, c.tip, number)
	if err := c.reread(ctx); err != nil {
		return fmt.Errorf("pull request #%d is open, but cannot be read: %w", number, err)
	}
	c.caller.Emit(Opened{Number: number, Base: c.pr.Base, URL: c.pr.URL})
	return c.recordBody(ctx, proposal.Body)
}

// planEdit gives an open pull request the title and the body that were asked for. It keeps a body that iw did not write.
func (c *creation) planEdit(ctx context.Context) (steps plan.Plan, err error) {
	if c.req.Title != "" && apiclient.Line(c.req.Title) != c.pr.Title {
		steps.Add(func(ctx context.Context) error { return c.edit(ctx, forge.Change{Title: c.req.Title}) }, "set the title of pull request #%d: %s", c.pr.Number, c.req.Title)
	}
	if c.req.Body == "" {
		return steps, nil
	}
	body := c.trackedIssue(ctx).closedBy(c.req.Body)
	switch present := digestOfBody(c.pr.Body); {
	case present == digestOfBody(body):
	case present == c.pr.Done().Body || c.pr.Body == "":
		steps.Add(func(ctx context.Context) error { return c.edit(ctx, forge.Change{Body: body}) }, "set the body of pull request #%d", c.pr.Number)
	default:
		c.caller.Warn("The body of pull request #%d is not the one that iw wrote, so it stays as it is. Edit it at %s", c.pr.Number, c.pr.URL)
	}
	return steps, ctx.Err()
}

func (c *creation) edit(ctx context.Context, change forge.Change) error {
	if err := c.update(ctx, change); err != nil {
		return err
	}
	c.result.Edited = true
	if change.Body == "" {
		return nil
	}
	return c.recordBody(ctx, change.Body)
}

func (c *creation) recordBody(ctx context.Context, body string) error {
	return c.forge.Record(ctx, &c.pr, func(done *cache.Done) { done.Body = digestOfBody(body) })
}

// digestOfBody is the same for a body as it was sent, and as the forge gives it back.
func digestOfBody(body string) string { return hosting.Digest(strings.TrimSpace(apiclient.Text(body))) }

func (c *creation) update(ctx context.Context, change forge.Change) error {
	err := c.forge.Update(ctx, c.pr.PullRequest, change)
	if !apiclient.Unanswered(err) {
		return err
	}
	changed, _ := lookAgain(ctx, func() (bool, error) {
		err := c.reread(ctx)
		hasBody := change.Body == "" || digestOfBody(c.pr.Body) == digestOfBody(change.Body)
		return hasBody && c.pr.Base == cmp.Or(change.Base, c.pr.Base) && strings.HasSuffix(c.pr.Title, apiclient.Line(change.Title)), err
	})
	if !changed {
		return outcomeUnknown(fmt.Sprintf("pull request #%d was changed", c.pr.Number), err, command("create", c.issue.Key))
	}
	return nil
}

func (c *creation) requestReviews(ctx context.Context) error {
	err := c.forge.RequestReviews(ctx, c.pr.PullRequest, c.req.Reviewers)
	if apiclient.Unanswered(err) {
		return outcomeUnknown("the reviewers were asked", err, command("create", c.issue.Key)+" --reviewer "+run.Quote(strings.Join(c.req.Reviewers, ",")))
	}
	if err != nil {
		return fmt.Errorf("pull request #%d is open, but the reviewers were not asked: %w", c.pr.Number, err)
	}
	c.result.Edited = true
	return nil
}
