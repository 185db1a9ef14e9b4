package sync

import (
	"strings"
	"testing"

	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/work/remove"
)

func TestUncommittedWorkStays(t *testing.T) {
	t.Parallel()
	const edits = `git status --porcelain --ignored; for how in --cached ""; do git diff $how -U0 | grep '^[+][^+]' || true; done`
	for name, c := range map[string]struct{ base, work, want string }{
		"in other files":         {"put 1 base f", "put 1 staged g; git add g; put 9 edited g; echo x >new; echo x >a.log", "MM g\n?? new\n!! a.log\n+staged\n+edited"},
		"in the same file":       {"put 1 base f", "put 20 staged f; git add f; put 40 edited f", "MM f\n+staged\n+edited"},
		"intended to be added":   {"put 1 base f", "put 40 edited f; echo soon >new; git add -N new", "M f\n A new\n+edited\n+soon"},
		"merely touched":         {"put 1 base f", "touch -t 200001010000 f", ""},
		"in a file that moves":   {"git mv f moved", "put 40 edited f", "M moved\n+edited"},
		"a staged move":          {"put 1 base f", "git mv f moved", "R  f -> moved"},
		"a new file, alike":      {"echo same >new", "echo same >new", ""},
		"a folder becomes file":  {"git rm -qr dir; echo x >dir", "put 1 edited g", "M g\n+edited"},
		"sparse":                 {"put 1 base f; echo x >dir/new", "git sparse-checkout set --cone; put 40 edited f", "M f\n+edited"},
		"on the same line":       {"put 1 base f", "put 1 edited f", "conflict"},
		"a deleted file":         {"put 1 base f", "rm f", "conflict"},
		"an untracked file":      {"echo base >new", "echo mine >new", "conflict"},
		"an ignored file":        {"echo base >a.log; git add -f a.log", "echo mine >a.log", "conflict"},
		"ignored, in a folder":   {"git rm -qr dir; echo x >dir", "echo mine >dir/a.log", "conflict"},
		"ignored, as the folder": {"mkdir a.log; echo x >a.log/in; git add -f a.log", "echo mine >a.log", "conflict"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t)
			f.start("IW-1", "main", "echo own >own; save own;"+c.work)
			f.in("", c.base+"; save base")
			before := f.state("IW-1")
			if c.want == "conflict" {
				f.expect("sync", f.sync(Request{}), "sync_conflict")
				f.expect("the worktree", f.state("IW-1"), before)
				return
			}
			f.expect("sync", f.sync(Request{}), "ok")
			f.expect("commits", f.in("IW-1", "git log --format=%s -2"), "own\nbase")
			f.expect("edits", strings.TrimSpace(f.in("IW-1", edits)), c.want)
			f.expect("undo", f.undo(), "ok")
			f.expect("after undo", f.state("IW-1"), before)
		})
	}
}

func TestWhichCommitsAreAnIssuesOwn(t *testing.T) {
	t.Parallel()
	const squash = "git merge -q --squash IW-1 >/dev/null; save squashed;"
	const remove = "git worktree remove ../app-IW-1; git branch -qD IW-1;"
	for name, c := range map[string]struct{ script, outcome, history string }{
		"the parent is amended":         {"cd ../app-IW-1; put 1 other f; git commit -qam amended --amend", "ok ok", "child amended files"},
		"it has caught up by hand":      {"cd ../app-IW-1; put 5 x f; save more; git -C ../app-IW-2 rebase -q IW-1; put 5 y f; git commit -qam amended --amend", "ok ok", "child amended parent files"},
		"the parent is squashed":        {"(cd ../app-IW-1; put 1 later f; save later);" + squash, "landed ok", "child squashed files"},
		"and its lines are moved since": {squash + "sed -n 1p f >>g; put 1 1 f; save moved", "landed ok", "child moved squashed files"},
		"and is deleted without iw":     {squash + remove, "ok", "child squashed files"},
		"it is deleted, not landed":     {"put 1 x g; save base;" + remove, "no base", "child parent files"},
		"the parent is renamed":         {"cd ../app-IW-1; git branch -m better; put 1 other f; git commit -qam amended --amend", "ok ok", "child amended files"},
		"and then squashed":             {"cd ../app-IW-1; git branch -m better; put 1 later f; save later; cd ../app; git merge -q --squash better; save squashed", "landed ok", "child squashed files"},
		"the parent is fast-forwarded":  {"git merge -q IW-1; put 1 x g; save base", "landed ok", "child base parent files"},
		"the parent conflicts":          {"put 1 x f; save base", "sync_conflict ok", "child parent files"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t)
			f.start("IW-1", "main", "put 1 parent f; save parent")
			f.start("IW-2", "IW-1", "put 30 child f; save child")
			f.in("", c.script)
			f.expect("sync", f.sync(Request{}), c.outcome)
			f.expect("history", f.in("IW-2", "echo $(git log --format=%s)"), c.history+" Begin")
		})
	}
}

