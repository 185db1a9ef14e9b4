package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/trash"
	"github.com/iterative-works/iw/internal/ui"
	"github.com/iterative-works/iw/internal/work/remove"
)

func trashCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "trash",
		Short: "List removed worktrees",
		Long:  "Lists what 'iw undo' can bring back, newest first, with the work that exists only there.\nEntries expire after trash.keep, 14 days by default.",
		Example: `  iw trash
  iw trash empty`,
		Args: cobra.NoArgs,
		RunE: a.inProject(func(ctx context.Context, p *project.Project, _ []string) error {
			entries, err := remove.ListTrash(ctx, p, a.caller())
			if err == nil {
				a.ui.Say("%s", trashTable(entries, time.Now()))
			}
			return a.emit(entries, err)
		}),
	}
	cmd.AddCommand(trashEmptyCommand(a))
	return cmd
}

func trashEmptyCommand(a *app) *cobra.Command {
	var yes bool
	cmd := &cobra.Command{
		Use:   "empty [KEY...]",
		Short: "Delete removed worktrees for good",
		Long:  "Deletes every entry of the trash, or those of the given keys or ids. It asks first if work\nwould go.",
		Example: `  iw trash empty
  iw trash empty SHOP-12 --yes`,
		Args: keysOrHere,
		RunE: a.inProject(func(ctx context.Context, p *project.Project, args []string) error {
			surviveClosedPipe()
			return a.emit(a.emptyTrash(ctx, p, args, yes))
		}),
	}
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "delete work without a question")
	addDryRunFlag(cmd, "show what would go, and change nothing")
	return cmd
}

// emptyTrash deletes the named entries, or else all that can be read.
func (a *app) emptyTrash(ctx context.Context, p *project.Project, names []string, yes bool) (_ []remove.Trashed, err error) {
	entries, unreadable := trash.Of(p.Repo).List()
	if len(names) > 0 {
		unreadable = nil
		if entries, err = remove.ChooseEntries(ctx, p, entries, names); err != nil {
			return nil, err
		}
	}
	if len(entries) == 0 && unreadable == nil {
		a.ui.Say("The trash is empty")
	}
	gone, err := remove.EmptyTrash(ctx, p, a.caller(), entries, yes)
	if plan.IsDryRun(ctx) {
		a.words().WouldDelete(gone)
	}
	return gone, errors.Join(unreadable, err)
}

// sweepCommand is the process that remove.SweepLater starts.
func sweepCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use: remove.SweepCommand, Hidden: true, Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			p, err := a.project(cmd.Context())
			if err != nil {
				return err
			}
			return remove.Sweep(cmd.Context(), p, a.caller())
		},
	}
}

func trashTable(entries []remove.Trashed, now time.Time) string {
	if len(entries) == 0 {
		return "The trash is empty"
	}
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprint(table, "KEY\tAGE\tSIZE\tID\tWORK")
	for _, e := range entries {
		holds := cmp.Or(e.Holds(), "none")
		if e.State != trash.Kept {
			holds = fmt.Sprintf("(%s) %s", e.State, holds)
		}
		fmt.Fprintf(table, "\n%s\t%s\t%s\t%s\t%s", e.Key, ui.Age(now.Sub(e.RemovedAt)), roughSize(e.Bytes), e.ID, holds)
	}
	_ = table.Flush() // a strings.Builder takes everything
	return text.String()
}

func roughSize(bytes int64) string {
	if bytes < 1000 {
		return fmt.Sprintf("%d B", bytes)
	}
	size := float64(bytes) / 1000
	units := "kMGTPE"
	for size >= 999.95 {
		size /= 1000
		units = units[1:]
	}
	return fmt.Sprintf("%.1f %cB", size, units[0])
}
