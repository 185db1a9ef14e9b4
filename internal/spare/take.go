package spare

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/store"
	"github.com/iterative-works/iw/internal/trash"
)

// Order is a start's request for a spare.
type Order struct {
	Recipe
	// Into is registered, and has no files yet.
	Into git.Worktree
	// Hold is the start's lock, which git inherits while it writes there.
	Hold *os.File
	// Copied lists the paths that the start is going to copy or link. They win over
	// what hooks.warm made.
	Copied func(context.Context) ([]string, error)
}

// ErrNone means that the worktree is still empty, and needs a fresh checkout.
var ErrNone = errors.New("no spare")

// Refusal is an ErrNone for which a spare was given up.
type Refusal struct{ Cause error }

func (r *Refusal) Error() string { return r.Cause.Error() }

func (r *Refusal) Unwrap() []error { return []error{ErrNone, r.Cause} }

// Take fills the order's worktree from a spare. Every tracked file there is newer than began.
func (p Pool) Take(ctx context.Context, order Order) (began time.Time, err error) {
	for _, s := range p.All() {
		if !s.suits(ctx, order.Recipe) {
			continue
		}
		if lock := s.claim(); lock != nil {
			defer lock.Release()
			return s.Began, s.handOver(ctx, order, lock.File())
		}
	}
	return time.Time{}, ErrNone
}

// claim takes the spare out of the pool, for good. It is nil if another start was first.
func (s Spare) claim() *store.Lock {
	lock, _ := s.tryLock()
	if lock == nil {
		return nil
	}
	if now, _, _ := recordIn(s.admin).Read(); !now.Ready || s.withdraw() != nil {
		lock.Release()
		return nil
	}
	return lock
}

func (s Spare) handOver(ctx context.Context, order Order, hold *os.File) error {
	draft, err := s.pool.Repo.Builder().Adopt(s.draft(), order.Into)
	if err != nil {
		return err
	}
	draft.Hold = hold
	// Whatever overwrites is done before the move, where nobody has files.
	unwritten, err := s.update(ctx, draft, order)
	if err == nil {
		// As in a fresh checkout, this folder marks the worktree as unfinished.
		err = os.Mkdir(draft.Staging(), 0o777)
	}
	if err != nil {
		return &Refusal{err}
	}
	if err := moveInto(s.Dir, order.Into.Dir); err != nil {
		return err
	}
	placed := git.Draft{Worktree: order.Into, Index: filepath.Join(order.Into.Admin, "index"), Hold: order.Hold}
	if err := os.Rename(draft.Index, placed.Index); err != nil {
		return err
	}
	if err := placed.Write(ctx, unwritten); err != nil {
		return err
	}
	_ = os.RemoveAll(s.admin) // or else the refill does
	return os.Remove(placed.Staging())
}

// update brings the files to the order's commit. It deletes those that go through a
// filter, and lists them, so that the filter runs when and where it would have.
func (s Spare) update(ctx context.Context, draft git.Draft, order Order) (unwritten []string, err error) {
	found, err := s.inspect(ctx, draft, order.Into)
	if err != nil {
		return nil, err
	}
	tree, err := os.OpenRoot(s.Dir)
	if err != nil {
		return nil, err
	}
	defer tree.Close()
	if err := s.yieldToCopies(ctx, order); err != nil {
		return nil, err
	}
	switch {
	case !found.untouched || found.IgnoresEdits:
		err = draft.Reset(ctx, order.Commit)
	case s.Commit != order.Commit:
		err = draft.Advance(ctx, order.Commit)
	}
	if err != nil || !found.Filters {
		return nil, err
	}
	filtered, err := draft.Filtered(ctx)
	if err != nil {
		return nil, err
	}
	for _, name := range filtered {
		switch err := tree.Remove(name); {
		case err == nil:
			unwritten = append(unwritten, name)
		case !errors.Is(err, fs.ErrNotExist): // as it is outside the sparse patterns
			return nil, err
		}
	}
	return unwritten, nil
}

// findings decide how a spare is brought up to date.
type findings struct {
	git.Conditions
	untouched bool
}

// inspect fails unless git would write the same files into the worktree as it wrote
// into the spare, and the untracked files are still as hooks.warm left them.
func (s Spare) inspect(ctx context.Context, draft git.Draft, into git.Worktree) (findings, error) {
	var found findings
	var untracked []string
	var intact bool
	var untrackedErr, conditionsErr error
	var questions sync.WaitGroup
	questions.Go(func() { found.untouched = draft.Untouched(ctx) })
	questions.Go(func() { untracked, untrackedErr = draft.Untracked(ctx) })
	questions.Go(func() { found.Conditions, conditionsErr = s.pool.Repo.Builder().Conditions(ctx, into) })
	questions.Go(func() { intact = s.intact() })
	questions.Wait()
	switch err := errors.Join(conditionsErr, untrackedErr); {
	case err != nil:
		return found, err
	case found.Digest != s.Conditions:
		return found, errors.New("it was made under other settings of git, or another umask")
	case !sameMode(s.Dir, into.Dir):
		return found, errors.New("the mode of its folder has changed")
	case !slices.Equal(untracked, s.Made) || !intact:
		return found, errors.New("its untracked files have changed")
	}
	return found, nil
}

func sameMode(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && infoA.Mode() == infoB.Mode()
}

func (s Spare) yieldToCopies(ctx context.Context, order Order) error {
	if len(s.Made) == 0 {
		return nil
	}
	copied, err := order.Copied(ctx)
	if err != nil {
		return err
	}
	for _, name := range copied {
		covers := func(made string) bool { return strings.HasPrefix(name+"/", strings.TrimSuffix(made, "/")+"/") }
		if !slices.ContainsFunc(s.Made, covers) {
			continue
		}
		if err := trash.EraseIn(s.Dir, name); err != nil {
			return err
		}
	}
	return nil
}

// moveInto puts the folder from in the place of a worktree that holds only its .git
// file. If anything else has appeared there, the rename fails.
func moveInto(from, worktree string) error {
	link := filepath.Join(worktree, ".git")
	movedLink := filepath.Join(from, ".git")
	if err := os.Rename(link, movedLink); err != nil {
		return &Refusal{err}
	}
	// os.Rename refuses to replace even an empty folder.
	err := syscall.Rename(from, worktree)
	if err == nil {
		return nil
	}
	if err := os.Rename(movedLink, link); err != nil {
		return err
	}
	return &Refusal{fmt.Errorf("it cannot be moved: %w", err)}
}
