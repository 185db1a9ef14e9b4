package source_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/project/projecttest"
	"github.com/iterative-works/iw/internal/work/source"
)

// withRemotes has origin and fork, neither of them fetched. Both have the branch
// shared. Origin also has develop and pull request 9, one commit ahead of main.
func withRemotes(t *testing.T) (f *projecttest.Fixture, ahead string) {
	f = projecttest.New(t, "")
	t.Setenv("IW_NO_FETCH", "")
	ahead = f.Sh(`
for remote in origin fork; do
	git clone -q --bare . ../$remote.git
	git -C ../$remote.git branch shared
	git remote add $remote "$PWD/../$remote.git"
done
cd ../origin.git
ahead=$(git commit-tree -m ahead -p main main^{tree})
git update-ref refs/heads/develop $ahead
git update-ref refs/pull/9/head $ahead
echo $ahead`)
	return f, ahead
}

func find(t *testing.T, f *projecttest.Fixture, req source.Request, noFetch bool) (*source.Source, error) {
	return source.NewFinder(f.Project().Repo, f.Caller(), noFetch).Find(t.Context(), req)
}

func fetched(t *testing.T, f *projecttest.Fixture, req source.Request) *source.Source {
	t.Helper()
	found, err := find(t, f, req, false)
	if err != nil {
		t.Fatal(err)
	}
	if err := found.Fetch.Run(t.Context()); err != nil {
		t.Fatal(err)
	}
	return found
}

func TestFindChoosesAndWritesNothing(t *testing.T) {
	f, _ := withRemotes(t)
	f.Sh("git branch mine")
	const state = "git for-each-ref; git count-objects -v"
	before := f.Sh(state)
	for _, c := range []struct {
		name    string
		req     source.Request
		noFetch bool
		// step is how the plan's line about the branch begins.
		step string
		code fault.Code
	}{
		{name: "local branch", req: source.Request{Branch: "mine", DefaultBase: "develop"}, step: "use the existing branch 'mine'"},
		{name: "local branch, unknown base", req: source.Request{Branch: "mine", Base: "nowhere"}, code: "invalid_base"},
		{name: "local branch as its own base", req: source.Request{Branch: "mine", Base: "mine"}, code: "invalid_base"},
		{name: "remote branch", req: source.Request{Branch: "develop"}, step: "fetch refs/heads/develop from origin"},
		{name: "remote branch, offline", req: source.Request{Branch: "develop"}, noFetch: true, step: "create branch 'develop' at"},
		{name: "default base on a remote", req: source.Request{Branch: "new", DefaultBase: "develop"}, step: "fetch origin/develop"},
		{name: "flag over default base", req: source.Request{Branch: "new", Base: "mine", DefaultBase: "develop"}, step: "create branch 'new' at"},
		{name: "base picks the remote", req: source.Request{Branch: "shared", Base: "fork/shared"}, step: "fetch refs/heads/shared from fork"},
		{name: "pull request", req: source.Request{Branch: "PR-9", PullRequest: 9}, step: "fetch refs/pull/9/head from origin"},
		{name: "several remotes", req: source.Request{Branch: "shared"}, code: "remote_ambiguous"},
		{name: "remote's name as a branch", req: source.Request{Branch: "origin/develop"}, code: "invalid_branch"},
		{name: "unknown base", req: source.Request{Branch: "new", Base: "nowhere"}, code: "invalid_base"},
		{name: "unfetched base, offline", req: source.Request{Branch: "new", Base: "origin/develop"}, noFetch: true, code: "fetch_failed"},
		{name: "unknown pull request", req: source.Request{Branch: "PR-8", PullRequest: 8}, code: "pull_request_not_found"},
	} {
		found, err := find(t, f, c.req, c.noFetch)
		if err != nil || c.code != "" {
			if c.code == "" || !fault.Is(err, c.code) {
				t.Errorf("%s: got %v, want code %q", c.name, err, c.code)
			}
			continue
		}
		steps := slices.Concat(found.Fetch.Lines(), found.BranchStep())
		if len(steps) != 1 || !strings.HasPrefix(steps[0], c.step) {
			t.Errorf("%s: got %q, want %q", c.name, steps, c.step)
		}
	}
	if after := f.Sh(state); after != before {
		t.Errorf("the repository went from\n%s\nto\n%s", before, after)
	}
}

