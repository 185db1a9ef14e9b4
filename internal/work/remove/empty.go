package remove

import (
	"context"
	"errors"
	"slices"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/trash"
	"github.com/iterative-works/iw/internal/ui"
)

// EmptyOptions are the flags of iw trash empty.
type EmptyOptions struct{ Yes, DryRun bool }

// EmptyTrash deletes the entries with these names for good, or all of them, and
// returns those that went.
func EmptyTrash(ctx context.Context, p *project.Project, caller *op.Caller, names []string, opts EmptyOptions) ([]Trashed, error) {
	bin := trash.Of(p.Repo)
	chosen, unreadable := bin.List()
	if len(names) > 0 {
		var err error
		if chosen, err = chooseEntries(ctx, p, chosen, names); err != nil {
			return nil, err
		}
		unreadable = nil
	}
	described := describeEntries(ctx, p, chosen)
	switch {
	case len(chosen) == 0 && unreadable == nil:
		caller.Console.Say("The trash is empty")
	case opts.DryRun:
		for _, t := range described {
			caller.Console.Say("Would delete %s (%s)", t.Key, t.ID)
			if len(t.Work) > 0 {
				caller.Console.Say("%s", ListWork(t.Work))
			}
		}
		return described, unreadable
	case !opts.Yes:
		agreed, err := confirmDeletion(ctx, caller, described)
		if errors.Is(err, ui.ErrNoAnswer) {
			return nil, fault.New(project.CodeWorkAtRisk, "Nothing was deleted, because the trash holds work").
				WithHint("'iw trash' shows it. Add --yes to delete it without a question")
		}
		if !agreed {
			return []Trashed{}, err
		}
	}
	// The answer may have taken long.
	asked := !opts.Yes && slices.ContainsFunc(described, func(t Trashed) bool { return len(t.Work) > 0 })
	gone := []Trashed{}
	var deleted []trash.Entry
	failed := unreadable
	for n, t := range described {
		var err error
		if asked {
			err = checkNoNewWork(ctx, p, chosen[n], t.Work)
		}
		if err == nil {
			err = bin.Delete(ctx, t.ID)
		}
		if err != nil {
			failed = errors.Join(failed, err)
			continue
		}
		caller.Console.Say("Deleted %s (%s)", t.Key, t.ID)
		gone = append(gone, t)
		deleted = append(deleted, chosen[n])
	}
	takeDownStacks(ctx, p, caller, deleted...)
	return gone, failed
}

func checkNoNewWork(ctx context.Context, p *project.Project, e trash.Entry, agreed []trash.Item) error {
	unseen := trash.Gained(agreed, workHeld(ctx, p, e))
	if len(unseen) == 0 {
		return nil
	}
	return fault.New(project.CodeWorkAtRisk, "%s was not deleted, because it has gained work meanwhile: %s", e.Key, SummariseWork(unseen)).
		WithHint("Run the command again")
}

func chooseEntries(ctx context.Context, p *project.Project, all []trash.Entry, names []string) ([]trash.Entry, error) {
	var chosen []trash.Entry
	for _, name := range names {
		if err := project.CheckIssueURL(ctx, p, name); err != nil {
			return nil, err
		}
		found := EntriesNamed(p, all, name)
		if len(found) == 0 {
			return nil, NotInTrash(name)
		}
		for _, e := range found {
			if !slices.ContainsFunc(chosen, func(other trash.Entry) bool { return other.ID == e.ID }) {
				chosen = append(chosen, e)
			}
		}
	}
	return chosen, nil
}

// confirmDeletion asks only if work would go.
func confirmDeletion(ctx context.Context, caller *op.Caller, entries []Trashed) (bool, error) {
	holdsWork := false
	for _, t := range entries {
		if len(t.Work) > 0 {
			holdsWork = true
			caller.Console.Say("%s (%s) holds:\n%s", t.Key, t.ID, ListWork(t.Work))
		}
	}
	if err := ctx.Err(); err != nil {
		return false, err
	}
	if !holdsWork {
		return true, nil
	}
	agreed, err := caller.Confirm(ctx, "Delete this for good?")
	if err == nil && !agreed {
		caller.Console.Say("Nothing was deleted")
	}
	return agreed, err
}
