package pulls

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	mock "github.com/iterative-works/iw/internal/apiclient/apitest"
	"github.com/iterative-works/iw/internal/apiclient/cache"
	"github.com/iterative-works/iw/internal/event"
	"github.com/iterative-works/iw/internal/forge"
	"github.com/iterative-works/iw/internal/hosting"
	"github.com/iterative-works/iw/internal/op/optest"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/testenv"
	"github.com/iterative-works/iw/internal/work/merge"
	"github.com/iterative-works/iw/internal/work/prune"
	"github.com/iterative-works/iw/internal/work/remove"
	"github.com/iterative-works/iw/internal/work/sync"
)

func TestMergeTakesOnlyTheCheckedCommit(t *testing.T) {
	t.Parallel()
	s := newScene(t, "")
	yes := MergeRequest{Options: merge.Options{Yes: true}}
	s.create("SHOP-1")
	s.setCheck(forge.Pending)
	s.fails(s.merge("SHOP-1", yes), CodeNotReady, "still being checked")
	s.setCheck(forge.Passed)
	s.Commit(s.dir, "total", "0.30")
	s.fails(s.merge("SHOP-1", yes), CodeNotReady, "the branch here at")
	s.create("SHOP-1")
	s.fails(s.merge("SHOP-1", MergeRequest{}), CodeUnconfirmed, "no checks")

	s.User.Present = true
	s.User.Answers = []string{"y"}
	s.User.OnAsk = func() { s.Sh("git -C ../origin.git update-ref refs/heads/SHOP-1 SHOP-1~") }
	s.fails(s.merge("SHOP-1", MergeRequest{}), CodeNotReady, "the branch here at")
	mock.Equal(t, []any{s.pull(1).State, s.exists("SHOP-1")}, nil, []any{forge.Open, true})
}

func TestMergeKeepsUncommittedWork(t *testing.T) {
	t.Parallel()
	s := newScene(t, "")
	s.create("SHOP-1")
	s.Write(s.dir+"/notes", "unsaved")
	s.fails(s.merge("SHOP-1", MergeRequest{}), CodeUnconfirmed, "uncommitted")
	s.must(s.merge("SHOP-1", MergeRequest{Options: merge.Options{Yes: true}}))
	mock.Equal(t, []any{s.pull(1).State, s.exists("SHOP-1")}, nil, []any{forge.Merged, true})

	s.Run(s.dir, "rm", "notes")
	s.must(s.merge("SHOP-1", MergeRequest{}))
	mock.Equal(t, s.exists("SHOP-1"), nil, false)
}

func TestPruneTakesAMergedPullRequestAsProof(t *testing.T) {
	t.Parallel()
	s := newScene(t, "")
	s.stack()
	s.create("SHOP-1")
	s.create("SHOP-2")
	s.Commit(s.Main, "total", "0.3, as a maintainer altered it")
	s.host.With(func(w *mock.World) {
		w.Pull(1).State = forge.Merged
		w.Pull(2).State = forge.Merged // into SHOP-1, which proves nothing about main
	})
	left := func() []bool {
		judge, err := prune.NewJudge(t.Context(), s.Project(), s.Caller(), prune.Request{})
		s.must(err)
		for _, issue := range []*project.Checkout{s.Checkout("SHOP-1"), s.Checkout("SHOP-2")} {
			candidate, err := judge.Assess(t.Context(), issue)
			if err == nil && candidate != nil {
				s.must(candidate.Plan(t.Context()))
				_, err = candidate.Prune(t.Context())
			}
			s.must(err)
		}
		return []bool{s.exists("SHOP-1"), s.exists("SHOP-2")}
	}
	mock.Equal(t, left(), nil, []bool{true, true})
	s.must(hosting.Refresh(t.Context(), s.Project(), s.Caller()))
	s.Commit(s.dir, "later", "work")
	mock.Equal(t, left(), nil, []bool{true, true})
	s.Run(s.dir, "git", "reset", "-q", "--hard", "HEAD~")
	mock.Equal(t, left(), nil, []bool{false, true})
}

// mergeAltered has the forge squash SHOP-1 into main, with a change on the way.
func (s scene) mergeAltered() {
	commit := s.Sh(`git clone -q -b main ../origin.git ../web; cd ../web
		echo "0.3, as a maintainer altered it" >total; git add total; git commit -qm squashed; git push -q; git rev-parse HEAD`)
	s.host.With(func(w *mock.World) {
		w.Pull(1).State = forge.Merged
		w.Pull(1).MergeCommit = commit
	})
}

