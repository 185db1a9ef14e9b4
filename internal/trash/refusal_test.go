package trash

import (
	"context"
	"os"
	"path/filepath"
	"testing"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/trash/trashtest"
)

func TestPutRefuses(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "")
	for name, c := range map[string]struct {
		meanwhile string
		code      fault.Code
	}{
		"locked":   {"git worktree lock .", CodeLocked},
		"outer":    {"git worktree add -q vendor/inner", CodeNested},
		"replaced": {"rm .git; git init -q", CodeReplaced},
	} {
		tree := w.add(name, "")
		w.sh(name, c.meanwhile)
		before := trashtest.Files(t, tree.Dir)
		_, err := w.Put(t.Context(), tree, Removal{Key: name})
		wantCode(t, err, c.code)
		trashtest.Same(t, before, trashtest.Files(t, tree.Dir))
	}
	w.wantEmpty()
}

func TestFailedCopyLeavesTheOriginal(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "")
	w.elsewhere()
	tree := w.add("x", "echo mine >new")
	before := trashtest.Snapshot(t, tree.Dir)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	w.step = func(name string) {
		if name == "admin folder locked" {
			cancel()
		}
	}
	if _, err := w.Put(ctx, tree, Removal{Key: "x"}); err == nil {
		t.Fatal("the copy went on")
	}
	trashtest.Same(t, before, trashtest.Snapshot(t, tree.Dir))
	w.wantEmpty()
}

func TestPurgeCopiesNothing(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "")
	w.elsewhere()
	tree := w.add("x", "echo new >new")
	c, err := w.Put(t.Context(), tree, Removal{Key: "x", Work: w.inspect(tree), Purge: true})
	must(t, err)
	want(t, paths.Exists(c.Files()) || paths.Exists(tree.Dir), false)
	must(t, c.Purge(t.Context()))
	w.wantEmpty()

	// A kill leaves the commits and the index, and no folder of iw's.
	tree = w.add("y", "echo staged >a.txt; git add a.txt")
	w.dieAt(at("renamed"), func() { _, _ = w.Put(t.Context(), tree, Removal{Key: "y", Work: w.inspect(tree), Purge: true}) })
	w.repairAll()
	want(t, w.worktree("y").Missing, true)
	w.wantEmpty()
}

func TestChangesDuringACopyAreKept(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "")
	w.elsewhere()
	w.step = func(name string) {
		if name == "copied" {
			w.step = func(string) {}
			w.sh("x", "echo changed >a.txt; echo new >new; rm b.txt")
		}
	}
	w.restore(w.put(w.add("x", ""), false), "")
	want(t, w.sh("x", "git status --short"), "M a.txt\n D b.txt\n?? new")
}

func TestRestoreNeverOverwrites(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "")
	for name, c := range map[string]struct {
		meanwhile string
		code      fault.Code
		branch    string
	}{
		"file":       {"mkdir ../file; echo new >../file/a.txt", CodePathInUse, "file"},
		"link":       {"ln -s nowhere ../link", CodePathInUse, "link"},
		"registered": {"git worktree add -q --detach ../registered; rm -r ../registered", CodePathInUse, "registered"},
		"taken":      {"git worktree add -q ../other taken", CodeBranchInUse, "restored-taken"},
		"moved":      {"git branch -f moved $(git commit-tree -m new HEAD^{tree})", CodeBranchInUse, "restored-moved"},
		"clash":      {"git branch -m clash clash/below", CodeBranchInUse, "restored-clash"},
	} {
		e := w.put(w.add(name, "echo mine >a.txt"), false)
		w.sh("main", c.meanwhile)
		before := trashtest.Files(t, w.root)
		_, _, err := w.tryRestore(e.ID, "")
		wantCode(t, err, c.code)
		trashtest.Same(t, before, trashtest.Files(t, w.root))
		tree := w.restore(e, filepath.Join(w.root, "deep", name))
		want(t, w.sh(tree.Dir, "git status --short --branch"), "## "+c.branch+"\n M a.txt")
	}
	w.wantEmpty()
}

func TestAdminNameUsedAgain(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "")
	e := w.put(w.add("x", trashtest.Library+states("rebase")[0].Script+"\necho dirty >lib/lib.txt"), false)
	w.sh("main", "git worktree add -q ../x x")
	successor := trashtest.Snapshot(t, e.Dir)
	// A shell that stayed in the old folder reaches no repository at all.
	w.sh(e.Files(), "! git add a.txt && ! git rev-parse --git-dir")

	w.restore(e, filepath.Join(w.root, "a/b"))
	want(t, w.sh("a/b/lib", "git status --short; git checkout -q lib.txt"), "M lib.txt")
	want(t, w.sh("a/b", "echo both >a.txt; git add a.txt; git rebase --continue >&2; git branch --show-current"), "restored-x")
	trashtest.Same(t, successor, trashtest.Snapshot(t, e.Dir))
	w.wantEmpty()
}

func TestFolderRecreatedByALiveProcess(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "")
	tree := w.add("x", "echo mine >a.txt")
	before := trashtest.Snapshot(t, tree.Dir)
	w.step = func(string) { must(t, os.MkdirAll(filepath.Join(tree.Dir, "src"), 0o755)) }
	e := w.put(tree, false)
	w.step = func(string) {}
	w.restore(e, "")
	trashtest.Same(t, before, trashtest.Snapshot(t, tree.Dir))
}

func TestPathTakenDuringRestore(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "")
	e := w.put(w.add("x", "echo mine >a.txt"), false)
	w.step = func(name string) {
		if name == ".git put back" {
			w.sh(".", "mkdir x; echo theirs >x/a.txt")
		}
	}
	if _, _, err := w.tryRestore(e.ID, ""); err == nil {
		t.Fatal("restored over a folder")
	}
	w.step = func(string) {}
	want(t, w.entries()[0].State, Kept)
	w.restore(e, filepath.Join(w.root, "y"))
	want(t, w.sh("y", "cat a.txt ../x/a.txt; git worktree list | grep -c ."), "mine\ntheirs\n2")
}
