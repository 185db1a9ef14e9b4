// Package remove takes checkouts away: iw rm and iw close, the removal that ends
// a merge or a prune, and the commands and the sweep of the trash.
package remove

import (
	"context"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/trash"
)

// Options are the flags of iw rm.
type Options struct {
	// Yes answers the question. Force does too, and also removes a worktree that
	// git cannot read.
	Force, Yes                           bool
	DeleteBranch, Purge, NoHooks, DryRun bool
	// Leave, if set, takes the removal of the workspace that the caller is in.
	Leave *Deferred
	// Answered, if set, says that the question is settled. It is the digest of the work
	// that a purge may destroy.
	Answered string
}

func (o Options) asks() bool { return !o.Force && !o.Yes }

// Remove moves each name's worktree to the trash, and closes its workspace.
func Remove(ctx context.Context, p *project.Project, caller *op.Caller, names []string, opts Options) []project.Report {
	if !opts.DryRun {
		trash.Of(p.Repo).Tidy(ctx)
	}
	reports := make([]project.Report, len(names))
	for n, name := range names {
		r := newRemoval(p, caller, opts)
		err := plan.Failure(r.remove(ctx, name))
		r.release()
		if r.report.Key == "" {
			r.report = p.Failure(name, err)
		}
		r.report.Error = fault.From(err)
		reports[n] = r.report
	}
	return reports
}

func (r *removal) remove(ctx context.Context, name string) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	steps, err := r.planWithRecovery(ctx, name)
	if err != nil {
		return err
	}
	if !r.opts.DryRun {
		return steps.Run(ctx)
	}
	r.report.Plan = steps.Lines()
	r.caller.Console.Say("To remove %s, iw would:\n%s", r.report.Key, steps)
	return nil
}

// planWithRecovery first ends whatever killed runs have left of name. If that was
// its removal, and no worktree has the name any more, nothing else is to be done.
func (r *removal) planWithRecovery(ctx context.Context, name string) (plan.Plan, error) {
	recovery := NewRecovery(r.project, r.caller, r.opts)
	steps := recovery.Plan(name)
	if len(steps) == 0 {
		return r.planNamed(ctx, name)
	}
	r.report = r.project.Failure(name, nil)
	var forecast Forecast
	if r.opts.DryRun {
		forecast = recovery.Forecast(name)
	}
	if forecast.Known {
		if forecast.Gone != nil {
			r.report = recovery.reportOf(*forecast.Gone)
			return steps, nil
		}
		removal, err := r.planNamed(ctx, name)
		return append(steps, removal...), err
	}
	steps.AddLater(func(ctx context.Context) (plan.Plan, error) {
		if _, notFound := r.project.Find(ctx, name); notFound != nil && len(recovery.Removed) > 0 {
			r.report = recovery.Removed[len(recovery.Removed)-1]
			return nil, nil
		}
		return r.planNamed(ctx, name)
	}, "then look at %s again", r.report.Key)
	return steps, nil
}

// planNamed holds the key's lock from here on, unless this is a dry run.
func (r *removal) planNamed(ctx context.Context, name string) (plan.Plan, error) {
	if err := r.inspect(ctx, name, !r.opts.DryRun); err != nil {
		return nil, PointToTrash(r.project, name, err)
	}
	steps, err := r.settleConsent(ctx)
	if err != nil {
		return nil, err
	}
	steps.Append(r.planQuestion())
	steps.Append(r.deferIfInside(r.planRemoval()))
	return steps, nil
}
