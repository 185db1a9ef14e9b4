package project

import (
	"context"
	"slices"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/git"
)

// FormerName is what a checkout was called before iw rename. Branch is empty if it was on none.
type FormerName struct {
	Key    string `json:"key"`
	Branch string `json:"branch,omitempty"`
}

// Renaming is the journal of a rename that has changed the key, and may have done nothing more.
type Renaming struct {
	From FormerName `json:"from"`
	// Branch is the new name of the branch, which is at Commit.
	Branch string `json:"branch,omitempty"`
	Commit string `json:"commit,omitempty"`
}

func (r Record) formerNames() []FormerName {
	if r.Renaming == nil {
		return r.FormerNames
	}
	return append(slices.Clip(r.FormerNames), r.Renaming.From)
}

// RenamedFrom is a checkout that once had name as its key, or nil. Find does not take such
// a name, since the user may mean the issue that it stands for in the tracker.
func RenamedFrom(ctx context.Context, p *Project, name string) *Checkout {
	parsed := KeyMeant(ctx, p, name)
	all, _ := p.Checkouts(ctx) // the search for the name itself reports a failure
	return first(all, func(c *Checkout) bool { return c.hadKey(name) || c.hadKey(parsed) })
}

func (c *Checkout) hadKey(key string) bool {
	return slices.ContainsFunc(c.Record.formerNames(), func(former FormerName) bool { return former.Key == key })
}

// FollowsFormerName reports whether upstream is the remote's copy of the checkout's branch from before a rename.
func (c *Checkout) FollowsFormerName(upstream git.Upstream) bool {
	return slices.ContainsFunc(c.Record.formerNames(), func(former FormerName) bool { return upstream.Ref == git.Heads+former.Branch })
}

// RecordedKey is the key that the worktree at dir has on record, or empty. A program that
// runs there for long needs it, because its IW_KEY does not follow a rename.
func RecordedKey(dir string) string { return recordAt(dir).Key }

// recordAt is zero unless dir is a worktree whose record can be read.
func recordAt(dir string) (record Record) {
	if admin := git.AdminOf(dir); dir != "" && admin != "" {
		record, _, _ = recordFile(git.Worktree{Admin: admin}).Read()
	}
	return record
}

// keptByRenamed reports whether dir is the folder of an issue that has been renamed, and now has another key than this.
func keptByRenamed(dir, key string) bool {
	record := recordAt(dir)
	return len(record.formerNames()) > 0 && record.Key != key
}

// CheckNotFormerKey refuses a key that one of others had before a rename, if the project has cleanup
// hooks. Setup may have named a database after that key, which the cleanup of its new holder would delete.
func (p *Project) CheckNotFormerKey(others []*Checkout, key string) error {
	renamed := first(others, func(c *Checkout) bool { return c.hadKey(key) })
	if renamed == nil || len(p.Config.Hooks.Cleanup) == 0 {
		return nil
	}
	return fault.New(fault.Failed, "%s was set up under the key %s, so hooks.cleanup of a second %[2]s could delete what it uses", renamed.Key, key).
		WithHint("Choose another key, or remove %s first", renamed.Key)
}
