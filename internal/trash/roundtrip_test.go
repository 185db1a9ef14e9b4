package trash

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/trash/trashtest"
)

func states(names ...string) []trashtest.State {
	return slices.DeleteFunc(append(trashtest.States(), trashtest.RareStates()...), func(s trashtest.State) bool {
		return len(names) > 0 && !slices.Contains(names, s.Name)
	})
}

// roundTrip removes a worktree in each state with its branch, collects garbage,
// and restores them all.
func roundTrip(t *testing.T, w *world, states []trashtest.State) {
	t.Helper()
	before, entries := map[string][]string{}, map[string]Entry{}
	for _, s := range states {
		tree := w.add(s.Name, s.Script)
		before[s.Name] = trashtest.Snapshot(t, tree.Dir)
		entries[s.Name] = w.put(tree, true)
		if found := entries[s.Name].Work; !slices.ContainsFunc(found, func(i Item) bool {
			return string(i.Kind) == s.Kind && strings.HasSuffix(i.Name, s.Names)
		}) {
			t.Errorf("%s: want %s %q among %q", s.Name, s.Kind, s.Names, found)
		}
		want(t, paths.Exists(tree.Dir) || paths.Exists(tree.Admin), false)
		// A second look in the trash works, and finds nothing that the first did not.
		again, err := w.lookAgain(t.Context(), entries[s.Name])
		if gained := Gained(entries[s.Name].Work, again); err != nil || len(gained) > 0 {
			t.Errorf("%s: in the trash it has gained %q: %v", s.Name, gained, err)
		}
	}
	want(t, w.sh(w.main, "git for-each-ref --format='%(refname)' | grep -v -e ^refs/heads/ || true"), "")
	want(t, w.sh(w.main, "git worktree prune; git branch --list staged rebase\n"+trashtest.Collect+"; git fsck --no-dangling"), "")
	for _, s := range states {
		tree := w.restore(entries[s.Name], "")
		t.Run(s.Name, func(t *testing.T) { trashtest.Same(t, before[s.Name], trashtest.Snapshot(t, tree.Dir)) })
	}
	w.wantEmpty()
}

func TestEveryStateComesBack(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "")
	roundTrip(t, w, states())
	// What only the admin folder names is there to be used.
	want(t, w.sh("rebase", "echo both >a.txt; git add a.txt; git rebase --continue >&2; cat b.txt; cut -c-7 src/c.txt"), "later\nstashed")
	want(t, w.sh("cherry-pick", "echo both >a.txt; git add a.txt; git cherry-pick --continue >&2; cat b.txt"), "later")
	want(t, w.sh("resolved", "git checkout -q -m a.txt; grep -c -e '^ours' -e '^theirs' a.txt"), "2")
	want(t, w.sh("reflog", "git log -g --format=%s HEAD | grep -c lost"), "1")
	want(t, w.sh("worktree-ref", "git cat-file -t refs/worktree/keep"), "tag")
}

