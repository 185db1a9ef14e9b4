package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/iterative-works/iw/internal/dash"
	"github.com/iterative-works/iw/internal/hosting"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/ui"
	"github.com/iterative-works/iw/internal/work/issues"
)

func issueCommand(a *app) *cobra.Command {
	var comments bool
	cmd := &cobra.Command{
		Use:   "issue [KEY]",
		Short: "Show an issue from the tracker, list yours, or create one",
		Long:  "Asks the tracker for the issue, and prints it. Without KEY it takes the current branch's.",
		Example: `  iw issue SHOP-12
  iw issue --comments
  iw issue list`,
		Args: cobra.ArbitraryArgs,
		RunE: a.inProjectOfKey(func(ctx context.Context, p *project.Project, args []string) error {
			if len(args) > 1 {
				a.ui.Warn("Only the first key is shown")
			}
			report, err := issues.Show(ctx, p, a.caller(), optional(args), comments)
			if err == nil {
				a.ui.Say("%s", report)
			}
			return a.emit(report, err)
		}),
	}
	cmd.Flags().BoolVar(&comments, "comments", false, "show the comments too")
	cmd.AddCommand(issueListCommand(a), issueCreateCommand(a))
	return cmd
}

func issueListCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "list",
		Short: "List the open issues that are assigned to you",
		Long:  "Lists your open issues in this project, and marks those that have a worktree. A pipe gets\nkey, status, the word started or -, and title, between tabs.",
		Example: `  iw issue list
  iw issue list --json`,
		Args: cobra.NoArgs,
		RunE: a.inProject(func(ctx context.Context, p *project.Project, _ []string) error {
			entries, err := issues.List(ctx, p, a.caller())
			switch {
			case err != nil || a.ui.JSON:
				return a.emit(entries, err)
			case len(entries) == 0:
				a.ui.Note("No open issue is assigned to you")
				return nil
			case ui.IsTerminal(a.ui.Out):
				return a.printLines(dash.IssueTable(entries, ui.Width(a.ui.Files.Out)))
			}
			for _, entry := range entries {
				started := "-"
				if entry.Started {
					started = "started"
				}
				a.ui.Say("%s", strings.Join([]string{entry.Key, entry.Status, started, entry.Title}, "\t"))
			}
			return nil
		}),
	}
}

// titlesCommand is the process that hosting.FetchTitlesLater starts.
func titlesCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use: hosting.TitlesCommand + " KEY...", Hidden: true,
		RunE: func(cmd *cobra.Command, keys []string) error {
			p, err := a.project(cmd.Context())
			if err != nil {
				return err
			}
			return hosting.FetchTitles(cmd.Context(), p, op.Unattended(), keys...)
		},
	}
}
