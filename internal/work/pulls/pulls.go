// Package pulls is iw pr: opening an issue's pull request, following its checks
// and reviews, and merging it.
package pulls

import (
	"context"

	"github.com/iterative-works/iw/internal/apiclient/cache"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/forge"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/hosting"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/work/driver"
	"github.com/iterative-works/iw/internal/work/remove"
)

// The ways in which these operations fail, beside those of package apiclient.
const (
	CodePushRefused    fault.Code = "push_refused"
	CodeChecksFailed   fault.Code = "checks_failed"
	CodeNotReady       fault.Code = "pull_request_not_ready"
	CodeNothingToMerge fault.Code = "nothing_to_merge"
	CodeUnconfirmed    fault.Code = "confirmation_required"
	CodeTimedOut       fault.Code = "timed_out"
	// CodeOutcomeUnknown is a write to the forge that got no reply. The same operation, run again, looks first.
	CodeOutcomeUnknown fault.Code = "outcome_unknown"
)

// Report is the result of iw pr, and part of that of its commands.
type Report struct {
	Key     string         `json:"key"`
	PR      *cache.Summary `json:"pr"`
	Title   string         `json:"title"`
	Base    string         `json:"base"`
	Head    string         `json:"head"`
	Checks  []forge.Check  `json:"checks"`
	Reviews []forge.Review `json:"reviews"`
	// Obstacles are all that keep it from being merged.
	Obstacles []forge.Obstacle `json:"obstacles"`
}

func reportOf(issueKey string, pr hosting.Pull) Report {
	return Report{
		Key: issueKey, PR: pr.Summary(), Title: pr.Title, Base: pr.Base, Head: pr.Head,
		Checks:    append([]forge.Check{}, pr.Checks...),
		Reviews:   append([]forge.Review{}, pr.Reviews...),
		Obstacles: append([]forge.Obstacle{}, pr.Verdict.Obstacles...),
	}
}

// Show describes an issue's pull request.
func Show(ctx context.Context, p *project.Project, caller *op.Caller, issue *project.Checkout) (Report, error) {
	s, err := lookAtExisting(ctx, p, caller, issue)
	if err != nil {
		return Report{}, err
	}
	s.warnIfApart(ctx)
	return reportOf(issue.Key, s.pr), nil
}

// subject is an issue, and what is known of its pull request.
type subject struct {
	project *project.Project
	caller  *op.Caller
	forge   *hosting.Forge
	issue   *project.Checkout
	// tip is the local branch's commit.
	tip string
	// pr has the Number 0 if there is none.
	pr hosting.Pull
	// parentPR is that of the issue on which it is stacked, or zero.
	parentPR hosting.Pull
}

// look asks for the issue's pull request, which it may not have.
func look(ctx context.Context, p *project.Project, caller *op.Caller, issue *project.Checkout) (s *subject, err error) {
	if issue.Missing {
		return nil, project.Absence(p, issue)
	}
	if operation := issue.Operation(); issue.Branch == "" && operation != "" {
		return nil, inProgress(issue, operation)
	}
	if issue.Branch == "" {
		return nil, fault.New(project.CodeBadBranch, "%s is on no branch", issue.Key).WithHint("Give it one: git -C %s switch -c NAME", run.Quote(issue.Dir))
	}
	s = &subject{project: p, caller: caller}
	err = driver.Unlocked(ctx, func() (err error) { // it may ask for consent
		s.forge, err = hosting.ConnectForge(ctx, p, caller)
		return err
	})
	if err != nil {
		return nil, err
	}
	// Another iw may have had the lock meanwhile, and removed the issue.
	if issue, err = remove.TargetOf(issue).Checkout(ctx, p); err != nil {
		return nil, err
	}
	s.issue = issue
	if s.tip, err = p.Repo.Tip(ctx, git.Heads+issue.Branch); err != nil {
		return nil, err
	}
	// Whether a parent has been merged decides where the pull request belongs.
	asked := []*project.Checkout{issue}
	parent, err := p.Bases().Parent(ctx, issue)
	if err != nil {
		return nil, err
	}
	if parent != nil {
		asked = append(asked, parent)
	}
	found, err := s.forge.Renew(ctx, asked...)
	s.pr = found[issue.Branch]
	if parent != nil {
		s.parentPR = found[parent.Branch]
	}
	return s, err
}

// lookAtExisting is look for an operation that needs the pull request, with its single checks.
func lookAtExisting(ctx context.Context, p *project.Project, caller *op.Caller, issue *project.Checkout) (*subject, error) {
	s, err := look(ctx, p, caller, issue)
	if err != nil {
		return nil, err
	}
	if s.pr.Number == 0 {
		return nil, fault.New(project.CodeNoPullRequest, "%s has no pull request", issue.Key).WithHint("Open one with '%s'", command("create", issue.Key))
	}
	s.pr, err = s.forge.WithJobs(ctx, s.pr)
	return s, err
}

// requireTip fails if the branch has left the commit that the caller means. The empty one means any.
func (s *subject) requireTip(commit string) error {
	if commit == "" || commit == s.tip {
		return nil
	}
	return fault.New(project.CodeBranchMoved, "%s has moved from %s to %s meanwhile", s.issue.Key, short(commit), short(s.tip)).WithHint("Check the new commit, and try again")
}

func (s *subject) reread(ctx context.Context) (err error) {
	s.pr, err = s.forge.Reread(ctx, s.pr)
	return err
}

func (s *subject) warnIfApart(ctx context.Context) {
	if s.pr.State.Live() && s.pr.Head != s.tip {
		s.caller.Warn("The pull request is at %s, and the branch here at %s. %s", short(s.pr.Head), short(s.tip), s.howToMeet(ctx))
	}
}

// command is an iw pr command for an issue, to suggest.
func command(verb, issueKey string) string { return "iw pr " + verb + " " + run.Quote(issueKey) }

func inProgress(c *project.Checkout, operation string) error {
	return fault.New(project.CodeWorkAtRisk, "%s has a %s in progress", c.Key, operation).
		WithHint("Finish or abort that first; 'git -C %s status' says how", run.Quote(c.Dir))
}

func short(commit string) string { return commit[:min(len(commit), 8)] }
