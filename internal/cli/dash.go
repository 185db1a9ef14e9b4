package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/iterative-works/iw/internal/dash"
	"github.com/iterative-works/iw/internal/work/list"
)

func dashCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "dash",
		Short: "Watch every issue live, and act on them",
		Long: `Shows the table of 'iw list' live, over the selected agent's pane or the issue's diff.
From there you can open, start, close or remove an issue, and write to its agent. Press ? for the keys.`,
		Example: `  iw dash
  iw dash --all
  tmux display-popup -E -w 90% -h 80% "iw dash --all"`,
		Args: cobra.NoArgs,
	}
	a.onOverview(cmd, func(ctx context.Context, o *list.Overview) error {
		selected, err := dash.Run(ctx, a.ui, o)
		if selected != nil && err == nil {
			a.noteQuestion(ctx, selected.Issue(), selected.Agent)
		}
		return err
	})
	return cmd
}
