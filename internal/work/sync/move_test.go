package sync

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/plan"
)

const collectGarbage = "git reflog expire --expire=now --all; rm -f .git/worktrees/*/ORIG_HEAD; git gc -q --prune=now"

// smudge has git run script, in the worktree, just before it writes the file.
func (f *fixture) smudge(file, script string) {
	f.Write(filepath.Join(f.Main, ".git/info/attributes"), file+" filter=test\n")
	f.Run(f.Main, "git", "config", "filter.test.smudge", script)
	f.in("", "git config filter.test.clean cat; git config filter.test.required true")
}

func TestAGitThatDiesWhileItWritesLosesNothing(t *testing.T) {
	t.Parallel()
	for name, work := range map[string]string{"clean": "true", "edited": "put 20 staged g; git add g; put 40 edited g; put 40 edited f"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t)
			f.start("IW-1", "main", "echo own >own; save own;"+work)
			f.in("", "put 1 base f; put 1 base g; git rm -qr dir; echo file >dir; mkdir -p a/b; echo new >a/b/c; ln -s f alias; save base")
			before := f.state("IW-1")
			f.smudge("g", "false")
			f.expect("sync", f.sync(Request{}), "failed")
			f.expect("the worktree", f.state("IW-1"), before)
			f.smudge("g", "cat")
			f.expect("again", f.sync(Request{}), "ok")
			f.expect("the base's", f.in("IW-1", "head -qn1 f g"), "base\nbase")
			f.expect("undo", f.undo(), "ok")
			f.expect("after undo", f.state("IW-1"), before)
		})
	}
}

func TestAFailedMoveKeepsWhatWasWrittenMeanwhile(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.start("IW-1", "main", "put 40 earlier f")
	f.in("", "put 1 base f; put 1 base g; save base")
	f.smudge("g", "echo later >f; false")
	f.expect("sync", f.sync(Request{}), "failed")
	f.expect("both versions", f.in("IW-1", "cat f; grep earlier f.before-iw; head -n1 g"), "later\nearlier\n101")
}

func TestNoGitCommitsOrSwitchesWhileTheFilesMove(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.start("IW-1", "main", "echo own >own; save own")
	f.in("", "put 1 base f; save base")
	f.smudge("f", "git symbolic-ref HEAD refs/heads/side; git update-ref HEAD HEAD~; cat")
	f.expect("sync", f.sync(Request{}), "ok")
	f.expect("the worktree", f.in("IW-1", "git status --porcelain --branch; git log --format=%s -2"), "## IW-1\nown\nbase")
}

func TestAWorktreeThatMovesAfterThePlanIsLeftAlone(t *testing.T) {
	t.Parallel()
	for script, want := range map[string]string{
		"git switch -qc side":        "changed",
		"git switch -q --detach":     "changed",
		"echo more >>own; save more": "changed",
		"echo late >>f":              "failed",
		"echo ignored >new.log":      "failed",
	} {
		t.Run(script, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t)
			f.start("IW-1", "main", "echo own >own; save own")
			f.in("", "put 1 base f; echo base >new.log; git add -f new.log; save base")
			var meanwhile string
			ctx := plan.WithObserver(t.Context(), func(string) {
				f.in("IW-1", script)
				meanwhile = f.state("IW-1")
			})
			f.expect("sync", f.run(ctx, false, Request{}), want)
			f.expect("the worktree", f.state("IW-1"), meanwhile)
		})
	}
}

func TestEditsThatGitDoesNotShowAreNotOverwritten(t *testing.T) {
	t.Parallel()
	for _, hide := range []string{
		"git update-index --assume-unchanged f",
		"git update-index --skip-worktree f",
		"echo 'f merge=ours' >../app/.gitattributes; git config merge.ours.driver true",
	} {
		t.Run(hide, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t)
			f.start("IW-1", "main", hide+"; put 40 precious f; put 40 edited g")
			f.in("", "put 1 base f; put 1 base g; save base")
			before := f.state("IW-1")
			if f.sync(Request{}) == "ok" {
				t.Error("the sync went through")
			}
			f.expect("the worktree", f.state("IW-1"), before)
		})
	}
}

