package project_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/project/projecttest"
)

// verbs are for the scripts below. "on KEY" goes to an issue's worktree, and "on" to the main checkout.
const verbs = `
main=$PWD
on() { cd "$main${1:+-$1}"; }
add() { echo "${2:-$1}" >"$1"; git add "$1"; git commit -qm "$1"; }
amend() { echo "$2" >"$1"; git commit -qam "$2" --amend; }
squash() { on; git merge -q --squash "$1" >/dev/null; git commit -qm "all of $1"; }
`

// describe is the destination of an issue, and the subjects of the commits that count as its own.
func describe(t *testing.T, f *projecttest.Fixture, key string) string {
	issue := f.Checkout(key)
	tip := f.Sh("git rev-parse " + key)
	bases := f.Project().Bases()
	base, err := bases.Destination(t.Context(), issue, tip)
	if err == nil {
		err = bases.Require(t.Context(), issue, tip, base)
	}
	if fault.Is(err, project.CodeBadBase) {
		t.Log(err)
		return "unknown"
	}
	if err != nil {
		t.Fatal(err)
	}
	name := base.Name()
	if base.Ref == "" {
		name = "a commit"
	}
	if base.Guessed {
		name += "?"
	}
	own := f.Sh(fmt.Sprintf("echo $(git log --reverse --format=%%s %s --not %s %s)", tip, base.Commit, base.ForkPoint))
	return fmt.Sprintf("%s: %s (%d kept)", name, own, len(base.Kept))
}

func TestOnlyProvenCommitsAreLeftOut(t *testing.T) {
	t.Parallel()
	const reset = "on IW-2; git reset -q --hard HEAD~;"
	for name, c := range map[string]struct{ script, want string }{
		"nothing has changed":            {"", "IW-2: own (0 kept)"},
		"the parent is reset":            {reset, "IW-2: second own (1 kept)"},
		"and goes on":                    {reset + "add other", "IW-2: second own (1 kept)"},
		"and is squashed":                {reset + "squash IW-2", "main: second own (1 kept)"},
		"and the commit lands by itself": {reset + "squash IW-2; git cherry-pick IW-3~", "main: own (0 kept)"},
		"it takes the child and resets":  {"on IW-2; git merge -q IW-3; git reset -q --hard HEAD~", "IW-2: own (0 kept)"},
		"it is amended and squashed":     {"on IW-2; amend second other; squash IW-2", "main: own (0 kept)"},
		"it drops its own parent":        {"on IW-2; git rebase -q --onto main IW-1", "IW-2: foot first second own (1 kept)"},
		"it follows an amended parent":   {"on IW-1; amend foot other; on IW-2; git rebase -q --onto IW-1 HEAD~2", "IW-2: own (0 kept)"},
		"it is deleted":                  {"git worktree remove ../app-IW-2; git branch -qD IW-2", "main?: foot first second own (3 kept)"},
		"it is squashed and deleted":     {"squash IW-2; git worktree remove ../app-IW-2; git branch -qD IW-2", "main: own (0 kept)"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := projecttest.New(t, "")
			f.Commit(f.Stack("IW-1", "main"), "foot", "text")
			parent := f.Stack("IW-2", "IW-1")
			f.Commit(parent, "first", "text")
			f.Commit(parent, "second", "text")
			f.Commit(f.Stack("IW-3", "IW-2"), "own", "text")
			f.Sh(verbs + c.script)
			if got := describe(t, f, "IW-3"); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestTheBaseIsKnownOrSaidNotToBe(t *testing.T) {
	t.Parallel()
	const (
		main    = "refs/heads/main"
		release = "refs/remotes/origin/release"
		rename  = "git -C ../origin branch -m main trunk;"
		deleted = "git -C ../origin branch -qD release;"
	)
	for name, c := range map[string]struct {
		// The issue starts at the revision start, and its record names base.
		start, base, script, want string
	}{
		"the default branch":           {"main", main, "", "main: own (0 kept)"},
		"renamed on the remote":        {"main", main, rename, "unknown"},
		"and here too":                 {"main", main, rename + "git fetch -qp; git branch -m main trunk; git branch -qu origin/trunk", "trunk: own (0 kept)"},
		"a remote's branch":            {release, release, "", "origin/release: own (0 kept)"},
		"deleted there":                {release, release, deleted, "unknown"},
		"squashed and deleted there":   {release, release, "squash origin/release;" + deleted, "main: own (0 kept)"},
		"forced back there":            {release, release, "git -C ../origin branch -f release main", "origin/release: backport own (1 kept)"},
		"rebased there":                {release, release, "add new; git switch -qd origin/release; git rebase -q main; git push -qf origin HEAD:release", "origin/release: own (0 kept)"},
		"a commit of the default":      {"main", "", "add new", "main: own (0 kept)"},
		"a commit of another branch":   {release, "", "", "a commit: own (0 kept)"},
		"no record":                    {"main", main, "rm .git/worktrees/*/iw/issue.json", "main?: own (0 kept)"},
		"an unrelated history":         {"main", main, "on IW-1; git reset -q $(git commit-tree -m root HEAD^{tree})", "unknown"},
		"an upstream fetched in depth": {"main", main, "git push -q origin $(git commit-tree -p main -m new main^{tree}):main; git fetch -q --depth=1 origin main", "unknown"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := projecttest.New(t, "")
			f.Sh(verbs + `git init -q --bare ../origin; git remote add origin "file://$PWD/../origin"; git push -qu origin main
				git switch -qd; add backport; git push -q origin HEAD:refs/heads/release; git switch -q main
				git worktree add -q --no-track -b IW-1 ../app-IW-1 ` + c.start + "; on IW-1; add own")
			err := f.Checkout("IW-1").Amend(func(record *project.Record) {
				*record = project.Record{Key: "IW-1", MadeByStart: true, Base: c.base, BaseCommit: f.Sh("git rev-parse IW-1~")}
			})
			if err != nil {
				t.Fatal(err)
			}
			f.Sh(verbs + c.script)
			wanted := []git.Upstream{{Remote: "origin", Ref: git.Heads + strings.TrimPrefix(git.ShortName(c.start), "origin/")}}
			if _, err := f.Project().Repo.Network().FetchAll(t.Context(), time.Minute, "origin", wanted); err != nil {
				t.Fatal(err)
			}
			if got := describe(t, f, "IW-1"); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}