func TestAStackGoesOnAfterAnAlteredSquash(t *testing.T) {
	t.Parallel()
	s := newScene(t, "")
	s.stack()
	s.create("SHOP-1")
	s.create("SHOP-2")
	s.mergeAltered()
	s.fails(s.merge("SHOP-2", MergeRequest{Options: merge.Options{Yes: true}}), CodeNotReady, "#1 has been merged")

	synced := func(req sync.Request) string {
		parent, err := sync.Sync(t.Context(), s.Project(), s.Caller(), s.Checkout("SHOP-1"), req)
		s.must(err)
		_, err = sync.Sync(t.Context(), s.Project(), s.Caller(), s.Checkout("SHOP-2"), req)
		s.must(err)
		return parent.Skipped + "; " + s.Sh("echo $(git log -2 --format=%s SHOP-2)")
	}
	mock.Equal(t, synced(sync.Request{NoFetch: true}), nil, "; tax total")
	mock.Equal(t, synced(sync.Request{}), nil, "landed: its work is on origin/main; tax squashed")
	s.create("SHOP-2")
	mock.Equal(t, s.pull(2).Base, nil, "main")
}

func TestMergeRemovesAnIssueThatOthersHaveFinished(t *testing.T) {
	t.Parallel()
	s := newScene(t, "")
	s.create("SHOP-1")
	s.asColleague("SHOP-1", "echo more >more; git add more; git commit -qm more; git push -q")
	s.fails(s.merge("SHOP-1", MergeRequest{}), CodeNotReady, "pull --rebase origin SHOP-1")

	s.Sh("git -C ../web push -q origin SHOP-1:main")
	s.host.With(func(w *mock.World) { w.Pull(1).State = forge.Merged })
	_, err := s.tryCreate("SHOP-1")
	s.fails(err, CodeNothingToMerge, "no commit since")
	s.must(s.merge("SHOP-1", MergeRequest{}))
	mock.Equal(t, s.exists("SHOP-1"), nil, false)
}

func TestChildrenFollowTheMergeWhereMainFollowsAFork(t *testing.T) {
	t.Parallel()
	s := newScene(t, "")
	s.Sh("git clone -q --bare . ../fork.git; git remote add fork ../fork.git; git fetch -q fork; git branch -qu fork/main main")
	s.stack()
	s.create("SHOP-1")
	s.must(s.merge("SHOP-1", MergeRequest{}))
	_, err := sync.Sync(t.Context(), s.Project(), s.Caller(), s.Checkout("SHOP-2"), sync.Request{})
	mock.Equal(t, s.tip("SHOP-2~"), err, s.Sh("git -C ../origin.git rev-parse main"))
}

func TestOnlyAdminPassesOverARule(t *testing.T) {
	t.Parallel()
	s := newScene(t, "")
	s.host.With(func(w *mock.World) { w.Rules.Approvals = 1 })
	s.create("SHOP-1")
	s.fails(s.merge("SHOP-1", MergeRequest{Options: merge.Options{Yes: true}}), CodeNotReady, "approving review")
	s.fails(s.merge("SHOP-1", MergeRequest{Admin: true, Options: merge.Options{Checked: s.tip("main")}}), project.CodeBranchMoved, "")
	s.must(s.merge("SHOP-1", MergeRequest{Admin: true}))
	merged := event.Merged{Key: "SHOP-1", Branch: "SHOP-1", Base: "main", Commit: s.pull(1).MergeCommit, PullRequest: 1}
	mock.Equal(t, optest.Events[event.Merged](s.User), nil, []event.Merged{merged})
}

func TestMergeAsksAboutACommentSinceThePush(t *testing.T) {
	t.Parallel()
	s := newScene(t, "")
	s.create("SHOP-1")
	s.host.With(func(w *mock.World) {
		w.Pull(1).Conversation = []mock.Comment{{Author: mock.Colleague, Body: "Please do not merge", At: time.Now()}}
	})
	s.fails(s.merge("SHOP-1", MergeRequest{}), CodeUnconfirmed, `maria has commented since the last push: "Please do not merge"`)
	s.must(s.merge("SHOP-1", MergeRequest{Options: merge.Options{Yes: true}}))
	mock.Equal(t, strings.Contains(s.User.Warnings(), "--yes, although maria has commented"), nil, true)
}

