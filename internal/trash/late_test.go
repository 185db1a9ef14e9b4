package trash

import (
	"fmt"
	"slices"
	"testing"

	"github.com/iterative-works/iw/internal/paths"
)

// original is a script's way into the folder that is set aside during a copy.
const original = "cd .iw-*-files-in.old*; "

func TestWhatProgramsWriteAsTheyEndIsCopied(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "")
	w.elsewhere()
	tree := w.add("x", "echo old >dev.db; touch dev.db-journal; touch -t 200101010000 dev.db")
	end := func(Entry) { w.sh(".", original+"echo new >dev.db; touch -t 200101010000 dev.db; rm dev.db-journal") }
	c, err := w.Put(t.Context(), tree, Removal{Key: "x", EndPrograms: end})
	must(t, err)
	must(t, c.Done())
	w.restore(c.Entry, "")
	want(t, w.sh("x", "cat dev.db; ls dev.*"), "new\ndev.db")
	w.wantEmpty()
}

func TestProgramsGoOnIfTheCopyFails(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "")
	w.elsewhere()
	tree := w.add("x", "mknod device c 1 3 || true")
	if !paths.Exists(tree.Dir + "/device") {
		t.Skip("cannot make a file that cannot be copied")
	}
	_, err := w.Put(t.Context(), tree, Removal{Key: "x", EndPrograms: func(Entry) { t.Error("the programs were ended") }})
	want(t, err != nil && paths.Exists(tree.Dir+"/a.txt"), true)
	w.wantEmpty()
}

func TestWhatAStrangerWritesAfterTheCopyIsKept(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "")
	w.elsewhere()
	w.step = func(name string) {
		if name == "original given up" {
			w.step = func(string) {}
			w.sh(".", original+"echo more >>a.txt; mkdir new; echo new >new/file")
		}
	}
	w.restore(w.put(w.add("x", ""), false), "")
	want(t, w.sh("x", "git status --short; cat a.txt.iw-late new/file"), "?? a.txt.iw-late\n?? new/\none\nmore\nnew")
	w.wantEmpty()
}

func TestAKilledCopyIsTakenBack(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "")
	w.elsewhere()
	tree := w.add("x", "")
	w.dieAt(at("original set aside"), func() { w.put(tree, false) })
	w.sh(".", original+"echo later >new")
	w.repairAll()
	want(t, w.sh("x", "cat new"), "later")
	w.wantEmpty()
}

func TestAPurgeThatIsCalledOffCopies(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "")
	w.elsewhere()
	keepAfterAll := func(dir string) bool { return w.sh(dir, "echo late >new; cat a.txt") == "one" }
	c, err := w.Put(t.Context(), w.add("x", ""), Removal{Key: "x", Purge: true, KeepAfterAll: keepAfterAll})
	must(t, err)
	must(t, c.Done())
	w.restore(c.Entry, "")
	want(t, w.sh("x", "cat new"), "late")
	w.wantEmpty()
}

func TestTakeLateFiles(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "")
	take := func(name, script string) (*LockedEntry, []string, error) {
		c, err := w.Put(t.Context(), w.add(name, "ln -s "+w.root+"/outside out"), Removal{Key: name})
		must(t, err)
		w.sh(".", "mkdir -p outside "+name+"; cd "+name+"; "+script)
		late, err := c.TakeLateFiles()
		must(t, c.Done())
		slices.Sort(late)
		return c, late, err
	}
	c, late, err := take("x", "echo late >a.txt; mkdir -p src deep/er empty; echo new >src/new; ln -s nowhere deep/er/link")
	must(t, err)
	want(t, fmt.Sprint(late), "[a.txt.iw-late deep/er/link src/new]")
	w.restore(c.Entry, "")
	want(t, w.sh("x", "cat a.txt a.txt.iw-late src/new"), "one\nlate\nnew")

	// What has no place in the entry stays, as does a repository.
	_, _, err = take("y", "mkdir out a.txt; touch out/file a.txt/file")
	want(t, err != nil, true)
	_, _, err = take("z", "git init -q; touch file")
	must(t, err)
	w.sh(".", "ls y/out/file y/a.txt/file z/file; rmdir outside")
}
