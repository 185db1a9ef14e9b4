package cli

import (
	"context"
	"errors"
	"math"
	"time"

	"github.com/spf13/cobra"

	"github.com/iterative-works/iw/internal/dash"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/ui"
	"github.com/iterative-works/iw/internal/work/list"
)

func statusCommand(a *app) *cobra.Command {
	var lines int
	var refresh bool
	cmd := &cobra.Command{
		Use:   "status [KEY]",
		Short: "Show one issue, with its changed files and its agent's last lines",
		Long:  "Shows what 'iw list' does, and the tracker's page, the changed files and the agent's last\nlines, or its last answer once it has exited. Without KEY it takes the current worktree.\nFor the key of a set of attempts, it compares them in one table.",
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
			found, isSet, err := p.FindSet(ctx, optional(args))
			if err != nil {
				return withEnding(ctx, p, optional(args), err)
			}
			issue := found[0]
			if refresh {
				list.AskServicesAbout(ctx, p, a.caller(), issue)
			}
			if isSet {
				return a.statusOfAttempts(ctx, p, found)
			}
			detail, err := list.Status(ctx, p, a.caller(), issue, lines)
			if err != nil {
				return err
			}
			a.noteQuestion(ctx, issue, detail.Agent)
			if a.ui.JSON {
				return a.ui.Emit(detail)
			}
			return a.printLines(dash.Page(detail, time.Now()))
		}),
	}
	cmd.Flags().IntVar(&lines, "lines", 10, "show the agent's last `N` lines")
	cmd.Flags().BoolVar(&refresh, "refresh", false, "ask the tracker and the forge first")
	return cmd
}

func (a *app) statusOfAttempts(ctx context.Context, p *project.Project, attempts []*project.Checkout) error {
	set, err := list.StatusOfAttempts(ctx, p, a.caller(), attempts)
	for _, attempt := range set.Attempts {
		a.noteQuestionsInJSON(ctx, attempt.Row)
	}
	if err != nil || a.ui.JSON {
		return a.emit(set, err)
	}
	width := math.MaxInt32 // a pipe gets whole answers
	if ui.IsTerminal(a.ui.Out) {
		width = ui.Width(a.ui.Files.Out)
	}
	return a.printLines(dash.AttemptsTable(set.Attempts, width, time.Now()))
}
