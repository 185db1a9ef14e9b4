package trash

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/trash/trashtest"
)

// The trash's own git has no identity, and could sign nothing.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"GIT_CONFIG_GLOBAL": "/dev/null", "GIT_CONFIG_NOSYSTEM": "1", "GIT_CONFIG_COUNT": "3",
		"GIT_CONFIG_KEY_0": "commit.gpgsign", "GIT_CONFIG_VALUE_0": "true",
		"GIT_CONFIG_KEY_1": "gpg.program", "GIT_CONFIG_VALUE_1": "false",
		"GIT_CONFIG_KEY_2": "user.useConfigOnly", "GIT_CONFIG_VALUE_2": "true"} {
		if err := os.Setenv(name, value); err != nil {
			panic(err)
		}
	}
	m.Run()
}

// world is a repository at root/main with its trash.
type world struct {
	*Trash
	t          *testing.T
	root, main string
	// policy is what put removes under.
	policy Policy
}

func newWorld(t *testing.T, before string) *world {
	t.Helper()
	root := paths.Real(t.TempDir())
	t.Cleanup(func() { _ = Erase(root) }) // which copes with read-only folders
	trashtest.Sh(t, root, "mkdir main; cd main\n"+before+"\n"+trashtest.Project)
	return open(t, root, "main")
}

func open(t *testing.T, root, main string) *world {
	t.Helper()
	repo, err := git.Find(t.Context(), filepath.Join(root, main))
	must(t, err)
	return &world{Of(repo), t, root, filepath.Join(root, main), Policy{Keep: fortnight}}
}

// elsewhere puts the trash on another file system.
func (w *world) elsewhere() {
	dir, err := os.MkdirTemp("/dev/shm", "iw-trash-")
	if err != nil {
		w.t.Skip("no second file system:", err)
	}
	w.t.Cleanup(func() { _ = Erase(dir) })
	var here, there syscall.Stat_t
	must(w.t, syscall.Stat(w.root, &here), syscall.Stat(dir, &there))
	if here.Dev == there.Dev {
		w.t.Skip("/dev/shm is on the same file system as", w.root)
	}
	must(w.t, os.MkdirAll(w.repo.StateDir(), 0o700), os.Symlink(dir, w.dir))
}

func (w *world) sh(dir, script string) string {
	w.t.Helper()
	return trashtest.Sh(w.t, paths.From(w.root, dir), script)
}

// add makes the worktree root/name on a new branch of that name, and runs script in it.
func (w *world) add(name, script string) git.Worktree {
	w.t.Helper()
	w.sh(w.main, "git worktree add -q -b "+name+" ../"+name+"; cd ../"+name+"\n"+script)
	return w.worktree(name)
}

func (w *world) worktree(admin string) git.Worktree {
	w.t.Helper()
	found, ok := w.repo.WorktreeAt(w.t.Context(), w.registered(admin))
	if !ok {
		w.t.Fatalf("no worktree %s", admin)
	}
	return found
}

func (w *world) inspect(tree git.Worktree) Work {
	w.t.Helper()
	work, err := w.Inspect(w.t.Context(), tree)
	must(w.t, err)
	return work
}

func (w *world) put(tree git.Worktree, deleteBranch bool) Entry {
	w.t.Helper()
	c, err := w.Put(w.t.Context(), tree, Removal{Key: filepath.Base(tree.Dir), Work: w.inspect(tree), DeleteBranch: deleteBranch, Policy: w.policy})
	must(w.t, err)
	must(w.t, c.BranchKept, c.Done())
	return c.Entry
}

func (w *world) restore(e Entry, to string) git.Worktree {
	w.t.Helper()
	c, tree, err := w.tryRestore(e.ID, to)
	must(w.t, err)
	must(w.t, c.Done())
	return tree
}

func (w *world) entries() []Entry {
	w.t.Helper()
	all, err := w.List()
	must(w.t, err)
	return all
}

// wantEmpty checks that the trash has left nothing, and the repository is sound.
func (w *world) wantEmpty() {
	w.t.Helper()
	left, err := w.Leftovers(w.t.Context())
	must(w.t, err)
	scratch := w.sh(w.main, "git fsck --no-dangling; git for-each-ref refs/iw; find .. -name '.iw-*'")
	if all := w.entries(); len(all) > 0 || len(left) > 0 || scratch != "" {
		w.t.Errorf("left behind: %v %v %s", all, left, scratch)
	}
}

func must(t *testing.T, errs ...error) {
	t.Helper()
	for _, err := range errs {
		if err != nil {
			t.Fatal(err)
		}
	}
}

func wantCode(t *testing.T, err error, code fault.Code) {
	t.Helper()
	if !fault.Is(err, code) {
		t.Fatalf("got %v, want %s", err, code)
	}
}

func want[T comparable](t *testing.T, got, wanted T) {
	t.Helper()
	if got != wanted {
		t.Errorf("got %v, want %v", got, wanted)
	}
}

// tryRestore holds the entry afterwards only if it succeeds.
func (w *world) tryRestore(id, to string) (*LockedEntry, git.Worktree, error) {
	c, err := w.Lock(w.t.Context(), id)
	if err != nil {
		return nil, git.Worktree{}, err
	}
	tree, err := c.Restore(w.t.Context(), to)
	if err != nil {
		c.Release()
	}
	return c, tree, err
}

func (w *world) sweep(now time.Time, current Policy) {
	w.t.Helper()
	_, err := w.Sweeper(current).Run(w.t.Context(), now)
	must(w.t, err)
}
