package remove

import (
	"context"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/internal/project"
)

// Deferred is the close or removal of the workspace that the caller is in, put off
// until they have left it. An operation that is given one asks its questions, and
// then fills it in. Another process runs it, from outside.
type Deferred struct {
	// Dir is the checkout's. It is empty while nothing is put off.
	Dir, Key string
	// Root is its repository.
	Root      string
	CloseOnly bool
	// MergedAt is set when the checkout goes because its branch has landed at this commit.
	MergedAt string
	Options  Options
}

// planInstead is a plan that shows the same lines as steps, but only stores the task in d for another
// process to run.
func (d *Deferred) planInstead(steps plan.Plan, task Deferred, report *project.Report) plan.Plan {
	var instead plan.Plan
	instead.AddLines(func(context.Context) error {
		*d = task
		report.Leaving = true
		return nil
	}, append([]string{"take you to another workspace, and do the rest from outside"}, steps.Lines()...)...)
	return instead
}

// deferIfInside gives the steps of a removal as they are, unless the caller has to leave first.
func (r *removal) deferIfInside(steps plan.Plan) plan.Plan {
	if r.where.Current() == nil {
		return steps
	}
	task := Deferred{Dir: r.checkout.Dir, Key: r.checkout.Key, Root: r.project.Repo.Root(), MergedAt: r.mergedAt, Options: r.opts}
	task.Options.Leave = nil
	task.Options.Answered = digest(r.agreed)
	return r.opts.Leave.planInstead(steps, task, &r.report)
}

// Run does what was put off. Its questions have been answered.
func (d Deferred) Run(ctx context.Context, p *project.Project, caller *op.Caller) error {
	c, err := p.Find(ctx, d.Dir)
	if err != nil {
		return err
	}
	switch {
	case d.MergedAt != "":
		err = d.runMerged(ctx, p, caller, c)
	case d.CloseOnly:
		_, err = Close(ctx, p, caller, c, CloseOptions{Yes: true})
	default:
		_, err = Remove(ctx, p, caller, TargetOf(c), d.Options)
	}
	return err
}

func (d Deferred) runMerged(ctx context.Context, p *project.Project, caller *op.Caller, c *project.Checkout) error {
	merged, err := InspectMerged(ctx, p, caller, p.Bases(), c, d.MergedAt, d.Options)
	if err != nil {
		return err
	}
	steps, err := merged.Plan(ctx)
	if err != nil {
		return err
	}
	if err := steps.Run(ctx); err != nil {
		return err
	}
	if reason := merged.Report().Skipped; reason != "" {
		return fault.New(project.CodeWorkAtRisk, "Its branch has landed, but the worktree stays (%s)", reason).
			WithHint("Remove it with: iw rm %s --delete-branch", d.Key)
	}
	return nil
}
