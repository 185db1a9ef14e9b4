package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/work/warm"
)

func warmCommand(a *app) *cobra.Command {
	var opts warm.Options
	cmd := &cobra.Command{
		Use:   "warm",
		Short: "Make spare checkouts, so that start need not wait for one",
		Long: `Makes as many spare checkouts of the base as worktree.spares says, and runs hooks.warm in
each. 'iw start' moves one into place, and replaces it in the background.`,
		Example: `  iw warm
  iw warm --clear`,
		Args: cobra.NoArgs,
		RunE: a.inProject(func(ctx context.Context, p *project.Project, _ []string) error {
			report, err := warm.Warm(ctx, p, a.caller(), opts)
			if err == nil {
				a.words().Warm(opts, report, plan.IsDryRun(ctx))
			}
			return a.emit(report, err)
		}),
	}
	cmd.Flags().BoolVar(&opts.Clear, "clear", false, "delete the spares; the next start makes new ones, unless worktree.spares is 0")
	addDryRunFlag(cmd, "print the plan, and change nothing")
	return cmd
}

// refillCommand is the process that a start leaves behind.
func refillCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use: warm.RefillCommand, Hidden: true, Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			warm.LowerPriority()
			return warm.Refill(cmd.Context(), a.project)
		},
	}
}
