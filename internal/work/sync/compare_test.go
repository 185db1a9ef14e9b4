package sync

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/testenv"
)

// world is a made-up repository with a few stacked issues, each of which has uncommitted work.
type world struct {
	*fixture
	*rand.Rand
	made int
	// settings is a script that configures git.
	settings       string
	submodule, lfs bool
	keys           []string
	// base is the branch on which each issue belongs, and fork the last commit that is not its own.
	base, fork map[string]string
	squashed   bool
}

func (w *world) sometimes() bool { return w.IntN(3) == 0 }

func (w *world) pick(choices ...string) string { return choices[w.IntN(len(choices))] }

// commits is a script for up to most of them. Lines are few enough to conflict now and then.
func (w *world) commits(most int) string {
	var script strings.Builder
	for range 1 + w.IntN(most) {
		w.made++
		fmt.Fprintf(&script, "%s; git add -A; git commit -q --allow-empty -m 'Change %d' -m 'A body.' --author 'A%[2]d <a@example.com>' --date '@%[2]d00000000 +0130'\n", w.change(), w.made)
	}
	return script.String()
}

func (w *world) change() string {
	file := w.pick("f", "g", "dir/h")
	ifThere := func(script string) string { return "if test -f " + file + "; then " + script + "; fi" }
	switch w.IntN(16) {
	case 0, 1:
		return fmt.Sprintf("mkdir -p dir; echo %d >'dir/new \"%[1]d\" é'", w.made)
	case 2:
		return fmt.Sprintf("ln -s f link-%d", w.made)
	case 3:
		return ifThere("chmod +x " + file)
	case 4:
		return ifThere(fmt.Sprintf("mv %s moved-%d", file, w.made))
	case 5:
		return "true"
	case 6, 7:
		return w.attribute(file)
	case 8:
		if w.lfs {
			return fmt.Sprintf("echo %d >%s", w.made, w.pick("art.bin", fmt.Sprint(w.made, ".bin")))
		}
	}
	return ifThere(fmt.Sprintf("put %d edit-%d %s", 1+4*w.IntN(6), w.made, file))
}

func (w *world) attribute(file string) string {
	return fmt.Sprintf("mkdir -p dir; echo '%s %s number=%d' >>%s", filepath.Base(file),
		w.pick("merge=union", "merge=union", "-merge", "merge=script", "text eol=crlf"), w.made, filepath.Join(filepath.Dir(file), ".gitattributes"))
}

func newWorld(f *fixture, seed int) *world {
	w := &world{fixture: f, Rand: rand.New(rand.NewPCG(uint64(seed), 15)), base: map[string]string{}, fork: map[string]string{}}
	_, hasLFS := run.LookPath("git-lfs")
	w.lfs = w.sometimes() && hasLFS
	w.submodule = w.sometimes()
	w.makeMain()
	w.makeIssues()
	w.changeParent()
	w.moveMain()
	for _, key := range w.keys {
		w.in(key, "put 30 staged notes; git add notes; put 50 edited notes; echo new >untracked; echo x >ignored.log")
	}
	return w
}

func (w *world) makeMain() {
	w.settings = "git config merge.script.driver 'sh merge.sh %A %B';" +
		w.pick("", "", "git config core.autocrlf true;", "git config core.autocrlf input;", "git config merge.renormalize true;")
	w.in("", w.settings+`seq 301 360 >notes; echo 'cat "$2" >>"$1"' >merge.sh; echo 'merge.sh -text' >.gitattributes; save`)
	if w.lfs {
		w.in("", "git lfs install --local --skip-repo; git lfs track '*.bin'; echo art >art.bin; save")
	}
	if w.submodule {
		w.in("", withSubmodule)
	}
	if w.sometimes() {
		w.in("", "git rev-parse HEAD >.git/shallow; "+collectGarbage)
	}
}

func (w *world) makeIssues() {
	branches := []string{"main"}
	for n := range 2 + w.IntN(2) {
		key := fmt.Sprint("IW-", n+1)
		w.base[key] = branches[max(w.IntN(len(branches)), w.IntN(len(branches)))]
		w.fork[key] = w.in("", "git rev-parse "+w.base[key])
		w.start(key, w.base[key], w.commits(3)+"echo own >"+key+"; save 'Last of "+key+"'")
		if w.submodule {
			w.in(key, initSubmodules)
		}
		branches = append(branches, key)
	}
	w.keys = branches[1:]
}

// changeParent changes IW-1 after the other issues have started.
func (w *world) changeParent() {
	switch w.IntN(5) {
	case 0:
		w.in("IW-1", w.commits(1))
	case 1:
		w.in("IW-1", "echo amended >IW-1; git commit -qa --amend --no-edit")
	case 2:
		w.in("", "echo early >early; save early")
		w.in("IW-1", "git merge -q --no-edit main")
	case 3: // its last commit stays in its children
		w.in("IW-1", "git reset -q --hard HEAD~")
		for _, child := range w.childrenOfFirst() {
			w.fork[child] += "~"
		}
	case 4:
		w.squashed = true
		w.in("", "git merge -q --squash IW-1; save squashed")
		for _, child := range w.childrenOfFirst() {
			w.base[child] = "main"
		}
	}
	if !w.squashed {
		w.fork["IW-1"] = w.in("", "git rev-parse main")
	}
}

