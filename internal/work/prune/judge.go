package prune

import (
	"context"
	"slices"

	"github.com/iterative-works/iw/internal/apiclient/cache"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/landed"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/work/merge"
	"github.com/iterative-works/iw/internal/work/remove"
)

// Request is how to prune.
type Request struct{ NoHooks bool }

// Judge compares issues with the default branch, as it was when the Judge was made. It is safe for concurrent use.
type Judge struct {
	project  *project.Project
	caller   *op.Caller
	req      Request
	bases    *project.Bases
	defaults []project.Base
	hosted   cache.Cache
}

// NewJudge fails in a repository that has no default branch.
func NewJudge(ctx context.Context, p *project.Project, caller *op.Caller, req Request) (*Judge, error) {
	bases := p.Bases()
	defaults, err := bases.Defaults(ctx)
	if err != nil {
		return nil, err
	}
	if len(defaults) == 0 {
		return nil, fault.New(project.CodeBadBase, "This repository has no default branch to compare with").
			WithHint("Name it with 'git remote set-head origin BRANCH', or check it out in the main checkout")
	}
	return &Judge{project: p, caller: caller, req: req, bases: bases, defaults: defaults, hosted: cache.Read(p.Repo)}, nil
}

// Assess gives nil for an issue whose work has yet to land. It changes nothing.
func (j *Judge) Assess(ctx context.Context, issue *project.Checkout) (*Candidate, error) {
	if lead, isMember := j.project.LeadOf(ctx, issue); isMember {
		leadsJudge, err := NewJudge(ctx, lead.Project, j.caller, j.req)
		if err != nil {
			return nil, err
		}
		return leadsJudge.Assess(ctx, lead.Checkout)
	}
	candidate, err := j.assess(ctx, issue)
	// Git may fail, as in a partial clone whose remote is out of reach.
	if run.ExitCode(err) > 0 && fault.From(err).Hint == "" {
		return nil, fault.New(fault.Failed, "Cannot tell whether '%s' has landed, so it stays: %w", issue.Branch, err).
			WithHint("Fix what git reports, then prune again")
	}
	return candidate, err
}

func (j *Judge) assess(ctx context.Context, c *project.Checkout) (*Candidate, error) {
	if c.IsMain || c.Branch == "" || j.defaults[0].Ref == git.Heads+c.Branch {
		return nil, nil
	}
	tip, err := j.project.Repo.Tip(ctx, git.Heads+c.Branch)
	if err != nil || tip == "" {
		return nil, err
	}
	status, base, err := j.compare(ctx, c, tip)
	if err != nil {
		return nil, err
	}
	switch status {
	case landed.Landed:
		return j.landedCandidate(ctx, c, tip, base)
	case landed.Empty, landed.EmptyOrLanded:
		if j.hasWorkedMember(ctx, c) { // the removal waits until all of them have landed
			return j.landedCandidate(ctx, c, tip, j.defaults[0])
		}
		return &Candidate{Report: remove.Skipped(j.project, c, "new: its branch has no commits of its own yet")}, nil
	default:
		return j.mergedByForge(ctx, c, tip)
	}
}

// hasWorkedMember reports whether a member of c has had commits of its own.
func (j *Judge) hasWorkedMember(ctx context.Context, c *project.Checkout) bool {
	return slices.ContainsFunc(j.project.Members(ctx, c), func(member project.Part) bool {
		branch, err := member.BranchState(ctx)
		return member.ClearedAway() || (err == nil && !branch.Status.LooksEmpty())
	})
}

// compare tries each copy of the default branch, and gives the one on which the branch has landed, if any.
func (j *Judge) compare(ctx context.Context, c *project.Checkout, tip string) (landed.Status, project.Base, error) {
	destination, err := j.bases.Destination(ctx, c, tip)
	if err != nil {
		return landed.Pending, project.Base{}, err
	}
	// A fork point on any other base is ignored, so that base's commits count as the branch's own. They have
	// not landed, or the default branch would be the destination.
	if destination.Parent != nil || !slices.Contains(j.defaults, destination.Named) {
		destination = project.EffectiveBase{}
	}
	overall := landed.Pending
	for _, base := range j.defaults {
		destination.Base = base
		status, err := j.bases.Status(ctx, c, tip, destination)
		if err != nil || status == landed.Landed {
			return status, base, err
		}
		if status.LooksEmpty() {
			overall = status
		}
	}
	return overall, project.Base{}, nil
}

// mergedByForge is for a branch whose pull request was merged into the default branch with tip as its
// head. Unlike Bases.Status, it does not need the merge to have been fetched. The forge is not asked: the cache knows.
func (j *Judge) mergedByForge(ctx context.Context, c *project.Checkout, tip string) (*Candidate, error) {
	pull, merged := j.hosted.MergedAt(c.Branch, tip)
	if !merged {
		return nil, nil
	}
	cfg, err := j.project.Repo.Config(ctx)
	if err != nil {
		return nil, err
	}
	// The remote's copies come last, and they are where the merge is.
	for _, base := range slices.Backward(j.defaults) {
		if cfg.LocalBranch(base.Ref) == pull.Base {
			// The commit that was last fetched may well lack the work.
			return j.landedCandidate(ctx, c, tip, project.Base{Ref: base.Ref, Commit: pull.MergeCommit})
		}
	}
	return nil, nil
}

func (j *Judge) landedCandidate(ctx context.Context, c *project.Checkout, tip string, on project.Base) (*Candidate, error) {
	removal, err := remove.InspectMerged(ctx, j.project, j.caller, j.bases, c, tip, remove.Options{NoHooks: j.req.NoHooks})
	if err != nil {
		return nil, err
	}
	// The children follow the local default branch, and so its upstream too, unless c followed a remote's.
	next := project.Base{Ref: j.defaults[0].Ref, Commit: on.Commit}
	if c.Record.Base == on.Ref {
		next = on
	}
	children, err := merge.PlanHandOver(ctx, j.project, j.caller, merge.HandOver{Parent: c, Tip: tip, Onto: func() project.Base { return next }})
	return &Candidate{Report: removal.Report(), LandedOn: on.Name(), removal: removal, children: children}, err
}
