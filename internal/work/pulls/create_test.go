package pulls

import (
	"strings"
	"testing"

	mock "github.com/iterative-works/iw/internal/apiclient/apitest"
	"github.com/iterative-works/iw/internal/apiclient/cache"
	"github.com/iterative-works/iw/internal/forge"
	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/work/sync"
)

func TestCreateOpensOnceAndThenPushes(t *testing.T) {
	s := newScene(t, "")
	dry, err := Create(plan.DryRun(t.Context()), s.Project(), s.Caller(), "SHOP-1", CreateOptions{DryRun: true})
	mock.Equal(t, dry.Plan, err, []string{"push 'SHOP-1' to origin", "open a pull request into main: Totals are a cent off"})
	mock.Equal(t, s.pushed()+s.Sh("find .git -name services.json"), nil, "")

	s.Write(s.dir+"/notes", "unsaved")
	report := s.create("SHOP-1")
	pull := s.pull(1)
	mock.Equal(t, []any{report.Created, pull.Title, pull.Body, pull.Base}, nil, []any{true, "Totals are a cent off", "Closes #1", "main"})
	if warned := s.User.Stderr.String(); !strings.Contains(warned, "stays behind") || !strings.Contains(warned, "notes") {
		t.Errorf("the warnings are %q", warned)
	}

	s.Commit(s.dir, "total", "0.30")
	report = s.create("SHOP-1")
	mock.Equal(t, []any{report.Created, report.Pushed, report.Forced, s.pushed()}, nil, []any{false, true, false, s.tip("SHOP-1")})
	mock.Equal(t, s.create("SHOP-1").Pushed, nil, false)
}

func TestCreateForcesOnlyOverWhatTheBranchHasHeld(t *testing.T) {
	s := newScene(t, "")
	s.create("SHOP-1")
	s.Run(s.dir, "git", "commit", "-q", "--amend", "-m", "Reworded")
	mock.Equal(t, s.create("SHOP-1").Forced, nil, true)

	theirs := s.Sh(`c=$(git -C ../origin.git commit-tree -m Theirs -p SHOP-1 'SHOP-1^{tree}'); git -C ../origin.git update-ref refs/heads/SHOP-1 $c; echo $c`)
	s.Run(s.dir, "git", "commit", "-q", "--amend", "-m", "Reworded again")
	for _, before := range []string{"true", "git fetch -q"} {
		s.Sh(before)
		_, err := s.tryCreate("SHOP-1")
		s.fails(err, codePushRefused, "never had")
		mock.Equal(t, s.pushed(), nil, theirs)
	}
}

func TestSyncRenewsTheCacheAndCreateThenForces(t *testing.T) {
	s := newScene(t, "")
	s.create("SHOP-1")
	s.setCheck("SHOP-1", forge.Failed)
	s.Commit(s.Main, "other", "work")
	_, err := sync.Sync(t.Context(), s.Project(), s.Caller(), s.Checkout("SHOP-1"), sync.Request{})
	mock.Equal(t, cache.Read(s.Project().Repo).Pulls["SHOP-1"].Checks, err, forge.Failed)
	mock.Equal(t, []any{s.create("SHOP-1").Forced, s.pushed()}, nil, []any{true, s.tip("SHOP-1")})
}

func TestLeaseHoldsAgainstAPushDuringTheCheck(t *testing.T) {
	const pushOfAnother = `test ! -e ../race || git -C ../origin.git update-ref refs/heads/SHOP-1 main`
	s := newScene(t, `hooks.check = "`+pushOfAnother+`"`)
	s.create("SHOP-1")
	s.Run(s.dir, "git", "commit", "-q", "--amend", "-m", "Reworded")
	s.Sh("touch ../race")
	_, err := s.tryCreate("SHOP-1")
	s.fails(err, codePushRefused, "not pushed")
	mock.Equal(t, s.pushed(), nil, s.tip("main"))
}

func TestCheckComesBeforeThePush(t *testing.T) {
	s := newScene(t, `hooks.check = ["test -e ../fixed", "git commit -q --allow-empty -m Format"]`)
	_, err := s.tryCreate("SHOP-1")
	s.fails(err, "check_failed", "")
	mock.Equal(t, s.pushed(), nil, "")
	s.Sh("touch ../fixed")
	s.create("SHOP-1")
	mock.Equal(t, s.Sh("git log -1 --format=%s "+s.pushed()), nil, "Format")
}

func TestStackedIssueTargetsItsParentUntilThatLands(t *testing.T) {
	s := newScene(t, "")
	s.stack()
	_, err := s.tryCreate("SHOP-2")
	s.fails(err, project.CodeBadBase, "iw pr create SHOP-1")
	s.create("SHOP-1")
	s.create("SHOP-2")
	// The tracker has no SHOP-2, so there is nothing to close.
	mock.Equal(t, []string{s.pull(2).Base, s.pull(2).Title, s.pull(2).Body}, nil, []string{"SHOP-1", "tax", ""})
	s.fails(s.merge("SHOP-2", MergeOptions{}), codeUnconfirmed, "the branch of SHOP-1")

	s.must(s.merge("SHOP-1", MergeOptions{}))
	s.fails(s.merge("SHOP-2", MergeOptions{}), codeNotReady, "still goes into SHOP-1")
	s.create("SHOP-2")
	mock.Equal(t, s.pull(2).Base, nil, "main")
}

func TestCreateWarnsOfCommitsThatAreNotTheIssues(t *testing.T) {
	s := newScene(t, "")
	warnings := func(name string) string {
		before := s.User.Stderr.String()
		s.create(name)
		return strings.TrimPrefix(s.User.Stderr.String(), before)
	}
	s.create("SHOP-1")
	s.Commit(s.dir, "total", "0.30")
	s.stack()
	if got := warnings("SHOP-2"); !strings.Contains(got, "lacks 1 commit(s)") || !strings.Contains(got, "iw pr create SHOP-1") {
		t.Errorf("with an unpushed parent: %q", got)
	}
	if got := warnings("SHOP-1") + warnings("SHOP-2"); strings.Contains(got, "Warning") {
		t.Errorf("with a pushed one: %q", got)
	}

	s.must(s.merge("SHOP-1", MergeOptions{Keep: true}))
	merged := s.tip("SHOP-1")
	s.Commit(s.dir, "later", "work")
	if got := warnings("SHOP-1"); !strings.Contains(got, "rebase --onto origin/main "+short(merged)) {
		t.Errorf("after its own squash: %q", got)
	}
}
