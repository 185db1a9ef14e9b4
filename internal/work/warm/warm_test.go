package warm_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/iterative-works/iw/internal/consent"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/op/optest"
	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/spare"
	"github.com/iterative-works/iw/internal/work/start"
	"github.com/iterative-works/iw/internal/work/warm"
)

func TestWarmKeepsTheConfiguredNumber(t *testing.T) {
	f := newFixture(t, "worktree.spares = 2")
	expect := func(opts warm.Options, ready, made, deleted int) {
		t.Helper()
		if got := f.warm(opts); got.Ready != ready || got.Made != made || got.Deleted != deleted || len(f.spares()) != ready {
			t.Fatalf("got %+v, and the folders %q", got, f.spares())
		}
	}
	planned, err := warm.Warm(plan.DryRun(t.Context()), f.Project(), f.Caller(), warm.Options{})
	if err != nil || len(planned.Plan) != 2 || len(f.spares()) > 0 {
		t.Errorf("the dry run gave %+v, %v, and the folders %q", planned, err, f.spares())
	}
	if paths.Exists(filepath.Join(f.Main, ".git/iw")) {
		t.Error("the dry run wrote")
	}
	expect(warm.Options{}, 2, 2, 0)
	expect(warm.Options{}, 2, 0, 0)
	f.configure("worktree.spares = 1")
	expect(warm.Options{}, 1, 0, 1)
	f.Commit(f.Main, "new", "text")
	expect(warm.Options{}, 1, 1, 1)
	f.Sh("git config core.autocrlf true")
	expect(warm.Options{}, 1, 1, 1)
	expect(warm.Options{Clear: true}, 0, 0, 1)
}

func TestASpareIsInNoListAndOutlivesItsCommit(t *testing.T) {
	f := newFixture(t, "worktree.spares = 1")
	const lists = "git worktree list; git for-each-ref; git status --porcelain --ignored; git fsck"
	before := f.Sh(lists)
	f.warm(warm.Options{})
	if after := f.Sh(lists); after != before {
		t.Errorf("git shows\n%s", after)
	}
	old := f.Sh("git rev-parse HEAD")
	f.Sh(`echo new >src/a.txt; git commit -qa --amend -m other; git reflog expire --expire=now --all
		git worktree prune; git gc -q --prune=now; if git cat-file -e ` + old + `; then false; fi`)
	dir, fromSpare := f.start("IW-1", start.Options{})
	if got := f.Run(dir, "sh", "-ec", "cat src/a.txt; git status --porcelain; git fsck"); !fromSpare || got != "new" {
		t.Errorf("from a spare: %v, with %q", fromSpare, got)
	}
}

func TestWhatWarmMadeStaysButCopiesWin(t *testing.T) {
	f := newFixture(t, `worktree { spares = 1, copy = [.env], link = [cache] }
		hooks.warm = ["mkdir deps cache; echo $IW_PROJECT >deps/made; echo old >.env", "echo edit >b.txt; git add b.txt"]`)
	f.warm(warm.Options{})
	f.Sh("echo current >.env; mkdir cache; echo shared >cache/file")
	dir, _ := f.start("IW-1", start.Options{})
	if got := f.Run(dir, "sh", "-ec", "cat deps/made .env cache/file b.txt; git status --porcelain -uno"); got != "app\ncurrent\nshared\ntwo" {
		t.Errorf("got %q", got)
	}
}

func TestATrackedFileWinsOverWhatWarmMade(t *testing.T) {
	f := newFixture(t, `worktree.spares = 1, hooks.warm = "mkdir new; touch new/inside other"`)
	f.warm(warm.Options{})
	f.Commit(f.Main, "new", "tracked")
	dir, fromSpare := f.start("IW-1", start.Options{})
	if got := f.Run(dir, "sh", "-ec", "git status --porcelain; cat new"); !fromSpare || got != "?? other\ntracked" {
		t.Errorf("from a spare: %v, with %q", fromSpare, got)
	}
}

func TestAFilterRunsInTheWorktree(t *testing.T) {
	f := newFixture(t, "worktree.spares = 1")
	f.Sh("echo 'b.txt filter=place' >.git/info/attributes; git config filter.place.smudge 'cat >/dev/null; pwd'")
	f.warm(warm.Options{})
	dir, fromSpare := f.start("IW-1", start.Options{})
	if got := f.Run(dir, "cat", "b.txt"); !fromSpare || got != dir {
		t.Errorf("from a spare: %v, with %q", fromSpare, got)
	}
}

func TestGitCrypt(t *testing.T) {
	if _, installed := run.LookPath("git-crypt"); !installed {
		t.Skip("git-crypt is not installed")
	}
	f := newFixture(t, `worktree.spares = 1, hooks.warm = "cp secret seen"`)
	f.Sh("git-crypt init; echo 'secret filter=git-crypt' >.gitattributes; echo plain >secret; git add .; git commit -qm secret")
	f.warm(warm.Options{})
	dir, _ := f.start("IW-1", start.Options{})
	if got := f.Run(dir, "sh", "-ec", "cat seen secret; touch secret; git status --porcelain"); got != "plain\nplain\n?? seen" {
		t.Errorf("got %q", got)
	}
}

