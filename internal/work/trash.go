package work

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/trash"
	"github.com/iterative-works/iw/internal/ui"
)

func (p *Project) trash() *trash.Trash { return trash.Of(p.Repo) }

// named picks the entries that name stands for: an id, or whatever found the
// worktree while it was there. A key wins over a branch or folder.
func (p *Project) named(entries []trash.Entry, name string) []trash.Entry {
	parsed, _ := p.parseKey(name)
	for _, matches := range []func(trash.Entry) bool{
		func(e trash.Entry) bool { return e.ID == name || e.Key == name },
		func(e trash.Entry) bool { return e.Branch == name || filepath.Base(e.Dir) == name || e.Dir == name },
		func(e trash.Entry) bool { return e.Key == parsed },
	} {
		if found := slices.DeleteFunc(slices.Clone(entries), func(e trash.Entry) bool { return !matches(e) }); len(found) > 0 && name != "" {
			return found
		}
	}
	return nil
}

func notInTrash(name string) error {
	return fault.New(trash.CodeNotFound, "%s is not in the trash", name).WithHint("'iw trash' shows what is")
}

// Trashed is an entry of the trash in JSON output.
type Trashed struct {
	ID     string  `json:"id"`
	Key    string  `json:"key"`
	Path   string  `json:"path"`
	Branch *string `json:"branch"`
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
func (t Trashed) Holds() string { return summariseWork(t.Work) }

// ListTrash describes the entries, newest first.
func ListTrash(ctx context.Context, p *Project) ([]Trashed, error) {
	all, err := p.trash().List()
	if err != nil {
		p.UI.Warn("Passing over what cannot be read: %s", err)
	}
	return p.describeTrash(ctx, all), ctx.Err()
}

func (p *Project) describeTrash(ctx context.Context, entries []trash.Entry) []Trashed {
	const atOnce = 8
	policy, described := p.trashPolicy(), make([]Trashed, len(entries))
	slots := make(chan struct{}, atOnce)
	var wg sync.WaitGroup
	for n, e := range entries {
		slots <- struct{}{}
		wg.Go(func() {
			defer func() { <-slots }()
			work, err := p.trash().Holds(ctx, e, policy.Discard)
			if err != nil {
				work = append(work, trash.Unreadable(err).Items...)
			}
			removed := e.RemovedAt.Truncate(time.Second)
			t := Trashed{ID: e.ID, Key: e.Key, Path: e.Dir, State: e.State, RemovedAt: removed, ExpiresAt: removed.Add(policy.Keep),
				Bytes: e.Size(), Work: append([]trash.Item{}, work...), Discarded: append([]string{}, e.Discarded...)}
			if e.Branch != "" {
				t.Branch = &e.Branch
			}
			if !e.Missing {
				t.Files = new(e.Files())
			}
			described[n] = t
		})
	}
	wg.Wait()
	return described
}

// EmptyOptions are the flags of iw trash empty.
type EmptyOptions struct{ Yes, DryRun bool }

// EmptyTrash deletes the entries with these names for good, or all of them, and
// returns those that went.
func EmptyTrash(ctx context.Context, p *Project, names []string, opts EmptyOptions) ([]Trashed, error) {
	all, unreadable := p.trash().List()
	chosen := all
	if len(names) > 0 {
		chosen, unreadable = nil, nil
	}
	for _, name := range names {
		found := p.named(all, name)
		if len(found) == 0 {
			return nil, notInTrash(name)
		}
		for _, e := range found {
			if !slices.ContainsFunc(chosen, func(other trash.Entry) bool { return other.ID == e.ID }) {
				chosen = append(chosen, e)
			}
		}
	}
	described := p.describeTrash(ctx, chosen)
	switch {
	case len(chosen) == 0 && unreadable == nil:
		p.UI.Say("The trash is empty")
	case opts.DryRun:
		for _, t := range described {
			p.UI.Say("Would delete %s (%s)", t.Key, t.ID)
			if len(t.Work) > 0 {
				p.UI.Say("%s", listWork(t.Work))
			}
		}
		return described, unreadable
	case !opts.Yes:
		if agreed, err := p.confirmDeletion(ctx, described); errors.Is(err, ui.ErrNoAnswer) {
			return nil, fault.New(codeWorkAtRisk, "Nothing was deleted, because the trash holds work").
				WithHint("'iw trash' shows it. Add --yes to delete it without a question")
		} else if !agreed {
			return []Trashed{}, err
		}
	}
	gone, failed := []Trashed{}, unreadable
	for _, t := range described {
		if err := p.trash().Delete(ctx, t.ID); err != nil {
			failed = errors.Join(failed, err)
		} else {
			p.UI.Say("Deleted %s (%s)", t.Key, t.ID)
			gone = append(gone, t)
		}
	}
	return gone, failed
}

// confirmDeletion asks only if work would go.
func (p *Project) confirmDeletion(ctx context.Context, entries []Trashed) (bool, error) {
	holding := 0
	for _, t := range entries {
		if len(t.Work) > 0 {
			holding++
			p.UI.Say("%s (%s) holds:\n%s", t.Key, t.ID, listWork(t.Work))
		}
	}
	if err := ctx.Err(); holding == 0 || err != nil {
		return err == nil, err
	}
	agreed, err := p.UI.Confirm(ctx, "Delete this for good?")
	if err == nil && !agreed {
		p.UI.Say("Nothing was deleted")
	}
	return agreed, err
}
