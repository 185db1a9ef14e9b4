package board

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/landed"
	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/store"
)

// listCache holds what follows from commit ids alone. It has one entry a
// worktree, under its admin folder's name, so it never grows.
type listCache struct {
	Worktrees map[string]comparison `json:"worktrees"`
}

// comparison is a worktree's HEAD, and how that compares with its base.
type comparison struct {
	Head string `json:"head"`
	// Time is zero until the commit has been read.
	Time    time.Time `json:"time,omitzero"`
	Subject string    `json:"subject,omitempty"`
	// Against is the branch and the commits that Ahead, Behind and Merged were measured for.
	Against string `json:"against,omitempty"`
	Ahead   int    `json:"ahead,omitempty"`
	Behind  int    `json:"behind,omitempty"`
	Merged  bool   `json:"merged,omitempty"`
}

// history is a project's listCache during one inspection. Since it is a cache,
// failing to read or write it fails nothing, and it takes no lock.
type history struct {
	repo  *git.Repo
	bases *project.Bases
	mu    sync.Mutex
	known map[string]comparison
	dirty bool
}

func listCacheFile(repo *git.Repo) store.File[listCache] {
	return store.File[listCache]{Path: filepath.Join(repo.StateDir(), "list.json"), Version: 1}
}

func openHistory(p *project.Project) *history {
	h := &history{repo: p.Repo, bases: p.Bases(), known: map[string]comparison{}}
	if cache, _, err := listCacheFile(p.Repo).Read(); err == nil {
		maps.Copy(h.known, cache.Worktrees)
	}
	return h
}

func (h *history) compare(ctx context.Context, checkout *project.Checkout, head string) (s comparison, bases []project.Base, err error) {
	name := filepath.Base(checkout.Admin)
	h.mu.Lock()
	before := h.known[name]
	h.mu.Unlock()
	s = before
	if s.Head != head {
		s = comparison{Head: head}
	}
	if bases, err = h.basesOf(ctx, checkout, head); len(bases) > 0 {
		against := []string{checkout.Branch, checkout.Record.BaseCommit}
		for _, b := range bases {
			against = append(against, b.Commit)
		}
		if key := strings.Join(against, " "); key != s.Against {
			s.Against = ""
			if err = h.measure(ctx, &s, checkout.BranchAt(head), bases); err == nil {
				s.Against = key
			}
		}
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.known[name] = s
	h.dirty = h.dirty || s != before
	return s, bases, err
}

// basesOf is the checkout's base and, if that is the default branch, its other
// copies: a pull request lands on the remote's before the local one has it.
func (h *history) basesOf(ctx context.Context, checkout *project.Checkout, head string) ([]project.Base, error) {
	on, err := h.bases.Of(ctx, checkout)
	if on.Commit == "" {
		return nil, err
	}
	bases := []project.Base{on}
	if head == on.Commit || head == checkout.Record.BaseCommit {
		return bases, nil
	}
	defaults, err := h.bases.Defaults(ctx)
	for _, other := range defaults {
		if slices.Contains(defaults, on) && other != on {
			bases = append(bases, other)
		}
	}
	return bases, err
}

func (h *history) measure(ctx context.Context, s *comparison, branch landed.Branch, bases []project.Base) (err error) {
	s.Ahead = 0
	s.Behind = 0
	s.Merged = false
	if s.Head != bases[0].Commit {
		if s.Ahead, s.Behind, err = h.repo.Distance(ctx, s.Head, bases[0].Commit); err != nil {
			return err
		}
	}
	for n, b := range bases {
		// A base with no commit that the branch lacks cannot hold its work.
		nothingNew := n == 0 && s.Ahead > 0 && s.Behind == 0
		sameAsFirst := n > 0 && b.Commit == bases[0].Commit
		if nothingNew || sameAsFirst {
			continue
		}
		status, err := landed.OfOffline(ctx, h.repo.Root(), branch, b.Commit)
		s.Merged = status == landed.Landed
		if err != nil || s.Merged {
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
		if !paths.IsDir(filepath.Join(h.repo.Common, "worktrees", name)) && name != filepath.Base(h.repo.Common) {
			delete(h.known, name)
		} else if s.Time.IsZero() {
			unread = append(unread, s.Head)
		}
	}
	if len(unread) > 0 {
		summaries, err := h.repo.Summaries(ctx, unread)
		if err != nil {
			return
		}
		for name, s := range h.known {
			if summary, ok := summaries[s.Head]; ok {
				s.Subject = summary.Subject
				s.Time = summary.Time
				h.known[name] = s
			}
		}
	}
	_ = listCacheFile(h.repo).Write(listCache{h.known})
}

func (h *history) commit(id string) *CommitReport {
	for _, s := range h.known {
		if s.Head == id && !s.Time.IsZero() {
			return &CommitReport{ID: id, Subject: s.Subject, Time: s.Time}
		}
	}
	return nil
}