func TestCommitsThatWereTakenOffTheBaseAreKept(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.in("", "put 1 x f; save misplaced")
	f.start("IW-1", "main", "put 30 y f; save own")
	f.in("", "git reset -q --hard HEAD~; put 1 z g; save base")
	f.expect("sync", f.sync(Request{}), "ok")
	f.expect("history", f.in("IW-1", "git log --format=%s -3"), "own\nmisplaced\nbase")
}

func TestMergeRewritesNothingEvenAfterASquash(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.start("IW-1", "main", "put 1 parent f; save parent")
	f.start("IW-2", "IW-1", "put 30 child f; save child; git tag before")
	f.in("IW-1", "put 1 later f; save later")
	f.in("", "git merge -q --squash IW-1; save squashed")
	for _, text := range []string{"one", "two"} {
		f.in("", "put 1 "+text+" f; save")
		f.expect("sync", f.sync(Request{Merge: true}, "IW-2"), "ok")
		f.expect("its work", f.in("IW-2", "git merge-base --is-ancestor before HEAD; git diff -U0 main | grep '^[+][^+]'"), "+child")
	}
}

func TestWhatIsSkipped(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.start("IW-1", "main", "git bisect start")
	f.start("IW-2", "main", "git switch -q --detach")
	f.start("IW-3", "main", `echo '{"version":1,"stranger":true}' >"$(git rev-parse --git-dir)/iw/issue.json"`)
	f.start("IW-4", "main", `touch "$(git rev-parse --git-dir)/index.lock"`)
	f.start("IW-5", "main", `rm -r "$PWD"`)
	f.start("IW-6", "main", "")
	f.in("", "put 1 x f; save")
	f.expect("sync", f.sync(Request{}), "operation detached untrusted locked missing ok")
	f.expect("moved", f.in("", "git branch --format='%(refname:short)' --contains main"), "IW-6\nmain")
}

func TestADryRunForeseesAStackAndWritesNothing(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.start("IW-1", "main", "put 1 parent g; save parent")
	f.start("IW-2", "IW-1", "put 1 child f; save child")
	f.in("", "put 1 base f; save")
	const files = "find .git -type f | sort | xargs cksum"
	before := f.in("", files)
	f.expect("sync", f.dryRun(), "ok sync_conflict")
	f.expect("the repository", f.in("", files), before)
}

func TestUndoRefusesABranchThatHasMovedOn(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.start("IW-1", "main", "put 9 x g; save")
	f.start("IW-2", "main", "put 9 y g; save")
	f.in("", "put 1 x f; save")
	before := f.state("IW-2")
	f.sync(Request{})
	f.sync(Request{}) // moves nothing, so it is not the one to undo
	f.in("IW-1", "put 20 z g; save; git reflog expire --expire=now --all; git gc -q --prune=now")
	movedOn := f.state("IW-1")
	f.expect("undo", f.undo(), "branch_moved ok")
	f.expect("IW-1", f.state("IW-1"), movedOn)
	f.expect("IW-2", f.state("IW-2"), before)
}

