package sync

import (
	"strings"
	"testing"

	"github.com/iterative-works/iw/internal/event"
	"github.com/iterative-works/iw/internal/op/optest"
	"github.com/iterative-works/iw/internal/project"
)

// withSubmodule adds the submodule lib to main. "bump TEXT" then moves it to a new commit.
const (
	withSubmodule = `git init -q ../lib; (cd ../lib; seq 9 >f; seq 9 >g; save v1)
		git -c protocol.file.allow=always submodule -q add ../lib lib; save lib;`
	initSubmodules = "git -c protocol.file.allow=always submodule -q update --init --recursive;"
	bump           = `bump() { (cd ../lib; put 1 "$1" f; save "$1"); git -C lib pull -q ../../lib; save "$1"; };`
)

func TestTheResultIsGits(t *testing.T) {
	t.Parallel()
	const (
		driver      = "echo 'f merge=custom' >.gitattributes; git config merge.custom.driver './merge.sh %A';"
		writeDriver = `printf '#!/bin/sh\necho merged >$1\n' >merge.sh; chmod +x merge.sh;`
	)
	for name, c := range map[string]struct{ setup, own, base, want string }{
		"the base gains a union":           {"", "put 1 own f", "echo 'f merge=union' >.gitattributes; put 1 base f", "base own"},
		"in a folder":                      {"", "put 1 own dir/h", "echo 'h merge=union' >dir/.gitattributes; put 1 base dir/h", "1 2"},
		"the base forbids merging":         {"", "put 9 own f", "echo 'f -merge' >.gitattributes; put 1 base f", "conflict"},
		"the base drops a union":           {"echo 'f merge=union' >.gitattributes; save", "put 1 own f", "rm .gitattributes; put 1 base f", "conflict"},
		"a later own commit has the union": {"", "put 1 own f; save; echo 'f merge=union' >.gitattributes", "put 1 base f", "conflict"},
		"the base gains a driver":          {"", "put 1 own f", driver + writeDriver + "put 1 base f", "merged"},
		"the driver is an ignored file":    {driver + "echo merge.sh >>.gitignore; save", writeDriver + "put 1 own f", "put 1 base f", "merged"},
		"the driver refuses":               {"echo 'f merge=no' >.gitattributes; git config merge.no.driver false; save", "put 9 own f", "put 1 base f", "conflict"},
		"renormalized line endings": {"git config merge.renormalize true; sed 's/$/\r/' f >crlf; mv crlf f; save", "put 2 'own\r' f",
			"echo 'f text' >.gitattributes; git add --renormalize .", "1 own"},
		"another default driver": {"git config merge.default binary", "put 9 own f", "put 1 base f", "conflict"},
		"a strategy that drops":  {"git config pull.twohead ours", "put 2 own f", "put 9 base f", "1 own"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t)
			f.in("", c.setup)
			f.start("IW-1", "main", c.own+"; save own")
			f.in("", c.base+"; save base")
			before := f.state("IW-1")
			if c.want == "conflict" {
				f.expect("sync", f.sync(Request{}), "sync_conflict")
				f.expect("the files", strings.Join(f.results[0].Sync.Conflicts, " "), "f")
				f.expect("the worktree", f.state("IW-1"), before)
				return
			}
			f.expect("sync", f.sync(Request{}), "ok")
			f.expect("f", f.in("IW-1", "echo $(head -n2 f); git status --porcelain"), c.want)
		})
	}
}

func TestTheWorktreesSettingsApplyAndReachNothingElse(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.start("IW-1", "main", "put 9 one g; save one; git branch marker; git notes add -m noted; put 20 two g; save two")
	f.in("", `put 1 base f; save base; git config rebase.updateRefs true; git config notes.rewriteRef refs/notes/commits
		git config -f .git/work i18n.commitEncoding ISO-8859-2; git config "includeIf.gitdir:$PWD/.git/worktrees/.path" work
		mkdir -p .git/hooks; printf '#!/bin/sh\nexit 1\n' >.git/hooks/pre-rebase; chmod +x .git/hooks/pre-rebase`)
	marker := f.in("", "git rev-parse marker")
	f.expect("sync", f.sync(Request{}), "ok")
	f.expect("encoding and note", f.in("IW-1", "git log -1 --format=%e; git notes show HEAD~"), "ISO-8859-2\nnoted")
	f.expect("the other branch", f.in("", "git rev-parse marker"), marker)
	f.expect("refs", f.in("", "echo $(git for-each-ref --format='%(refname:short)')"), "IW-1 main marker notes/commits")
}

func TestAConflictOverARenamedFolderIsAConflict(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.start("IW-1", "main", "echo own >dir/g; save own")
	f.in("", "git mv dir/h moved; save base")
	f.expect("a rebase", f.sync(Request{}), "sync_conflict")
	f.expect("the files", strings.Join(f.results[0].Sync.Conflicts, " "), "dir/g")
	f.expect("a merge", f.sync(Request{Merge: true}), "sync_conflict")
}

