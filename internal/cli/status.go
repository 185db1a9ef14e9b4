package cli

import (
	"context"
	"errors"
	"time"

	"github.com/spf13/cobra"

	"github.com/iterative-works/iw/internal/dash"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/work/list"
)

func statusCommand(a *app) *cobra.Command {
	var lines int
	var refresh bool
	cmd := &cobra.Command{
		Use:   "status [KEY]",
		Short: "Show one issue, with its changed files and its agent's last lines",
		Long:  "Shows what 'iw list' does, and the tracker's page, the changed files and the agent's last\nlines. Without KEY it takes the current worktree.",
		Example: `  iw status
  iw status SHOP-12 --lines 30
  iw status SHOP-12 --json`,
		Args: func(cmd *cobra.Command, args []string) error {
			if lines < 0 {
				return errors.New("--lines needs a number from 0 up")
			}
			return keyOrHere(cmd, args)
		},
		RunE: a.inProjectOfKey(func(ctx context.Context, p *project.Project, args []string) error {
			issue, err := p.Find(ctx, optional(args))
			if err != nil {
				return withEnding(ctx, p, optional(args), err)
			}
			if refresh {
				list.AskServicesAbout(ctx, p, a.caller(), issue)
			}
			detail, err := list.Status(ctx, p, a.caller(), issue, lines)
			if err != nil || a.ui.JSON {
				return a.emit(detail, err)
			}
			return a.printLines(dash.Page(detail, time.Now()))
		}),
	}
	cmd.Flags().IntVar(&lines, "lines", 10, "show the agent's last `N` lines")
	cmd.Flags().BoolVar(&refresh, "refresh", false, "ask the tracker and the forge first")
	return cmd
}
