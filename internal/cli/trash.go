package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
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
  iw trash --all
  iw trash empty`,
		Args: cobra.NoArgs,
	}
	all := cmd.Flags().BoolP("all", "a", false, "cover every repository that iw has seen")
	show := func(entries []remove.Trashed, err error) error {
		if err == nil {
			a.ui.Say("%s", trashTable(entries, *all, time.Now()))
		}
		return a.emit(entries, err)
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if *all {
			return show(a.trashOfAll(cmd.Context()))
		}
		return a.inProject(func(ctx context.Context, p *project.Project, _ []string) error {
			return show(remove.ListTrash(ctx, p, a.caller()))
		})(cmd, args)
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

// trashOfAll lists the trash of every repository that iw has seen, newest first.
func (a *app) trashOfAll(ctx context.Context) ([]remove.Trashed, error) {
	all := []remove.Trashed{}
	for _, p := range a.knownProjects(ctx) {
		entries, err := remove.ListTrash(ctx, p, a.caller())
		if err != nil {
			return nil, err
		}
		all = append(all, entries...)
	}
	slices.SortStableFunc(all, func(x, y remove.Trashed) int { return y.RemovedAt.Compare(x.RemovedAt) })
	return all, nil
}

func trashTable(entries []remove.Trashed, withProject bool, now time.Time) string {
	if len(entries) == 0 {
		return "The trash is empty"
	}
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	row := func(project string, cells ...string) {
		if withProject {
			cells = slices.Insert(cells, 0, project)
		}
		fmt.Fprintln(table, strings.Join(cells, "\t"))
	}
	row("PROJECT", "KEY", "AGE", "SIZE", "ID", "WORK")
	var total int64
	for _, e := range entries {
		holds := cmp.Or(e.Holds(), "none")
		if e.State != trash.Kept {
			holds = fmt.Sprintf("(%s) %s", e.State, holds)
		}
		row(e.Project, e.Key, ui.Age(now.Sub(e.RemovedAt)), ui.Bytes(e.Bytes), e.ID, holds)
		total += e.Bytes
	}
	_ = table.Flush() // a strings.Builder takes everything
	return text.String() + "Total: " + ui.Bytes(total) + " in " + ui.Count(len(entries), "worktree")
}