func TestLayouts(t *testing.T) {
	few := states("staged", "skip-worktree", "detached", "rebase", "flagged-link", "worktree-ref")
	t.Run("sha256", func(t *testing.T) {
		t.Parallel()
		roundTrip(t, newWorld(t, "INIT_FLAGS=--object-format=sha256"), few)
	})
	t.Run("reftable", func(t *testing.T) {
		t.Parallel()
		if !strings.Contains(trashtest.Sh(t, t.TempDir(), "git init -h 2>&1 || true"), "ref-format") {
			t.Skip("this git has no reftable")
		}
		roundTrip(t, newWorld(t, "INIT_FLAGS=--ref-format=reftable"), slices.Concat(few, states("cherry-pick", "one-pick", "revert", "submodule")))
	})
	t.Run("shared core.worktree", func(t *testing.T) {
		t.Parallel()
		w := newWorld(t, "")
		tree := w.add("x", "echo mine >a.txt")
		w.sh("main", `git config core.worktree "$PWD"; git config extensions.worktreeConfig true; echo theirs >b.txt`)
		main := trashtest.Files(t, w.main, ".git")
		e := w.put(tree, true)
		want(t, fmt.Sprint(e.Work), "[{edited a.txt}]")
		w.restore(e, "")
		w.sh(".", "rm -r x")
		w.restore(w.put(w.worktree("x"), false), "")
		want(t, w.sh("x", "cat b.txt"), "two")
		trashtest.Same(t, main, trashtest.Files(t, w.main, ".git"))
	})
	t.Run("bare", func(t *testing.T) {
		t.Parallel()
		w := newWorld(t, "")
		w.sh(".", "git clone -q --bare main 'bare #1.git'")
		roundTrip(t, open(t, w.root, "bare #1.git"), few)
	})
	t.Run("another file system", func(t *testing.T) {
		t.Parallel()
		w := newWorld(t, "")
		w.elsewhere()
		roundTrip(t, w, append(states("edited", "untracked", "submodule", "read-only"),
			trashtest.State{Name: "fifo", Script: "mkfifo pipe; touch x", Kind: "untracked", Names: "x"}))
	})
}

func TestACopyKeepsHardLinksAttributesAndOwners(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "")
	w.elsewhere()
	tree := w.add("x", "echo rows >dev.db; ln dev.db src/same.db; chown 12:34 dev.db 2>/dev/null || true")
	file := filepath.Join(tree.Dir, "dev.db")
	const name = "user.note"
	hasAttributes := unix.Setxattr(file, name, []byte("mine"), 0) == nil && unix.Setxattr(w.dir, name, nil, 0) == nil
	const show = "ls -ln dev.db src/same.db"
	before := w.sh("x", show)
	w.restore(w.put(tree, false), "")
	want(t, w.sh("x", show), before)
	if hasAttributes {
		want(t, string(readSized(func(buffer []byte) (int, error) { return unix.Getxattr(file, name, buffer) })), "mine")
	}
}

func TestNoWorkIsFoundWhereThereIsNone(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "")
	for name, script := range map[string]string{
		"fresh":     "",
		"committed": "echo x >a.txt; git commit -qam x",
		"touched":   "touch -t 200101010000 a.txt",
		"flagged":   "git update-index --skip-worktree a.txt link; git update-index --assume-unchanged b.txt",
		"sparse":    "git sparse-checkout set docs",
		"detached":  "git checkout -q --detach",
		"module":    trashtest.Library,
		"finder":    "mkdir -p old/deep; touch .DS_Store src/.DS_Store old/deep/.DS_Store",
	} {
		if work := w.inspect(w.add(name, script)); len(work.Items) > 0 {
			t.Errorf("%s: found %v", name, work.Items)
		}
	}
}

func TestAFileBesideTheFindersIsWork(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "")
	tree := w.add("x", "mkdir new; touch new/.DS_Store new/notes src/.DS_Store; git add src")
	want(t, fmt.Sprint(w.inspect(tree).Items), "[{staged src/.DS_Store} {untracked new/}]")
}

func TestPlainIndex(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "")
	for name, c := range map[string]struct {
		script string
		plain  bool
	}{
		"v2":       {"", true},
		"v4":       {"git update-index --index-version 4", true},
		"long":     {"d=$(printf 'x%.0s' $(seq 200)); mkdir $d; touch $d/$d; git add .; git update-index --index-version 4", true},
		"skip":     {"git update-index --skip-worktree tool", false},
		"assume":   {"git update-index --index-version 4 --assume-unchanged tool", false},
		"split":    {"git update-index --split-index", false},
		"gitlink":  {"git update-index --add --cacheinfo 160000,$(git rev-parse HEAD),sub", false},
		"resolved": {states("resolved")[0].Script, false},
	} {
		data, err := os.ReadFile(filepath.Join(w.add(name, c.script).Admin, "index"))
		must(t, err)
		if plainIndexData(data, 20) != c.plain {
			t.Errorf("%s: want plain = %v", name, c.plain)
		}
		for end := range data { // no damage makes it panic
			plainIndexData(data[:end], 20)
			data[end] ^= 0xff
			plainIndexData(data, 20)
			data[end] ^= 0xff
		}
	}
}

