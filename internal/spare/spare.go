// Package spare keeps checkouts that are made ahead of time, so that a start need
// only move one into place.
//
// A spare's files are in a hidden folder beside the worktrees, so they are on the
// same file system and as deep. Its git folder is iw/spares/ID in the repository's,
// and holds its record and its lock. Whoever changes a spare holds that lock and has
// first recorded it as not ready, so a kill leaves only waste for the next refill.
package spare

import (
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/store"
	"github.com/iterative-works/iw/internal/trash"
)

// Pool is a repository's spares.
type Pool struct {
	Repo *git.Repo
	// Folder is where the files of new spares go.
	Folder string
}

// Spare is one checkout of the pool, or what is left of one.
type Spare struct {
	Record
	pool  Pool
	admin string
}

// Record is what is stored of a spare.
type Record struct {
	Dir    string `json:"dir"`
	Ready  bool   `json:"ready"`
	Commit string `json:"commit"`
	// Began is a time just before its first file was written.
	Began time.Time `json:"began,omitzero"`
	// Warm are the commands that have run in it, and Made is what they left untracked.
	Warm []string `json:"warm,omitempty"`
	Made []string `json:"made,omitempty"`
	// MadeDigest is the digest of all the files in Made. See Spare.inventory.
	MadeDigest string `json:"madeDigest,omitempty"`
	// Conditions is the git.Conditions digest under which the spare was checked out. Inherited is the main
	// checkout's digest at that time.
	Conditions string `json:"conditions"`
	Inherited  string `json:"inherited"`
}

func (p Pool) adminsDir() string { return filepath.Join(p.Repo.StateDir(), "spares") }

func recordIn(admin string) store.File[Record] {
	return store.File[Record]{Path: filepath.Join(admin, "spare.json"), Version: 1}
}

// All lists the spares, ready or not, oldest first. It leaves out those that a newer iw has made.
func (p Pool) All() []Spare {
	entries, _ := os.ReadDir(p.adminsDir())
	var all []Spare
	for _, entry := range entries {
		if !entry.IsDir() {
			continue
		}
		admin := filepath.Join(p.adminsDir(), entry.Name())
		record, _, err := recordIn(admin).Read()
		if !fault.Is(err, store.CodeNewer) {
			all = append(all, Spare{Record: record, pool: p, admin: admin})
		}
	}
	return all
}

// tryLock is nil if another process has the spare.
func (s Spare) tryLock() (*store.Lock, error) { return store.TryLock(filepath.Join(s.admin, "lock")) }

// draft is the spare's checkout with a private index. A git that hooks.warm runs in the spare uses another, and so
// cannot change this one.
func (s Spare) draft() git.Draft {
	return git.Draft{Worktree: git.Worktree{Dir: s.Dir, Admin: s.admin}, Index: filepath.Join(s.admin, "checkout-index")}
}

// usable reports whether the spare is ready and in place. It is not after its files were deleted, or the repository
// was moved or copied.
func (s Spare) usable() bool { return s.Ready && git.AdminOf(s.Dir) == s.admin }

func (s Spare) withdraw() error {
	s.Ready = false
	return recordIn(s.admin).Write(s.Record)
}

// Delete frees the spare's disk. It reports false if another process has the spare.
func (s Spare) Delete() (bool, error) {
	lock, err := s.tryLock()
	if lock == nil {
		return false, err
	}
	defer lock.Release()
	return true, s.erase()
}

func (s Spare) erase() error {
	if err := s.withdraw(); err != nil {
		return err
	}
	// The files may have moved along with the repository, or the record may be damaged.
	var failures []error
	for _, dir := range []string{s.Dir, s.pool.dirFor(s.admin)} {
		if s.owns(dir) {
			failures = append(failures, trash.Erase(dir))
		}
	}
	if err := errors.Join(failures...); err != nil {
		return err
	}
	return trash.Erase(s.admin)
}

func (p Pool) dirFor(admin string) string {
	return filepath.Join(p.Folder, ".iw-spare-"+filepath.Base(admin))
}

// owns reports whether dir is this spare's folder. In a copy of a repository, a folder with the right name may
// still belong to the original.
func (s Spare) owns(dir string) bool {
	if filepath.Base(dir) != filepath.Base(s.pool.dirFor(s.admin)) {
		return false
	}
	other := git.AdminOf(dir)
	if other == "" || other == s.admin {
		return true
	}
	theirs, _, err := recordIn(other).Read()
	return err == nil && theirs.Dir != dir
}
