package trash

import (
	"errors"
	"testing"

	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/testenv"
	"github.com/iterative-works/iw/internal/trash/trashtest"
)

func TestDeletingStopsAtMounts(t *testing.T) {
	t.Parallel()
	if !testenv.InOwnMounts(t) {
		return
	}
	for name, mount := range map[string]string{
		"in a rebuildable folder": "mkdir -p node_modules/lib; mount --bind ../outside node_modules/lib",
		"on a rebuildable folder": "mkdir node_modules; mount --bind ../outside node_modules",
		"on a file":               "mount --bind ../outside/file a.txt",
	} {
		w := newWorld(t, "")
		w.sh(".", "mkdir -p outside/empty; echo mine >outside/file; chmod 555 outside")
		before := trashtest.Files(t, w.root+"/outside")
		e := w.put(w.add("x", mount), false)
		w.sweep(tomorrow(), w.policy)
		want(t, len(w.entries()[0].Discarded), 0)
		if err := w.Delete(t.Context(), e.ID); !errors.Is(err, errMounted) {
			t.Errorf("%s: got %v", name, err)
		}
		trashtest.Same(t, before, trashtest.Files(t, w.root+"/outside"))
		w.sh(".", `grep " $PWD/" /proc/mounts | cut -d' ' -f2 | xargs umount`)
		must(t, w.Delete(t.Context(), e.ID))
		w.wantEmpty()
	}
}

func TestAMountIsNotCopiedToAnotherFileSystem(t *testing.T) {
	t.Parallel()
	if !testenv.InOwnMounts(t) {
		return
	}
	w := newWorld(t, "")
	w.elsewhere()
	w.sh(".", "mkdir outside; echo mine >outside/file")
	x := w.add("x", "mkdir data; mount --bind ../outside data")
	defer w.sh(".", "umount x/data")
	before := trashtest.Snapshot(t, x.Dir)
	if _, err := w.Put(t.Context(), x, Removal{Key: "x"}); !errors.Is(err, errMounted) {
		t.Fatalf("got %v", err)
	}
	trashtest.Same(t, before, trashtest.Snapshot(t, x.Dir))
	w.wantEmpty()
}

func TestEraseInStaysInItsFolder(t *testing.T) {
	t.Parallel()
	if !testenv.InOwnMounts(t) {
		return
	}
	w := newWorld(t, "")
	w.sh(".", "mkdir -p outside in/own in/a/mount; touch outside/file in/own/file; ln -s ../outside in/link; mount --bind outside in/a/mount")
	defer w.sh(".", "umount in/a/mount")
	for _, name := range []string{"a", "a/mount", "a/mount/file", "link/file", "../outside/file"} {
		if err := EraseIn(w.root+"/in", name); err == nil || !paths.Exists(w.root+"/outside/file") {
			t.Fatalf("%s: got %v", name, err)
		}
	}
	must(t, EraseIn(w.root+"/in", "own/file"))
	want(t, paths.Exists(w.root+"/in/own/file"), false)
}

func TestAnotherSpellingOfThePath(t *testing.T) {
	t.Parallel()
	if !testenv.InOwnMounts(t) {
		return
	}
	w := newWorld(t, "")
	alias := paths.Real(t.TempDir())
	w.add("outer", "git worktree add -q vendor/inner")
	before := trashtest.Snapshot(t, w.add("x", "echo mine >new").Dir)
	w.sh(".", "mount --bind . "+alias)
	defer w.sh(".", "umount "+alias)
	other := open(t, alias, "main")

	outer := other.worktree("outer")
	outer.Dir = alias + "/outer"
	wantCode(t, other.Check(t.Context(), outer), CodeNested)
	e := other.put(other.worktree("x"), false)
	_, _, err := other.tryRestore(e.ID, w.main+"/.git/iw/here")
	wantCode(t, err, CodePathInUse)
	other.restore(e, "")
	trashtest.Same(t, before, trashtest.Snapshot(t, w.root+"/x"))
}
