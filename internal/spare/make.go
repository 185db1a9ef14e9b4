package spare

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/iterative-works/iw/internal/copyfiles"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/paths"
)

// CodeWarmFailed is a command of hooks.warm that left no spare to use.
const CodeWarmFailed fault.Code = "warm_failed"

// Recipe is what a spare should be.
type Recipe struct {
	Commit string
	// Warm are the commands of hooks.warm.
	Warm []string
}

// RunWarm runs a command of hooks.warm in dir. The command inherits hold, a lock's file.
type RunWarm func(ctx context.Context, command, dir string, hold *os.File) error

// Make adds a spare. Call it within Serve or after Preempt, so that no other process makes one meanwhile.
func (p Pool) Make(ctx context.Context, recipe Recipe, runWarm RunWarm) error {
	s := Spare{pool: p, admin: filepath.Join(p.adminsDir(), strconv.FormatInt(time.Now().UnixNano(), 36))}
	s.Record = Record{Dir: p.dirFor(s.admin), Commit: recipe.Commit, Warm: recipe.Warm}
	s.Began = time.Now().Add(-2 * time.Second) // some file systems round times down that far
	lock, err := s.tryLock()
	if lock == nil {
		return err
	}
	defer lock.Release()
	err = s.checkOut(ctx, lock.File())
	if err == nil {
		err = s.warm(ctx, runWarm, lock.File())
	}
	if err == nil {
		s.Ready = true
		err = recordIn(s.admin).Write(s.Record)
	}
	if err != nil {
		return errors.Join(err, s.erase())
	}
	return nil
}

func (s *Spare) checkOut(ctx context.Context, hold *os.File) error {
	repo := s.pool.Repo
	draft := s.draft()
	draft.Hold = hold
	if err := s.withdraw(); err != nil {
		return err
	}
	inherited, err := repo.Builder().ConditionsOfRoot(ctx)
	if err != nil {
		return err
	}
	if err := repo.Builder().AddUnlisted(ctx, draft.Worktree, s.Commit); err != nil {
		return err
	}
	conditions, err := repo.Builder().Conditions(ctx, draft.Worktree)
	if err != nil {
		return err
	}
	s.Inherited = inherited.Digest
	s.Conditions = conditions.Digest
	if err := draft.Reset(ctx, s.Commit); err != nil {
		return err
	}
	return draft.Settle(ctx)
}

func (s *Spare) warm(ctx context.Context, runWarm RunWarm, hold *os.File) error {
	if len(s.Warm) == 0 {
		return nil
	}
	// The commands may run git.
	index, err := os.ReadFile(s.draft().Index)
	if err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(s.admin, "index"), index, 0o666); err != nil {
		return err
	}
	for _, command := range s.Warm {
		if err := runWarm(ctx, command, s.Dir, hold); err != nil {
			return err
		}
	}
	if paths.Exists(filepath.Join(s.admin, "modules")) {
		return fault.New(CodeWarmFailed, "hooks.warm initialised a submodule, which does not survive a move").
			WithHint("Leave that out: start initialises the submodules that the main checkout has")
	}
	return s.recordMade(ctx)
}

// recordMade notes what hooks.warm has made, and refuses what would break in the move.
func (s *Spare) recordMade(ctx context.Context) (err error) {
	if s.Made, err = s.draft().Untracked(ctx); err != nil {
		return err
	}
	names, digest, err := s.inventory()
	if err != nil {
		return err
	}
	s.MadeDigest = digest
	unmovable, err := copyfiles.FindUnmovable(ctx, s.Dir, names)
	if len(unmovable) > 0 {
		return fault.New(CodeWarmFailed, "hooks.warm made the %s %s, which does not survive a move", unmovable[0].Noun, unmovable[0].Dir).
			WithHint("Make it in hooks.setup instead")
	}
	return err
}

// Sort divides the spares into those that a start at the recipe's commit could
// take, and the rest.
func (p Pool) Sort(ctx context.Context, recipe Recipe) (fit, unfit []Spare, err error) {
	inherited, err := p.Repo.Builder().ConditionsOfRoot(ctx)
	if err != nil {
		return nil, nil, err
	}
	for _, s := range p.All() {
		if s.Dir == p.dirFor(s.admin) && s.Inherited == inherited.Digest && s.suits(ctx, recipe) && s.intact() {
			fit = append(fit, s)
		} else {
			unfit = append(unfit, s)
		}
	}
	return fit, unfit, ctx.Err()
}

// suits reports whether the spare can be brought to the recipe.
func (s Spare) suits(ctx context.Context, recipe Recipe) bool {
	if !s.usable() || !slices.Equal(s.Warm, recipe.Warm) || !paths.Exists(s.draft().Index) {
		return false
	}
	if s.Commit == recipe.Commit {
		return true
	}
	same, _ := s.draft().SameAttributes(ctx, recipe.Commit) // a spare that git cannot read suits nothing
	return same
}
