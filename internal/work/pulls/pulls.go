// Package pulls is iw pr: opening an issue's pull request, following its checks
// and reviews, and merging it.
package pulls

import (
	"context"
	"fmt"
	"strings"

	"github.com/iterative-works/iw/internal/apiclient/cache"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/forge"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/hosting"
	"github.com/iterative-works/iw/internal/key"
	"github.com/iterative-works/iw/internal/landed"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/ui"
)

const (
	codePushRefused    fault.Code = "push_refused"
	codeChecksFailed   fault.Code = "checks_failed"
	codeNotReady       fault.Code = "pull_request_not_ready"
	codeNothingToMerge fault.Code = "nothing_to_merge"
	codeUnconfirmed    fault.Code = "confirmation_required"
	codeTimedOut       fault.Code = "timed_out"
)

// Report is the result of iw pr, and part of that of its commands.
type Report struct {
	Key string `json:"key"`
	// PR is null only in a dry run that would open one.
	PR      *cache.Summary `json:"pr"`
	Title   string         `json:"title"`
	Base    string         `json:"base"`
	Head    string         `json:"head"`
	Checks  []forge.Check  `json:"checks"`
	Reviews []forge.Review `json:"reviews"`
}

// request is a checkout and what is known of its pull request.
type request struct {
	project  *project.Project
	caller   *op.Caller
	forge    *hosting.Forge
	checkout *project.Checkout
	// tip is the local branch's commit.
	tip string
	// pr has the Number 0 if there is none.
	pr     forge.PullRequest
	checks []forge.Check
}

// look finds the checkout and its newest pull request, if it has one.
func look(ctx context.Context, p *project.Project, caller *op.Caller, name string) (*request, error) {
	c, err := p.FindPresent(ctx, name)
	if _, isURL := key.ParsePullURL(name); isURL && fault.Is(err, project.CodeNotFound) {
		if err := hosting.Refresh(ctx, p, caller); err != nil {
			return nil, err
		}
		c, err = p.FindPresent(ctx, name)
	}
	if err != nil {
		return nil, err
	}
	if operation := c.Operation(); c.Branch == "" && operation != "" {
		return nil, inProgress(c, operation)
	}
	if c.Branch == "" {
		return nil, fault.New(project.CodeBadBranch, "%s is on no branch", c.Key).WithHint("Give it one: git -C %s switch -c NAME", run.Quote(c.Dir))
	}
	r := &request{project: p, caller: caller, checkout: c}
	if r.tip, err = p.Repo.Tip(ctx, git.Heads+c.Branch); err != nil {
		return nil, err
	}
	if r.forge, err = hosting.ConnectForge(ctx, p, caller); err != nil {
		return nil, err
	}
	// Whether a parent has been merged decides where the pull request belongs.
	asked := []*project.Checkout{c}
	parent, err := p.Bases().Parent(ctx, c)
	if err != nil {
		return nil, err
	}
	if parent != nil {
		asked = append(asked, parent)
	}
	found, err := r.forge.Renew(ctx, asked...)
	r.pr = found[c.Branch]
	return r, err
}

// lookAtExisting is look for a command that needs the pull request, with its checks.
func lookAtExisting(ctx context.Context, p *project.Project, caller *op.Caller, name string) (*request, error) {
	r, err := look(ctx, p, caller, name)
	if err != nil {
		return nil, err
	}
	if r.pr.Number == 0 {
		return nil, fault.New(project.CodeNoPullRequest, "%s has no pull request", r.checkout.Key).WithHint("Open one with '%s'", r.command("create"))
	}
	return r, r.readChecks(ctx)
}

// readChecks also has the sum follow the list, which a forge may have sooner.
func (r *request) readChecks(ctx context.Context) (err error) {
	if r.checks, err = r.forge.Checks(ctx, r.pr); err != nil || forge.Overall(r.checks) == r.pr.Checks {
		return err
	}
	r.pr.Checks = forge.Overall(r.checks)
	return hosting.Remember(ctx, r.project, func(c *cache.Cache) { c.SetPull(r.checkout.Branch, r.pr) })
}

func (r *request) reread(ctx context.Context) (err error) {
	pr, err := r.forge.Reread(ctx, r.checkout.Branch, r.pr.Number)
	if err == nil {
		r.pr = pr
	}
	return err
}

// lastPush is zero if iw has not pushed the branch, or has forgotten.
func (r *request) lastPush() cache.Push { return cache.Read(r.project.Repo).Pushes[r.checkout.Branch] }

// target is where the work belongs.
type target struct {
	project.EffectiveBase
	// branch is the name of that on the forge.
	branch string
}

