package pulls

import (
	"context"
	"strings"
	"testing"
	"time"

	mock "github.com/iterative-works/iw/internal/apiclient/apitest"
	"github.com/iterative-works/iw/internal/apiclient/cache"
	"github.com/iterative-works/iw/internal/forge"
	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/work/sync"
)

func TestCreateOpensOnceAndThenPushes(t *testing.T) {
	t.Parallel()
	s := newScene(t, "")
	dry, err := Create(plan.DryRun(t.Context()), s.Project(), s.Caller(), s.Checkout("SHOP-1"), CreateRequest{})
	mock.Equal(t, dry.Plan, err, []string{"push 'SHOP-1' to origin", "open a pull request into main: Totals are a cent off"})
	mock.Equal(t, s.pushed()+s.Sh("find .git -name services.json"), nil, "")

	s.Write(s.dir+"/notes", "unsaved")
	report := s.create("SHOP-1")
	pull := s.pull(1)
	mock.Equal(t, []any{report.Created, pull.Title, pull.Body, pull.Base}, nil, []any{true, "Totals are a cent off", "Closes #1", "main"})
	if warned := s.User.Warnings(); !strings.Contains(warned, "stays behind") || !strings.Contains(warned, "notes") {
		t.Errorf("the warnings are %q", warned)
	}

	s.Commit(s.dir, "total", "0.30")
	report = s.create("SHOP-1")
	mock.Equal(t, []any{report.Created, report.Pushed, report.Forced, s.pushed()}, nil, []any{false, true, false, s.tip("SHOP-1")})
	mock.Equal(t, s.create("SHOP-1").Pushed, nil, false)
}

func TestCreateForcesOnlyOverWhatTheBranchHasHeld(t *testing.T) {
	t.Parallel()
	s := newScene(t, "")
	s.create("SHOP-1")
	s.Run(s.dir, "git", "commit", "-q", "--amend", "-m", "Reworded")
	mock.Equal(t, s.create("SHOP-1").Forced, nil, true)

	theirs := s.Sh(`c=$(git -C ../origin.git commit-tree -m Theirs -p SHOP-1 'SHOP-1^{tree}'); git -C ../origin.git update-ref refs/heads/SHOP-1 $c; echo $c`)
	s.Run(s.dir, "git", "commit", "-q", "--amend", "-m", "Reworded again")
	for _, before := range []string{"true", "git fetch -q"} {
		s.Sh(before)
		_, err := s.tryCreate("SHOP-1")
		s.fails(err, CodePushRefused, "never had")
		mock.Equal(t, s.pushed(), nil, theirs)
	}
}

func TestSyncRenewsTheCacheAndCreateThenForces(t *testing.T) {
	t.Parallel()
	s := newScene(t, "")
	s.create("SHOP-1")
	s.setCheck(forge.Failed)
	s.Commit(s.Main, "other", "work")
	_, err := sync.Sync(t.Context(), s.Project(), s.Caller(), s.Checkout("SHOP-1"), sync.Request{})
	mock.Equal(t, cache.Read(s.Project().Repo).Pulls["SHOP-1"].Checks, err, forge.Failed)
	mock.Equal(t, []any{s.create("SHOP-1").Forced, s.pushed()}, nil, []any{true, s.tip("SHOP-1")})
}

func TestLeaseHoldsAgainstAPushAfterThePlan(t *testing.T) {
	t.Parallel()
	s := newScene(t, "")
	s.create("SHOP-1")
	s.Run(s.dir, "git", "commit", "-q", "--amend", "-m", "Reworded")
	subject, err := look(t.Context(), s.Project(), s.Caller(), s.Checkout("SHOP-1"))
	s.must(err)
	push, err := (&creation{subject: subject}).planPush(t.Context())
	s.must(err)
	s.Sh("git -C ../origin.git update-ref refs/heads/SHOP-1 main")
	s.fails(push.Run(t.Context()), CodePushRefused, "not pushed")
	mock.Equal(t, s.pushed(), nil, s.tip("main"))
}

func TestCheckComesBeforeThePush(t *testing.T) {
	t.Parallel()
	s := newScene(t, `hooks.check = ["test -e ../fixed", "git commit -q --allow-empty -m Format"]`)
	_, err := s.tryCreate("SHOP-1")
	s.fails(err, "check_failed", "")
	mock.Equal(t, s.pushed(), nil, "")
	s.Sh("touch ../fixed")
	s.create("SHOP-1")
	mock.Equal(t, s.Sh("git log -1 --format=%s "+s.pushed()), nil, "Format")
}

