package group

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	mock "github.com/iterative-works/iw/internal/apiclient/apitest"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/forge"
	"github.com/iterative-works/iw/internal/op/optest"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/work/pulls"
	"github.com/iterative-works/iw/internal/work/start"
)

// proposed has a pull request in app and in web, and no commit in docs.
func proposed(t *testing.T) scene {
	s := newScene(t)
	s.host()
	s.started("app", "web").createPulls()
	return s
}

func (s scene) createPulls() {
	s.t.Helper()
	results, err := s.issue().CreatePulls(s.t.Context(), pulls.CreateRequest{}, nil)
	s.must(err)
	s.is(results.Errors(), "[]")
}

func (s scene) pull(repo string) (pull mock.Pull) {
	s.hosts[repo].With(func(w *mock.World) { pull = *w.Pull(1) })
	return pull
}

func (s scene) setCheck(repo string, outcome forge.Outcome) {
	s.hosts[repo].With(func(w *mock.World) {
		w.Checks = map[string][]mock.Check{w.Pull(1).Head: {{ID: 1, Name: "unit", Outcome: outcome}}}
	})
}

// closings are the words with which the repositories' pull requests name the ticket.
func (s scene) closings(repos ...string) (words []string) {
	for _, repo := range repos {
		words = append(words, regexp.MustCompile(`Closes|Part of`).FindAllString(s.pull(repo).Body, -1)...)
	}
	return words
}

func (s scene) mergePulls(repo string) (MergeReport, error) {
	issue := s.issue()
	s.must(issue.Only(s.t.Context(), repo))
	return issue.MergePulls(s.t.Context(), pulls.MergeRequest{Method: forge.Squash}, nil)
}

func TestPullRequestsAreLinkedAndOnlyTheLastCloses(t *testing.T) {
	t.Parallel()
	s := proposed(t)
	s.is(s.closings("app", "web"), []string{"Part of", "Closes"})
	s.is(s.pull("web").Title, "The ticket of app")
	s.is(strings.Contains(s.pull("app").Body, "2. `web` "+s.hosts["web"].Repo().URL()), true)
	s.is(strings.Contains(s.pull("web").Body, "1. `app` "+s.hosts["app"].Repo().URL()), true)

	s.hosts["web"].With(func(w *mock.World) { w.Pull(1).Body = "Before.\n\n" + w.Pull(1).Body + "\n\nAfter." })
	s.Commit(s.dir("docs"), "work", "docs")
	s.createPulls()
	s.is(s.closings("app", "web", "docs"), []string{"Part of", "Part of", "Closes"})
	s.is(regexp.MustCompile("(?s)^Before.*3. `docs`.*After.$").MatchString(s.pull("web").Body), true)
}

func TestEarlierPullRequestStopsClosingWhenAMemberJoins(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	s.host()
	s.must(s.tryStart())
	s.Commit(s.dir("app"), "work", "app")
	_, err := pulls.Create(t.Context(), s.Project(), s.Caller(), s.Checkout(key), pulls.CreateRequest{})
	s.must(err)
	_, err = Open(t.Context(), s.Project(), s.Caller(), s.Checkout(key), start.Options{NoFocus: true}, []string{"web"})
	s.must(err)
	s.Commit(s.dir("web"), "work", "web")
	s.createPulls()
	s.is(s.closings("app", "web"), []string{"Part of", "Closes"})
}

func TestNoPullRequestIsMergedUntilAllCanBe(t *testing.T) {
	t.Parallel()
	s := proposed(t)
	refused := func(code fault.Code, words string) {
		t.Helper()
		_, err := s.mergePulls("")
		s.fails(err, code, words)
		s.is(s.pull("app").State, forge.Open)
	}
	s.setCheck("web", forge.Failed)
	refused("checks_failed", "web: Checks failed")
	s.setCheck("web", forge.Passed)

	s.Write(filepath.Join(s.dir("docs"), "work"), "docs")
	refused("confirmation_required", "docs: It has no pull request")
	s.Commit(s.dir("docs"), "work", "docs")
	refused("pull_request_not_found", "docs: ")
	s.createPulls()

	s.hosts["docs"].With(func(w *mock.World) {
		w.Pull(1).Conversation = []mock.Comment{{Author: mock.Colleague, Body: "Do not merge yet"}}
	})
	*s.User = optest.User{Present: true, Answers: []string{"n", "y"}}
	_, err := s.mergePulls("")
	s.must(err)
	s.is(s.pull("app").State, forge.Open)

	_, err = s.mergePulls("")
	s.must(err)
	s.is([]any{len(s.User.Questions), s.pull("docs").State, s.worktrees()}, []any{2, forge.Merged, ""})
}

func TestPullMergeSaysWhatHasLandedAndGoesOn(t *testing.T) {
	t.Parallel()
	s := proposed(t)
	s.hosts["app"].With(func(app *mock.World) {
		app.BeforeRequest = func() {
			if app.Pull(1).State == forge.Merged {
				app.BeforeRequest = nil
				s.setCheck("web", forge.Failed)
			}
		}
	})
	_, err := s.mergePulls("")
	s.fails(err, pulls.CodeChecksFailed, "has landed only in app")
	s.is(s.worktrees(), "app web docs")

	s.setCheck("web", forge.Passed)
	report, err := s.mergePulls("")
	s.must(err)
	s.is([]any{report.AllMerged, s.pull("web").State, s.worktrees()}, []any{true, forge.Merged, ""})
}

func TestOneMergedAheadLeavesTheTicketToTheOther(t *testing.T) {
	t.Parallel()
	s := proposed(t)
	_, err := s.mergePulls("web")
	s.must(err)
	s.is([]any{s.pull("web").State, s.pull("app").State, s.worktrees()}, []any{forge.Merged, forge.Open, "app web docs"})
	s.is(s.closings("web", "app"), []string{"Part of", "Closes"})
}

func TestWaitEndsAtTheFirstFailureAndFeedbackNamesItsRepository(t *testing.T) {
	t.Parallel()
	s := proposed(t)
	s.setCheck("app", forge.Pending)
	s.setCheck("web", forge.Failed)
	waited, err := s.issue().WaitForPulls(t.Context(), time.Minute)
	s.must(err)
	s.is(len(waited.Errors()), 1)
	s.fails(waited.Errors()[0], pulls.CodeChecksFailed, "web: ")

	feedback, err := s.issue().Feedback(t.Context(), func(project.Part) pulls.FeedbackRequest { return pulls.FeedbackRequest{} })
	s.must(err)
	s.is(strings.HasPrefix(feedback.Message, "This is about the repository web, whose worktree is "+s.dir("web")), true)
}
