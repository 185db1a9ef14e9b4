package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/hosting"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/tracker"
	"github.com/iterative-works/iw/internal/work/issues"
)

// createHelp is the Scala iw's, with a line for --assign.
const createHelp = `Create a new issue in the configured tracker

Usage:
  iw issue create --title "Issue title" [--description "Details"]

Arguments:
  --title        Issue title (required)
  --description  Detailed description (optional)
  --assign       Assign the issue to yourself (optional)

Examples:
  iw issue create --title "Bug in start command"
  iw issue create --title "Feature request" --description "Would be nice to have X"`

func issueCreateCommand(a *app) *cobra.Command {
	var draft tracker.Draft
	cmd := &cobra.Command{
		Use:   "create",
		Short: "Create a new issue in the configured tracker",
		Long:  "Files an issue, and prints its number and address. A value runs up to the next word that\nstarts with --, so it needs no quotes.",
		Example: `  iw issue create --title "Bug in start command"
  iw issue create --title Totals are a cent off --description "Add 0.1 and 0.2"`,
		// The words of a value have to be joined before any is taken for a flag.
		DisableFlagParsing: true,
		Args: func(cmd *cobra.Command, args []string) error {
			if wantsHelp(args) {
				return nil
			}
			cmd.Flags().AddFlagSet(cmd.InheritedFlags())
			if err := cmd.Flags().Parse(joinValues(args, "--title", "--description")); err != nil || draft.Title == "" {
				return err
			}
			return cobra.NoArgs(cmd, cmd.Flags().Args())
		},
	}
	cmd.Flags().StringVar(&draft.Title, "title", "", "the issue's `TITLE` (required)")
	cmd.Flags().StringVar(&draft.Description, "description", "", "its `TEXT`")
	cmd.Flags().BoolVar(&draft.Assign, "assign", false, "assign it to yourself")
	cmd.SetHelpFunc(func(*cobra.Command, []string) { fmt.Fprintln(a.ui.Out, createHelp) })
	create := a.inProject(func(ctx context.Context, p *project.Project, _ []string) error {
		t, err := hosting.FindTracker(ctx, p)
		if err != nil && t.Type == "" {
			return err
		}
		if err != nil {
			return issues.CreateFailure(err)
		}
		created, err := issues.Create(ctx, a.caller(), t, draft)
		if err == nil {
			a.words().IssueCreated(created)
		}
		return a.emit(created, err)
	})
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if wantsHelp(args) {
			return cmd.Help()
		}
		if strings.TrimSpace(draft.Title) == "" {
			code := a.exit(cmd, fault.New(fault.Usage, "--title flag is required"))
			a.ui.Say("\n%s", createHelp)
			return exitCode(code)
		}
		return create(cmd, nil)
	}
	return cmd
}

func wantsHelp(args []string) bool {
	return slices.Contains(args, "--help") || slices.Contains(args, "-h")
}

// joinValues makes one --flag=value of each of the flags and the words after it,
// up to the next that starts with two dashes.
func joinValues(args []string, flags ...string) []string {
	var joined []string
	for i := 0; i < len(args); i++ {
		word := args[i]
		if slices.Contains(flags, word) {
			var value []string
			for ; i+1 < len(args) && !strings.HasPrefix(args[i+1], "--"); i++ {
				value = append(value, args[i+1])
			}
			word += "=" + strings.Join(value, " ")
		}
		joined = append(joined, word)
	}
	return joined
}
