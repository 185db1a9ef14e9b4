package trash

import (
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/iterative-works/iw/internal/trash/trashtest"
)

const day = 24 * time.Hour

// tomorrow is when the rebuildable folders of all entries so far can be deleted.
func tomorrow() time.Time { return time.Now().Add(day + time.Second) }

func TestLaterSettingsOnlyKeepMore(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "")
	w.policy = Policy{Keep: 90 * day, Discard: Rebuildable{"dist", "target"}}
	e := w.put(w.add("x", built), false)
	after := func(days time.Duration) time.Time { return e.RemovedAt.Add(days*day + 2*time.Second) }

	shorter := Policy{Keep: day, Discard: Rebuildable{"dist", "node_modules"}}
	want(t, e.ExpiresAt(shorter), e.RemovedAt.Add(90*day))
	want(t, w.Sweeper(shorter).Due(after(89)), false)
	w.sweep(after(89), shorter)
	want(t, fmt.Sprint(w.entries()[0].Discarded), "[dist/]")

	// A longer time holds from when it is first seen.
	longer := Policy{Keep: 200 * day, Discard: Rebuildable{}}
	want(t, w.Sweeper(longer).Due(after(0)), true)
	w.sweep(after(0), longer)
	want(t, w.Sweeper(longer).Due(after(0)), false)
	w.sweep(after(199), shorter)
	want(t, len(w.entries()), 1)
	want(t, w.Sweeper(shorter).Due(after(200)), true)
	w.sweep(after(200), shorter)
	w.wantEmpty()
}

func TestAnEmptyDiscardListIsStored(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "")
	w.policy.Discard = Rebuildable{}
	w.put(w.add("x", built), false)
	w.sweep(tomorrow(), Policy{Keep: fortnight})
	want(t, len(w.entries()[0].Discarded), 0)
}

// The first release stored no policy, and went by the setting of the day.
func TestAnEntryWithoutAPolicyExpiresNoEarlier(t *testing.T) {
	t.Parallel()
	for _, keep := range []time.Duration{time.Hour, fortnight, 90 * day} {
		w := newWorld(t, "")
		must(t, os.CopyFS(w.dir, os.DirFS("testdata/v1")))
		e := w.entries()[2]
		w.sweep(e.RemovedAt.Add(keep-time.Second), Policy{Keep: keep})
		w.sweep(e.RemovedAt.Add(keep-time.Second), Policy{})
		want(t, len(w.entries()), 3)
		w.sweep(e.RemovedAt.Add(keep), Policy{Keep: keep})
		want(t, len(w.entries()), 2)
	}
}

func TestTimeStartsWhenAKilledRemovalIsFinished(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "")
	tree := w.add("x", "")
	w.dieAt(at("renamed"), func() { w.put(tree, false) })
	finished := time.Now()
	w.repairAll()
	want(t, w.entries()[0].ExpiresAt(w.policy).After(finished.Add(fortnight)), true)
}

func TestWorkSavedInTheTrashIsFound(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "")
	e := w.put(w.add("x", "git update-index --skip-worktree b.txt; mkdir node_modules; touch node_modules/x\n"+trashtest.Library), false)
	held := func() string {
		items, err := w.WorkHeld(t.Context(), e, w.policy)
		must(t, err)
		return fmt.Sprint(items)
	}
	want(t, held(), "[]")
	w.sh(e.Files(), "for f in a.txt b.txt notes dev.db lib/lib.txt lib/new node_modules/y; do echo late >>$f; done")
	want(t, held(), "[{edited a.txt} {untracked notes} {ignored dev.db} {skip_worktree b.txt} {edited lib/lib.txt} {untracked lib/new}]")
}

func TestWorkStagedAfterInspectionIsFound(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "")
	tree := w.add("x", "")
	w.step = func(name string) {
		if name == "admin folder locked" {
			w.sh("x", "echo late >new; git add new")
		}
	}
	items, err := w.WorkHeld(t.Context(), w.put(tree, false), w.policy)
	must(t, err)
	want(t, fmt.Sprint(items), "[{staged new}]")
}

func TestWorkSavedInTheTrashGetsItsOwnTime(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "")
	e := w.put(w.add("x", "echo early >early"), false)
	w.sh(e.Files(), "echo late >late")
	for _, age := range []time.Duration{14 * day, 27 * day, 28 * day} {
		want(t, len(w.entries()), 1)
		w.sweep(e.RemovedAt.Add(age), w.policy)
	}
	w.wantEmpty()
}

func TestASweepSavesAnEntryOnceForAllItsFolders(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "")
	w.put(w.add("x", "for n in $(seq 30); do mkdir -p p$n/node_modules; touch p$n/f p$n/node_modules/f; done; git add ."), false)
	steps := map[string]int{}
	w.step = func(name string) { steps[name]++ }
	w.sweep(tomorrow(), w.policy)
	want(t, fmt.Sprint(steps), "map[entry written:1 junked:30]")
}
