package trash

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/testenv"
	"github.com/iterative-works/iw/internal/trash/trashtest"
)

// dieAt runs op and abandons it at the first step for which stop is true. Like
// the death of a process, that frees its locks and nothing else.
func (w *world) dieAt(stop func(step string) bool, op func()) (died bool) {
	type death struct{}
	w.step = func(name string) {
		if died || stop(name) {
			died = true
			panic(death{})
		}
	}
	defer func() {
		w.step = func(string) {}
		if cause := recover(); cause != nil && cause != (death{}) {
			panic(cause)
		}
		ids, _ := w.ids()
		for _, id := range ids {
			must(w.t, ignoreAbsent(os.Remove(w.lockPath(id))))
		}
	}()
	op()
	return false
}

func nth(n int) func(string) bool { return func(string) bool { n--; return n == 0 } }

func at(step string) func(string) bool { return func(name string) bool { return name == step } }

func (w *world) repairAll() {
	w.t.Helper()
	left, err := w.Leftovers(w.t.Context())
	must(w.t, err)
	for _, l := range left {
		if l.Repair == nil {
			w.t.Fatal("cannot repair:", l.Detail)
		}
		must(w.t, l.Repair(w.t.Context()))
	}
}

// The built binary is killed at random in cmd/iw. This covers every step in turn,
// and the copy between file systems.
func TestDeathAtEveryStep(t *testing.T) {
	for _, place := range []string{"same file system", "another file system"} {
		t.Run(place, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, "")
			if place == "another file system" {
				w.elsewhere()
			}
			tree := w.add("x", "git branch -q -u main; echo new >new; "+states("staged")[0].Script)
			before := trashtest.Snapshot(t, tree.Dir)
			n := 1
			stride := 5 / testenv.Rounds(5)
			for died := true; died; n += stride {
				died = w.dieAt(nth(n), func() { w.restore(w.put(tree, true), "") })
				w.sh("main", "git worktree prune; git prune")
				w.repairAll()
				for _, e := range w.entries() {
					w.restore(e, "")
				}
				trashtest.Same(t, before, trashtest.Snapshot(t, tree.Dir))
				if w.wantEmpty(); t.Failed() {
					t.Fatal("after death at step", n)
				}
			}
			if n < 20 {
				t.Errorf("only %d steps", n)
			}
		})
	}
}

func TestWorkGoesOnAfterAKilledRemoval(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "")
	tree := w.add("x", "")
	w.dieAt(at("admin folder locked"), func() { w.put(tree, false) })
	w.sh("x", "echo later >a.txt; git add a.txt")
	e := w.put(w.worktree("x"), false)
	want(t, len(w.entries()), 1)
	want(t, e.Work[0], Item{Staged, "a.txt"})
}

func TestLockFilesOfAKilledGit(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "")
	tree := w.add("x", "git branch -q -u main")
	w.dieAt(at(".git set aside"), func() { w.put(tree, true) })
	id := w.entries()[0].ID
	w.sh("main/.git", "touch -r iw/trash/"+id+"/journal.json packed-refs.lock packed-refs.new refs/heads/x.lock"+
		"; touch -t 200101010000 config.lock")
	c, err := w.Resume(t.Context(), id)
	must(t, err)
	// One that is older than the run is someone else's.
	want(t, w.sh("main/.git", "find refs config* packed* -name '*.lock' -o -name '*.new' || true; git branch --list x; rm config.lock"), "config.lock")
	must(t, c.Done())
	w.restore(c.Entry, "")
	w.wantEmpty()
}

func TestAdminFolderPrunedByForceAfterAKill(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "")
	tree := w.add("x", "echo mine >a.txt")
	w.dieAt(at("renamed"), func() { w.put(tree, false) })
	w.sh("main", "git worktree unlock ../x; git worktree prune")
	w.restore(w.entries()[0], "")
	want(t, w.sh("x", "git status --short --branch"), "## x\n M a.txt")
}

func TestABranchRenamedAfterAKilledRemovalComesBackWithItsIndex(t *testing.T) {
	t.Parallel()
	for _, unlock := range []string{"true", "git worktree unlock ../x"} {
		t.Run(unlock, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, "")
			tree := w.add("x", "echo mine >a.txt; git add a.txt")
			w.dieAt(at("renamed"), func() { w.put(tree, false) })
			w.sh("main", unlock+"; git branch -m x better")
			preview, err := w.Preview(t.Context(), w.entries()[0], "")
			must(t, err)
			want(t, preview.Branch, "better")
			w.restore(w.entries()[0], "")
			want(t, w.sh("x", "git status --short --branch"), "## better\nM  a.txt")
		})
	}
}