func TestUserChoosesAmongRemotes(t *testing.T) {
	f, _ := withRemotes(t)
	f.User.Present = true
	f.User.Answers = []string{"fork"}
	if found := fetched(t, f, source.Request{Branch: "shared"}); found.Track.Remote != "fork" {
		t.Errorf("it tracks %+v", found.Track)
	}
}

func TestFetchSettlesTheCommitAndTheBase(t *testing.T) {
	f, ahead := withRemotes(t)
	found := fetched(t, f, source.Request{Branch: "new", Base: "origin/develop"})
	if found.Commit != ahead || found.BaseCommit != ahead || found.Base != "refs/remotes/origin/develop" {
		t.Errorf("got %+v, want origin/develop at %s", found.NewWorktree, ahead)
	}
}

func TestPullRequestsBranchCatchesUpButDropsNothing(t *testing.T) {
	f, ahead := withRemotes(t)
	f.Sh("git branch PR-9")
	req := source.Request{Branch: "PR-9", PullRequest: 9}
	if found := fetched(t, f, req); found.Commit != ahead || !found.Untrusted {
		t.Errorf("got %+v, want %s, untrusted", found.NewWorktree, ahead)
	}

	own := f.Sh("git branch -f PR-9 $(git commit-tree -m own -p main main^{tree}); git rev-parse PR-9")
	if found := fetched(t, f, req); found.Commit != own || f.Sh("git rev-parse PR-9") != own {
		t.Errorf("the branch has lost %s: %+v", own, found.NewWorktree)
	}
}

func TestPullRequestsBranchFollowsAForcePushUnlessTheUserHasCommitted(t *testing.T) {
	f, ahead := withRemotes(t)
	f.Sh(`git branch PR-9 $(git commit-tree -m old -p main main^{tree})
		git config branch.PR-9.remote origin; git config branch.PR-9.merge refs/pull/9/head`)
	req := source.Request{Branch: "PR-9", PullRequest: 9}
	if found := fetched(t, f, req); found.Commit != ahead {
		t.Errorf("got %+v, want %s", found.NewWorktree, ahead)
	}
	own := f.Sh("git switch -q PR-9; git commit -q --amend --allow-empty -m mine; git switch -q main; git rev-parse PR-9")
	if found := fetched(t, f, req); found.Commit != own || !strings.Contains(f.User.Warnings(), "git reset --hard "+ahead[:12]) {
		t.Errorf("got %+v, and the warnings %s", found.NewWorktree, f.User.Warnings())
	}
}

func TestAGivenBaseCountsForABranchThatExists(t *testing.T) {
	f, _ := withRemotes(t)
	fork := f.Sh("git branch mine; git branch release $(git commit-tree -m later -p main main^{tree}); git rev-parse main")
	for _, c := range []struct{ branch, base, want string }{
		{"mine", "release", "refs/heads/release"},
		{"mine", "origin/develop", "refs/remotes/origin/develop"},
		{"mine", "release~0", ""},
		{"develop", "release", "refs/heads/release"},
	} {
		found := fetched(t, f, source.Request{Branch: c.branch, Base: c.base})
		if found.Base != c.want || found.BaseCommit != fork {
			t.Errorf("%s from %s: got %+v, want %q at %s", c.branch, c.base, found.NewWorktree, c.want, fork)
		}
	}
	if found := fetched(t, f, source.Request{Branch: "shared", Base: "fork/shared"}); found.Base+found.BaseCommit != "" {
		t.Errorf("a choice of remote became the base: %+v", found.NewWorktree)
	}
}

func TestABranchThatIsBehindItsRemoteIsMentioned(t *testing.T) {
	f, _ := withRemotes(t)
	f.Sh("git fetch -q origin; git branch develop; git branch shared")
	fetched(t, f, source.Request{Branch: "shared"})
	fetched(t, f, source.Request{Branch: "develop"})
	if said := f.User.Warnings(); !strings.HasPrefix(said, "Branch 'develop' is 1 commit behind origin/develop") {
		t.Errorf("said %q", said)
	}
}
