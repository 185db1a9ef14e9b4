package runner

import (
	"slices"
	"testing"

	"github.com/iterative-works/iw/internal/backlog"
	"github.com/iterative-works/iw/internal/forge"
	"github.com/iterative-works/iw/internal/hosting"
	"github.com/iterative-works/iw/internal/project"
)

// proposed is a member with a commit, and a pull request that has these obstacles.
func proposed(name string, state forge.State, obstacles ...forge.Kind) part {
	p := part{work: backlog.Work{Head: name, HasCommits: true}}
	p.Part = project.Part{Match: project.Match{Checkout: &project.Checkout{}}, Tie: project.Tie{ID: name, Name: name}}
	p.pull = hosting.Pull{PullRequest: forge.PullRequest{Number: 1, State: state, Head: name}}
	for _, kind := range obstacles {
		p.pull.Verdict.Obstacles = append(p.pull.Verdict.Obstacles, forge.Obstacle{Kind: kind})
	}
	return p
}

func TestAnIssueIsAsFarAsItsSlowestPart(t *testing.T) {
	t.Parallel()
	empty := part{Part: project.Part{Tie: project.Tie{ID: "docs", Name: "docs"}}}
	unpushed := proposed("web", forge.Open)
	unpushed.work.Head = "later"
	for name, c := range map[string]struct {
		parts parts
		want  backlog.PullState
	}{
		"a failure goes ahead of a wait": {parts{proposed("api", forge.Open, forge.ChecksRunning), proposed("web", forge.Open, forge.ChecksFailed)}, backlog.CIFailed},
		"one that is ready waits":        {parts{proposed("api", forge.Open), proposed("web", forge.Open, forge.ApprovalNeeded)}, backlog.AwaitsReview},
		"a commit is not pushed":         {parts{proposed("api", forge.Open), unpushed}, backlog.Unpublished},
		"one of two is merged":           {parts{proposed("api", forge.Merged), proposed("web", forge.Open)}, backlog.Mergeable},
		"all with commits are merged":    {parts{proposed("api", forge.Merged), empty}, backlog.PullMerged},
		"none has a commit":              {parts{empty, empty}, backlog.Unpublished},
	} {
		if got := c.parts.pull().State; got != c.want {
			t.Errorf("%s: got state %d, want %d", name, got, c.want)
		}
	}

	landed := proposed("api", forge.Merged)
	landed.work.Landed = true
	if (parts{landed, unpushed}).work().Landed || !(parts{landed, empty}).work().Landed {
		t.Error("an issue has landed once every part with commits has, and no sooner")
	}
}

func TestTheSameComplaintIDInTwoRepositoriesIsSentForEach(t *testing.T) {
	t.Parallel()
	api, web := proposed("api", forge.Open), proposed("web", forge.Open)
	comment := &backlog.Problem{IDs: []string{"comment/1"}}
	round := together(api.located(comment), web.located(comment))
	if !slices.Equal(round.IDs, []string{"api: comment/1", "web: comment/1"}) {
		t.Errorf("the round has %q", round.IDs)
	}
}
