package pulls

import (
	"testing"

	mock "github.com/iterative-works/iw/internal/apiclient/apitest"
	"github.com/iterative-works/iw/internal/forge"
	"github.com/iterative-works/iw/internal/hosting"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/work/merge"
	"github.com/iterative-works/iw/internal/work/prune"
	"github.com/iterative-works/iw/internal/work/sync"
)

func TestMergeTakesOnlyTheCheckedCommit(t *testing.T) {
	s := newScene(t, "")
	yes := MergeOptions{Options: merge.Options{Yes: true}}
	s.create("SHOP-1")
	s.setCheck("SHOP-1", forge.Pending)
	s.fails(s.merge("SHOP-1", yes), codeNotReady, "still being checked")
	s.setCheck("SHOP-1", forge.Passed)
	s.Commit(s.dir, "total", "0.30")
	s.fails(s.merge("SHOP-1", yes), codeNotReady, "the branch here at")
	s.create("SHOP-1")
	s.fails(s.merge("SHOP-1", MergeOptions{}), codeUnconfirmed, "no checks")

	s.User.Present = true
	s.User.Answers = []string{"y"}
	s.User.OnAsk = func() { s.Sh("git -C ../origin.git update-ref refs/heads/SHOP-1 SHOP-1~") }
	s.fails(s.merge("SHOP-1", MergeOptions{}), "service_refused", "was not merged")
	mock.Equal(t, []any{s.pull(1).State, s.exists("SHOP-1")}, nil, []any{forge.Open, true})
}

func TestMergeKeepsUncommittedWork(t *testing.T) {
	s := newScene(t, "")
	s.create("SHOP-1")
	s.Write(s.dir+"/notes", "unsaved")
	s.fails(s.merge("SHOP-1", MergeOptions{}), codeUnconfirmed, "uncommitted")
	s.must(s.merge("SHOP-1", MergeOptions{Options: merge.Options{Yes: true}}))
	mock.Equal(t, []any{s.pull(1).State, s.exists("SHOP-1")}, nil, []any{forge.Merged, true})

	s.Run(s.dir, "rm", "notes")
	s.must(s.merge("SHOP-1", MergeOptions{}))
	mock.Equal(t, s.exists("SHOP-1"), nil, false)
}

func TestPruneTakesAMergedPullRequestAsProof(t *testing.T) {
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
	s := newScene(t, "")
	s.stack()
	s.create("SHOP-1")
	s.create("SHOP-2")
	s.mergeAltered()
	s.fails(s.merge("SHOP-2", MergeOptions{Options: merge.Options{Yes: true}}), codeNotReady, "#1 has been merged")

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
	s := newScene(t, "")
	s.create("SHOP-1")
	s.Sh(`git clone -q -b SHOP-1 ../origin.git ../web; cd ../web; echo more >more; git add more; git commit -qm more; git push -q`)
	s.fails(s.merge("SHOP-1", MergeOptions{}), codeNotReady, "pull --rebase origin SHOP-1")

	s.Sh("git -C ../web push -q origin SHOP-1:main")
	s.host.With(func(w *mock.World) { w.Pull(1).State = forge.Merged })
	s.fails(s.merge("SHOP-1", MergeOptions{}), codeNotReady, "git fetch")
	s.Sh("git fetch -q")
	_, err := s.tryCreate("SHOP-1")
	s.fails(err, codeNothingToMerge, "no commit since")
	s.must(s.merge("SHOP-1", MergeOptions{}))
	mock.Equal(t, s.exists("SHOP-1"), nil, false)
}

func TestChildrenFollowTheMergeWhereMainFollowsAFork(t *testing.T) {
	s := newScene(t, "")
	s.Sh("git clone -q --bare . ../fork.git; git remote add fork ../fork.git; git fetch -q fork; git branch -qu fork/main main")
	s.stack()
	s.create("SHOP-1")
	s.must(s.merge("SHOP-1", MergeOptions{}))
	_, err := sync.Sync(t.Context(), s.Project(), s.Caller(), s.Checkout("SHOP-2"), sync.Request{})
	mock.Equal(t, s.tip("SHOP-2~"), err, s.Sh("git -C ../origin.git rev-parse main"))
}

func TestMergeRefusesWhatTheForgeBlocks(t *testing.T) {
	blocked := forge.PullRequest{Number: 1, State: forge.Open, Checks: forge.Passed, Blocked: "it needs an approving review"}
	m := merging{request: &request{pr: blocked}, opts: MergeOptions{Options: merge.Options{Yes: true}}}
	scene{t: t}.fails(m.refusal(t.Context()), codeNotReady, "approving review")
}
