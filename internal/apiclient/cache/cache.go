// Package cache keeps what a repository's tracker and forge last said, so that
// looking needs no network. Without it iw only knows less, and is more careful.
package cache

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"time"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/forge"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/internal/store"
)

// Cache is the stored value.
type Cache struct {
	// Issues are by key. Pulls and Pushes are by branch.
	Issues map[string]Issue `json:"issues,omitempty"`
	Pulls  map[string]Pull  `json:"pulls,omitempty"`
	Pushes map[string]Push  `json:"pushes,omitempty"`
	// Asked is when the forge was last asked about all branches, whatever it answered.
	Asked time.Time `json:"asked,omitzero"`
}

// Issue is a tracker's issue.
type Issue struct {
	Title string    `json:"title"`
	URL   string    `json:"url"`
	AsOf  time.Time `json:"asOf"`
}

// Summary is a pull request as JSON output has it.
type Summary struct {
	Number int            `json:"number"`
	URL    string         `json:"url"`
	State  forge.State    `json:"state"`
	Checks forge.Outcome  `json:"checks"`
	Review forge.Decision `json:"review"`
	// Obstacle is the first that keeps it from being merged, if there is one.
	Obstacle forge.Kind `json:"obstacle,omitempty"`
	AsOf     time.Time  `json:"as_of"`
}

// NeedsUser reports whether the pull request cannot go on without more work. It is false for nil, which stands for
// no pull request.
func (s *Summary) NeedsUser() bool {
	if s == nil || !s.State.Live() {
		return false
	}
	stuck := []forge.Kind{forge.Conflict, forge.ChecksStalled, forge.LeftQueue}
	return s.Checks == forge.Failed || s.Review == forge.ChangesRequested || slices.Contains(stuck, s.Obstacle)
}

// Label is the number and the one word that matters most, as in "#12 failed". It is empty for no pull request.
func (s Summary) Label() string {
	word := string(s.State)
	switch {
	case s.Number == 0:
		return ""
	case !s.State.Live():
	case s.Obstacle == forge.Conflict:
		word = "conflict"
	case s.Checks == forge.Failed:
		word = "failed"
	case s.Review == forge.ChangesRequested:
		word = "changes"
	case s.NeedsUser():
		word = "stalled"
	case s.Checks == forge.Pending:
		word = "pending"
	case s.State == forge.Draft:
	case s.Review == forge.Approved:
		word = "approved"
	case s.Checks == forge.Passed:
		word = "passed"
	}
	return fmt.Sprintf("#%d %s", s.Number, word)
}

// Pull is a branch's pull request.
type Pull struct {
	Summary
	Title string `json:"title"`
	Head  string `json:"head"`
	Base  string `json:"base"`
	// MergeCommit is as in forge.PullRequest.
	MergeCommit string `json:"mergeCommit,omitempty"`
	// Commits are those of a merged pull request whose head was not the local branch's tip.
	Commits []string `json:"commits,omitempty"`
	// Shared is a commit that both the pull request and the local branch have had.
	Shared string `json:"shared,omitempty"`
	Seen   Seen   `json:"seen,omitzero"`
	Done   Done   `json:"done,omitzero"`
}

// Seen is what iw has learnt of a pull request over time.
type Seen struct {
	// Since is when it got its head, its base and its state.
	Since time.Time `json:"since,omitzero"`
	// Digest is a hash of its checks and its mergeability, and Changed is when iw first saw that hash.
	Digest  string    `json:"digest,omitempty"`
	Changed time.Time `json:"changed,omitzero"`
	// HasCI is set once there is evidence of CI. NoCI is the head for which iw has looked and found none.
	HasCI bool   `json:"hasCi,omitempty"`
	NoCI  string `json:"noCi,omitempty"`
	// Queued is the last head that was in the merge queue.
	Queued string `json:"queued,omitempty"`
}

// Done is what iw has done about a pull request.
type Done struct {
	// Body is the digest of the body that iw last wrote.
	Body string `json:"body,omitempty"`
	// Sent has the ids of the feedback that the agent has been given.
	Sent []string `json:"sent,omitempty"`
	// MergeRequested is when iw asked for a merge whose outcome it does not know.
	MergeRequested time.Time `json:"mergeRequested,omitzero"`
}

// Push is what iw last did to a remote's branch.
type Push struct {
	// Commit took the place of Previous at PushedAt.
	Commit   string    `json:"commit"`
	Previous string    `json:"previous,omitempty"`
	PushedAt time.Time `json:"pushedAt,omitzero"`
	// Target is the base that iw gave its pull request, if it did.
	Target string `json:"target,omitempty"`
	// At is when iw last pushed, or set the target. Either may start CI.
	At time.Time `json:"at"`
}

// MergedAt returns the branch's pull request, and whether it was merged with the commit tip in it. Others may have
// added commits after tip.
func (c Cache) MergedAt(branch, tip string) (Pull, bool) {
	pull := c.Pulls[branch]
	return pull, pull.State == forge.Merged && (pull.Head == tip || slices.Contains(pull.Commits, tip))
}

func file(repo *git.Repo) store.File[Cache] {
	return store.File[Cache]{Path: filepath.Join(repo.StateDir(), "services.json"), Version: 1}
}

// Read is empty if there is no cache, or none that can be read.
func Read(repo *git.Repo) Cache {
	c, _, err := file(repo).Read()
	if err != nil {
		return Cache{}
	}
	return c
}

// Update changes the cache, whose maps are not nil. It replaces a damaged one.
// In a dry run it does nothing.
func Update(ctx context.Context, repo *git.Repo, change func(*Cache)) error {
	if plan.IsDryRun(ctx) {
		return nil
	}
	f := file(repo)
	if _, _, err := f.Read(); fault.Is(err, store.CodeDamaged) {
		_ = f.Remove() // if it stays, the update fails
	}
	return f.Update(ctx, func(c *Cache) error {
		c.Issues = orEmpty(c.Issues)
		c.Pulls = orEmpty(c.Pulls)
		c.Pushes = orEmpty(c.Pushes)
		change(c)
		return nil
	})
}

// Expire drops the entries that are over 30 days old and whose key or branch is not in use. Newer ones stay,
// because their issue may yet be started, or be restored from the trash.
func (c *Cache) Expire(inUse map[string]bool, now time.Time) {
	const keep = 30 * 24 * time.Hour
	expired := func(name string, at time.Time) bool { return !inUse[name] && now.Sub(at) > keep }
	maps.DeleteFunc(c.Issues, func(name string, issue Issue) bool { return expired(name, issue.AsOf) })
	maps.DeleteFunc(c.Pulls, func(name string, pull Pull) bool { return expired(name, pull.AsOf) })
	maps.DeleteFunc(c.Pushes, func(name string, push Push) bool { return expired(name, push.At) })
}

func orEmpty[T any](m map[string]T) map[string]T {
	if m == nil {
		return map[string]T{}
	}
	return m
}
