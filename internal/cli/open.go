package cli

import (
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/work/start"
)

func openCommand(a *app) *cobra.Command {
	var all bool
	cmd := &cobra.Command{
		Use:   "open [KEY]",
		Short: "Go to an issue's workspace, creating it if it is closed",
		Long: `Focuses the issue's workspace, and creates it first if it is absent. A setup that failed
goes on from the failed step. Without KEY it takes the current worktree's; elsewhere, on
a terminal, it lets you pick one.`,
		Example: `  iw open SHOP-12
  iw open SHOP-12 --prompt "Now add a test"
  iw open --all`,
		Args: func(cmd *cobra.Command, args []string) error {
			if all && (len(args) > 0 || slices.ContainsFunc([]string{"prompt", "prompt-file", "yes", "agent"}, cmd.Flags().Changed)) {
				return errors.New("--all takes no key, no prompt, no --agent and no --yes")
			}
			return cobra.MaximumNArgs(1)(cmd, args)
		},
	}
	shared := addLaunchFlags(cmd)
	cmd.Flags().BoolVar(&all, "all", false, "bring back every workspace of this repository that was open, as after a reboot")
	cmd.RunE = a.inProject(func(ctx context.Context, p *project.Project, args []string) error {
		opts, err := a.launchOptions(ctx, shared)
		if err != nil {
			return err
		}
		if all {
			return a.finish(start.OpenAll(ctx, p, a.ui, opts))
		}
		name := optional(args)
		if len(args) == 0 {
			if name, err = a.pick(ctx, p); err != nil {
				return err
			}
		}
		return a.finish(start.Open(ctx, p, a.ui, name, opts), nil)
	})
	return cmd
}
