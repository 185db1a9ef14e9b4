// Package prune is iw prune: it finds out whether an issue's branch has landed on the
// default branch, and removes an issue whose branch has.
package prune

import (
	"context"
	"slices"

	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/work/remove"
)

// Candidate is an issue of which prune has something to say: its branch has landed, or it is skipped.
type Candidate struct {
	Report project.Report
	// LandedOn names the base that has the work. It is empty for an issue with no work of its own.
	LandedOn string

	removal  *remove.Merged
	children plan.Plan
	steps    plan.Plan
}

// Plan asks for any consent that the removal needs, and puts its steps into the report.
// An issue that is skipped gets none.
func (c *Candidate) Plan(ctx context.Context) error {
	if c.Report.Skipped != "" {
		return nil
	}
	removal, err := c.removal.Plan(ctx)
	if err != nil {
		return err
	}
	c.steps = slices.Concat(plan.TakeListed(ctx), c.children, removal)
	c.Report.Plan = c.steps.Lines()
	return nil
}

// Prune runs the plan. It looks at the issue again, and skips one that has changed since it was judged.
func (c *Candidate) Prune(ctx context.Context) (project.Report, error) {
	if len(c.steps) == 0 {
		return c.Report, nil
	}
	err := plan.Failure(c.steps.Run(ctx))
	return c.removal.Report(), err
}
