package cli

import (
	"context"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/iterative-works/iw/internal/dash"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/ui"
	"github.com/iterative-works/iw/internal/work/list"
)

func listCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "list",
		Aliases: []string{"ls", "worktrees"},
		Short:   "Show every issue: its agent, changes, base and workspace",
		Long: `Lists the linked worktrees, whoever made them. Blocked agents and failed setups come first,
and * marks the one that you are in. Changes are +staged, ~modified, ?untracked and
!conflicted. In a pipe, it always prints the same fields, separated by tabs.`,
		Example: `  iw list
  iw list --all
  iw list --json | jq -r '.[] | select(.agent.state == "blocked") | .key'`,
		Args: cobra.NoArgs,
	}
	refresh := cmd.Flags().Bool("refresh", false, "ask the forge about pull requests first")
	a.onOverview(cmd, func(ctx context.Context, o *list.Overview) error {
		if *refresh {
			o.AskServices(ctx, a.caller())
		}
		rows, troubles := o.List(ctx)
		if err := ctx.Err(); err != nil {
			return err
		}
		for _, trouble := range troubles {
			a.ui.Warn("%s", trouble)
		}
		a.noteQuestionsInJSON(ctx, rows...)
		switch {
		case a.ui.JSON:
			return a.ui.Emit(rows)
		case len(rows) == 0:
			a.ui.Note("No worktrees in %s. 'iw start KEY' makes one", o.Title())
			return nil
		case ui.IsTerminal(a.ui.Out):
			return a.printLines(dash.Table(rows, o.All, ui.Width(a.ui.Files.Out), time.Now()))
		}
		lines := make([]string, len(rows))
		for n, row := range rows {
			lines[n] = dash.Plain(row, time.Now())
		}
		return a.printData(strings.Join(lines, "\n"))
	})
	return cmd
}

// onOverview gives cmd the flag --all, and makes its RunE of a function that needs the overview.
func (a *app) onOverview(cmd *cobra.Command, do func(context.Context, *list.Overview) error) {
	all := cmd.Flags().BoolP("all", "a", false, "cover every repository that iw has seen")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if !*all {
			return a.inProject(func(ctx context.Context, p *project.Project, _ []string) error {
				return do(ctx, list.New(ctx, p, a.connector(ctx)))
			})(cmd, args)
		}
		dir, err := a.workDir()
		if err != nil {
			return err
		}
		o, err := list.OfAll(cmd.Context(), dir, a.connector(cmd.Context()))
		if err != nil {
			return err
		}
		return do(cmd.Context(), o)
	}
}
