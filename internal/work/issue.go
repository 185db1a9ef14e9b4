package work

import (
	"context"
	"path/filepath"

	"github.com/iterative-works/iw/hooks"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/store"
	"github.com/iterative-works/iw/port"
)

// Issue is a worktree under its key. No two of a project share a key.
type Issue struct {
	Key string
	git.Worktree
	// Ref names its workspace.
	Ref port.Ref
	// IsMain is set for the main checkout, which only an exact name finds.
	IsMain bool

	record record
	// recordErr is why the record could not be read.
	recordErr error
	// movedFrom is where git believes the worktree to be, after a move without git.
	movedFrom string
}

// record is what git cannot tell about a worktree.
type record struct {
	Key string `json:"key,omitempty"`
	// Made is set when iw start made the worktree.
	Made bool `json:"made,omitempty"`
	// Base is the full name of the ref that the branch started from, if it had
	// one, and BaseCommit is where that was.
	Base       string `json:"base,omitempty"`
	BaseCommit string `json:"baseCommit,omitempty"`
	// Stranger marks a pull request for which the user has not agreed to run anything.
	Stranger bool `json:"stranger,omitempty"`
	// Open is whether iw open --all brings the workspace back.
	Open bool `json:"open,omitempty"`
	// Panes were opened on demand, and Shut were closed though they are automatic.
	Panes []string `json:"panes,omitempty"`
	Shut  []string `json:"shut,omitempty"`
}

func recordFile(w git.Worktree) store.File[record] {
	return store.File[record]{Path: filepath.Join(w.StateDir(), "issue.json"), Version: 1}
}

// amend changes the issue's record. The caller holds the key's lock.
func (i *Issue) amend(change func(*record)) error {
	file := recordFile(i.Worktree)
	r, _, err := file.Read()
	if err != nil {
		return err
	}
	r.Key = i.Key
	change(&r)
	i.record = r
	return file.Write(r)
}

func (i *Issue) site() hooks.Site { return hooks.Site(i.StateDir()) }

// lockKey keeps other iw processes away from one issue. Take it before the
// repository's lock, and look the issue up again once you hold it.
func (p *Project) lockKey(ctx context.Context, key string) (*store.Lock, error) {
	return store.Acquire(ctx, p.keyLockPath(key))
}

func (p *Project) keyLockPath(key string) string {
	return filepath.Join(p.Repo.StateDir(), "locks", key+".lock")
}

// Hold finds an issue as Find does, locks its key, and tells git if the worktree
// was moved behind its back. The caller releases the lock.
func (p *Project) Hold(ctx context.Context, name string) (*Issue, *store.Lock, error) {
	seen, err := p.Find(ctx, name)
	if err != nil {
		return nil, nil, err
	}
	lock, err := p.lockKey(ctx, seen.Key)
	if err != nil {
		return nil, nil, err
	}
	issue, err := p.Find(ctx, name)
	if err == nil {
		err = issue.recordErr
	}
	if err == nil && issue.movedFrom != "" {
		err = p.Repo.Repair(ctx, issue.Dir)
	}
	if err != nil {
		lock.Release()
		return nil, nil, err
	}
	return issue, lock, nil
}