func TestWhoGetsNoSpare(t *testing.T) {
	f := newFixture(t, `worktree.spares = 1, hooks.warm = "touch made"`)
	f.Sh(`git clone -q --bare . ../remote.git; git remote add origin ../remote.git; git -C ../remote.git update-ref refs/pull/9/head HEAD`)
	f.warm(warm.Options{})
	if _, fromSpare := f.start("", start.Options{PR: 9}); fromSpare {
		t.Error("an untrusted pull request got one")
	}
	if _, fromSpare := f.start("IW-1", start.Options{NoHooks: true}); fromSpare {
		t.Error("--no-hooks got what a hook made")
	}
	f.configure(`worktree.spares = 1, hooks.warm = "touch other"`)
	if _, fromSpare := f.start("IW-2", start.Options{}); fromSpare {
		t.Error("a start got what an earlier hook made")
	}
	f.refill()
	if dir, _ := f.start("IW-3", start.Options{}); !paths.Exists(filepath.Join(dir, "other")) || len(f.spares()) != 0 {
		t.Errorf("the refill did not replace it: %q", f.spares())
	}
}

func TestAProjectsValuesNeedConsent(t *testing.T) {
	for _, config := range []string{"worktree.spares = 1", `worktree.spares = 1, hooks.warm = "touch made"`} {
		f := newFixture(t, "")
		f.Write(filepath.Join(f.Main, ".iw/config.conf"), config)
		_, err := warm.Warm(t.Context(), f.Project(), f.Caller(), warm.Options{})
		f.must(spare.Pool{Repo: f.Project().Repo}.RequestRefill())
		f.refill()
		if !fault.Is(err, consent.CodeUntrusted) || len(f.spares()) > 0 {
			t.Errorf("%s: got %v and %q", config, err, f.spares())
		}
		f.Trust()
		if got := f.warm(warm.Options{}); got.Ready != 1 {
			t.Errorf("%s: with consent, got %+v", config, got)
		}
	}
}

func TestAFailedWarmLeavesNoSpareAndIsTold(t *testing.T) {
	f := newFixture(t, `worktree.spares = 1, hooks.warm = "mkdir -p locked/in; chmod 555 locked; exit 3"`)
	if _, err := warm.Warm(t.Context(), f.Project(), f.Caller(), warm.Options{}); !fault.Is(err, spare.CodeWarmFailed) {
		t.Errorf("got %v", err)
	}
	f.start("IW-1", start.Options{})
	f.refill()
	f.start("IW-2", start.Options{})
	if said := f.User.Warnings(); strings.Count(said, "hooks.warm failed") != 1 || len(f.spares()) > 0 {
		t.Errorf("got %q, and the folders %q", said, f.spares())
	}
}

func TestSwitchingSparesOffFreesTheDisk(t *testing.T) {
	f := newFixture(t, "worktree.spares = 1")
	f.warm(warm.Options{})
	f.configure("")
	f.start("IW-1", start.Options{})
	f.refill()
	if len(f.spares()) > 0 {
		t.Errorf("%q is left", f.spares())
	}
}

func TestACopiedOrMovedRepositoryDeletesOnlyItsOwn(t *testing.T) {
	f := newFixture(t, "worktree.spares = 1")
	f.warm(warm.Options{})
	original := f.Main
	theirs := f.spares()
	f.Sh("cp -Rp . ../copy")
	f.Main = filepath.Join(f.Root, "copy")
	if _, fromSpare := f.start("IW-1", start.Options{}); fromSpare {
		t.Error("the copy took the original's spare")
	}
	f.warm(warm.Options{Clear: true})
	if !slices.Equal(f.spares(), theirs) {
		t.Fatal("the copy deleted the original's spare")
	}

	f.Sh("mkdir ../moved; mv " + original + " ../.iw-spare-* ../moved")
	f.Main = filepath.Join(f.Root, "moved/app")
	f.warm(warm.Options{Clear: true})
	if len(f.spares()) > 0 {
		t.Errorf("%q is left", f.spares())
	}
}

func TestAFileThatAppearsInTheWorktreeStays(t *testing.T) {
	f := newFixture(t, "worktree.spares = 1")
	f.Sh("echo 'new filter=intrude' >.git/info/attributes; git config filter.intrude.smudge 'cat; echo mine >" + f.Main + "-IW-1/notes'")
	f.warm(warm.Options{})
	f.Commit(f.Main, "new", "text\n")
	dir, fromSpare := f.start("IW-1", start.Options{})
	if got := f.Run(dir, "git", "status", "--porcelain"); fromSpare || got != "?? notes" {
		t.Errorf("from a spare: %v, with %q", fromSpare, got)
	}
}

