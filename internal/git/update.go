package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/store"
)

var (
	// ErrHeadMoved is a worktree that has been committed in or switched since its update was planned.
	ErrHeadMoved = errors.New("its HEAD has moved meanwhile")
	// ErrUnfinished is an update that failed, and that RecoverUpdate has yet to finish or take back.
	ErrUnfinished = errors.New("the files are not all in place yet")
)

// updateJournal is written before any file moves.
type updateJournal struct {
	// Branch is empty for a submodule, whose HEAD is left detached.
	Branch string `json:"branch,omitempty"`
	// Leaves is the branch that a submodule was on, if any.
	Leaves   string `json:"leaves,omitempty"`
	From     string `json:"from"`
	To       string `json:"to"`
	Reason   string `json:"reason"`
	Undoable bool   `json:"undoable,omitempty"`
	Contents
	// Changes are those between the two Files.
	Changes []Delta `json:"changes"`
}

// Apply moves all the way or not at all, unless the error is ErrUnfinished. Once it
// has begun, the end of ctx does not stop it.
func (u *WorktreeUpdate) Apply(ctx context.Context) error {
	lock, err := u.worktree.lockUpdates(ctx)
	if err != nil {
		return err
	}
	defer lock.Release()
	if u.worktree.HasUnfinishedUpdate() {
		return ErrUnfinished
	}
	ctx = context.WithoutCancel(ctx)
	editor := Editor{Worktree: u.worktree, Lock: lock.File()}
	head, err := u.lockHead(ctx, editor)
	if err != nil {
		return err
	}
	if err := u.begin(ctx); err != nil {
		head.abort()
		return errors.Join(err, u.end())
	}
	if err = u.moveFiles(ctx, editor); err == nil {
		err = head.commit()
	} else {
		head.abort()
	}
	if err != nil {
		return errors.Join(err, unfinished(u.takeBack(ctx, editor)))
	}
	return unfinished(u.finish(ctx, editor))
}

func unfinished(cause error) error {
	if cause == nil {
		return nil
	}
	return fmt.Errorf("%w: %w", ErrUnfinished, cause)
}

// lockUpdates waits for the gits of a killed update too, since they inherit the lock.
func (w Worktree) lockUpdates(ctx context.Context) (*store.Lock, error) {
	return store.Acquire(ctx, filepath.Join(w.StateDir(), "update.lock"))
}

// begin saves everything that the update may overwrite, and writes the journal.
func (u *WorktreeUpdate) begin(ctx context.Context) error {
	saved := u.worktree.savedNow()
	if err := saved.discard(); err != nil {
		return err
	}
	if u.MergesEdits() {
		if err := u.objects().Add(ctx, append(u.Trees(), u.To)...); err != nil {
			return err
		}
	}
	return saved.save(u.updateJournal)
}

// objects is the backup of what is staged, which no saved file holds.
func (u *WorktreeUpdate) objects() Backup {
	return u.repo.BackupAt(filepath.Join(u.worktree.savedNow().dir, "objects"), u.Branch)
}

// end forgets an update that is over.
func (u *WorktreeUpdate) end() error { return u.worktree.savedNow().discard() }

// moveFiles updates the files, and then the index. If a file has been edited since the plan, git refuses before it
// writes any. It must ignore ctimes for that, because saving the files as hard links has changed them.
func (u *WorktreeUpdate) moveFiles(ctx context.Context, e Editor) error {
	checkOut := append([]string{"-c", "core.trustCtime=false"}, readTree("-u", u.Files)...)
	if !u.MergesEdits() {
		return e.finish(ctx, e.command(checkOut...))
	}
	if err := e.finish(ctx, u.snapshot.command(checkOut...)); err != nil {
		return err
	}
	if err := e.finish(ctx, e.command(readTree("-i", u.Index)...)); err != nil {
		return err
	}
	return e.refreshIndex(ctx, u.Index.After)
}

func readTree(mode string, t Trees) []string {
	return []string{"read-tree", "-m", mode, "--no-recurse-submodules", t.Before, t.After}
}

// refreshIndex is for an index that has been set to the tree staged without touching the files. It marks the
// entries that lie outside a sparse checkout, and notes which files are unchanged.
func (e Editor) refreshIndex(ctx context.Context, staged string) error {
	if paths.Exists(filepath.Join(e.Worktree.Admin, "info", "sparse-checkout")) {
		if err := e.finish(ctx, e.command(readTree("-u", Trees{Before: staged, After: staged})...)); err != nil {
			return err
		}
	}
	return e.finish(ctx, e.command("update-index", "-q", "--ignore-submodules", "--refresh"))
}

// finish does the steps that follow the move of the branch. It can be repeated.
func (u *WorktreeUpdate) finish(ctx context.Context, e Editor) error {
	if err := u.moveSubmodules(ctx); err != nil {
		return err
	}
	previous := u.worktree.savedBefore()
	if earlier, _, _ := previous.journal().Read(); earlier.From == u.To && earlier.To == u.From {
		if err := errors.Join(u.restoreOriginals(ctx, e, earlier), u.reattach(ctx, e, earlier.Leaves)); err != nil {
			return err
		}
	}
	if err := previous.discard(); err != nil {
		return err
	}
	if !u.Undoable {
		return u.end()
	}
	return errors.Join(u.objects().Drop(), os.Rename(u.worktree.savedNow().dir, previous.dir))
}
