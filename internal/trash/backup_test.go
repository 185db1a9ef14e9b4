package trash

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/trash/trashtest"
)

// eachRefFormat runs test on a repository that has its refs in files, and on one with reftable.
func eachRefFormat(t *testing.T, test func(t *testing.T, w *world)) {
	for name, before := range map[string]string{"files": "", "reftable": "INIT_FLAGS=--ref-format=reftable"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if name == "reftable" && !gitHelpMentions(t, "init", "ref-format") {
				t.Skip("this git has no reftable")
			}
			test(t, newWorld(t, before))
		})
	}
}

func gitHelpMentions(t *testing.T, command, word string) bool {
	return strings.Contains(trashtest.Sh(t, t.TempDir(), "git "+command+" -h 2>&1 || true"), word)
}

// secrets leaves the word hunter2 in a commit, in one that only reflogs hold, and in the index.
const secrets = `echo hunter2 lost >a.txt; git commit -qam lost; git reset -q --hard HEAD~
echo hunter2 committed >b.txt; git commit -qam own; echo hunter2 staged >new; git add new; rm new`

// wantNoLeak checks that neither a log nor a mirror has the secrets.
func (w *world) wantNoLeak() {
	w.t.Helper()
	seen := w.sh("main", `git log --all -p; git init -q --bare ../mirror; git push -q --mirror ../mirror
		git -C ../mirror cat-file --batch-all-objects --batch`)
	want(w.t, strings.Contains(seen, "hunter2"), false)
}

func TestNothingInTheTrashLeaks(t *testing.T) {
	eachRefFormat(t, func(t *testing.T, w *world) {
		e := w.put(w.add("x", secrets), true)
		w.wantNoLeak()
		w.sh("main", trashtest.Collect)
		held, err := w.WorkHeld(t.Context(), e, w.policy)
		must(t, err)
		want(t, fmt.Sprint(held), fmt.Sprintf("[{staged new} {edited new} {commit %.7s own}]", e.Tip))
		w.restore(e, "")
		want(t, w.sh("x", "git show :new HEAD:b.txt 'HEAD@{2}:a.txt'"), "hunter2 staged\nhunter2 committed\nhunter2 lost")
	})
}

func TestAPurgeLeavesNothingForGitToKeep(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "")
	tree := w.add("x", secrets)
	must(t, w.repo.SyncBackup(tree).Add(t.Context(), w.sh("x", "git rev-parse HEAD")))
	must(t, w.Delete(t.Context(), w.put(tree, true).ID))
	objects := w.sh("main", "git gc -q --prune=now; git cat-file --batch-all-objects --batch")
	want(t, strings.Contains(objects, "hunter2"), false)
	want(t, w.sh("main", "find .git/iw -type f ! -name '*lock'"), "")
}

func TestADeletedBranchComesBackWithItsReflog(t *testing.T) {
	eachRefFormat(t, func(t *testing.T, w *world) {
		if git.UsesReftable(w.repo.Common) && !gitHelpMentions(t, "reflog", "reflog write") {
			t.Skip("this git cannot write to a reftable's reflog")
		}
		const show = "git log -g --date=raw --format='%H %s %gd %gn %ge %gs' team/x | grep -v 'iw undo'"
		// The amended commit is in no other reflog.
		w.sh("main", `git branch team/x $(git commit-tree -p HEAD -m draft HEAD^{tree}); git branch -f team/x main
			git worktree add -q ../x team/x; git -C ../x commit -qm own --allow-empty`)
		before := w.sh("main", show)
		e := w.put(w.worktree("x"), true)
		w.sh("main", trashtest.Collect)
		w.restore(e, "")
		want(t, w.sh("main", show), before)
		w.wantEmpty()
	})
}

func TestLFSFilesStayAsLongAsTheEntry(t *testing.T) {
	t.Parallel()
	if _, found := run.LookPath("git-lfs"); !found {
		t.Skip("git-lfs is not installed")
	}
	w := newWorld(t, "")
	w.sh("main", "git lfs install --local; git lfs track '*.bin'; git add .; git commit -qm lfs")
	w.elsewhere() // where no hard link reaches
	e := w.put(w.add("x", `for v in 1 2; do echo v$v >art.bin; git add .; git commit -qm v$v; done
		echo staged >art.bin; git add .; echo edited >art.bin`), true)
	want(t, w.sh("main", trashtest.Collect+"; git lfs prune >&2; find .git/lfs/objects -type f"), "")
	w.restore(e, "")
	want(t, w.sh("x", "for rev in HEAD~ HEAD ''; do git cat-file --filters $rev:art.bin; done"), "v1\nv2\nstaged")
}

