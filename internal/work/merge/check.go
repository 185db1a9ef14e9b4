package merge

import (
	"context"

	"github.com/iterative-works/iw/hooks"
	"github.com/iterative-works/iw/internal/config"
	"github.com/iterative-works/iw/internal/consent"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/run"
)

// PlanCheck settles consent, and gives the steps that run hooks.check in the
// worktree. A check may commit, so the caller looks at the branch again afterwards.
func PlanCheck(ctx context.Context, p *project.Project, caller *op.Caller, c *project.Checkout, opts Options) (plan.Plan, error) {
	if opts.NoHooks || len(p.Config.Hooks.Check) == 0 && !p.Config.Withholds(config.ScopeCheck) {
		return nil, nil
	}
	if c.Record.Untrusted {
		return nil, fault.New(consent.CodeUntrusted, "The checks would run the code of %s, a pull request that you have not trusted", c.Key).
			WithHint("Trust it when 'iw open %s' asks, or add --no-hooks to go without", run.Quote(c.Key))
	}
	steps, err := p.Consent(caller).Settle(ctx, opts.DryRun, config.ScopeCheck)
	if err != nil {
		return nil, err
	}
	for _, command := range p.Config.Hooks.Check {
		steps.Add(func(ctx context.Context) error {
			vars, err := p.Variables(ctx, c, nil)
			if err != nil {
				return err
			}
			caller.Console.Note("Checking %s: %s", c.Key, command)
			return hooks.Check(ctx, c.Dir, []string{command}, vars, caller.HookStreams)
		}, "run check: %s", command)
	}
	return steps, nil
}
