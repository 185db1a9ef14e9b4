// Package cache keeps what a repository's tracker and forge last said, so that
// looking needs no network. Without it iw only knows less, and is more careful.
package cache

import (
	"cmp"
	"context"
	"maps"
	"path/filepath"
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
	// HasChecks is set once any pull request has had a check.
	HasChecks bool `json:"hasChecks,omitempty"`
}

// Issue is a tracker's issue.
type Issue struct {
	Title string    `json:"title"`
	URL   string    `json:"url"`
	AsOf  time.Time `json:"asOf"`
}

// Summary is a pull request as JSON output has it.
type Summary struct {
	Number int           `json:"number"`
	URL    string        `json:"url"`
	State  forge.State   `json:"state"`
	Checks forge.Outcome `json:"checks"`
	Review forge.Verdict `json:"review"`
	AsOf   time.Time     `json:"as_of"`
}

// Summarise is the Summary of a pull request that the forge has just described.
func Summarise(pr forge.PullRequest) Summary {
	return Summary{Number: pr.Number, URL: pr.URL, State: pr.State, Checks: pr.Checks, Review: pr.Verdict(), AsOf: time.Now().UTC().Truncate(time.Second)}
}

// NeedsUser reports whether the pull request cannot go on without more work. Nil is none.
func (s *Summary) NeedsUser() bool {
	return s != nil && s.State.Live() && (s.Checks == forge.Failed || s.Review == forge.ChangesRequested)
}

// Pull is a branch's pull request.
type Pull struct {
	Summary
	Title string `json:"title"`
	Head  string `json:"head"`
	Base  string `json:"base"`
	// MergeCommit is as in forge.PullRequest.
	MergeCommit string `json:"mergeCommit,omitempty"`
}

// Push is what iw last did to a remote's branch.
type Push struct {
	Commit string    `json:"commit"`
	At     time.Time `json:"at"`
	// Target is the base that iw gave its pull request, if it did.
	Target string `json:"target,omitempty"`
}

// Title is that of the issue, or else of the branch's pull request, or empty.
func (c Cache) Title(issueKey, branch string) string {
	return cmp.Or(c.Issues[issueKey].Title, c.Pulls[branch].Title)
}

// MergedAt is the branch's pull request, if that was merged with tip as its head.
func (c Cache) MergedAt(branch, tip string) (Pull, bool) {
	pull := c.Pulls[branch]
	return pull, pull.State == forge.Merged && pull.Head == tip
}

// SetPull records what the forge says of a branch.
func (c *Cache) SetPull(branch string, pr forge.PullRequest) {
	c.Pulls[branch] = Pull{Summary: Summarise(pr), Title: pr.Title, Head: pr.Head, Base: pr.Base, MergeCommit: pr.MergeCommit}
	c.HasChecks = c.HasChecks || pr.Checks != forge.NoChecks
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

// Expire drops the old entries whose key or branch is not in use. The young stay
// for an issue that is yet to be started, or is brought back from the trash.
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