func (w *world) childrenOfFirst() []string {
	return slices.DeleteFunc(slices.Clone(w.keys), func(key string) bool { return w.base[key] != "IW-1" })
}

func (w *world) moveMain() {
	w.in("", w.commits(4)+"put 1 base notes; seq 9000 >large; save")
	if w.submodule {
		w.in("", bump+"bump v2")
	}
	if w.lfs {
		w.in("", "seq 3000 >large.bin; save")
	}
}

const logFormat = "git log --format='%T %an %ae %ad %B' "

// askGit rebases copies of the branches in a clone, and gives the outcomes and the histories.
func (w *world) askGit() (outcomes string, logs map[string]string) {
	w.in("", "git clone -q . ../app-git 2>&1; cd ../app-git; git switch -q --detach;"+w.settings)
	logs = map[string]string{}
	var words []string
	for _, key := range w.keys {
		w.in("git", "git branch -q "+key+" origin/"+key)
		if w.squashed && key == "IW-1" {
			words = append(words, "landed")
		} else {
			// It begins on the base, or files with the branch's line endings would look edited there, and stop git.
			words = append(words, w.in("git", fmt.Sprintf(`git checkout -qf --detach %[2]s; git rm -qrf --cached .; git reset -q --hard
				if git rebase -q --onto %[2]s %[3]s %[1]s >../git.log 2>&1; then echo ok; else git rebase --abort || git status -s; echo sync_conflict; fi`,
				key, w.base[key], w.fork[key])))
		}
		logs[key] = w.in("git", logFormat+key+" --")
	}
	return strings.Join(words, " "), logs
}

func (w *world) states() (all string) {
	for _, key := range w.keys {
		all += w.state(key) + "\n"
	}
	return all
}

// uncommitted is the same before a sync and after it.
func (w *world) uncommitted(key string) string {
	return w.in(key, `git status --porcelain --ignored; for how in --cached ""; do git diff $how -U0 | grep '^[-+][^-+]'; done`)
}

// compare syncs once while withFault makes trouble, and then demands git's result, every edit, and an exact undo.
func (w *world) compare(withFault func(sync func())) {
	outcomes, logs := w.askGit()
	before := w.states()
	edits := map[string]string{}
	for _, key := range w.keys {
		edits[key] = w.uncommitted(key)
	}
	withFault(func() { w.t.Log("with the fault:", w.sync(Request{})) })
	rerun := w.IntN(2) == 0
	if !rerun {
		w.undo()
		w.expect("after the fault and an undo", w.states(), before)
	}
	w.expect("outcomes", w.sync(Request{}), outcomes)
	for _, key := range w.keys {
		w.expect(key, w.in(key, logFormat), logs[key])
		w.expect("the edits of "+key, w.uncommitted(key), edits[key])
	}
	if !rerun {
		w.in("", collectGarbage)
		w.undo()
		w.expect("after undo", w.states(), before)
	}
}

// seeds is few as a rule, since each takes seconds.
func seeds(usual, full int) int {
	if testenv.Full() {
		return full
	}
	return usual
}

func eachSeed(t *testing.T, first, count int, test func(f *fixture, seed int)) {
	for seed := first; seed < first+count; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			test(newFixture(t), seed)
		})
	}
}

func TestSyncAgreesWithGitAfterAFilterHasFailed(t *testing.T) {
	t.Parallel()
	eachSeed(t, 0, seeds(1, 60), func(f *fixture, seed int) {
		w := newWorld(f, seed)
		w.compare(func(sync func()) {
			calls := run.Quote(filepath.Join(f.Root, "calls"))
			failure := w.pick("exit 1", "head -c9; exit 1")
			f.smudge("[fghln]*", fmt.Sprintf("echo >>%s; if test $(wc -l <%[1]s) -gt %d; then %s; fi; cat", calls, w.IntN(8), failure))
			sync()
			f.must(os.Remove(filepath.Join(f.Main, ".git/info/attributes")))
		})
	})
}

func TestSyncAgreesWithGitAfterTheDiskWasFull(t *testing.T) {
	t.Parallel()
	if !testenv.InOwnMounts(t) {
		return
	}
	eachSeed(t, 1000, seeds(1, 40), func(f *fixture, seed int) {
		f.Run(f.Root, "sh", "-ec", "mkdir disk; mount -t tmpfs -o size=8m none disk; mv app disk")
		f.t.Cleanup(func() { f.Run(f.Root, "umount", "-l", "disk") })
		f.Main = filepath.Join(f.Root, "disk/app")
		w := newWorld(f, seed)
		w.compare(func(sync func()) {
			w.in("", fmt.Sprintf("cat /dev/zero >../fill || true; truncate -s -%dK ../fill", 4*w.IntN(120)))
			sync()
			w.in("", "rm ../fill")
		})
	})
}
