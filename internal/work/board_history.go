package work

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/iterative-works/iw/internal/landed"
	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/store"
)

// listCache holds what follows from commit ids alone. It has one entry a
// worktree, under its admin folder's name, so it never grows.
type listCache struct {
	Worktrees map[string]standing `json:"worktrees"`
}

// standing is a worktree's HEAD, and how that stands to its base.
type standing struct {
	Head string `json:"head"`
	// Time is zero until the commit has been read.
	Time    time.Time `json:"time,omitzero"`
	Subject string    `json:"subject,omitempty"`
	// Against names all else that the rest depends on.
	Against string `json:"against,omitempty"`
	Ahead   int    `json:"ahead,omitempty"`
	Behind  int    `json:"behind,omitempty"`
	Merged  bool   `json:"merged,omitempty"`
}

// history is a project's listCache during one inspection. Since it is a cache,
// failing to read or write it fails nothing, and it takes no lock.
type history struct {
	*Project
	mu    sync.Mutex
	known map[string]standing
	dirty bool
}

func (p *Project) listCacheFile() store.File[listCache] {
	return store.File[listCache]{Path: filepath.Join(p.Repo.StateDir(), "list.json"), Version: 1}
}

func (p *Project) openHistory() *history {
	h := &history{Project: p, known: map[string]standing{}}
	if cache, _, err := p.listCacheFile().Read(); err == nil {
		maps.Copy(h.known, cache.Worktrees)
	}
	return h
}

func (h *history) standing(ctx context.Context, issue *Issue, head string) (s standing, bases []base, err error) {
	name := filepath.Base(issue.Admin)
	h.mu.Lock()
	before := h.known[name]
	h.mu.Unlock()
	if s = before; s.Head != head {
		s = standing{Head: head}
	}
	if bases, err = h.basesOf(ctx, issue, head); len(bases) > 0 {
		against := []string{issue.Branch, issue.record.BaseCommit}
		for _, b := range bases {
			against = append(against, b.Commit)
		}
		if key := strings.Join(against, " "); key != s.Against {
			s.Against = ""
			if err = h.measure(ctx, &s, issue.lineOfWork(head), bases); err == nil {
				s.Against = key
			}
		}
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.known[name], h.dirty = s, h.dirty || s != before
	return s, bases, err
}

// basesOf is the issue's base and, if that is the default branch, its other
// copies: a pull request lands on the remote's before the local one has it.
func (h *history) basesOf(ctx context.Context, issue *Issue, head string) ([]base, error) {
	on, err := h.baseOf(ctx, issue)
	if on.Commit == "" {
		return nil, err
	}
	bases := []base{on}
	if head == on.Commit || head == issue.record.BaseCommit {
		return bases, nil
	}
	defaults, err := h.defaultBases(ctx)
	for _, other := range defaults {
		if slices.Contains(defaults, on) && other != on {
			bases = append(bases, other)
		}
	}
	return bases, err
}

func (h *history) measure(ctx context.Context, s *standing, branch landed.Branch, bases []base) (err error) {
	if s.Ahead, s.Behind, s.Merged = 0, 0, false; s.Head != bases[0].Commit {
		if s.Ahead, s.Behind, err = h.Repo.Distance(ctx, s.Head, bases[0].Commit); err != nil {
			return err
		}
	}
	for n, b := range bases {
		// The first may have nothing that could hold the work, and a copy nothing more.
		if n == 0 && s.Ahead > 0 && s.Behind == 0 || n > 0 && b.Commit == bases[0].Commit {
			continue
		}
		status, err := landed.Of(ctx, h.Repo.Root(), branch, b.Commit)
		if s.Merged = status == landed.Landed; err != nil || s.Merged {
			return err
		}
	}
	return nil
}

// close reads all the new commits with one git, and saves what was learnt.
func (h *history) close(ctx context.Context) {
	if !h.dirty {
		return
	}
	var unread []string
	for name, s := range h.known {
		if !paths.IsDir(filepath.Join(h.Repo.Common, "worktrees", name)) && name != filepath.Base(h.Repo.Common) {
			delete(h.known, name)
		} else if s.Time.IsZero() {
			unread = append(unread, s.Head)
		}
	}
	if len(unread) > 0 {
		summaries, err := h.Repo.Summaries(ctx, unread)
		if err != nil {
			return
		}
		for name, s := range h.known {
			if summary, ok := summaries[s.Head]; ok {
				s.Subject, s.Time = summary.Subject, summary.Time
				h.known[name] = s
			}
		}
	}
	_ = h.listCacheFile().Write(listCache{h.known})
}

func (h *history) commit(id string) *CommitReport {
	for _, s := range h.known {
		if s.Head == id && !s.Time.IsZero() {
			return &CommitReport{ID: id, Subject: s.Subject, Time: s.Time}
		}
	}
	return nil
}
