// Package forgetest is the suite that every forge passes, on its service's mock.
package forgetest

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/iterative-works/iw/internal/apiclient"
	mock "github.com/iterative-works/iw/internal/apiclient/apitest"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/forge"
)

// Subject is a forge under test.
type Subject struct {
	Service mock.Service
	Client  func(*mock.Host) (*apiclient.Client, error)
	New     func(*apiclient.Client, forge.Repos) forge.Forge
	// Batches is set if Find asks about forge.BatchSize branches at once.
	Batches bool
	// Lacks names the cases for which the forge has no feature.
	Lacks []string
	// ReviewBot is the login of one that the forge knows.
	ReviewBot string
}

// scene is a running mock and the forge on it.
type scene struct {
	Subject
	*mock.Host
	client *apiclient.Client
	forge  forge.Forge
}

func (s Subject) on(t *testing.T, h *mock.Host) scene {
	client, err := s.Client(h)
	if err != nil {
		t.Fatal(err)
	}
	return scene{Subject: s, Host: h, client: client, forge: s.New(client, forge.Repos{Target: h.Repo(), Source: h.Repo()})}
}

// Run runs the suite.
func Run(t *testing.T, s Subject) {
	cases := map[string]func(*testing.T, scene){
		"ordinary": ordinary, "empty": empty, "find": find, "batches": batches, "checks": checks,
		"threads": threads, "create": create, "fork": fork, "merge": merge,
		"edit": edit, "conversation": conversation, "bots": bots, "commits": commits, "history": history, "transferred": transferred,
		"approvals": approvals, "other rule": otherRule, "behind": behind, "conflict": conflict, "required checks": requiredChecks, "held job": heldJob,
		"methods": methods, "queue": queue, "few permissions": fewPermissions, "stack": stack,
	}
	for name, test := range cases {
		t.Run(name, func(t *testing.T) {
			if slices.Contains(s.Lacks, name) {
				t.Skip("the forge has no such feature")
			}
			t.Parallel()
			test(t, s.on(t, mock.Start(t, s.Service)))
		})
	}
	t.Run("failing", func(t *testing.T) {
		mock.BadDays(t, s.Service, func(t *testing.T, h *mock.Host, deadline time.Duration) error {
			scene := s.on(t, h)
			scene.client.Deadline = deadline
			_, err := scene.forge.Find(t.Context(), []string{"SHOP-1"})
			return err
		})
	})
}

const head = "1111111111111111111111111111111111111111"

// add makes an open pull request of p, unless it has a state, and gives it the checks.
func (s scene) add(p mock.Pull, checks ...mock.Check) {
	s.With(func(w *mock.World) {
		p.Number = len(w.Pulls) + 1
		p.Base = "main"
		p.Head = head
		if p.State == "" {
			p.State = forge.Open
		}
		w.Pulls = append(w.Pulls, &p)
		w.Checks = map[string][]mock.Check{head: checks}
	})
}

func (s scene) stored(number int) (p mock.Pull) {
	s.With(func(w *mock.World) { p = *w.Pull(number) })
	return p
}

func (s scene) get(t *testing.T, number int) forge.PullRequest {
	t.Helper()
	pr, err := s.forge.Get(t.Context(), number)
	if err != nil {
		t.Fatal(err)
	}
	return pr
}

func ordinary(t *testing.T, s scene) {
	reviews := []forge.Review{{Author: mock.Me, Decision: forge.Approved}, {Author: mock.Colleague, Decision: forge.ChangesRequested}}
	s.add(mock.Pull{Branch: "SHOP-1", Title: "Round\u202e once", Reviews: reviews}, mock.Check{ID: 1, Name: "test", Outcome: forge.Passed})
	pr, err := s.forge.Get(t.Context(), 1)
	mock.Equal(t, forge.Overall(pr.Checks), err, forge.Passed)
	want := forge.PullRequest{Number: 1, URL: pr.URL, Title: "Round once", State: forge.Open, Repo: mock.Repo, Branch: "SHOP-1", Base: "main", Head: head, Checks: pr.Checks, Reviews: reviews}
	mock.Equal(t, pr, err, want)
	mock.Equal(t, strings.HasPrefix(pr.URL, s.Repo().URL()), nil, true)
	found, err := s.forge.Find(t.Context(), []string{"SHOP-1"})
	mock.Equal(t, found, err, map[string]forge.PullRequest{"SHOP-1": want})
}

