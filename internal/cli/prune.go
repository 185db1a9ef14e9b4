package cli

import (
	"context"
	"runtime"
	"slices"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/parallel"
	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/ui"
	"github.com/iterative-works/iw/internal/work/prune"
	"github.com/iterative-works/iw/internal/work/remove"
	"github.com/spf13/cobra"
)

const codeUnconfirmed fault.Code = "confirmation_required"

func pruneCommand(a *app) *cobra.Command {
	var req prune.Request
	var yes bool
	cmd := &cobra.Command{
		Use:   "prune",
		Short: "Remove the issues whose branch has landed",
		Long: `Finds the worktrees whose branch has landed on the default branch, local or as last fetched,
by merge, rebase or squash. It shows the plan, asks, and removes them with their branches;
'iw undo' brings one back. It skips what is dirty, current, locked, busy or still new.`,
		Example: `  git fetch && iw prune
  iw prune --dry-run`,
		Args: cobra.NoArgs,
		RunE: a.inProject(func(ctx context.Context, p *project.Project, _ []string) error {
			surviveClosedPipe()
			return a.finish(a.prune(ctx, p, req, yes))
		}),
	}
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "remove without a question")
	cmd.Flags().BoolVar(&req.NoHooks, "no-hooks", false, "run no hooks")
	addDryRunFlag(cmd, "show what would happen, and change nothing")
	return cmd
}

// prune shows the plans for all the issues, and asks once.
func (a *app) prune(ctx context.Context, p *project.Project, req prune.Request, yes bool) ([]project.Report, error) {
	reports, err := a.finishKilledRemovals(ctx, p)
	if err != nil {
		return nil, err
	}
	candidates, err := a.assessAll(ctx, p, req)
	if err != nil {
		return nil, err
	}
	var keys []string
	for _, c := range candidates {
		if c.Report.Error == nil {
			c.Report.Error = fault.From(c.Plan(ctx))
		}
		if len(c.Report.Plan) > 0 {
			keys = append(keys, c.Report.Key)
		}
	}
	a.words().PrunePlans(candidates)
	agreed, err := a.agreesToPrune(ctx, keys, yes)
	if err != nil {
		return nil, err
	}
	for _, c := range candidates {
		report := c.Report
		if agreed && len(report.Plan) > 0 {
			report, err = c.Prune(ctx)
			report.Error = fault.From(err)
			a.words().Pruned(report)
		}
		reports = append(reports, report)
	}
	return reports, nil
}

func (a *app) finishKilledRemovals(ctx context.Context, p *project.Project) (removed []project.Report, err error) {
	for _, target := range remove.Interrupted(p) {
		report, err := remove.Finish(ctx, p, a.caller(), target)
		if err != nil {
			return nil, err
		}
		a.words().PruneRecovery(report)
		if report.Removal != nil {
			removed = append(removed, report)
		}
	}
	return removed, nil
}

// assessAll judges several issues at a time. One that cannot be judged has the error in its report.
func (a *app) assessAll(ctx context.Context, p *project.Project, req prune.Request) ([]*prune.Candidate, error) {
	issues, err := p.Checkouts(ctx)
	if err != nil || len(issues) == 0 {
		return nil, err
	}
	judge, err := prune.NewJudge(ctx, p, a.caller(), req)
	if err != nil {
		return nil, err
	}
	candidates := parallel.Map(issues, 2*runtime.NumCPU(), func(issue *project.Checkout) *prune.Candidate {
		candidate, err := judge.Assess(ctx, issue)
		if err != nil {
			return &prune.Candidate{Report: p.Failure(issue.Key, err)}
		}
		return candidate
	})
	return slices.DeleteFunc(candidates, func(c *prune.Candidate) bool { return c == nil }), ctx.Err()
}

func (a *app) agreesToPrune(ctx context.Context, keys []string, yes bool) (bool, error) {
	if plan.IsDryRun(ctx) || len(keys) == 0 {
		return false, nil
	}
	if yes {
		return true, nil
	}
	unanswered := fault.New(codeUnconfirmed, "Nothing was pruned, because nobody agreed to remove %s", ui.FirstFew(keys)).
		WithHint("Add --yes to prune without a question, or --dry-run to see the plan")
	err := a.caller().Require(ctx, prune.RemoveLanded{Keys: keys}, unanswered)
	return err == nil, plan.Failure(err)
}