func TestAKilledRemovalLeavesTheWorktreeThatHasTakenItsPlace(t *testing.T) {
	t.Parallel()
	for add, status := range map[string]string{"-b other ../x": "## other", "../x x": "## x"} {
		t.Run(status, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, "")
			tree := w.add("x", "echo mine >a.txt")
			w.dieAt(at("renamed"), func() { w.put(tree, false) })
			w.sh("main", "git worktree unlock ../x; git worktree prune; git worktree add -q "+add+"; mv ../x ../away")
			w.sh("main", "touch .git/iw/trash/*/journal.json") // as each write to git does
			_, _, err := w.tryRestore(w.entries()[0].ID, "")
			wantCode(t, err, CodePathInUse)
			_, _, err = w.tryRestore(w.entries()[0].ID, filepath.Join(w.root, "back"))
			must(t, err)
			want(t, w.sh("back", "cat a.txt"), "mine")
			want(t, w.sh("away", "git status --short --branch"), status)
		})
	}
}

func TestAPreviewAfterAKilledRemovalRefusesWhatARestoreWould(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "")
	tree := w.add("x", "echo mine >a.txt")
	w.dieAt(at("renamed"), func() { w.put(tree, false) })
	e := w.entries()[0]
	w.sh("main", "git commit -q --allow-empty -m later; git update-ref refs/heads/x HEAD")
	_, err := w.Preview(t.Context(), e, "")
	must(t, err)

	w.sh("main", "git worktree add -q -f ../elsewhere x")
	_, err = w.Preview(t.Context(), e, "")
	wantCode(t, err, CodeBranchInUse)
	_, _, err = w.tryRestore(e.ID, "")
	wantCode(t, err, CodeBranchInUse)
}

func TestKilledDeletionIsNeverRestored(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "")
	e := w.put(w.add("x", ""), false)
	w.dieAt(at("erased"), func() { _ = w.Delete(t.Context(), e.ID) })
	_, _, err := w.tryRestore(e.ID, "")
	wantCode(t, err, CodeNotFound)
	w.repairAll()
	w.wantEmpty()
}

func TestLeftoversThatAreNotIwsToRepair(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "")
	lost, newer := w.put(w.add("lost", ""), false), w.put(w.add("newer", ""), false)
	must(t, os.Remove(w.entryFile(lost.ID).Path), os.WriteFile(w.entryFile(newer.ID).Path, []byte(`{"version":99}`), 0o600))
	w.sh("main", "git update-ref refs/iw/trash/20200101-000000-orphan HEAD")
	left, err := w.Leftovers(t.Context())
	must(t, err)
	want(t, len(left), 3)
	for _, l := range left {
		want(t, l.Repair == nil && l.Hint != "", true)
	}
	if _, err := w.Sweeper(Policy{}).Run(t.Context(), lost.RemovedAt.AddDate(1, 0, 0)); err == nil {
		t.Error("the sweep did not report the newer entry")
	}
	want(t, paths.Exists(filepath.Join(lost.Files(), "a.txt")) && paths.Exists(filepath.Join(newer.Files(), "a.txt")), true)
}

func TestClearEndsWhateverLockedTheWorktree(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "")
	tree := w.add("x", states("staged")[0].Script)
	before := trashtest.Snapshot(t, tree.Dir)
	for _, killed := range []func(){
		func() { w.dieAt(at("renamed"), func() { w.put(tree, false) }) },
		func() { w.dieAt(at("renamed"), func() { w.restore(w.entries()[0], "") }) },
	} {
		killed()
		must(t, w.Clear(t.Context(), w.worktree("x"), "x", w.policy))
		want(t, len(w.entries()), 1)
		want(t, w.entries()[0].State, Kept)
	}
	w.restore(w.entries()[0], "")
	trashtest.Same(t, before, trashtest.Snapshot(t, tree.Dir))
}

func TestKillInTheMiddleOfAWriteLeavesNoDraft(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "")
	tree := w.add("x", "")
	before := trashtest.Snapshot(t, tree.Dir)
	w.dieAt(at("objects saved"), func() { w.put(tree, false) })
	w.sh(tree.Admin, "touch locked"+draft)
	w.repairAll()
	trashtest.Same(t, before, trashtest.Snapshot(t, tree.Dir))

	e := w.put(tree, false)
	w.dieAt(at("journal written"), func() { w.restore(e, "") })
	w.sh(e.home, "touch admin/locked"+draft+" admin/gitdir"+draft+" files/.git"+draft)
	w.restore(e, "")
	trashtest.Same(t, before, trashtest.Snapshot(t, tree.Dir))
}
