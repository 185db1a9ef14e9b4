package finish

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/ui"
	"github.com/iterative-works/iw/internal/work/remove"
)

const codeUnconfirmed fault.Code = "confirmation_required"

// Prune removes the worktrees whose branch has landed on the default branch,
// with their branches. It reports those, and the ones that it skipped.
func Prune(ctx context.Context, p *project.Project, console *ui.Console, opts Options) ([]project.Report, error) {
	recovery := remove.NewRecovery(p, console, remove.Options{})
	recoverySteps := recovery.PlanRemovals()
	if !opts.DryRun {
		if err := recoverySteps.Run(ctx); err != nil {
			return nil, err
		}
	} else if len(recoverySteps) > 0 {
		console.Say("First iw would:\n%s", recoverySteps)
	}
	candidates, err := findCandidates(ctx, p, console, opts)
	if err != nil {
		return nil, err
	}
	for _, c := range candidates {
		c.makePlan(ctx)
	}
	keys := showPlans(console, candidates)
	agreed, err := confirmPrune(ctx, console, keys, opts)
	if err != nil {
		return nil, err
	}
	reports := recovery.Removed
	for _, c := range candidates {
		if agreed && len(c.steps) > 0 {
			c.run(ctx, console)
		}
		reports = append(reports, c.report)
	}
	return reports, nil
}

func (c *candidate) makePlan(ctx context.Context) {
	if c.removal == nil {
		return
	}
	question, steps, err := c.removal.Plan(ctx)
	if len(steps) > 0 {
		c.steps = slices.Concat(question, c.children, steps)
	}
	c.report.Plan = c.steps.Lines()
	c.report.Error = fault.From(err)
}

func (c *candidate) run(ctx context.Context, console *ui.Console) {
	defer c.removal.Release()
	err := plan.Failure(c.steps.Run(ctx))
	c.report = c.removal.Report()
	c.report.Error = fault.From(err)
	c.sayIfSkipped(console)
}

func (c *candidate) sayIfSkipped(console *ui.Console) {
	if c.report.Skipped != "" {
		console.Say("Skipping %s (%s)", c.report.Key, c.report.Skipped)
	}
}

// showPlans gives the keys that are to be removed.
func showPlans(console *ui.Console, candidates []*candidate) (keys []string) {
	for _, c := range candidates {
		c.sayIfSkipped(console)
	}
	for _, c := range candidates {
		if len(c.steps) > 0 {
			keys = append(keys, c.report.Key)
			console.Say("%s has landed on %s, so iw would:\n%s", c.report.Key, c.landedOn.Name(), c.steps)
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
		console.Say("These have landed, but cannot be pruned yet: %s", ui.FirstFew(stuck))
	case len(keys) == 0 && !slices.ContainsFunc(candidates, func(c *candidate) bool { return c.report.Error != nil }):
		console.Say("Nothing to prune")
	}
	return keys
}

// confirmPrune reports whether to carry the plans out.
func confirmPrune(ctx context.Context, console *ui.Console, keys []string, opts Options) (bool, error) {
	if opts.DryRun || len(keys) == 0 {
		return false, nil
	}
	if opts.Yes {
		return true, nil
	}
	agreed, err := console.Confirm(ctx, fmt.Sprintf("Remove %s?", strings.Join(keys, ", ")))
	if errors.Is(err, ui.ErrNoAnswer) {
		return false, fault.New(codeUnconfirmed, "Nothing was pruned, because nobody agreed to remove %s", ui.FirstFew(keys)).
			WithHint("Add --yes to prune without a question, or --dry-run to see the plan")
	}
	if err == nil && !agreed {
		console.Say("Nothing was pruned")
	}
	return agreed, err
}