func TestStackedIssueTargetsItsParentUntilThatLands(t *testing.T) {
	t.Parallel()
	s := newScene(t, "")
	s.stack()
	_, err := s.tryCreate("SHOP-2")
	s.fails(err, project.CodeBadBase, "iw pr create SHOP-1")
	s.create("SHOP-1")
	s.create("SHOP-2")
	// The tracker has no SHOP-2, so there is nothing to close.
	mock.Equal(t, []string{s.pull(2).Base, s.pull(2).Title, s.pull(2).Body}, nil, []string{"SHOP-1", "tax", ""})
	s.fails(s.merge("SHOP-2", MergeRequest{}), CodeUnconfirmed, "the branch of SHOP-1")

	s.must(s.merge("SHOP-1", MergeRequest{}))
	s.fails(s.merge("SHOP-2", MergeRequest{}), CodeNotReady, "still goes into SHOP-1")
	s.Commit(s.Checkout("SHOP-2").Dir, "more", "work")
	dry, err := Create(plan.DryRun(t.Context()), s.Project(), s.Caller(), s.Checkout("SHOP-2"), CreateRequest{})
	mock.Equal(t, dry.Plan, err, []string{"point pull request #2 at main", "push 'SHOP-2' to origin"})
	s.create("SHOP-2")
	mock.Equal(t, s.pull(2).Base, nil, "main")
}

func TestCreateWarnsOfCommitsThatAreNotTheIssues(t *testing.T) {
	t.Parallel()
	s := newScene(t, "")
	warnings := func(name string) string {
		before := s.User.Warnings()
		s.create(name)
		return strings.TrimPrefix(s.User.Warnings(), before)
	}
	s.create("SHOP-1")
	s.Commit(s.dir, "total", "0.30")
	s.stack()
	if got := warnings("SHOP-2"); !strings.Contains(got, "lacks 1 commit(s)") || !strings.Contains(got, "iw pr create SHOP-1") {
		t.Errorf("with an unpushed parent: %q", got)
	}
	if got := warnings("SHOP-1") + warnings("SHOP-2"); got != "" {
		t.Errorf("with a pushed one: %q", got)
	}

	s.must(s.merge("SHOP-1", MergeRequest{Keep: true}))
	merged := s.tip("SHOP-1")
	s.Commit(s.dir, "later", "work")
	if got := warnings("SHOP-1"); !strings.Contains(got, "rebase --onto origin/main "+short(merged)) {
		t.Errorf("after its own squash: %q", got)
	}
}

func TestDefaultBody(t *testing.T) {
	t.Parallel()
	s := newScene(t, "")
	s.Run(s.dir, "git", "commit", "-q", "--allow-empty", "-m", "Round once", "-m", "It rounded twice.\n/merge")
	s.create("SHOP-1")
	mock.Equal(t, s.pull(1).Body, nil, "**total**\n\n**Round once**\n\nIt rounded twice.\n\\/merge\n\nCloses #1")

	s.host.With(func(w *mock.World) { w.Pull(1).State = forge.Closed })
	s.Commit(s.Main, ".gitea/PULL_REQUEST_TEMPLATE.md", "- [ ] tested\n")
	s.create("SHOP-1")
	mock.Equal(t, s.pull(2).Body, nil, "- [ ] tested\n\nCloses #1")
}

func TestGivenTextNeverReplacesAnEditedBody(t *testing.T) {
	t.Parallel()
	s := newScene(t, "")
	s.createWith(CreateRequest{Title: "Mine", Body: "Unlike #12", Reviewers: []string{mock.Colleague}})
	pull := s.pull(1)
	mock.Equal(t, []any{pull.Title, pull.Body, pull.Reviewers}, nil, []any{"Mine", "Unlike #12\n\nCloses #1", []string{mock.Colleague}})
	s.createWith(CreateRequest{Body: "Part of #1"})
	mock.Equal(t, s.pull(1).Body, nil, "Part of #1")

	s.host.With(func(w *mock.World) { w.Pull(1).Body = "Edited" })
	s.createWith(CreateRequest{Title: "Another", Body: "Third"})
	mock.Equal(t, []any{s.pull(1).Title, s.pull(1).Body, strings.Contains(s.User.Warnings(), "stays as it is")}, nil, []any{"Another", "Edited", true})
}

func TestAnAgentsSummaryGivesNoCommandAndClosesTheIssue(t *testing.T) {
	t.Parallel()
	s := newScene(t, "")
	s.createWith(CreateRequest{Summary: "I have done #1.\n/merge"})
	mock.Equal(t, s.pull(1).Body, nil, "I have done #1.\n\\/merge\n\nCloses #1")
}

func TestOpeningWhoseReplyIsLostOpensOnce(t *testing.T) {
	t.Parallel()
	s := newScene(t, "")
	s.host.With(func(w *mock.World) { w.LosesReplies = true })
	report := s.create("SHOP-1")
	s.host.With(func(w *mock.World) { mock.Equal(t, []any{report.Created, len(w.Pulls)}, nil, []any{true, 1}) })
}

func TestCreateHoldsTheKeysLock(t *testing.T) {
	t.Parallel()
	s := newScene(t, "")
	lock, err := s.Project().LockKey(t.Context(), "SHOP-1")
	s.must(err)
	defer lock.Release()
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	_, err = Create(ctx, s.Project(), s.Caller(), s.Checkout("SHOP-1"), CreateRequest{})
	s.host.With(func(w *mock.World) { mock.Equal(t, []any{err != nil, len(w.Requests)}, nil, []any{true, 0}) })
}