func TestWhatIsStagedAfterInspectionIsBackedUp(t *testing.T) {
	t.Parallel()
	for _, moment := range []string{"before Put", "admin folder locked"} {
		w := newWorld(t, "")
		tree := w.add("late", "")
		work := w.inspect(tree)
		w.step = func(name string) {
			if name == moment {
				w.sh("late", "echo 1 >b.txt; git commit -qam late; echo late >a.txt; git add a.txt; echo one >a.txt")
			}
		}
		w.step("before Put")
		c, err := w.Put(t.Context(), tree, Removal{Key: "late", Work: work, DeleteBranch: true})
		must(t, err)
		must(t, c.BranchKept, c.Done())
		moment = "never"
		w.sh("main", trashtest.Collect)
		w.restore(c.Entry, "")
		want(t, w.sh("late", "git show :a.txt; git log -1 --format=%s"), "late\nlate")
	}
}

func TestBranchComesBackWithItsConfig(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "")
	const show = "git config --get-regexp '^branch.v1'"
	tree := w.add("v1.0", `git commit -qm own --allow-empty; git branch -q -u main; git config branch.v1.0.description "-two
lines"; git config --add branch.v1.0.merge refs/heads/x; git config branch.v1.0.1.remote other`)
	before := strings.Split(w.sh("main", show), "\n")
	for _, byHand := range []bool{false, true} {
		e := w.put(tree, !byHand)
		if byHand {
			w.sh("main", "git branch -qD v1.0")
		}
		want(t, w.sh("main", trashtest.Collect+"\n"+show), "branch.v1.0.1.remote other")
		w.restore(e, "")
		trashtest.Same(t, before, strings.Split(w.sh("main", show), "\n"))
		want(t, w.sh("main", "git log -1 --format=%s v1.0 --"), "own")
	}
}

func TestPruneAtEveryStepDestroysNothing(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "")
	tree := w.add("x", states("staged")[0].Script)
	before := trashtest.Snapshot(t, tree.Dir)
	w.step = func(string) { w.sh("main", "git worktree prune") }
	w.restore(w.put(tree, true), "")
	trashtest.Same(t, before, trashtest.Snapshot(t, tree.Dir))
}

func TestFolderDeletedByHand(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "")
	w.add("x", "echo staged >a.txt; git add a.txt; cd ..; rm -r x; mkdir x; echo other >x/mine")
	must(t, w.Clear(t.Context(), w.worktree("x"), "x", w.policy))
	want(t, w.sh("main", trashtest.Collect+"; git worktree list | grep -c .; ls -A ../x"), "1\nmine")
	e := w.entries()[0]
	want(t, e.Work[0], Item{Staged, "a.txt"})
	w.sh(".", "rm -r x")
	w.restore(e, "")
	want(t, w.sh("x", "git status --short; cat a.txt"), "M  a.txt\nstaged")
	w.wantEmpty()
}

func TestMissingFolderComesBack(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "")
	before := trashtest.Snapshot(t, w.add("x", "echo new >new; "+states("staged")[0].Script).Dir)
	for n, died := 1, true; died; n++ {
		w.sh(".", "mv x unmounted")
		e := w.put(w.worktree("x"), true)
		w.sh(".", "mv unmounted x")
		died = w.dieAt(nth(n), func() { w.restore(e, "") })
		w.repairAll()
		for _, e := range w.entries() {
			w.restore(e, "")
		}
		trashtest.Same(t, before, trashtest.Snapshot(t, filepath.Join(w.root, "x")))
	}
	w.wantEmpty()
}

func TestDeletingAnAliasKeepsItsBranch(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "")
	w.put(w.add("x", "git branch kept; git symbolic-ref refs/heads/x refs/heads/kept"), true)
	want(t, w.sh("main", "git branch --list x kept --format='%(refname:short)'"), "kept")
}

