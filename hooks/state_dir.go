// Package hooks runs a project's commands for a worktree.
//
// Typing a command into a new shell is unreliable, so a job travels in a
// private file and only a short launcher line is typed. Three processes take
// part. The one that calls Post writes the job and starts a sender. The
// sender (Deliver) types the line until the job is claimed, then types a
// sentinel. The launcher (Launch), started by the user's shell, claims the job
// by renaming it, discards its input up to the sentinel, and runs the job.
package hooks

import (
	"context"
	"errors"
	"path/filepath"
	"time"

	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/store"
)

// StateDir is the folder in which one worktree's jobs and setup state are kept.
type StateDir string

// formatVersion is that of every file in a StateDir but the queue.
const formatVersion = 1

// pollInterval paces waiting on another process's files.
const pollInterval = 15 * time.Millisecond

var errStateDirGone = errors.New("the worktree has been removed")

func (s StateDir) path(name ...string) string {
	return filepath.Join(append([]string{string(s)}, name...)...)
}

// locked runs do under the lock for slot. That guards one job's files and, for MainSlot, also the
// setup state and the queue. It refuses a StateDir that was moved to the trash, since taking the
// lock would bring the folder back.
func (s StateDir) locked(ctx context.Context, slot string, do func() error) error {
	if !paths.Exists(filepath.Dir(string(s))) {
		return errStateDirGone
	}
	lock, err := store.Acquire(ctx, s.path("jobs", slot+".lock"))
	if err != nil {
		return err
	}
	defer lock.Release()
	return do()
}