// findTarget passes over a parent that has landed.
func (r *request) findTarget(ctx context.Context) (target, error) {
	cfg, err := r.project.Repo.Config(ctx)
	if err != nil {
		return target{}, err
	}
	bases := r.project.Bases()
	// An issue that began from a tag, or from its own remote branch, takes the project's base.
	for _, c := range []*project.Checkout{r.checkout, {}} {
		footing, err := bases.Destination(ctx, c, r.tip)
		if err != nil {
			return target{}, err
		}
		if branch := cfg.LocalBranch(footing.Named.Ref); branch != "" && branch != r.checkout.Branch {
			return target{EffectiveBase: footing, branch: branch}, nil
		}
	}
	return target{}, fault.New(project.CodeBadBase, "%s has no other branch as its base", r.checkout.Key).
		WithHint("Set worktree.base to the branch that takes pull requests")
}

// onForge is a branch of the repository that takes the pull requests.
func (r *request) onForge(branch string) git.Upstream {
	return git.Upstream{Remote: r.forge.Remotes.Target, Ref: git.Heads + branch}
}

// mergedParent is not nil if the target is the branch of a parent whose own pull request has
// been merged, of which the base here shows nothing yet. What goes into that branch goes no further.
func (r *request) mergedParent(to target) *fault.Error {
	if to.Parent == nil || r.pr.State.Live() && r.pr.Base != to.branch {
		return nil
	}
	pull, merged := cache.Read(r.project.Repo).MergedAt(to.branch, to.Commit)
	if !merged {
		return nil
	}
	return fault.New(codeNotReady, "%s goes into %s, whose own pull request #%d has been merged", r.checkout.Key, to.branch, pull.Number).
		WithHint("Run 'iw pr merge %s', 'iw sync %s' and '%s'", run.Quote(to.Parent.Key), run.Quote(r.checkout.Key), r.command("create"))
}

// isAllMerged reports whether the pull request is merged, and the branch has no work beyond it.
// Others may have added commits on the forge.
func (r *request) isAllMerged(ctx context.Context, to target) (bool, error) {
	if r.pr.State != forge.Merged || r.pr.Head == r.tip {
		return r.pr.State == forge.Merged, nil
	}
	status, err := r.project.Bases().Status(ctx, r.checkout, r.tip, to.EffectiveBase)
	return status == landed.Landed, err
}

// command is an iw pr command for this issue, to suggest.
func (r *request) command(verb string) string {
	return "iw pr " + verb + " " + run.Quote(r.checkout.Key)
}

func (r *request) report() Report {
	report := Report{
		Key: r.checkout.Key, Title: r.pr.Title, Base: r.pr.Base, Head: r.pr.Head,
		Checks: append([]forge.Check{}, r.checks...), Reviews: append([]forge.Review{}, r.pr.Reviews...),
	}
	if r.pr.Number != 0 {
		report.PR = new(cache.Summarise(r.pr))
	}
	return report
}

func (r *request) warnIfApart(ctx context.Context) {
	if r.pr.State.Live() && r.pr.Head != r.tip {
		r.caller.Warn("The pull request is at %s, and the branch here at %s. %s", short(r.pr.Head), short(r.tip), r.howToMeet(ctx))
	}
}

func inProgress(c *project.Checkout, operation string) error {
	return fault.New(project.CodeWorkAtRisk, "%s has a %s in progress", c.Key, operation).
		WithHint("Finish or abort that first; 'git -C %s status' says how", run.Quote(c.Dir))
}

func short(commit string) string { return commit[:min(len(commit), 8)] }

// namesOf lists the checks that have an outcome.
func namesOf(checks []forge.Check, outcome forge.Outcome) string {
	var names []string
	for _, check := range checks {
		if check.Outcome == outcome {
			names = append(names, check.Name)
		}
	}
	return ui.FirstFew(names)
}

// Show describes a checkout's pull request. The empty name is the current worktree.
func Show(ctx context.Context, p *project.Project, caller *op.Caller, name string) (Report, error) {
	r, err := lookAtExisting(ctx, p, caller, name)
	if err != nil {
		return Report{}, err
	}
	report := r.report()
	caller.Console.Say("%s", report.page())
	r.warnIfApart(ctx)
	return report, nil
}

func (r Report) page() string {
	lines := []string{
		fmt.Sprintf("#%d %s", r.PR.Number, r.Title),
		r.PR.URL,
		"",
		fmt.Sprintf("State:   %s, into %s, at %s", r.PR.State, r.Base, short(r.Head)),
		fmt.Sprintf("Checks:  %s", r.PR.Checks),
	}
	for _, check := range r.Checks {
		lines = append(lines, strings.TrimRight(fmt.Sprintf("  %-7s  %s  %s", check.Outcome, check.Name, check.URL), " "))
	}
	lines = append(lines, "Review:  "+r.PR.Review.Words())
	for _, review := range r.Reviews {
		lines = append(lines, "  "+review.Verdict.Words()+" by "+review.Author)
	}
	return strings.Join(lines, "\n")
}
