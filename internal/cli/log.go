package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/iterative-works/iw/internal/config"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/history"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/ui"
	"github.com/spf13/cobra"
)

func logCommand(a *app) *cobra.Command {
	var period string
	var all bool
	var since time.Time
	cmd := &cobra.Command{
		Use:   "log [KEY]",
		Short: "Show what has happened to an issue, or to all of them",
		Long: `Lists starts, prompts, turns, questions, checks, syncs, pushes, merges and removals, oldest
first. An issue's history stays after its worktree has gone. Without KEY it covers every
issue of the repository.`,
		Example: `  iw log SHOP-12
  iw log --since 8h
  iw log --since 2d --all`,
		Args: func(cmd *cobra.Command, args []string) error {
			if all && len(args) > 0 {
				return errors.New("--all takes no KEY")
			}
			if cmd.Flags().Changed("since") {
				ago, err := config.ParseDuration(period)
				if err != nil {
					return fmt.Errorf("--since %w", err)
				}
				since = time.Now().Add(-ago)
			}
			return keyOrHere(cmd, args)
		},
	}
	inProject := a.inProjectOfKey(func(ctx context.Context, p *project.Project, args []string) error {
		if len(args) == 0 {
			return a.printLog(a.entriesOf(p, since))
		}
		key, err := keyInHistory(ctx, p, args[0])
		if err != nil {
			return err
		}
		entries, err := history.Of(p.Repo).Issue(key)
		if err != nil {
			return err
		}
		return a.printLog(history.After(entries, since))
	})
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if !all {
			return inProject(cmd, args)
		}
		var entries []history.Entry
		for _, p := range a.knownProjects(cmd.Context()) {
			entries = append(entries, a.entriesOf(p, since)...)
		}
		return a.printLog(entries)
	}
	cmd.Flags().StringVar(&period, "since", "", "show only the last `DURATION`, such as 8h or 2d")
	cmd.Flags().BoolVarP(&all, "all", "a", false, "cover every repository that iw has seen")
	return cmd
}

func (a *app) entriesOf(p *project.Project, since time.Time) []history.Entry {
	entries, unreadable := history.Of(p.Repo).Since(since)
	if unreadable != nil {
		a.ui.Warn("Skipping what cannot be read: %s", unreadable)
	}
	return entries
}

// keyInHistory is the key of a checkout, or of an issue that has had one.
func keyInHistory(ctx context.Context, p *project.Project, name string) (string, error) {
	c, notFound := p.Find(ctx, name)
	if notFound == nil {
		return c.Key, nil
	}
	parsed, _ := project.ReadKey(ctx, p, name)
	for _, key := range []string{name, parsed} {
		if key != "" && history.Of(p.Repo).Has(key) {
			return key, nil
		}
	}
	return "", notFound
}

func (a *app) printLog(entries []history.Entry) error {
	slices.SortStableFunc(entries, func(x, y history.Entry) int { return x.Time.Compare(y.Time) })
	if len(entries) == 0 && !a.ui.JSON {
		a.ui.Note("Nothing is on record")
	}
	a.words().Log(entries)
	return a.emit(append([]history.Entry{}, entries...), nil)
}

// withEnding has the error for a name that is not found say how that issue has ended, if it has.
func withEnding(ctx context.Context, p *project.Project, name string, notFound error) error {
	key, err := keyInHistory(ctx, p, name)
	if err != nil || !project.IsUnknownName(notFound) {
		return notFound
	}
	merged, removed := history.Of(p.Repo).Ending(key)
	hint := "'iw log " + run.Quote(key) + "' has its history"
	switch {
	case merged != nil:
		return fault.New(project.CodeNotFound, "%s is finished: %s ago it was merged %s", key, ui.Age(time.Since(merged.Time)), merged.Detail).WithHint("%s", hint)
	case removed != nil:
		return fault.New(project.CodeNotFound, "%s was removed %s ago", key, ui.Age(time.Since(removed.Time))).WithHint("%s, and 'iw trash' shows whether it can be brought back", hint)
	}
	return notFound
}
