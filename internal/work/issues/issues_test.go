package issues

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/iterative-works/iw/internal/apiclient"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/hosting"
	"github.com/iterative-works/iw/internal/key"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/op/optest"
	"github.com/iterative-works/iw/internal/project/projecttest"
	"github.com/iterative-works/iw/internal/tracker"
)

// fake answers every question about an issue with the first of mine.
type fake struct {
	tracker.Tracker
	mine                   []tracker.Assigned
	blockersErr, createErr error
	made                   tracker.Issue
}

func (f fake) Connect(context.Context, *op.Caller) (tracker.Tracker, error) { return f, nil }
func (f fake) SameIssue(own, issueKey string) bool                          { return own == issueKey }
func (f fake) Issue(context.Context, string) (tracker.Issue, error)         { return f.mine[0].Issue, nil }
func (f fake) Mine(context.Context) ([]tracker.Assigned, error)             { return f.mine, nil }

func (f fake) Blockers(context.Context, string) ([]tracker.Blocker, error) {
	return f.mine[0].Blockers, f.blockersErr
}

func (f fake) Create(context.Context, tracker.Draft) (tracker.Issue, error) {
	return f.made, f.createErr
}

func labelled(issueKey string, labels ...string) tracker.Assigned {
	return tracker.Assigned{Issue: tracker.Issue{Key: issueKey}, Labels: labels}
}

func TestUnknownBlockersAreNotNone(t *testing.T) {
	t.Parallel()
	for _, failure := range []error{nil, errors.New("down")} {
		user := &optest.User{}
		source := fake{mine: []tracker.Assigned{labelled("SHOP-1")}, blockersErr: failure}
		report, err := Show(t.Context(), user.Caller(), source, Request{Key: "SHOP-1", Blockers: true})
		unknown := failure != nil
		if err != nil || report.Key != "SHOP-1" || (report.Blockers == nil) != unknown || strings.Contains(user.Warnings(), "down") != unknown {
			t.Errorf("after %v: got %+v, %v, and the warnings %q", failure, report, err, user.Warnings())
		}
	}
}

func TestListNeedsEveryLabelAndMarksWhatIsStarted(t *testing.T) {
	t.Parallel()
	f := projecttest.New(t, "")
	f.AddCheckout("SHOP-2")
	source := fake{mine: []tracker.Assigned{labelled("SHOP-1"), labelled("SHOP-2", "Bug", "agent"), labelled("SHOP-3", "bug")}}
	for labels, want := range map[string]string{"": "SHOP-1 SHOP-2:started SHOP-3", "bug": "SHOP-2:started SHOP-3", "agent bug": "SHOP-2:started", "bu": ""} {
		entries, err := List(t.Context(), f.Project(), f.Caller(), source, strings.Fields(labels)...)
		var got []string
		for _, entry := range entries {
			got = append(got, entry.Key+map[bool]string{true: ":started"}[entry.Started])
		}
		if err != nil || !slices.Equal(got, strings.Fields(want)) {
			t.Errorf("labels %q: got %q, %v", labels, got, err)
		}
	}
}

func TestAnIssueThatWasMadeIsNeverAFailure(t *testing.T) {
	t.Parallel()
	user := &optest.User{}
	draft := tracker.Draft{Title: "Totals", Assign: true}
	source := fake{createErr: errors.New("not allowed")}
	if _, err := Create(t.Context(), user.Caller(), source, draft); err == nil {
		t.Error("no issue was made, and there is no error")
	}
	source.made.Key = "SHOP-1"
	created, err := Create(t.Context(), user.Caller(), source, draft)
	if err != nil || created.Key != "SHOP-1" || created.Assigned || !strings.Contains(user.Warnings(), "not assigned") {
		t.Errorf("got %+v, %v, and the warnings %q", created, err, user.Warnings())
	}
}

func TestAnIssueWithoutAReplyMayHaveBeenMade(t *testing.T) {
	t.Parallel()
	for code, want := range map[fault.Code]bool{apiclient.CodeTimedOut: true, apiclient.CodeRefused: false} {
		_, err := Create(t.Context(), op.Unattended(), fake{createErr: fault.New(code, "no")}, tracker.Draft{})
		if hint := fault.From(err).Hint; strings.Contains(hint, "may have been created") != want {
			t.Errorf("%s gives the hint %q", code, hint)
		}
	}
}

func TestATrackerOfNumbersRefusesAnotherPrefix(t *testing.T) {
	t.Parallel()
	const gitHub = `tracker { type = github, repository = "acme/shop", teamPrefix = SHOP }`
	const linear = "tracker { type = linear, team = SHOP }"
	for _, c := range []struct{ config, name, want string }{
		{gitHub, "12", "SHOP-12"}, {gitHub, "shop-12", "SHOP-12"}, {gitHub, "ZZZ-12", ""}, {gitHub, "PR-12", ""}, {linear, "ZZZ-12", "ZZZ-12"},
	} {
		p := projecttest.New(t, c.config).Project()
		found, err := hosting.FindTracker(t.Context(), p)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := FindKey(t.Context(), p, found, c.name); got != c.want || fault.Is(err, key.CodeInvalid) != (c.want == "") {
			t.Errorf("%s with %s: got %q, %v", c.name, c.config, got, err)
		}
	}
}

func TestAStartWaitsOnlySoLongForItsBlockers(t *testing.T) {
	for delay, want := range map[time.Duration]string{time.Second: "SHOP-1 is blocked by SHOP-3, which is still open: Rates\n", time.Hour: ""} {
		t.Run(fmt.Sprint(delay), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				began := time.Now()
				lookup := lookUp(t.Context(), "SHOP-1", func(ctx context.Context, _ string) ([]tracker.Blocker, error) {
					select {
					case <-time.After(delay):
						return []tracker.Blocker{{Key: "SHOP-3", Title: "Rates"}}, nil
					case <-ctx.Done():
						return nil, ctx.Err()
					}
				})
				defer lookup.Stop()
				user := &optest.User{}
				lookup.Warn(user.Caller())
				if user.Warnings() != want || time.Since(began) > blockersPatience {
					t.Errorf("got %q after %s", user.Warnings(), time.Since(began))
				}
			})
		})
	}
}
