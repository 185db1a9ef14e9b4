package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/iterative-works/iw/internal/dash"
	"github.com/iterative-works/iw/internal/fault"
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
		Long:  "Asks the tracker for the issue, and prints it with the open issues that block it. Without\nKEY it takes the current branch's.",
		Example: `  iw issue SHOP-12
  iw issue --comments
  iw issue list`,
		Args: refuseOtherToolsVerbs,
		RunE: a.inProjectOfKey(func(ctx context.Context, p *project.Project, args []string) error {
			if len(args) > 1 {
				a.ui.Warn("Only the first key is shown")
			}
			t, err := hosting.FindTracker(ctx, p)
			if err != nil {
				return err
			}
			issueKey, err := issues.FindKey(ctx, p, t, optional(args))
			if err != nil {
				return err
			}
			report, err := issues.Show(ctx, a.caller(), t, issues.Request{Key: issueKey, Blockers: true, Comments: comments})
			if err == nil {
				a.words().Issue(report)
			}
			return a.emit(report, err)
		}),
	}
	cmd.Flags().BoolVar(&comments, "comments", false, "show the comments too")
	cmd.AddCommand(issueListCommand(a), issueCreateCommand(a))
	return cmd
}

// refuseOtherToolsVerbs says what to do in place of a subcommand of 'gh issue' or 'glab issue'.
func refuseOtherToolsVerbs(_ *cobra.Command, args []string) error {
	verb := optional(args)
	var hint string
	switch verb {
	case "close":
		hint = "An issue closes when its pull request is merged: 'iw pr create' writes the reference for that. Otherwise close it in the tracker.\n" +
			"To close only its workspace, run 'iw close KEY'"
	case "reopen", "edit", "update", "comment", "note", "delete":
		hint = "iw does not change an issue. Do that in the tracker; 'iw issue KEY --json' has the address"
	case "view", "show":
		hint = "Run 'iw issue KEY'"
	case "ls", "status":
		hint = "Run 'iw issue list'"
	case "new":
		hint = "Run 'iw issue create --title TITLE'"
	default:
		return nil
	}
	return fault.New(fault.Usage, "There is no 'iw issue %s'", verb).WithHint("%s", hint)
}

func issueListCommand(a *app) *cobra.Command {
	var labels []string
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List the open issues that are assigned to you",
		Long: `Lists your open issues in this project, and marks those that have a worktree or an open
blocker. A pipe gets key, status, the word started or -, and title, between tabs. A blocked
issue has a fifth field, such as "blocked by SHOP-3".`,
		Example: `  iw issue list
  iw issue list --label bug --json`,
		Args: cobra.NoArgs,
		RunE: a.inProject(func(ctx context.Context, p *project.Project, _ []string) error {
			t, err := hosting.FindTracker(ctx, p)
			if err != nil {
				return err
			}
			entries, err := issues.List(ctx, p, a.caller(), t, labels...)
			switch {
			case err != nil || a.ui.JSON:
				return a.emit(entries, err)
			case len(entries) == 0:
				a.words().NoIssues(labels)
			case ui.IsTerminal(a.ui.Out):
				return a.printLines(dash.IssueTable(entries, ui.Width(a.ui.Files.Out)))
			default:
				a.words().IssueLines(entries)
			}
			return nil
		}),
	}
	cmd.Flags().StringArrayVar(&labels, "label", nil, "list only those with this `LABEL`, or tag on YouTrack; repeat it to require several")
	return cmd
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
