package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/work/remove"
)

func closeCommand(a *app) *cobra.Command {
	var opts remove.CloseOptions
	cmd := &cobra.Command{
		Use:   "close [KEY...]",
		Short: "Close an issue's workspace, and keep its worktree",
		Long: `Closes the workspace and ends what runs in it. It asks first if an agent is busy there.
'iw open KEY' brings the workspace back, and 'iw open --all' leaves it closed.`,
		Example: `  iw close SHOP-12
  iw close SHOP-12 SHOP-13 --yes
  iw close --leave`,
		Args: keysOrHere,
	}
	leaving := addLeaveFlag(cmd)
	cmd.RunE = a.inProject(func(ctx context.Context, p *project.Project, args []string) error {
		surviveClosedPipe()
		opts.Leave = leaving.option()
		reports := remove.Close(ctx, p, a.caller(), orHere(args), opts)
		return a.finish(reports, a.depart(ctx, p, leaving))
	})
	cmd.Flags().BoolVarP(&opts.Yes, "yes", "y", false, "close it even if an agent is busy")
	cmd.Flags().BoolVar(&opts.DryRun, "dry-run", false, "show what would happen, and change nothing")
	return cmd
}