func TestOnlyACommitThatTheBranchHeldIsSuperseded(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.in("", "git init -q --bare ../origin; git remote add origin ../origin; git push -q origin main")
	f.start("IW-1", "main", "put 9 x g; save; git push -q origin IW-1; put 20 x g; save")
	f.start("IW-2", "main", "put 9 x g; save theirs; git push -q origin IW-2; git reset -q --hard HEAD~; put 30 x g; save")
	for _, text := range []string{"one", "two"} {
		f.in("", "put 1 "+text+" f; save")
		f.expect("sync", f.sync(Request{}), "ok ok")
	}
	all, _ := f.Project().Checkouts(t.Context())
	f.expect("IW-1", all[0].Record.Superseded, f.in("", "git rev-parse origin/IW-1"))
	f.expect("IW-2", all[1].Record.Superseded, "")
}

func TestCommitsAreSignedAsTheirWorktreeAsks(t *testing.T) {
	if _, found := run.LookPath("ssh-keygen"); !found {
		t.Skip("ssh-keygen is missing")
	}
	f := newFixture(t)
	f.start("IW-1", "main", "put 9 x g; save")
	f.start("IW-2", "main", "put 9 y g; save")
	f.in("", "put 1 x f; save; git config gpg.format ssh; git config user.signingKey ~/key; git config commit.gpgSign true")
	before := f.state("IW-1")
	f.expect("a dry run without the key", f.dryRun(), "ok ok")
	f.expect("without the key", f.sync(Request{}), "failed failed")
	f.expect("the worktree", f.state("IW-1"), before)

	f.in("", "ssh-keygen -q -t ed25519 -N '' -f ~/key")
	const signatures = "echo $(for b in IW-1 IW-2; do git cat-file commit $b | grep -c ^gpgsig || true; done)"
	for _, c := range []struct{ settings, want string }{
		{"true", "1 1"},
		{"git config extensions.worktreeConfig true; git config --worktree commit.gpgSign false", "1 0"},
		{"git config commit.gpgSign false; git config --worktree commit.gpgSign true", "0 1"},
	} {
		f.in("IW-2", c.settings)
		for _, opts := range []Request{{}, {Merge: true}} {
			f.expect("sync", f.sync(opts), "ok ok")
			f.expect("after "+c.settings, f.in("", signatures), c.want)
			f.expect("undo", f.undo(), "ok ok")
		}
	}
}

func TestAParentInTheTrashNeedsNoBranch(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.start("IW-1", "main", "put 1 parent f; save parent")
	f.start("IW-2", "IW-1", "put 30 child f; save child")
	f.in("IW-1", "put 1 later f; save later")
	f.in("", "git merge -q --squash IW-1; save squashed")
	if _, err := remove.Remove(t.Context(), f.Project(), f.Caller(), remove.TargetOf(f.Checkout("IW-1")), remove.Options{Yes: true}); err != nil {
		t.Fatal(err)
	}
	f.in("", "git branch -qD IW-1")
	f.expect("sync", f.sync(Request{}), "ok")
	f.expect("history", f.in("IW-2", "echo $(git log --format=%s)"), "child squashed files Begin")
}

func TestAnEarlierBranchOfTheSameNameIsNoParent(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.start("IW-1", "main", "put 1 unrelated g; save unrelated; git branch -m better")
	f.in("", "git switch -qc IW-1; put 1 parent f; save parent; git switch -q main")
	f.start("IW-2", "IW-1", "put 30 child f; save child")
	f.in("", "git branch -qD IW-1; put 9 x g; save base")
	f.expect("sync", f.sync(Request{}, "IW-2"), "ok")
	f.expect("history", f.in("IW-2", "echo $(git log --format=%s)"), "child parent base files Begin")
}
