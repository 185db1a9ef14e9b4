package merge

import (
	"context"
	"runtime"
	"slices"
	"sync"

	"github.com/iterative-works/iw/internal/apiclient/cache"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/landed"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/work/remove"
)

// candidate is a checkout of which prune has something to say.
type candidate struct {
	report project.Report
	// landedOn, removal and the steps for its children are set if its branch has landed.
	landedOn project.Base
	removal  *remove.Merged
	children plan.Plan
	// steps are empty unless it is to be removed.
	steps plan.Plan
}

// assessor judges checkouts against the default branch.
type assessor struct {
	project  *project.Project
	caller   *op.Caller
	opts     Options
	bases    *project.Bases
	defaults []project.Base
	hosted   cache.Cache
}

func findCandidates(ctx context.Context, p *project.Project, caller *op.Caller, opts Options) ([]*candidate, error) {
	all, err := p.Checkouts(ctx)
	if err != nil {
		return nil, err
	}
	a := assessor{project: p, caller: caller, opts: opts, bases: p.Bases(), hosted: cache.Read(p.Repo)}
	if a.defaults, err = a.bases.Defaults(ctx); err != nil {
		return nil, err
	}
	if len(a.defaults) == 0 && len(all) > 0 {
		return nil, fault.New(project.CodeBadBase, "This repository has no default branch to compare with").
			WithHint("Name it with 'git remote set-head origin BRANCH', or check it out in the main checkout")
	}
	candidates := make([]*candidate, len(all))
	slots := make(chan struct{}, 2*runtime.NumCPU())
	var wg sync.WaitGroup
	for n, c := range all {
		slots <- struct{}{}
		wg.Go(func() {
			defer func() { <-slots }()
			found, err := a.assess(ctx, c)
			if err != nil {
				found = &candidate{report: p.Failure(c.Key, explainUnassessed(c, err))}
			}
			candidates[n] = found
		})
	}
	wg.Wait()
	return slices.DeleteFunc(candidates, func(c *candidate) bool { return c == nil }), ctx.Err()
}

// explainUnassessed adds the next step to a failure of git, as in a partial clone whose remote is out of reach.
func explainUnassessed(c *project.Checkout, err error) error {
	if run.ExitCode(err) <= 0 || fault.From(err).Hint != "" {
		return err
	}
	return fault.New(fault.Failed, "Cannot tell whether '%s' has landed, so it stays: %w", c.Branch, err).
		WithHint("Fix what git reports, then prune again")
}

// assess is nil for a checkout whose work is still pending.
func (a assessor) assess(ctx context.Context, c *project.Checkout) (*candidate, error) {
	repo := a.project.Repo
	if c.IsMain || c.Branch == "" || a.defaults[0].Ref == git.Heads+c.Branch {
		return nil, nil
	}
	tip, err := repo.Tip(ctx, git.Heads+c.Branch)
	if err != nil || tip == "" {
		return nil, err
	}
	destination, err := a.bases.Destination(ctx, c, tip)
	if err != nil {
		return nil, err
	}
	var found *candidate
	for _, base := range a.defaults {
		footing := project.EffectiveBase{Base: base}
		// A live parent's commits still count: they have not landed, or it would not be the destination.
		if destination.Parent == nil && slices.Contains(a.defaults, destination.Named) {
			footing.Cut = destination.Cut
		}
		status, err := a.bases.Status(ctx, c, tip, footing)
		if err != nil {
			return nil, err
		}
		if status == landed.Landed {
			return a.landedCandidate(ctx, c, tip, base)
		}
		if status == landed.Empty {
			found = &candidate{report: remove.Skipped(a.project, c, "new: its branch has no commits of its own yet")}
		}
	}
	if found != nil {
		return found, nil
	}
	base, merged, err := a.baseOfMergedPull(ctx, c, tip)
	if err != nil || !merged {
		return nil, err
	}
	return a.landedCandidate(ctx, c, tip, base)
}

func (a assessor) landedCandidate(ctx context.Context, c *project.Checkout, tip string, on project.Base) (*candidate, error) {
	removal, err := remove.InspectMerged(ctx, a.project, a.caller, a.bases, c, tip, a.opts.removal())
	if err != nil {
		return nil, err
	}
	// The children follow the local default branch, and so its upstream too, unless c followed a remote's.
	next := project.Base{Ref: a.defaults[0].Ref, Commit: on.Commit}
	if c.Record.Base == on.Ref {
		next = on
	}
	children, err := PlanHandOver(ctx, a.project, a.caller, HandOver{Parent: c, Tip: tip, Onto: func() project.Base { return next }})
	return &candidate{report: removal.Report(), landedOn: on, removal: removal, children: children}, err
}
