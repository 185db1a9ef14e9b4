package forgetest

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/iterative-works/iw/internal/apiclient"
	mock "github.com/iterative-works/iw/internal/apiclient/apitest"
	"github.com/iterative-works/iw/internal/forge"
)

// The cases in which a repository has rules.

func (s scene) setRules(rules mock.Rules) { s.With(func(w *mock.World) { w.Rules = rules }) }

// expect checks the first obstacle of SHOP-1, as list finds it and as pr does. The latter's reason has the words.
func (s scene) expect(t *testing.T, kind forge.Kind, override forge.Override, words string) {
	t.Helper()
	first := func(pr forge.PullRequest) forge.Obstacle {
		return forge.Judge(pr, forge.Circumstances{Unchanged: time.Hour}).First()
	}
	found, err := s.forge.Find(t.Context(), []string{"SHOP-1"})
	pr := found["SHOP-1"]
	mock.Equal(t, first(pr).Kind, err, kind)
	pr.Checks, err = s.forge.Checks(t.Context(), pr)
	if got := first(pr); err != nil || got.Kind != kind || got.Override != override || !strings.Contains(got.Reason, words) {
		t.Errorf("got %+v and %v, want %q, %d and %q", got, err, kind, override, words)
	}
}

func approvals(t *testing.T, s scene) {
	s.setRules(mock.Rules{Approvals: 1})
	s.add(mock.Pull{Branch: "SHOP-1"})
	s.expect(t, forge.ApprovalNeeded, forge.ByAdmin, "review")
	s.With(func(w *mock.World) {
		w.Pull(1).Reviews = []forge.Review{{Author: mock.Colleague, Decision: forge.Approved}}
	})
	s.expect(t, "", forge.Never, "")
}

func otherRule(t *testing.T, s scene) {
	s.add(mock.Pull{Branch: "SHOP-1", Blocked: true})
	s.expect(t, forge.OtherRule, forge.ByAdmin, "blocks it")
}

func behind(t *testing.T, s scene) {
	s.add(mock.Pull{Branch: "SHOP-1", Behind: true})
	s.expect(t, forge.Behind, forge.ByAdmin, "main")
}

func conflict(t *testing.T, s scene) {
	s.add(mock.Pull{Branch: "SHOP-1", Conflicts: true}, mock.Check{ID: 1, Name: "cla", Outcome: forge.Passed})
	s.expect(t, forge.Conflict, forge.Never, "main")
}

func requiredChecks(t *testing.T, s scene) {
	s.setRules(mock.Rules{Required: []string{"test"}})
	coverage := mock.Check{ID: 1, Name: "coverage", Outcome: forge.Failed}
	s.add(mock.Pull{Branch: "SHOP-1"}, coverage)
	s.expect(t, forge.ChecksStalled, forge.ByAdmin, "test")
	s.With(func(w *mock.World) {
		w.Checks[head] = []mock.Check{coverage, {ID: 2, Name: "test", Outcome: forge.Passed}}
	})
	s.expect(t, forge.ChecksFailed, forge.ByConsent, "coverage")
}

func heldJob(t *testing.T, s scene) {
	s.add(mock.Pull{Branch: "SHOP-1"}, mock.Check{ID: 1, Name: "lint", Outcome: forge.Passed}, mock.Check{ID: 2, Name: "deploy", Outcome: forge.Pending, Held: true})
	s.expect(t, forge.ChecksStalled, forge.ByAdmin, "deploy")
}

func methods(t *testing.T, s scene) {
	s.add(mock.Pull{Branch: "SHOP-1"})
	allowed, err := s.forge.Methods(t.Context(), s.get(t, 1))
	want := []forge.Method{forge.MergeCommit, forge.Squash, forge.Rebase}
	if slices.Contains(s.Lacks, "rebase") {
		want = want[:2]
	}
	mock.Equal(t, allowed, err, want)
	s.setRules(mock.Rules{SquashOnly: true})
	allowed, err = s.forge.Methods(t.Context(), s.get(t, 1))
	mock.Equal(t, allowed, err, []forge.Method{forge.Squash})
}

func queue(t *testing.T, s scene) {
	s.setRules(mock.Rules{Queue: true})
	s.add(mock.Pull{Branch: "SHOP-1"})
	s.add(mock.Pull{Branch: "SHOP-2"})
	err := s.forge.Merge(t.Context(), s.get(t, 1), forge.Squash, false)
	mock.Equal(t, s.stored(1).State, err, forge.Open)
	s.expect(t, forge.InQueue, forge.Never, "queue")
	err = s.forge.Merge(t.Context(), s.get(t, 2), forge.Squash, true)
	mock.Equal(t, s.stored(2).State, err, forge.Merged)
}

func fewPermissions(t *testing.T, s scene) {
	s.With(func(w *mock.World) { w.FewPermissions = true })
	s.add(mock.Pull{Branch: "SHOP-1"}, mock.Check{ID: 1, Name: "test", Outcome: forge.Failed, Log: "want 0.3"})
	s.expect(t, forge.ChecksFailed, forge.ByAdmin, "")
	log, err := s.forge.Log(t.Context(), s.get(t, 1).Checks[0])
	mock.Equal(t, log, err, "want 0.3")
	s.With(func(w *mock.World) { w.Checks[head][0].Outcome = forge.Passed })
	mock.Equal(t, forge.Overall(s.get(t, 1).Checks), nil, forge.Passed)
}

func stack(t *testing.T, s scene) {
	s.add(mock.Pull{Branch: "SHOP-1", InStack: true})
	s.add(mock.Pull{Branch: "SHOP-2", InStack: true})
	err := s.forge.Merge(t.Context(), s.get(t, 2), forge.Squash, false)
	if !apiclient.IsRefusal(err) || !strings.Contains(err.Error(), "#1") || s.stored(2).State != forge.Open {
		t.Errorf("the upper one gives %v", err)
	}
	stale := s.get(t, 1)
	stale.Head = strings.Repeat("2", len(head))
	if err := s.forge.Merge(t.Context(), stale, forge.Squash, false); !apiclient.IsRefusal(err) {
		t.Errorf("a commit that is not the head gives %v", err)
	}
	for _, number := range []int{1, 2} {
		err := s.forge.Merge(t.Context(), s.get(t, number), forge.Squash, false)
		mock.Equal(t, s.stored(number).MergedBy, err, forge.Squash)
	}
}