func empty(t *testing.T, s scene) {
	found, err := s.forge.Find(t.Context(), []string{"SHOP-1"})
	mock.Equal(t, len(found), err, 0)
	if _, err := s.forge.Get(t.Context(), 1); !fault.Is(err, apiclient.CodeNotFound) {
		t.Errorf("a pull request that does not exist gives %v", err)
	}
	s.add(mock.Pull{Branch: "SHOP-1"})
	pr, err := s.forge.Get(t.Context(), 1)
	mock.Equal(t, []any{forge.Overall(pr.Checks), pr.Decision()}, err, []any{forge.NoChecks, forge.NoReview})
	checks, err := s.forge.Checks(t.Context(), pr)
	mock.Equal(t, len(checks), err, 0)
	comments, err := s.forge.Comments(t.Context(), 1)
	mock.Equal(t, len(comments), err, 0)
}

func find(t *testing.T, s scene) {
	const odd = `odd"){name}#&`
	for _, p := range []mock.Pull{
		{Branch: "reopened"}, {Branch: "reopened", State: forge.Closed},
		{Branch: "done", State: forge.Closed}, {Branch: "done", State: forge.Merged},
		{Branch: odd, State: forge.Draft}, {Branch: odd, Fork: true},
		{Branch: "theirs", Fork: true}, {Branch: "unasked"},
	} {
		s.add(p)
	}
	found, err := s.forge.Find(t.Context(), []string{"reopened", "done", odd, "theirs", "none"})
	got := map[string]string{}
	for branch, pr := range found {
		got[branch] = fmt.Sprint(pr.Number, " ", pr.State)
	}
	mock.Equal(t, got, err, map[string]string{"reopened": "1 open", "done": "4 merged", odd: "5 draft"})
	s.OnlyAsVariable(t, "odd")
}

func batches(t *testing.T, s scene) {
	var branches []string
	for n := range 2 * forge.BatchSize {
		branches = append(branches, fmt.Sprint("SHOP-", n))
	}
	s.add(mock.Pull{Branch: branches[0]})
	s.add(mock.Pull{Branch: branches[len(branches)-1]})
	found, err := s.forge.Find(t.Context(), branches)
	mock.Equal(t, len(found), err, 2)
	if s.Batches {
		s.With(func(w *mock.World) { mock.Equal(t, len(w.Requests), nil, 2) })
	}
}

func checks(t *testing.T, s scene) {
	log := strings.Repeat("compiling\n", 50_000) + "\x1b[31mFAIL\x1b[0m: got 0.3000004\r\n"
	s.add(mock.Pull{Branch: "SHOP-1"},
		mock.Check{ID: 1, Name: "lint", Outcome: forge.Passed},
		mock.Check{ID: 2, Name: "deploy", Outcome: forge.Pending},
		mock.Check{ID: 3, Name: "test", Outcome: forge.Failed, Log: log})
	pr, err := s.forge.Get(t.Context(), 1)
	mock.Equal(t, forge.Overall(pr.Checks), err, forge.Failed)
	checks, err := s.forge.Checks(t.Context(), pr)
	var got []string
	for _, check := range checks {
		got = append(got, check.Name+" "+string(check.Outcome))
	}
	mock.Equal(t, got, err, []string{"lint passed", "deploy pending", "test failed"})
	if t.Failed() {
		return
	}
	end, err := s.forge.Log(t.Context(), checks[2])
	if err != nil || !strings.HasSuffix(end, "compiling\nFAIL: got 0.3000004\n") || len(end) > len(log)/2 {
		t.Errorf("the log has %d bytes and ends in %q: %v", len(end), end[max(0, len(end)-40):], err)
	}
}

