package merge

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/ui"
	"github.com/iterative-works/iw/internal/work/remove"
)

const codeUnconfirmed fault.Code = "confirmation_required"

// Prune removes the worktrees whose branch has landed on the default branch,
// with their branches. It reports those, and the ones that it skipped.
func Prune(ctx context.Context, p *project.Project, caller *op.Caller, opts Options) ([]project.Report, error) {
	var reports []project.Report
	for _, target := range remove.Interrupted(p) {
		report, err := remove.Finish(ctx, p, caller, target)
		if err != nil {
			return nil, err
		}
		if report.Removal != nil {
			reports = append(reports, report)
		} else if len(report.Plan) > 0 {
			caller.Console.Say("First iw would:\n  %s", strings.Join(report.Plan, "\n  "))
		}
	}
	candidates, err := findCandidates(ctx, p, caller, opts)
	if err != nil {
		return nil, err
	}
	for _, c := range candidates {
		c.makePlan(ctx)
	}
	keys := showPlans(caller, candidates)
	agreed, err := confirmPrune(ctx, caller, keys, opts)
	if err != nil {
		return nil, err
	}
	for _, c := range candidates {
		if agreed && len(c.steps) > 0 {
			c.run(ctx, caller)
		}
		reports = append(reports, c.report)
	}
	return reports, nil
}

func (c *candidate) makePlan(ctx context.Context) {
	if c.removal == nil {
		return
	}
	steps, err := c.removal.Plan(ctx)
	if len(steps) > 0 {
		c.steps = slices.Concat(plan.TakeListed(ctx), c.children, steps)
	}
	c.report.Plan = c.steps.Lines()
	c.report.Error = fault.From(err)
}

func (c *candidate) run(ctx context.Context, caller *op.Caller) {
	err := plan.Failure(c.steps.Run(ctx))
	c.report = c.removal.Report()
	c.report.Error = fault.From(err)
	c.sayIfSkipped(caller)
}

func (c *candidate) sayIfSkipped(caller *op.Caller) {
	if c.report.Skipped != "" {
		caller.Console.Say("Skipping %s (%s)", c.report.Key, c.report.Skipped)
	}
}

// showPlans gives the keys that are to be removed.
func showPlans(caller *op.Caller, candidates []*candidate) (keys []string) {
	for _, c := range candidates {
		c.sayIfSkipped(caller)
	}
	for _, c := range candidates {
		if len(c.steps) > 0 {
			keys = append(keys, c.report.Key)
			caller.Console.Say("%s has landed on %s, so iw would:\n%s", c.report.Key, c.landedOn.Name(), c.steps)
		}
	}
	var stuck []string
	for _, c := range candidates {
		if c.removal != nil && c.report.Error != nil {
			stuck = append(stuck, c.report.Key)
		}
	}
	switch {
	case len(stuck) > 0:
		caller.Console.Say("These have landed, but cannot be pruned yet: %s", ui.FirstFew(stuck))
	case len(keys) == 0 && !slices.ContainsFunc(candidates, func(c *candidate) bool { return c.report.Error != nil }):
		caller.Console.Say("Nothing to prune")
	}
	return keys
}

// confirmPrune reports whether to carry the plans out.
func confirmPrune(ctx context.Context, caller *op.Caller, keys []string, opts Options) (bool, error) {
	if opts.DryRun || len(keys) == 0 {
		return false, nil
	}
	if opts.Yes {
		return true, nil
	}
	agreed, err := caller.Confirm(ctx, fmt.Sprintf("Remove %s?", strings.Join(keys, ", ")))
	if errors.Is(err, ui.ErrNoAnswer) {
		return false, fault.New(codeUnconfirmed, "Nothing was pruned, because nobody agreed to remove %s", ui.FirstFew(keys)).
			WithHint("Add --yes to prune without a question, or --dry-run to see the plan")
	}
	if err == nil && !agreed {
		caller.Console.Say("Nothing was pruned")
	}
	return agreed, err
}
