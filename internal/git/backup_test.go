package git

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/testenv"
)

// backupWorld is a repository whose path would split a list of object folders.
type backupWorld struct {
	*testenv.Home
	t   *testing.T
	dir string
}

func newBackupWorld(t *testing.T) *backupWorld {
	t.Parallel()
	h := testenv.NewHome(t)
	return &backupWorld{Home: h, t: t, dir: h.Repo(`a:b "c"`)}
}

// sh runs a script in which "add NAME" commits a file, and "collect" deletes whatever no ref holds.
func (w *backupWorld) sh(script string) string {
	w.t.Helper()
	return w.Run(w.dir, "sh", "-ec", `add() { mkdir -p $1.d; echo $1 >$1.d/f; git add .; git commit -qm $1; }
		collect() { git reflog expire --expire=now --all; git gc -q --prune=now; }
		`+script)
}

// save backs up the branch work, and returns its commit.
func (w *backupWorld) save() (Backup, string) {
	w.t.Helper()
	tip := w.sh("git rev-parse work")
	b := mustFind(w.t, w.dir).BackupAt(filepath.Join(w.dir, ".git/iw/saved"), "work")
	if err := b.Add(w.t.Context(), tip); err != nil {
		w.t.Fatal(err)
	}
	return b, tip
}

func TestABackupOutlivesEveryRef(t *testing.T) {
	const (
		work   = "git checkout -qb work; add one; add two; git checkout -q -"
		remote = `git config uploadpack.allowFilter true; git checkout -qb theirs; add a; add b; git checkout -q main
			mv "$PWD" ../origin; cd ..; clone() { git clone -q "$@" "file://$PWD/origin" 'a:b "c"'; cd 'a:b "c"'; }; `
		onTheirs = "; git checkout -q theirs; " + work + "; git checkout -q main"
		dropBoth = "git branch -qD theirs; git branch -qrD origin/theirs"
	)
	for name, c := range map[string]struct{ before, meanwhile string }{
		"on the default branch":         {work, ""},
		"packed in part":                {work + "; git gc -q; git checkout -q work; add three; git checkout -q main", ""},
		"on a parent that is deleted":   {"git checkout -qb parent; add parent; " + work + "; git checkout -q main", "git branch -qD parent"},
		"on unpushed commits of main":   {remote + "clone; add local; " + work, "git reset -q --hard origin/main"},
		"an unusual default branch":     {"git branch -m develop; " + work, ""},
		"no default branch":             {work + "; git checkout -q --detach; git branch -qD main", "git checkout -q --orphan new; add new"},
		"on a colleague's branch":       {remote + "clone" + onTheirs, dropBoth},
		"a shallow clone":               {remote + "clone --depth=1 --no-single-branch" + onTheirs, dropBoth},
		"a clone without file contents": {remote + "clone --filter=blob:none" + onTheirs, dropBoth},
		"a clone without trees":         {remote + "clone --filter=tree:0" + onTheirs, dropBoth},
	} {
		t.Run(name, func(t *testing.T) {
			w := newBackupWorld(t)
			w.sh(c.before)
			history := w.sh("git log --format=%H work")
			b, tip := w.save()
			w.sh("git branch -qD work\n" + c.meanwhile + "\ncollect")
			if strings.Contains(w.sh("git log --all --reflog --format=%H"), tip) {
				t.Error("git log still shows the commit")
			}
			if err := b.Restore(t.Context(), tip); err != nil {
				t.Fatal(err)
			}
			got := w.sh("git checkout -q " + tip + "; git fsck --no-dangling; git log --format=%H")
			if got != history {
				t.Errorf("got the history\n%s\nwant\n%s", got, history)
			}
		})
	}
}

func TestABackupHoldsOnlyTheWorkOnTop(t *testing.T) {
	w := newBackupWorld(t)
	w.sh("add base; git branch work")
	if b, _ := w.save(); paths.Exists(b.dir) {
		t.Error("a branch without commits of its own has a backup")
	}
	w.sh("git checkout -q work; add one")
	b, _ := w.save()
	if saved, err := b.objects(t.Context()); err != nil || len(saved) != 4 {
		t.Errorf("want a commit, two trees and a blob, got %v, %v", saved, err)
	}
}

func TestABackupOfRecentWorkTakesNoSpace(t *testing.T) {
	w := newBackupWorld(t)
	w.sh("git checkout -qb work; add one")
	w.save()
	if copied := w.sh("find .git/iw/saved -type f -links 1"); copied != "" {
		t.Error("these are not hard links:", copied)
	}
}

func TestABackupOutlivesTheDefaultBranchAndItsReflog(t *testing.T) {
	const onRemote = "git remote add origin ../gone; git update-ref refs/remotes/origin/main main; git reset -q --hard HEAD~"
	for name, c := range map[string]struct{ before, meanwhile string }{
		"the remote is removed":        {onRemote, "git remote remove origin"},
		"the remote's branch is gone":  {onRemote, "git branch -qrD origin/main"},
		"it is rewritten, with no log": {"git config core.logAllRefUpdates false", "git commit -q --amend -m rewritten"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newBackupWorld(t)
			w.sh("add base; git branch work; " + c.before + "; git reflog expire --expire=now --all")
			b, tip := w.save()
			w.sh("git branch -qD work; " + c.meanwhile + "; git gc -q --prune=now; git fsck")
			if err := b.Restore(t.Context(), tip); err != nil {
				t.Error(err)
			}
			if strings.Contains(w.sh("git log --all --format=%H"), tip) {
				t.Error("git log still shows the commit")
			}
		})
	}
}

func TestABackupOnRewrittenHistory(t *testing.T) {
	w := newBackupWorld(t)
	w.sh("add base; git checkout -qb work; add one; git checkout -q main")
	b, tip := w.save()
	w.sh("git branch -qD work; git commit -q --amend -m rewritten; git reflog expire --expire=now HEAD; git gc -q --prune=now")
	if err := b.Restore(t.Context(), tip); err != nil {
		t.Fatal("the reflog of main has the old history, but:", err)
	}
	w.sh("collect")
	if err := b.Restore(t.Context(), tip); !fault.Is(err, CodeHistoryGone) {
		t.Errorf("got %v, want %s", err, CodeHistoryGone)
	}
	if damage := w.sh("git fsck"); damage != "" {
		t.Error(damage)
	}
}

func TestABackupHasItsLFSFiles(t *testing.T) {
	if _, found := run.LookPath("git-lfs"); !found {
		t.Skip("git-lfs is not installed")
	}
	for name, storage := range map[string]string{"usual": "", "lfs.storage": "git config lfs.storage ../../large"} {
		t.Run(name, func(t *testing.T) {
			w := newBackupWorld(t)
			w.sh(storage + `
				git lfs install --local; git lfs track '*.bin'; add base; git checkout -qb work
				echo v1 >art.bin; add one; echo v2 >art.bin; add two; git checkout -q main`)
			b, tip := w.save()
			if left := w.sh("git branch -qD work; collect; git lfs prune >&2; find .. -path '*/objects/??/??/*'"); left != "" {
				t.Fatal("git lfs prune left", left)
			}
			if err := b.Restore(t.Context(), tip); err != nil {
				t.Fatal(err)
			}
			if got := w.sh("git checkout -q " + tip + "; cat art.bin; git checkout -q HEAD~; cat art.bin"); got != "v2\nv1" {
				t.Errorf("got %q", got)
			}
		})
	}
}
