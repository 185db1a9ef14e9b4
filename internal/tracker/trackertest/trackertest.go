// Package trackertest is the suite that every tracker passes, on its service's mock.
package trackertest

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/iterative-works/iw/internal/apiclient"
	mock "github.com/iterative-works/iw/internal/apiclient/apitest"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/tracker"
)

// Open connects to a mock, and also returns the client that the tracker uses.
type Open func(*mock.Host) (tracker.Tracker, *apiclient.Client, error)

// Run runs the suite.
func Run(t *testing.T, s mock.Service, open Open) {
	connect := func(t *testing.T, h *mock.Host, deadline time.Duration) tracker.Tracker {
		issues, client, err := open(h)
		if err != nil {
			t.Fatal(err)
		}
		client.Deadline = deadline
		return issues
	}
	cases := map[string]func(*testing.T, *mock.Host, tracker.Tracker){
		"ordinary": ordinary, "empty": empty, "paged": paged, "not found": notFound, "unclean text": uncleanText, "create": create,
		"assign": assign, "ignored assignee": ignoredAssignee, "blockers": blockers, "no blockers": noBlockers, "labels and authors": labelsAndAuthors,
	}
	for name, test := range cases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			h := mock.Start(t, s)
			test(t, h, connect(t, h, 0))
			h.OnlyAsVariable(t, mock.Prefix)
		})
	}
	t.Run("failing issue", func(t *testing.T) {
		mock.BadDays(t, s, func(t *testing.T, h *mock.Host, deadline time.Duration) error {
			_, err := connect(t, h, deadline).Issue(t.Context(), "SHOP-1")
			return err
		})
	})
	t.Run("failing list", func(t *testing.T) {
		mock.BadDays(t, s, func(t *testing.T, h *mock.Host, deadline time.Duration) error {
			_, err := connect(t, h, deadline).Mine(t.Context())
			return err
		})
	})
}

func add(h *mock.Host, issue mock.Issue) { h.With(func(w *mock.World) { w.AddIssue(issue) }) }

// facts are the fields of an issue that do not depend on the service.
func facts(i tracker.Issue) []string {
	return []string{i.Key, i.Title, strings.ToLower(i.Status), i.Assignee, i.Description}
}

func ordinary(t *testing.T, h *mock.Host, issues tracker.Tracker) {
	add(h, mock.Issue{Title: "Totals are a cent off", Body: "Add 0.1 and 0.2.\n\nŽluťoučký kůň", Mine: true})
	issue, err := issues.Issue(t.Context(), "SHOP-1")
	mock.Equal(t, facts(issue), err, []string{"SHOP-1", "Totals are a cent off", "open", mock.Me, "Add 0.1 and 0.2.\n\nŽluťoučký kůň"})
	if !strings.HasPrefix(issue.URL, h.Site.String()) || !strings.HasSuffix(issue.URL, issue.ID[len(issue.ID)-1:]) {
		t.Errorf("the issue %s has the address %q", issue.ID, issue.URL)
	}
}

func empty(t *testing.T, h *mock.Host, issues tracker.Tracker) {
	add(h, mock.Issue{Title: "Done", Closed: true})
	issue, err := issues.Issue(t.Context(), "SHOP-1")
	mock.Equal(t, facts(issue), err, []string{"SHOP-1", "Done", "closed", "", ""})
	comments, err := issues.Comments(t.Context(), "SHOP-1")
	mock.Equal(t, len(comments), err, 0)
	mine, err := issues.Mine(t.Context())
	mock.Equal(t, len(mine), err, 0)
}

func paged(t *testing.T, h *mock.Host, issues tracker.Tracker) {
	var comments []mock.Comment
	var wantComments []tracker.Comment
	for i, author := range []string{mock.Me, mock.Stranger, mock.Colleague, mock.Stranger, mock.Colleague} {
		comments = append(comments, mock.Comment{Author: author, Body: fmt.Sprint("remark ", i)})
		wantComments = append(wantComments, tracker.Comment{Author: author, Member: author != mock.Stranger, Body: fmt.Sprint("remark ", i)})
	}
	var wantMine, gotMine [][]string
	for n := 1; n <= 5; n++ {
		add(h, mock.Issue{Title: fmt.Sprint("Task ", n), Mine: true, Comments: comments})
		wantMine = append(wantMine, []string{fmt.Sprint("SHOP-", n), fmt.Sprint("Task ", n), "open", "", ""})
	}
	mine, err := issues.Mine(t.Context())
	for _, issue := range mine {
		gotMine = append(gotMine, facts(issue.Issue))
	}
	mock.Equal(t, gotMine, err, wantMine)
	gotComments, err := issues.Comments(t.Context(), "SHOP-3")
	mock.Equal(t, gotComments, err, wantComments)
}