func TestAnEntryWhoseBaseIsGoneStaysWhole(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "")
	e := w.put(w.add("x", secrets), true)
	w.sh("main", "git clone -q . ../clone; git commit -q --amend -m rewritten; "+trashtest.Collect)
	_, _, err := w.tryRestore(e.ID, "")
	wantCode(t, err, git.CodeHistoryGone)
	want(t, paths.Exists(filepath.Join(e.Files(), "b.txt")), true)
	w.sh("main", "git fetch -q ../clone main")
	w.restore(e, "")
	want(t, w.sh("x", "git log --format=%s"), "own\nfirst")
}

// asVersion1 gives an entry refs in place of its backup: one for its commits and index, and one for a tag.
func (w *world) asVersion1(e Entry, lostCommit, tag string) {
	w.sh(e.home, `rm -rf objects reflog; sed 's/"version":2/"version":1/' entry.json >old; mv old entry.json`)
	w.sh("main", fmt.Sprintf(`tree=$(GIT_INDEX_FILE=%s/index git write-tree); ref=refs/iw/trash/%s
		git update-ref $ref $(git commit-tree -p %s -p %s -m 'iw trash' $tree)
		git update-ref $ref-%[5]s %[5]s`, run.Quote(e.adminDir()), e.ID, e.Head, lostCommit, tag))
}

func TestRefsOfVersion1AreMigrated(t *testing.T) {
	eachRefFormat(t, func(t *testing.T, w *world) {
		removed := w.add("x", secrets+"; git tag -am hunter2 t; git update-ref refs/worktree/keep t; git tag -d t")
		lost, tag := w.sh("x", "git rev-parse 'HEAD@{2}'"), w.sh("x", "git rev-parse refs/worktree/keep")
		e := w.put(removed, true)
		w.asVersion1(e, lost, tag)
		w.sh("main", "git worktree add -q -b 'a/100%' ../synced")
		beforeSync := map[string]string{}
		for _, ref := range []string{"a%2F100%25", "x", "deleted"} {
			beforeSync[ref] = w.sh("main", "git commit-tree -p HEAD -m 'hunter2 "+ref+"' HEAD^{tree}")
			w.sh("main", "git update-ref refs/iw/sync/"+ref+" "+beforeSync[ref])
		}
		w.sh("main", trashtest.Collect)

		w.dieAt(at("entry written"), func() { _ = w.Migrate(t.Context()) })
		must(t, w.Migrate(t.Context()))
		want(t, w.sh("main", "git for-each-ref refs/iw; "+trashtest.Collect), "")
		want(t, w.sh(e.home, "cut -c-12 entry.json"), `{"version":2`)
		w.wantNoLeak()

		restored := w.restore(e, "")
		want(t, w.sh("x", "git show :new "+lost+":a.txt; git cat-file -t refs/worktree/keep"), "hunter2 staged\nhunter2 lost\ntag")
		must(t, w.repo.SyncBackup(restored).Restore(t.Context(), beforeSync["x"]))
		must(t, w.repo.SyncBackup(w.worktree("synced")).Restore(t.Context(), beforeSync["a%2F100%25"]))
		w.wantEmpty()
	})
}

func TestRefsThatTheMigrationMissed(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "")
	var entries []Entry
	for _, name := range []string{"deleted", "restored", "repaired"} {
		e := w.put(w.add(name, "git commit -qm "+name+" --allow-empty"), true)
		w.sh("main", "rm -r "+run.Quote(e.home)+"/objects; git update-ref refs/iw/trash/"+e.ID+" "+e.Head)
		entries = append(entries, e)
	}
	must(t, w.Delete(t.Context(), entries[0].ID))
	w.restore(entries[1], "")
	want(t, w.sh("main", "git for-each-ref --format='%(subject)' refs/iw"), "repaired")
	w.repairAll()
	want(t, w.sh("main", "git for-each-ref refs/iw; "+trashtest.Collect), "")
	w.restore(entries[2], "")
	w.wantEmpty()
}
