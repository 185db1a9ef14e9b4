package list

import (
	"context"
	"maps"
	"path/filepath"
	"sync"
	"time"

	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/memo"
	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/store"
)

// listCache has answers that depend only on commit ids. It has one entry for each worktree, under the name
// of its admin folder, so it does not grow over time.
type listCache struct {
	Worktrees map[string]comparison `json:"worktrees"`
}

// comparison is a worktree's HEAD, and how that compares with its base.
type comparison struct {
	Head string `json:"head"`
	// Time is zero until the commit has been read.
	Time    time.Time `json:"time,omitzero"`
	Subject string    `json:"subject,omitempty"`
	measurement
}

// history is a project's listCache during one inspection. Since it is a cache,
// failing to read or write it fails nothing, and it takes no lock.
type history struct {
	repo  *git.Repo
	bases *project.Bases
	tipOf func(ctx context.Context, ref string) (string, error)
	// baseDeltas are by fork and base, which many branches share.
	baseDeltas memo.Table[[2]string, []git.Delta]

	mu    sync.Mutex
	known map[string]comparison
	dirty bool
}

func listCacheFile(repo *git.Repo) store.File[listCache] {
	return store.File[listCache]{Path: filepath.Join(repo.StateDir(), "list.json"), Version: 1}
}

func openHistory(p *project.Project) *history {
	h := &history{repo: p.Repo, bases: p.Bases(), tipOf: p.Repo.TipReader(), known: map[string]comparison{}}
	h.bases.Offline = true
	if cache, _, err := listCacheFile(p.Repo).Read(); err == nil {
		maps.Copy(h.known, cache.Worktrees)
	}
	return h
}

func (h *history) compare(ctx context.Context, checkout *project.Checkout, head string) (comparison, references, error) {
	name := filepath.Base(checkout.Admin)
	h.mu.Lock()
	s := h.known[name]
	h.mu.Unlock()
	refs, err := h.referencesOf(ctx, checkout)
	against := refs.key(checkout) + h.bases.ForgeMerge(checkout, head)
	if err == nil && s.Head == head && s.Against == against {
		return s, refs, nil
	}
	if s.Head != head {
		s = comparison{Head: head}
	}
	s.measurement = measurement{}
	if err == nil && refs.Named.Commit != "" {
		s.measurement, err = h.measure(ctx, checkout, head, refs)
	}
	if err == nil && !s.Unfetched { // the files may be there next time
		s.Against = against
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.known[name] = s
	h.dirty = true
	return s, refs, err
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
		summaries, err := h.repo.History().Summaries(ctx, unread)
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
