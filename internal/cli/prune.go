package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/work/merge"
)

func pruneCommand(a *app) *cobra.Command {
	var opts merge.Options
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
			return a.finish(merge.Prune(ctx, p, a.caller(), opts))
		}),
	}
	addFinishFlags(cmd, &opts, "remove without a question")
	return cmd
}

func addFinishFlags(cmd *cobra.Command, opts *merge.Options, yes string) {
	flags := cmd.Flags()
	flags.BoolVarP(&opts.Yes, "yes", "y", false, yes)
	flags.BoolVar(&opts.NoHooks, "no-hooks", false, "run no hooks")
	flags.BoolVar(&opts.DryRun, "dry-run", false, "show what would happen, and change nothing")
}