func TestSubmodules(t *testing.T) {
	t.Parallel()
	const edit = "put 5 precious lib/f;"
	for name, c := range map[string]struct{ work, base, outcome, want string }{
		"follow":                   {"", "bump v2", "ok", "v2"},
		"follow from a branch":     {"git -C lib switch -qc side", "bump v2", "ok", "v2"},
		"follow around an edit":    {"put 5 x lib/g; touch -t 200001010000 lib/f", "bump v2", "ok", "v2\n M lib"},
		"an edit is in the way":    {edit, "bump v2", "sync_conflict", ""},
		"an ignored file is too":   {"echo new >lib/.gitignore; echo mine >lib/new", "echo x >../lib/new; bump v2", "sync_conflict", ""},
		"moved by the user":        {"(cd lib; put 1 mine f; save)", "bump v2", "ok", "mine\n M lib"},
		"only main has the commit": {"", "(cd lib; put 1 unpushed f; save); save", "ok", "unpushed"},
		"nobody has the commit":    {"", "git update-index --cacheinfo 160000,$(git rev-parse HEAD),lib; git commit -qm lost", "failed", ""},
		"a link takes its place":   {edit, "git rm -q lib; ln -s dir lib; save", "failed", ""},
		"a folder takes its place": {edit, "git rm -q lib; mkdir lib; echo x >lib/f; save", "failed", ""},
		"it is removed":            {edit, "git rm -q lib; save", "ok", "1\n?? lib/"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t)
			f.in("", withSubmodule)
			f.start("IW-1", "main", initSubmodules+"echo own >own; save own;"+c.work)
			f.in("", bump+c.base)
			state := func() string { return f.state("IW-1") + f.in("IW-1", "git -C lib branch --show-current") }
			before := state()
			f.expect("sync", f.sync(Request{}), c.outcome)
			if c.outcome == "ok" {
				f.expect("lib", f.in("IW-1", "head -n1 lib/f; git status --porcelain"), c.want)
				f.expect("undo", f.undo(), "ok")
			}
			f.expect("the worktree", state(), before)
		})
	}
}

func TestAFileWhoseNameChangesOnlyInCaseStays(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.start("IW-1", "main", "put 40 edited g")
	f.in("", "git mv f F; put 1 base g; save base")
	before := f.state("IW-1")
	f.smudge("g", "false")
	f.expect("with a failure", f.sync(Request{}), "failed")
	f.expect("the worktree", f.state("IW-1"), before)
	f.smudge("g", "cat")
	f.expect("sync", f.sync(Request{}), "ok")
	f.expect("the files", f.in("IW-1", "git status --porcelain; ls | grep -i f"), " M g\nF")
}

func TestSyncWithRefsInATable(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	if f.in("", "git refs migrate --ref-format=reftable >/dev/null 2>&1 || echo no") == "no" {
		t.Skip("this git has no reftable")
	}
	f.start("IW-1", "main", "put 9 own f; save own; put 40 edited f")
	f.in("", "put 1 base f; save base")
	before := f.state("IW-1")
	f.expect("sync", f.sync(Request{}), "ok")
	f.expect("f", f.in("IW-1", "echo $(grep '[a-z]' f) $(git log -2 --format=%s)"), "base own edited own base")
	f.expect("undo", f.undo(), "ok")
	f.expect("the worktree", f.state("IW-1"), before)
}

