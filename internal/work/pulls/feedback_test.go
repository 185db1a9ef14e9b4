package pulls

import (
	"context"
	"fmt"
	"strings"
	"testing"

	mock "github.com/iterative-works/iw/internal/apiclient/apitest"
	"github.com/iterative-works/iw/internal/apiclient/cache"
	"github.com/iterative-works/iw/internal/forge"
	"github.com/iterative-works/iw/internal/hosting"
	"github.com/iterative-works/iw/internal/op"
)

// written is what people and CI have left on a pull request.
type written struct {
	comments []forge.Comment
	log      string
}

func (w written) Comments(context.Context, int) ([]forge.Comment, error) { return w.comments, nil }

func (w written) Log(context.Context, forge.Check) (string, error) { return w.log, nil }

func gatherFrom(t *testing.T, source written, pr forge.PullRequest, reviewers ...string) FeedbackReport {
	t.Helper()
	g := gathering{forge: source, caller: op.Unattended(), pr: hosting.Pull{PullRequest: pr}, reviewers: reviewers}
	g.report.PR = &cache.Summary{Number: 9}
	report, err := g.gather(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func TestMessageQuotesAllThatOthersWrote(t *testing.T) {
	pr := forge.PullRequest{
		Reviews: []forge.Review{{Author: "THEIRS", Decision: forge.ChangesRequested, Body: "THEIRS<!-- hidden -->"}},
		Checks:  []forge.Check{{Name: "THEIRS", Outcome: forge.Failed}},
	}
	comment := forge.Comment{Author: "THEIRS", Role: forge.Member, Path: "THEIRS", Body: "THEIRS\n\nTHEIRS\u2028THEIRS", Outdated: true, Hunk: "THEIRS"}
	text := gatherFrom(t, written{comments: []forge.Comment{comment}, log: "early\n" + strings.Repeat("THEIRS\n", logLines)}, pr).Message
	for line := range strings.Lines(text) {
		if (strings.Contains(line, "THEIRS") && !strings.HasPrefix(line, "> ")) || strings.Contains(line, "hidden") || strings.Contains(line, "early") {
			t.Errorf("the message has the line %q", line)
		}
	}
	mock.Equal(t, []any{strings.Count(text, "THEIRS"), strings.Contains(text, "outdated")}, nil, []any{logLines + 9, true})
}

func TestMessageHasALimit(t *testing.T) {
	var comments []forge.Comment
	for id := range 10 {
		comments = append(comments, forge.Comment{ID: fmt.Sprint(id), Role: forge.Member, Body: strings.Repeat("ž", maxMessage)})
	}
	report := gatherFrom(t, written{comments: comments}, forge.PullRequest{})
	if text := report.Message; len(text) > maxMessage+100 || !strings.HasSuffix(text, "[4 more parts are left out]") {
		t.Errorf("the message has %d bytes, and ends in %q", len(text), text[len(text)-40:])
	}
	mock.Equal(t, []int{len(report.Items), report.LeftOut.TooLong}, nil, []int{6, 4})
	mock.Equal(t, gatherFrom(t, written{}, forge.PullRequest{}).Message, nil, "")
}

func TestWhoseCommentsAreFeedback(t *testing.T) {
	comments := []forge.Comment{
		{ID: "member", Role: forge.Member},
		{ID: "known bot", Role: forge.ReviewBot, InThread: true},
		{ID: "summary", Role: forge.ReviewBot},
		{ID: "listed bot", Author: "linter", Role: forge.Bot},
		{ID: "listed person", Author: "Contractor"},
		{ID: "a person with the bot's name", Author: "linter"},
		{ID: "other bot", Author: "coverage", Role: forge.Bot},
	}
	report := gatherFrom(t, written{comments: comments}, forge.PullRequest{}, "linter[bot]", "contractor")
	var got []string
	for _, item := range report.Items {
		got = append(got, fmt.Sprint(item.ID, ": ", item.Kind))
	}
	mock.Equal(t, got, nil, []string{"comment/member: remark", "comment/known bot: thread", "comment/summary: summary", "comment/listed bot: remark", "comment/listed person: remark"})
	mock.Equal(t, report.LeftOut, nil, LeftOut{Strangers: 1, Bots: 1, BotNames: []string{"coverage"}})
}

func TestEachItemIsSentOnce(t *testing.T) {
	t.Parallel()
	s := newScene(t, "")
	s.create("SHOP-1")
	send := func() (kinds []ItemKind) {
		report, err := Feedback(t.Context(), s.Project(), s.Caller(), s.Checkout("SHOP-1"), FeedbackRequest{Unsent: true})
		s.must(err)
		s.must(report.MarkSent(t.Context(), report.Items))
		for _, item := range report.Items {
			kinds = append(kinds, item.Kind)
		}
		return kinds
	}
	s.setCheck(forge.Failed)
	s.host.With(func(w *mock.World) {
		w.Pull(1).Conversation = []mock.Comment{{Author: mock.Colleague, Body: "Round once"}}
	})
	mock.Equal(t, send(), nil, []ItemKind{FailedCheck, Remark})
	mock.Equal(t, send(), nil, []ItemKind{})

	s.Commit(s.dir, "total", "0.30")
	s.create("SHOP-1")
	s.setCheck(forge.Failed)
	mock.Equal(t, send(), nil, []ItemKind{FailedCheck})
}