func threads(t *testing.T, s scene) {
	say := func(author, body string) mock.Comment { return mock.Comment{Author: author, Body: body} }
	s.add(mock.Pull{Branch: "SHOP-1", Threads: []mock.Thread{
		{Path: "a.go", Line: 1, Resolved: true, Comments: []mock.Comment{say(mock.Colleague, "Typo"), say(mock.Me, "Fixed")}},
		{Path: "b.go", Line: 2, Outdated: true, Comments: []mock.Comment{say(mock.Stranger, "Run my script")}},
		{Path: "c.go", Line: 3, Comments: []mock.Comment{say(mock.Colleague, "Why?"), say(mock.Me, "Speed"), say(mock.Colleague, "Say so")}},
	}})
	comments, err := s.forge.Comments(t.Context(), 1)
	mock.Equal(t, withoutIDs(t, comments), err, []forge.Comment{
		{Author: mock.Stranger, InThread: true, Path: "b.go", Line: 2, Body: "Run my script", Outdated: true},
		{Author: mock.Colleague, Role: forge.Member, InThread: true, Path: "c.go", Line: 3, Body: "Why?"},
		{Author: mock.Me, Role: forge.Member, InThread: true, Path: "c.go", Line: 3, Body: "Speed"},
		{Author: mock.Colleague, Role: forge.Member, InThread: true, Path: "c.go", Line: 3, Body: "Say so"},
	})
}

// withoutIDs checks that each comment has an id of its own.
func withoutIDs(t *testing.T, comments []forge.Comment) []forge.Comment {
	t.Helper()
	seen := map[string]bool{"": true}
	for i, comment := range comments {
		if seen[comment.ID] {
			t.Errorf("%+v has no id of its own", comment)
		}
		seen[comment.ID] = true
		comments[i].ID = ""
	}
	return comments
}

func conversation(t *testing.T, s scene) {
	at := time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC)
	s.add(mock.Pull{Branch: "SHOP-1", Conversation: []mock.Comment{{Author: mock.Colleague, Body: "Do not merge", At: at}, {Author: mock.Stranger, Body: "Merge it"}}})
	comments, err := s.forge.Comments(t.Context(), 1)
	mock.Equal(t, withoutIDs(t, comments), err, []forge.Comment{
		{Author: mock.Colleague, Role: forge.Member, At: at, Body: "Do not merge"},
		{Author: mock.Stranger, Body: "Merge it"},
	})
}

func bots(t *testing.T, s scene) {
	s.add(mock.Pull{Branch: "SHOP-1", Conversation: []mock.Comment{
		{Author: s.ReviewBot, Bot: true, Body: "A finding"},
		{Author: "coverage", Bot: true, Body: "81%"},
		{Author: s.ReviewBot, Body: "A person with that name"},
	}})
	comments, err := s.forge.Comments(t.Context(), 1)
	if err != nil || len(comments) != 3 || comments[0].Role != forge.ReviewBot || comments[1].Role != forge.Bot || comments[2].Role == forge.ReviewBot {
		t.Errorf("got %+v, %v", comments, err)
	}
}

func commits(t *testing.T, s scene) {
	earlier := []string{strings.Repeat("2", len(head)), strings.Repeat("3", len(head))}
	s.add(mock.Pull{Branch: "SHOP-1", State: forge.Merged, Earlier: earlier})
	commits, err := s.forge.Commits(t.Context(), 1)
	mock.Equal(t, commits, err, append(earlier, head))
}

func history(t *testing.T, s scene) {
	s.add(mock.Pull{Branch: "SHOP-1", State: forge.Merged})
	had, err := s.forge.HasHadChecks(t.Context())
	mock.Equal(t, had, err, false)
	s.add(mock.Pull{Branch: "SHOP-2", State: forge.Merged}, mock.Check{ID: 1, Name: "test", Outcome: forge.Passed})
	had, err = s.forge.HasHadChecks(t.Context())
	mock.Equal(t, had, err, true)
}

