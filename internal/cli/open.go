package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/iterative-works/iw/internal/work"
)

func (a *app) openCommand() *cobra.Command {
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
			if all && (len(args) > 0 || cmd.Flags().Changed("prompt") || cmd.Flags().Changed("prompt-file") || cmd.Flags().Changed("yes") || cmd.Flags().Changed("agent")) {
				return errors.New("--all takes no key, no prompt, no --agent and no --yes")
			}
			return cobra.MaximumNArgs(1)(cmd, args)
		},
	}
	launch := addLaunchFlags(cmd)
	cmd.Flags().BoolVar(&all, "all", false, "bring back every workspace of this repository that was open, as after a reboot")
	cmd.RunE = a.inProject(func(ctx context.Context, p *work.Project, args []string) error {
		opts, err := a.launchOptions(ctx, launch)
		if err != nil {
			return err
		}
		if all {
			return a.finish(work.OpenAll(ctx, p, opts))
		}
		name := optional(args)
		if len(args) == 0 {
			if name, err = a.pick(ctx, p); err != nil {
				return err
			}
		}
		return a.finish(work.Open(ctx, p, name, opts), nil)
	})
	return cmd
}
