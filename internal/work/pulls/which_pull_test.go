package pulls

import (
	"testing"

	mock "github.com/iterative-works/iw/internal/apiclient/apitest"
	"github.com/iterative-works/iw/internal/apiclient/cache"
	"github.com/iterative-works/iw/internal/forge"
	"github.com/iterative-works/iw/internal/hosting"
	"github.com/iterative-works/iw/internal/work/remove"
	"github.com/iterative-works/iw/internal/work/rename"
)

func TestPullRequestFollowsARenamedBranch(t *testing.T) {
	t.Parallel()
	s := newScene(t, "")
	s.create("SHOP-1")
	s.Run(s.dir, "git", "branch", "-m", "SHOP-1-totals")
	s.Commit(s.dir, "more", "work")
	s.Sh("rm .git/iw/services.json")
	report := s.create(s.dir)
	mock.Equal(t, []any{report.Created, report.PR.Number, s.pushed()}, nil, []any{false, 1, s.tip("SHOP-1-totals")})
}

// openAs opens a pull request without iw.
func (s scene) openAs(branch string) {
	s.host.With(func(w *mock.World) {
		w.Pulls = append(w.Pulls, &mock.Pull{Number: len(w.Pulls) + 1, Branch: branch, Base: "main", State: forge.Open})
	})
}

func TestPullRequestIsTheOnePushedToAndNotTheOneBranchedFrom(t *testing.T) {
	t.Parallel()
	s := newScene(t, "")
	s.Run(s.dir, "git", "push", "-qu", "origin", "HEAD:totals")
	s.openAs("totals")
	s.Sh("git worktree add -q --track -b SHOP-2 ../app-SHOP-2 origin/totals")
	mock.Equal(t, []int{s.number("SHOP-1"), s.number("SHOP-2")}, nil, []int{1, 0})
}

func TestNewBranchDoesNotGetAnOldPullRequestOfItsName(t *testing.T) {
	t.Parallel()
	for _, method := range []forge.Method{forge.Squash, forge.MergeCommit} {
		s := newScene(t, "")
		s.create("SHOP-1")
		_, err := Merge(t.Context(), s.Project(), s.Caller(), remove.TargetOf(s.Checkout("SHOP-1")), MergeRequest{Method: method})
		s.must(err)
		s.Sh("git merge -q --ff-only origin/main; git push -q origin :SHOP-1")
		s.Commit(s.AddCheckout("SHOP-1"), "again", "work")
		mock.Equal(t, []int{s.number("SHOP-1"), len(cache.Read(s.Project().Repo).Pulls)}, nil, []int{0, 0})
		mock.Equal(t, s.create("SHOP-1").PR.Number, nil, 2)
	}
}

func TestPullRequestThatAColleagueFinishedIsFound(t *testing.T) {
	t.Parallel()
	for script, wantLanded := range map[string]bool{"git commit -q --allow-empty -m more": true, "git commit -q --amend -m replaced": false} {
		s := newScene(t, "")
		s.create("SHOP-1")
		s.asColleague("SHOP-1", script+"; git push -qf")
		s.number("SHOP-1")
		s.host.With(func(w *mock.World) { w.Pull(1).State = forge.Merged })
		number := s.number("SHOP-1")
		_, landed := cache.Read(s.Project().Repo).MergedAt("SHOP-1", s.tip("SHOP-1"))
		mock.Equal(t, []any{number, landed}, nil, []any{1, wantLanded})
	}
}

func TestCopyOfAPullRequestIsPushedBackUnlessItIsFromAFork(t *testing.T) {
	t.Parallel()
	s := newScene(t, "")
	s.Sh("git push -q origin SHOP-1:totals; git config branch.SHOP-1.remote origin; git config branch.SHOP-1.merge refs/pull/1/head")
	s.openAs("totals")
	s.Commit(s.dir, "typo", "fixed")
	mock.Equal(t, []any{s.create("SHOP-1").Created, s.pull(1).Head, s.pushed()}, nil, []any{false, s.tip("SHOP-1"), ""})

	s.host.With(func(w *mock.World) { w.Pull(1).Fork = true })
	_, err := s.tryCreate("SHOP-1")
	s.fails(err, CodePushRefused, "fork")
}

func TestStackOfPullRequestsOutlastsARenameOfTheParent(t *testing.T) {
	t.Parallel()
	s := newScene(t, "")
	s.create("SHOP-1")
	s.Commit(s.Stack("SHOP-2", "SHOP-1"), "child", "work")
	s.create("SHOP-2")
	_, err := rename.Rename(t.Context(), s.Project(), s.Caller(), s.Checkout("SHOP-1"), "totals")
	s.must(err)
	s.Commit(s.Stack("SHOP-3", "totals"), "later", "work")
	s.Commit(s.dir, "more", "work")
	mock.Equal(t, []bool{s.create("totals").Created, s.create("SHOP-2").Created, s.create("SHOP-3").Created}, nil, []bool{false, false, true})
	s.host.With(func(w *mock.World) {
		mock.Equal(t, []string{w.Pulls[0].Branch, w.Pulls[1].Base, w.Pulls[2].Base}, nil, []string{"SHOP-1", "SHOP-1", "SHOP-1"})
	})
	mock.Equal(t, s.pushed(), nil, s.tip("totals"))
}

// iw run asks about all its issues at once, while it merges and removes one of them.
func TestBranchThatHasGoneDoesNotHideTheOthersPullRequests(t *testing.T) {
	t.Parallel()
	s := newScene(t, "")
	s.create("SHOP-1")
	s.Commit(s.AddCheckout("SHOP-2"), "other", "work")
	s.create("SHOP-2")
	gone := s.Checkout("SHOP-1")
	_, err := Merge(t.Context(), s.Project(), s.Caller(), remove.TargetOf(gone), MergeRequest{Method: forge.Squash})
	s.must(err)
	host, err := hosting.ConnectForge(t.Context(), s.Project(), s.Caller())
	s.must(err)
	found, err := host.Renew(t.Context(), gone, s.Checkout("SHOP-2"))
	mock.Equal(t, found["SHOP-2"].Number, err, 2)
}
