package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/iterative-works/iw/internal/dash"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/work/board"
)

func dashCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "dash",
		Short: "Watch every issue live, and act on them",
		Long: `Shows the table of 'iw list' live, over the selected agent's pane or the issue's diff.
Keys jump, start, send, close, remove and undo; ? lists them. Looking moves no focus.`,
		Example: `  iw dash
  iw dash --all
  tmux display-popup -E -w 90% -h 80% "iw dash --all"`,
		Args: cobra.NoArgs,
	}
	a.onBoard(cmd, func(ctx context.Context, b *board.Board) error { return dash.Run(ctx, a.ui, b) })
	return cmd
}

// pick asks which issue is meant, if there is a person to ask and the folder
// does not say. Otherwise the key is empty.
func (a *app) pick(ctx context.Context, p *project.Project) (string, error) {
	if _, err := p.Find(ctx, ""); err == nil || !dash.Possible(a.ui) {
		return "", nil
	}
	b := board.New(ctx, p, a.connector(ctx))
	b.Refresh(ctx)
	if rows, _ := b.Rows(); len(rows) == 0 {
		return "", nil
	}
	key, err := dash.Pick(ctx, a.ui, b)
	if err == nil && key == "" {
		err = exitCode(1)
	}
	return key, err
}