func TestANestedSubmoduleFollowsOnceItCan(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.in("", withSubmodule+`git init -q ../deep; (cd ../deep; echo v1 >f; save)
		(cd ../lib; git -c protocol.file.allow=always submodule -q add ../deep deep; save);`+bump+"bump nested")
	f.start("IW-1", "main", initSubmodules)
	f.in("", "(cd ../deep; echo v2 >f; save); git -C ../lib/deep pull -q;"+bump+"bump v2")
	const lock = "$(git -C lib/deep rev-parse --git-path index.lock)"
	f.in("IW-1", "touch "+lock)
	f.expect("while it is locked", f.sync(Request{}), "failed")
	f.in("IW-1", "rm "+lock)
	f.expect("again", f.sync(Request{}), "ok")
	f.expect("the files", f.in("IW-1", "head -qn1 lib/f lib/deep/f; git status --porcelain"), "v2\nv2")
	f.expect("undo", f.undo(), "ok")
	f.expect("after undo", f.in("IW-1", "head -qn1 lib/f lib/deep/f; git status --porcelain"), "nested\nv1")
}

func TestUndoGivesBackExactlyWhatWasThere(t *testing.T) {
	t.Parallel()
	const strip = "git config filter.strip.clean 'grep -v ^output'; echo 'f filter=strip' >.gitattributes; save"
	for name, c := range map[string]struct{ setup, work, base string }{
		"an edit that the base had too": {"", "put 1 fix f", "put 1 fix f"},
		"staged, and then edited":       {"", "put 1 fix f; git add f; put 40 more f", "put 1 fix f; put 20 other f"},
		"a deletion that it had too":    {"", "rm f", "rm f"},
		"mixed line endings":            {"git config core.autocrlf input", "put 40 'edited\r' f", "put 1 base f"},
		"what a filter strips":          {strip, "echo output >>f; git add f", "put 1 base f"},
		"a name that is not UTF-8":      {`seq 9 >"$(printf 'caf\351')" || true; save`, "put 9 edited f", "put 1 base f; rm -f caf*"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t)
			f.in("", c.setup)
			f.start("IW-1", "main", "echo own >own; save own;"+c.work)
			f.in("", c.base+"; save base")
			before := f.state("IW-1")
			f.expect("sync", f.sync(Request{}), "ok")
			f.in("IW-1", "git branch -m renamed")
			f.in("", collectGarbage)
			f.expect("a dry run", f.run(plan.DryRun(t.Context()), true, Request{}), "ok")
			f.expect("undo", f.undo(), "ok")
			f.expect("the worktree", f.state("IW-1"), before)
		})
	}
}

func TestUndoKeepsLaterEditsAndOtherBranches(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.start("IW-1", "main", "put 1 fix f")
	f.in("", "put 1 fix f; put 20 base f; save base")
	f.expect("sync", f.sync(Request{}), "ok")
	f.in("IW-1", "put 40 later f; git switch -qc other")
	f.expect("on another branch", f.undo("IW-1"), "nothing_to_undo")
	f.in("IW-1", "git switch -q IW-1")
	f.expect("undo", f.undo("IW-1"), "ok")
	f.expect("edits", f.in("IW-1", "git diff -U0 | grep '^[+][^+]'"), "+fix\n+later")
}

func TestMergeMovesTheBasesCheckoutInTheSameWay(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.in("", withSubmodule)
	f.start("IW-1", "main", initSubmodules+"put 1 own f; put 1 own g; (cd lib; put 1 unpushed f; save); save")
	f.in("", "put 40 precious f")
	tips := strings.Fields(f.in("", "git rev-parse main IW-1"))
	advance := func() error {
		return f.Project().Repo.Advance(t.Context(), git.Advance{Branch: "main", From: tips[0], To: tips[1], Checkout: f.Main}, nil)
	}
	const state = "git status --porcelain; head -qn1 f g lib/f; grep precious f"
	f.smudge("g", "false")
	if advance() == nil {
		t.Fatal("the filter did not fail")
	}
	f.expect("after the failure", f.in("", state), " M f\n1\n101\n1\nprecious")
	f.smudge("g", "cat")
	f.must(advance())
	f.expect("after the merge", f.in("", state), " M f\nown\nown\nunpushed\nprecious")
	f.expect("what a hook compares with", f.in("", "git rev-parse ORIG_HEAD"), tips[0])
}
