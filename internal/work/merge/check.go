package merge

import (
	"context"

	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/work/check"
)

// PlanCheck is check.Plan, unless the hooks are turned off.
func PlanCheck(ctx context.Context, p *project.Project, caller *op.Caller, c *project.Checkout, opts Options) (plan.Plan, error) {
	if opts.NoHooks {
		return nil, nil
	}
	return check.Plan(ctx, p, caller, c, &check.Result{})
}