func TestBothSidesMoveASubmoduleForward(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.in("", withSubmodule)
	f.start("IW-1", "main", initSubmodules)
	f.in("", bump+"bump v2")
	f.in("IW-1", bump+"bump v3")
	f.expect("sync", f.sync(Request{}), "ok")
	f.expect("lib", f.in("IW-1", "git log --format=%s -2; head -n1 lib/f; git status --porcelain"), "v3\nv2\nv3")
}

func TestACommitIsDroppedOnlyIfTheBaseHasItsChange(t *testing.T) {
	t.Parallel()
	const pick = "put 1 x g; save base; git cherry-pick IW-1~ >/dev/null;"
	for name, c := range map[string]struct{ base, history, dropped string }{
		"copied":              {pick, "second", "first"},
		"copied and changed":  {pick + "put 1 later f; save later", "second", "first"},
		"copied and reverted": {pick + "git revert --no-edit HEAD", "second first", ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t)
			f.start("IW-1", "main", "put 1 first f; save first; put 30 second f; save second")
			f.in("", c.base)
			f.expect("sync", f.sync(Request{}), "ok")
			f.expect("history", f.in("IW-1", "echo $(git log --format=%s main..)"), c.history)
			_, dropped, _ := strings.Cut(strings.Join(f.results[0].Dropped, ""), " ")
			f.expect("dropped", dropped, c.dropped)
		})
	}
}

func TestACommitWhoseSubjectGitCleansUpIsNotCalledDropped(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.start("IW-1", "main", "put 1 first f; git commit -qam '#12 fix' -m body; git config commit.cleanup strip")
	f.in("", "put 1 x g; save base")
	f.expect("sync", f.sync(Request{}), "ok")
	f.expect("commits", f.in("IW-1", "git rev-list --count main.."), "1")
	f.expect("dropped", strings.Join(f.results[0].Dropped, ""), "")
}

func TestAMergeCommitsOwnChangesAreNotFlattenedAway(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.start("IW-1", "main", "put 1 own g; save own")
	f.in("", "put 1 one f; save one")
	f.in("IW-1", "git merge -q --no-commit main; echo x >extra; save merged")
	f.in("", "put 1 two f; save two")
	f.expect("rebase", f.sync(Request{}), "sync_conflict")
	f.expect("merge", f.sync(Request{Merge: true}), "ok")
}

func TestAGuessedBaseNeedsTheIssuesName(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.Commit(f.AddCheckout("release"), "backport", "x")
	f.in("", "put 1 x f; save unreleased")
	from := f.in("release", "git rev-parse HEAD")
	f.expect("all", f.sync(Request{}), "no base")
	f.expect("by name", f.sync(Request{}, "release"), "ok")
	want := event.Synced{Key: "release", Base: "main", From: from, To: f.in("release", "git rev-parse HEAD")}
	if got := optest.Events[event.Synced](f.User); len(got) != 1 || got[0] != want {
		t.Errorf("got %v, want %v", got, want)
	}
	f.in("", "put 1 y f; save")
	f.expect("all, afterwards", f.sync(Request{}), "ok")
}

func TestAHistoryThatDoesNotReachTheBaseIsRefused(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.start("IW-1", "main", "put 1 own g; save own")
	f.in("", "put 1 x f; save; git rev-parse main IW-1 >.git/shallow")
	before := f.state("IW-1")
	f.expect("sync", f.sync(Request{}), string(project.CodeBadBase))
	f.expect("the worktree", f.state("IW-1"), before)
}

func TestARemoteThatDoesNotAnswer(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.in("", "git init -q --bare ../origin; git remote add origin ../origin; git push -qu origin main; rm -r ../origin")
	f.start("IW-1", "main", "")
	f.expect("if it must", f.sync(Request{MustFetch: true}), "fetch_failed")
	f.expect("as a rule", f.sync(Request{}), "ok")
	if warnings := f.User.Warnings(); !strings.Contains(warnings, "Could not fetch origin") {
		t.Error(warnings)
	}
}

func TestABranchThatIsBehindItsRemoteIsMentioned(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.in("", "git init -q --bare ../origin; git remote add origin ../origin; git push -q origin main")
	f.start("IW-1", "main", "put 9 x g; save; git push -q origin IW-1; git commit -q --amend -m reworded")
	f.start("IW-2", "main", `put 9 y g; save; git push -q origin "$(git commit-tree -p HEAD -m theirs HEAD^{tree})":refs/heads/IW-2`)
	f.expect("sync", f.sync(Request{}), "ok ok")
	if warnings := f.User.Warnings(); !strings.Contains(warnings, "behind origin/IW-2") || strings.Contains(warnings, "IW-1") {
		t.Error(warnings)
	}
}
