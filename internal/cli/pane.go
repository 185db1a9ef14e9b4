package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/work/launch"
)

func paneCommand(a *app) *cobra.Command {
	var closing bool
	cmd := &cobra.Command{
		Use:   "pane KEY NAME",
		Short: "Open or close a named pane in an issue's workspace",
		Long: `Opens the pane panes.NAME, or finds it if it is open. Built in are shell, files (yazi),
git (lazygit) and logs (the setup log). Focus stays where it is.`,
		Example: `  iw pane SHOP-12 logs
  iw pane SHOP-12 dev --close`,
		Args: keyThen(func(cmd *cobra.Command, args []string) error {
			if len(args) == 1 {
				return errors.New("name a pane: shell, files, git, logs, or one of your panes.NAME")
			}
			return cobra.ExactArgs(2)(cmd, args)
		}),
		RunE: a.inProjectOfKey(func(ctx context.Context, p *project.Project, args []string) error {
			c, err := p.Find(ctx, args[0])
			if err != nil {
				return err
			}
			change := launch.Pane
			if closing {
				change = launch.ClosePane
			}
			report, err := change(ctx, p, a.caller(), c, args[1])
			if err == nil || report.Open {
				a.words().Pane(report)
			}
			return a.emit(report, err)
		}),
	}
	cmd.Flags().BoolVar(&closing, "close", false, "close the pane, if iw made it")
	return cmd
}
