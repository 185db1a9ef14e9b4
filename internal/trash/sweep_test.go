package trash

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/iterative-works/iw/internal/trash/trashtest"
)

const fortnight = 14 * 24 * time.Hour

const built = `echo '/target/
/fake/
/dist/' >>.gitignore
mkdir -p node_modules/a src/node_modules target fake dist .venv/bin tracked/node_modules held/node_modules/dep linked ../shared-$$
touch node_modules/a/x src/node_modules/x dist/x .venv/pyvenv.cfg .venv/bin/python tracked/node_modules/x fake/CACHEDIR.TAG
echo 'Signature: 8a477f597d28d172789f06886806bc55' >target/CACHEDIR.TAG; echo '*' >.venv/.gitignore
cp -R .venv study; touch study/results.csv
git init -q held/node_modules/dep; ln -s ../../shared-$$ linked/node_modules; touch linked/node_modules/x
git add -f .gitignore tracked linked; git commit -qm build`

func TestSweepDiscards(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		discard Rebuildable
		gone    []string
	}{
		{nil, []string{".venv/", "node_modules/", "src/node_modules/", "target/"}},
		{Rebuildable{"di*", "src/node_modules/", "src", ".."}, []string{"dist/", "src/node_modules/"}},
		{Rebuildable{}, nil},
	} {
		w := newWorld(t, "")
		w.policy.Discard = c.discard
		tree := w.add("x", built)
		var names []string
		for _, name := range c.gone {
			names = append(names, filepath.Clean(name))
		}
		kept := trashtest.Files(t, tree.Dir, names...)
		e := w.put(tree, false)
		must(t, w.Sweeper(w.policy).Want(e))
		want(t, w.Sweeper(w.policy).Due(tomorrow()), c.gone != nil)
		w.sweep(tomorrow(), w.policy)
		want(t, w.Sweeper(w.policy).Due(tomorrow()), false)
		want(t, fmt.Sprint(w.entries()[0].Discarded), fmt.Sprint(c.gone))
		w.restore(e, "")
		trashtest.Same(t, kept, trashtest.Files(t, tree.Dir))
		w.sh("x", "test -f linked/node_modules/x")
		w.wantEmpty()
	}
}

func TestRebuildableFoldersStayForADay(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "")
	tree := w.add("x", built+"; echo patched >node_modules/a/x")
	before := trashtest.Files(t, tree.Dir)
	e := w.put(tree, false)
	// An earlier iw left this marker, for a sweep straight away.
	must(t, os.WriteFile(filepath.Join(w.dir, sweepWanted), nil, 0o600))
	almost := e.RemovedAt.Add(day - time.Second)
	want(t, w.Sweeper(w.policy).Due(almost), true)
	w.sweep(almost, w.policy)
	want(t, w.Sweeper(w.policy).Due(almost), false)
	want(t, w.Sweeper(w.policy).Due(tomorrow()), true)
	w.restore(e, "")
	trashtest.Same(t, before, trashtest.Files(t, tree.Dir))
}

func TestExpiry(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "")
	want(t, w.Sweeper(w.policy).Due(time.Now()), false)
	outside := "mkdir ../outside; echo mine >../outside/file; chmod 555 ../outside; ln -s ../outside out; ln -s $PWD/../outside abs; "
	e := w.put(w.add("x", outside+states("read-only")[0].Script), false)
	before := trashtest.Files(t, filepath.Join(w.root, "outside"))
	early, late := e.RemovedAt.Add(fortnight-time.Second), e.RemovedAt.Add(fortnight+time.Second)

	want(t, w.Sweeper(w.policy).Due(early), false)
	w.sweep(early, w.policy)
	want(t, len(w.entries()), 1)
	want(t, w.Sweeper(w.policy).Due(late), true)
	w.sweep(late, w.policy)
	want(t, w.Sweeper(w.policy).Due(late), false)
	w.wantEmpty()
	trashtest.Same(t, before, trashtest.Files(t, filepath.Join(w.root, "outside")))
}

func TestUnfinishedEntryNeitherExpiresNorKeepsASweepDue(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "")
	w.policy.Keep = 0
	tree := w.add("x", "")
	w.dieAt(at("renamed"), func() { w.put(tree, false) })
	now := time.Now().Add(time.Minute)
	w.sweep(now, w.policy)
	want(t, w.entries()[0].State, Removing)
	want(t, w.Sweeper(w.policy).Due(now), false)
}

func TestHolds(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "")
	tree := w.add("x", "git commit -qm own --allow-empty; mkdir node_modules; touch node_modules/x dev.db")
	own, database := Item{Commit, w.sh("x", "git log -1 --oneline")}, Item{Ignored, "dev.db"}
	check := func(wanted ...Item) func([]Item, error) {
		return func(got []Item, err error) {
			t.Helper()
			must(t, err)
			want(t, fmt.Sprint(got), fmt.Sprint(wanted))
		}
	}
	check(database)(w.WouldLose(t.Context(), tree, w.inspect(tree), false, nil))
	check(database, own)(w.WouldLose(t.Context(), tree, w.inspect(tree), true, nil))
	e := w.put(tree, false)
	check(database)(w.WorkHeld(t.Context(), e, w.policy))
	w.sh("main", "git branch -qD x")
	check(database, own)(w.WorkHeld(t.Context(), e, w.policy))
}

// Every later release must read what is in testdata.
func TestStoredFormats(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "")
	must(t, os.CopyFS(w.dir, os.DirFS("testdata/v1")))
	all := w.entries()
	want(t, len(all), 3)
	restoring, removing, kept := all[0], all[1], all[2]
	want(t, fmt.Sprint(restoring.State, restoring.journal.Target), "restoring{/tmp/rescue shop-SHOP-14-restored restored-SHOP-14 [{modules/lib/config lib}]}")
	want(t, fmt.Sprint(removing.State, removing.journal.DeleteBranch, removing.Missing, removing.Detached), "removingtrue true true")
	want(t, fmt.Sprintln(kept.State, kept.Key, kept.RemovedAt.Unix(), kept.Admin, kept.Mode, kept.Branch, kept.Tip[:4], kept.Head[:4],
		kept.BranchConfig, kept.Work, kept.Discarded, kept.Workspace, kept.Ports),
		"kept SHOP-12 1798192800 shop-SHOP-12 -rwxr-xr-x SHOP-12 3f78 3f78 [{remote origin} {merge refs/heads/SHOP-12}] "+
			"[{edited a.txt} {ignored node_modules/}] [node_modules/] shop-SHOP-12 map[web:20412]\n")
}