func TestBrokenIndexGoesWhenForced(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "")
	tree := w.add("x", "echo mine >a.txt; echo rubbish >$(git rev-parse --git-path index)")
	_, cause := w.Inspect(t.Context(), tree)
	if _, err := w.Put(t.Context(), tree, Removal{Key: "x"}); cause == nil || err == nil {
		t.Fatalf("a broken index passed: %v, %v", cause, err)
	}
	want(t, len(w.entries()), 0)
	c, err := w.Put(t.Context(), tree, Removal{Key: "x", Work: Unreadable(cause)})
	must(t, err)
	must(t, c.Done())
	w.restore(c.Entry, "")
	want(t, w.sh("x", "cat a.txt"), "mine")
}

func TestRepositoryMovedMeanwhile(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "")
	w.sh(".", "mkdir old; mv main old")
	w = open(t, filepath.Join(w.root, "old"), "main")
	e := w.put(w.add("x", states("submodule")[0].Script), false)
	w.sh("..", "mv old new")
	w = open(t, filepath.Join(w.root, "../new"), "main")
	w.restore(e, "")
	want(t, w.sh("x/lib", "git status --short"), "M lib.txt")
}

func TestACopyOfTheRepositoryRestoresBesideItself(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "")
	w.sh(".", "mkdir old; mv main old")
	w = open(t, filepath.Join(w.root, "old"), "main")
	e := w.put(w.add("x", "echo work >new"), false)
	w.sh("..", "cp -a old copy")
	for _, each := range []*world{open(t, filepath.Join(w.root, "../copy"), "main"), w} {
		want(t, each.restore(e, "").Dir, filepath.Join(each.root, "x"))
	}
}

func TestAMovedFolderComesBackAfterANewOneTookItsName(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "")
	w.add("x", "echo staged >new; git add new; echo edited >new")
	w.sh(".", "mv x away")
	e := w.put(w.worktree("x"), false)
	w.sh(w.main, "git worktree add -q ../x x")
	_, _, err := w.tryRestore(e.ID, filepath.Join(w.root, "x"))
	wantCode(t, err, CodePathInUse)
	w.restore(e, filepath.Join(w.root, "away"))
	want(t, w.sh("away", "git status --short --branch"), "## restored-x\nAM new")
	want(t, w.sh("x", "git status --short --branch"), "## x")
}

func TestAKilledCheckoutComesBack(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "")
	killed := w.add("x", "echo work >new; cd ../main/.git/worktrees/x; mv index index.lock")
	w.restore(w.put(killed, false), "")
	want(t, w.sh("x", "git status --short"), "?? new")
	w.wantEmpty()
}

func TestNamesThatAreNotUTF8(t *testing.T) {
	for _, name := range []string{"", "plain", "caf\xe9", `"quoted"`, "`raw`"} {
		want(t, unescape(strings.ToValidUTF8(escape(name), "?")), name)
	}
}

func TestRelativeLinksStayRelative(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "")
	for name, meanwhile := range map[string]string{"whole": "", "deleted": "rm -r deleted"} {
		w.add(name, "echo gitdir: ../main/.git/worktrees/"+name+" >.git; echo ../../../../"+name+"/.git >../main/.git/worktrees/"+name+"/gitdir")
		w.sh(".", meanwhile)
		tree := w.restore(w.put(w.worktree(name), false), filepath.Join(w.root, "a", name))
		want(t, w.sh(tree.Dir, "git status --short; cat .git "+tree.Admin+"/gitdir"), "gitdir: ../../main/.git/worktrees/"+name+"\n../../../../a/"+name+"/.git")
	}
	tree := w.restore(w.put(w.add("module", trashtest.Library), false), filepath.Join(w.root, "a", "module"))
	want(t, w.sh(tree.Dir, "git status --short; cat .git lib/.git"), "gitdir: "+tree.Admin+"\ngitdir: ../../../main/.git/worktrees/module/modules/lib")
}
