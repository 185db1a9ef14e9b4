package remove

import (
	"context"
	"path/filepath"
	"slices"
	"time"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/key"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/parallel"
	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/trash"
)

// EntriesNamed picks the entries that name stands for: an id, or whatever found
// the worktree while it was there. A key wins over a branch or folder.
func EntriesNamed(p *project.Project, entries []trash.Entry, name string) []trash.Entry {
	if name == "" {
		return nil
	}
	parsed, _ := p.ParseKey(name)
	isKey := parsed != "" && !project.GoesOnAfter(parsed, name)
	dir := paths.Real(paths.From(p.Dir, name))
	for _, matches := range []func(trash.Entry) bool{
		func(e trash.Entry) bool { return e.ID == name || e.Key == name },
		func(e trash.Entry) bool { return e.Branch == name || filepath.Base(e.Dir) == name || e.Dir == dir },
		func(e trash.Entry) bool { return isKey && e.Key == parsed },
		func(e trash.Entry) bool { return isKey && key.Leading(e.Key) == "" && key.NamedAfter(e.Branch, parsed) },
	} {
		found := slices.DeleteFunc(slices.Clone(entries), func(e trash.Entry) bool { return !matches(e) })
		if len(found) > 0 {
			return found
		}
	}
	return nil
}

// NotInTrash is the error for a name that stands for no entry.
func NotInTrash(name string) error {
	return fault.New(trash.CodeNotFound, "%s is not in the trash", name).WithHint("'iw trash' shows what is")
}

// PointToTrash adds to "not found" that the worktree has been removed already.
func PointToTrash(p *project.Project, name string, err error) error {
	if !project.IsUnknownName(err) {
		return err
	}
	all, _ := trash.Of(p.Repo).List()
	if found := EntriesNamed(p, all, name); len(found) > 0 {
		return fault.New(project.CodeNotFound, "Worktree not found: %s", filepath.Base(found[0].Dir)).WithHint("It is in the trash already; 'iw undo %s' brings it back", found[0].Key)
	}
	if project.IsElsewhere(err) {
		return err
	}
	return fault.From(err).WithHint("'iw list' shows the worktrees")
}

// Trashed is an entry of the trash in JSON output.
type Trashed struct {
	ID      string  `json:"id"`
	Key     string  `json:"key"`
	Project string  `json:"project"`
	Path    string  `json:"path"`
	Branch  *string `json:"branch"`
	// Files is where the folder is now, or null if it had been deleted by hand.
	Files     *string      `json:"files"`
	State     trash.State  `json:"state"`
	RemovedAt time.Time    `json:"removed_at"`
	ExpiresAt time.Time    `json:"expires_at"`
	Bytes     int64        `json:"bytes"`
	Work      []trash.Item `json:"work"`
	Discarded []string     `json:"discarded"`
}

// Holds is the entry's work in one line.
func (t Trashed) Holds() string { return SummariseWork(t.Work) }

// ListTrash describes the entries, newest first.
func ListTrash(ctx context.Context, p *project.Project, caller *op.Caller) ([]Trashed, error) {
	all, err := trash.Of(p.Repo).List()
	if err != nil {
		caller.Warn("Skipping what cannot be read: %s", err)
	}
	return describeEntries(ctx, p, all), ctx.Err()
}

func describeEntries(ctx context.Context, p *project.Project, entries []trash.Entry) []Trashed {
	const atOnce = 8
	return parallel.Map(entries, atOnce, func(e trash.Entry) Trashed { return describeEntry(ctx, p, e) })
}

// workHeld is the work that only this entry has. An entry that cannot be read counts as holding work.
func workHeld(ctx context.Context, p *project.Project, e trash.Entry) []trash.Item {
	work, err := trash.Of(p.Repo).WorkHeld(ctx, e, PolicyOf(p))
	if err != nil {
		work = append(work, trash.Unreadable(err).Items...)
	}
	return work
}

func describeEntry(ctx context.Context, p *project.Project, e trash.Entry) Trashed {
	t := Trashed{
		ID: e.ID, Key: e.Key, Project: p.Name(), Path: e.Dir, State: e.State,
		RemovedAt: e.RemovedAt.Truncate(time.Second), ExpiresAt: e.ExpiresAt(PolicyOf(p)).Truncate(time.Second),
		Bytes: e.Size(), Work: append([]trash.Item{}, workHeld(ctx, p, e)...), Discarded: append([]string{}, e.Discarded...),
	}
	if e.Branch != "" {
		t.Branch = &e.Branch
	}
	if !e.Missing {
		t.Files = new(e.Files())
	}
	return t
}