func TestLayouts(t *testing.T) {
	for name, script := range map[string]string{
		"bare":        "git clone -q --bare ../app .git; git worktree add -q main",
		"split index": "git clone -q ../app main; git -C main config core.splitIndex true",
		"sha256":      "git init -q --object-format=sha256 main",
		"reftable":    "git init -q --ref-format=reftable main || git init -q main",
		"a shared core.worktree": `git clone -q ../app main; cd main
			git config core.worktree "$PWD"; git config extensions.worktreeConfig true`,
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, "worktree.spares = 1")
			f.Sh("mkdir ../layout; cd ../layout; " + script)
			f.Main = filepath.Join(f.Root, "layout/main")
			f.Commit(f.Main, "file", "old")
			f.warm(warm.Options{})
			f.Commit(f.Main, "file", "new")
			f.Write(filepath.Join(f.Main, "file"), "edited")
			dir, fromSpare := f.start("IW-1", start.Options{})
			edit, _ := os.ReadFile(filepath.Join(f.Main, "file"))
			if got := f.Run(dir, "sh", "-ec", "cat file; git --work-tree=. status --porcelain"); !fromSpare || got != "new" || string(edit) != "edited" {
				t.Errorf("from a spare: %v, with %q, and %q in the main checkout\n%s", fromSpare, got, edit, f.User.Warnings())
			}
		})
	}
}

func TestASlowCheckoutMentionsSparesOnce(t *testing.T) {
	f := newFixture(t, "")
	f.start("IW-1", start.Options{})
	if said := optest.Events[warm.SlowCheckout](f.User); len(said) != 0 {
		t.Errorf("a quick one said %v", said)
	}
	warm.CallEveryCheckoutSlow(t)
	f.start("IW-2", start.Options{})
	f.start("IW-3", start.Options{})
	if said := optest.Events[warm.SlowCheckout](f.User); len(said) != 1 {
		t.Errorf("two slow ones said %v", said)
	}
}

func TestADamagedSpareIsNotUsed(t *testing.T) {
	for _, damage := range []string{"rm vendor/lib/dep", ": >vendor/lib/dep", "touch vendor/lib/extra", "chmod 0 vendor/lib/dep"} {
		f := newFixture(t, `worktree.spares = 1, hooks.warm = "mkdir -p vendor/lib; echo whole >vendor/lib/dep"`)
		f.warm(warm.Options{})
		f.Run(f.spares()[0], "sh", "-ec", damage)
		if got := f.warm(warm.Options{}); got.Made != 1 || got.Deleted != 1 {
			t.Errorf("after %s, warm gave %+v", damage, got)
		}
		f.Run(f.spares()[0], "sh", "-ec", damage)
		if dir, fromSpare := f.start("IW-1", start.Options{}); fromSpare || paths.Exists(filepath.Join(dir, "vendor")) {
			t.Errorf("after %s, a start took it", damage)
		}
	}
}

func TestNoSpareIsMadeOfAStrangersCode(t *testing.T) {
	f := newFixture(t, `worktree { spares = 1, base = theirs }, hooks.warm = "touch made"`)
	f.Sh(`git branch theirs $(git commit-tree -p HEAD -m evil HEAD^{tree})
		git config branch.theirs.remote origin; git config branch.theirs.merge refs/pull/9/head`)
	if _, err := warm.Warm(t.Context(), f.Project(), f.Caller(), warm.Options{}); !fault.Is(err, consent.CodeUntrusted) {
		t.Errorf("got %v", err)
	}
}

func TestAVirtualenvDoesNotGoIntoASpare(t *testing.T) {
	f := newFixture(t, `worktree.spares = 1, hooks.warm = "mkdir -p .venv/bin; touch .venv/pyvenv.cfg; echo $PWD >.venv/bin/activate"`)
	if _, err := warm.Warm(t.Context(), f.Project(), f.Caller(), warm.Options{}); !fault.Is(err, spare.CodeWarmFailed) || len(f.spares()) > 0 {
		t.Errorf("got %v, and the folders %q", err, f.spares())
	}
}

// make and cargo go by the times of files.
func TestTimesInASpareTellWhatIsStillToBeBuilt(t *testing.T) {
	f := newFixture(t, `worktree.spares = 1, hooks.warm = "touch -t 202101010000 built"`)
	f.warm(warm.Options{})
	f.Sh("echo edit >b.txt; touch -t 202001010000 b.txt")
	dir, fromSpare := f.start("IW-1", start.Options{Carry: true})
	if f.Run(dir, "find", "b.txt", "-newer", "built") == "" || !fromSpare {
		t.Errorf("the carried edit is older than the build; from a spare: %v", fromSpare)
	}

	f.configure("worktree { spares = 1, copy = [product] }")
	f.warm(warm.Options{})
	f.Sh("touch product")
	dir, fromSpare = f.start("IW-2", start.Options{})
	if f.Run(dir, "find", "b.txt", "-newer", "product") == "" || !fromSpare {
		t.Errorf("the copied product is newer than the sources; from a spare: %v", fromSpare)
	}
}