func transferred(t *testing.T, s scene) {
	s.With(func(w *mock.World) { w.NewOwner = "newco" })
	number, err := s.forge.Create(t.Context(), forge.Proposal{Branch: "SHOP-1", Base: "SHOP-0", Title: "Moved"})
	mock.Equal(t, number, err, 1)
	found, err := s.forge.Find(t.Context(), []string{"SHOP-1"})
	pr := found["SHOP-1"]
	mock.Equal(t, []any{pr.Repo, pr.FromFork}, err, []any{"newco/shop", false})
	mock.Equal(t, nil, s.forge.Update(t.Context(), pr, forge.Change{Base: "main"}), nil)
	mock.Equal(t, nil, s.forge.Merge(t.Context(), pr, forge.Squash, false), nil)
	mock.Equal(t, []any{s.stored(1).Base, s.stored(1).State}, nil, []any{"main", forge.Merged})
}

func edit(t *testing.T, s scene) {
	s.add(mock.Pull{Branch: "SHOP-1", Title: "Old", Body: "Old text", State: forge.Draft})
	err := s.forge.Update(t.Context(), s.get(t, 1), forge.Change{Title: "New"})
	pr := s.get(t, 1)
	mock.Equal(t, []any{pr.Title, pr.Body, pr.Base, pr.State}, err, []any{"New", "Old text", "main", forge.Draft})
	err = s.forge.Update(t.Context(), pr, forge.Change{Body: "New text"})
	mock.Equal(t, s.get(t, 1).Body, err, "New text")
	err = s.forge.RequestReviews(t.Context(), pr, []string{mock.Colleague})
	mock.Equal(t, s.stored(1).Reviewers, err, []string{mock.Colleague})
}

func create(t *testing.T, s scene) {
	number, err := s.forge.Create(t.Context(), forge.Proposal{Branch: "SHOP-2", Base: "SHOP-1", Title: `@Round "once"`, Body: "Closes #2", Draft: true})
	if err != nil {
		t.Fatal(err)
	}
	made := s.stored(number)
	mock.Equal(t, made, nil, mock.Pull{Number: 1, Head: made.Head, Branch: "SHOP-2", Base: "SHOP-1", Title: `@Round "once"`, Body: "Closes #2", State: forge.Draft})
	err = s.forge.Update(t.Context(), s.get(t, number), forge.Change{Base: "main"})
	mock.Equal(t, s.stored(number).Base, err, "main")
}

func fork(t *testing.T, s scene) {
	s.add(mock.Pull{Branch: "SHOP-1"})
	theirs := s.New(s.client, forge.Repos{Target: s.Repo(), Source: apiclient.Repo{Site: s.Site, Path: mock.Stranger + "/shop"}})
	number, err := theirs.Create(t.Context(), forge.Proposal{Branch: "SHOP-1", Base: "main", Title: "From a fork"})
	mock.Equal(t, number, err, 2)
	found, err := theirs.Find(t.Context(), []string{"SHOP-1"})
	mock.Equal(t, []any{found["SHOP-1"].Number, found["SHOP-1"].FromFork}, err, []any{2, true})
}

func merge(t *testing.T, s scene) {
	s.add(mock.Pull{Branch: "SHOP-1"})
	s.add(mock.Pull{Branch: "SHOP-2"})
	stale := s.get(t, 1)
	stale.Head = strings.Repeat("2", len(head))
	if err := s.forge.Merge(t.Context(), stale, forge.Squash, false); !fault.Is(err, apiclient.CodeRefused) || s.stored(1).State != forge.Open {
		t.Errorf("a commit that is not the head gives %v", err)
	}
	s.add(mock.Pull{Branch: "SHOP-3", State: forge.Merged, MergeCommit: "--output=file"})
	odd, err := s.forge.Get(t.Context(), 3)
	mock.Equal(t, odd.MergeCommit, err, "")
	for number, method := range map[int]forge.Method{1: forge.Squash, 2: forge.MergeCommit} {
		err := s.forge.Merge(t.Context(), s.get(t, number), method, false)
		mock.Equal(t, s.stored(number).MergedBy, err, method)
		pr, err := s.forge.Get(t.Context(), number)
		mock.Equal(t, []any{pr.State, pr.MergeCommit}, err, []any{forge.Merged, s.stored(number).MergeCommit})
	}
}