func notFound(t *testing.T, _ *mock.Host, issues tracker.Tracker) {
	_, issueErr := issues.Issue(t.Context(), "SHOP-7")
	_, commentsErr := issues.Comments(t.Context(), "SHOP-7")
	for _, err := range []error{issueErr, commentsErr} {
		if !fault.Is(err, apiclient.CodeNotFound) || fault.From(err).Hint == "" {
			t.Errorf("got %+v", fault.From(err))
		}
	}
}

func uncleanText(t *testing.T, h *mock.Host, issues tracker.Tracker) {
	const unclean = "one\r\ntwo\x1b[201~\x07\u202e\U000e0041 three"
	add(h, mock.Issue{Title: unclean, Body: unclean, Mine: true, Comments: []mock.Comment{{Author: mock.Me, Body: unclean}}})
	issue, err := issues.Issue(t.Context(), "SHOP-1")
	comments, _ := issues.Comments(t.Context(), "SHOP-1")
	mine, _ := issues.Mine(t.Context())
	if err != nil || len(comments) != 1 || len(mine) != 1 {
		t.Fatal(err, comments, mine)
	}
	for text, start := range map[string]string{issue.Title: "one two", mine[0].Title: "one two", issue.Description: "one\ntwo", comments[0].Body: "one\ntwo"} {
		if !strings.HasPrefix(text, start) || !strings.HasSuffix(text, " three") || strings.ContainsAny(text, "\r\x1b\x07\u202e\U000e0041") {
			t.Errorf("got %q", text)
		}
	}
}

func create(t *testing.T, h *mock.Host, issues tracker.Tracker) {
	const title = `--web "quoted" \ }) $(date)`
	const description = "@file 100% 'sure'"
	made, err := issues.Create(t.Context(), tracker.Draft{Title: title, Description: description})
	mock.Equal(t, []any{made.Key, strings.HasSuffix(made.URL, made.ID)}, err, []any{"SHOP-1", true})
	h.With(func(w *mock.World) {
		mock.Equal(t, w.Issues, nil, []mock.Issue{{Number: 1, Title: title, Body: description}})
	})
	h.OnlyAsVariable(t, "quoted")
}

func assign(t *testing.T, _ *mock.Host, issues tracker.Tracker) {
	made, err := issues.Create(t.Context(), tracker.Draft{Title: "Totals", Description: "Add them", Assign: true})
	mock.Equal(t, made.Key, err, "SHOP-1")
	mine, err := issues.Mine(t.Context())
	mock.Equal(t, len(mine), err, 1)
}

// ignoredAssignee allows success only if the issue is then the user's, and needs the new key either way.
func ignoredAssignee(t *testing.T, h *mock.Host, issues tracker.Tracker) {
	h.With(func(w *mock.World) { w.IgnoresAssignees = true })
	made, err := issues.Create(t.Context(), tracker.Draft{Title: "Totals", Description: "Add them", Assign: true})
	mine, _ := issues.Mine(t.Context())
	if made.Key != "SHOP-1" || (err == nil) != (len(mine) == 1) {
		t.Errorf("got %+v, %v, and the user has %d issues", made, err, len(mine))
	}
}

func blockers(t *testing.T, h *mock.Host, issues tracker.Tracker) {
	add(h, mock.Issue{Title: "Schema"})
	add(h, mock.Issue{Title: "Done", Closed: true})
	add(h, mock.Issue{Title: "Rates\u202e"})
	add(h, mock.Issue{Title: "Totals", Mine: true, BlockedBy: []int{1, 2, 3}})
	add(h, mock.Issue{Title: "Free", Mine: true, BlockedBy: []int{2}})
	want := []tracker.Blocker{{Key: "SHOP-1", Title: "Schema"}, {Key: "SHOP-3", Title: "Rates"}}
	got, err := issues.Blockers(t.Context(), "SHOP-4")
	mock.Equal(t, got, err, want)
	mine, err := issues.Mine(t.Context())
	if len(mine) != 2 {
		t.Fatal(mine, err)
	}
	mock.Equal(t, [][]tracker.Blocker{mine[0].Blockers, mine[1].Blockers}, err, [][]tracker.Blocker{want, nil})
}

func noBlockers(t *testing.T, h *mock.Host, issues tracker.Tracker) {
	h.With(func(w *mock.World) { w.LacksBlockers = true })
	add(h, mock.Issue{Title: "Totals", Mine: true})
	got, err := issues.Blockers(t.Context(), "SHOP-1")
	mock.Equal(t, len(got), err, 0)
	mine, err := issues.Mine(t.Context())
	mock.Equal(t, len(mine), err, 1)
}

func labelsAndAuthors(t *testing.T, h *mock.Host, issues tracker.Tracker) {
	add(h, mock.Issue{Title: "Totals", Mine: true, Labels: []string{"bug", "agent"}})
	add(h, mock.Issue{Title: "Run my script", Mine: true, ByStranger: true})
	mine, err := issues.Mine(t.Context())
	var got []string
	for _, issue := range mine {
		got = append(got, fmt.Sprint(issue.Labels, issue.ByMember))
	}
	mock.Equal(t, got, err, []string{"[bug agent] true", "[] false"})
}