func TestAYesCoversNothingThatHappenedWhileIwAsked(t *testing.T) {
	t.Parallel()
	s := newScene(t, "")
	s.create("SHOP-1")
	s.Write(s.dir+"/notes", "unsaved")
	s.User.Present = true
	meanwhile := func(change func(*mock.World)) error {
		s.User.Answers = []string{"y"}
		s.User.OnAsk = func() { s.host.With(change) }
		return s.merge("SHOP-1", MergeRequest{})
	}
	s.fails(meanwhile(func(w *mock.World) {
		w.Pull(1).Conversation = []mock.Comment{{Author: mock.Colleague, Body: "Wait for me", At: time.Now()}}
	}), CodeUnconfirmed, "Wait for me")
	s.fails(meanwhile(func(w *mock.World) {
		w.Pull(1).Reviews = []forge.Review{{Author: mock.Colleague, Decision: forge.ChangesRequested}}
	}), CodeUnconfirmed, "requested changes")
	s.fails(meanwhile(func(w *mock.World) { w.Pull(1).State = forge.Merged }), CodeNotReady, "has been merged meanwhile")
}

func TestAMergeThatAnotherIwRequestedMeanwhileIsNotRepeated(t *testing.T) {
	t.Parallel()
	s := newScene(t, "")
	s.create("SHOP-1")
	s.Write(s.dir+"/notes", "unsaved")
	s.User.Present = true
	s.User.Answers = []string{"y"}
	s.User.OnAsk = func() {
		other, err := lookAtExisting(t.Context(), s.Project(), s.Caller(), s.Checkout("SHOP-1"))
		s.must(err)
		s.must(other.forge.Record(t.Context(), &other.pr, func(done *cache.Done) { done.MergeRequested = time.Now() }))
	}
	s.fails(s.merge("SHOP-1", MergeRequest{}), CodeNotReady, "an earlier request")
}

func TestTwoMergesAtOnceSendOneRequest(t *testing.T) {
	t.Parallel()
	s := newScene(t, "")
	s.create("SHOP-1")
	s.host.With(func(w *mock.World) { w.Pull(1).Conflicts = true }) // which Gitea also says while it is still looking
	issue := remove.TargetOf(s.Checkout("SHOP-1"))
	ended := make(chan error)
	users := []*optest.User{{}, {}}
	for _, user := range users {
		p := s.Project()
		go func() {
			_, err := Merge(t.Context(), p, user.Caller(), issue, MergeRequest{Keep: true})
			ended <- err
		}()
	}
	testenv.Eventually(t, "both to wait", func() bool {
		return len(optest.Events[Waiting](users[0])) > 0 && len(optest.Events[Waiting](users[1])) > 0
	})
	s.host.With(func(w *mock.World) { w.Pull(1).Conflicts = false })
	s.must(errors.Join(<-ended, <-ended))
	s.host.With(func(w *mock.World) {
		merges := slices.DeleteFunc(slices.Clone(w.Requests), func(r mock.Request) bool { return !strings.HasSuffix(r.URL, "/merge") })
		mock.Equal(t, len(merges), nil, 1)
	})
}

func TestAGreenBotDoesNotStandInForAWorkflow(t *testing.T) {
	t.Parallel()
	s := newScene(t, "")
	s.Commit(s.dir, ".gitea/workflows/ci.yml", "on:\n  pull_request:\n")
	s.create("SHOP-1")
	head := s.tip("SHOP-1")
	s.host.With(func(w *mock.World) {
		w.Checks = map[string][]mock.Check{head: {{ID: 1, Name: "licence", Outcome: forge.Passed, External: true}}}
	})
	_, err := Wait(t.Context(), s.Project(), s.Caller(), s.Checkout("SHOP-1"), 0)
	s.fails(err, CodeNotReady, "no workflow has run")
	s.fails(s.merge("SHOP-1", MergeRequest{}), CodeUnconfirmed, "no workflow has run")
	s.setCheck(forge.Passed)
	s.must(s.merge("SHOP-1", MergeRequest{}))
}

func TestNoChecksPassOnlyWithoutCI(t *testing.T) {
	t.Parallel()
	s := newScene(t, "")
	s.Commit(s.dir, ".gitea/workflows/release.yml", "on:\n  push:\n    tags: [v*]\n# not for pull_request\n")
	mock.Equal(t, s.create("SHOP-1").PR.Obstacle, nil, "")
	s.Commit(s.dir, ".gitea/workflows/ci.yml", "on: [pull_request]\n")
	mock.Equal(t, s.create("SHOP-1").PR.Obstacle, nil, forge.ChecksStalled)
}
