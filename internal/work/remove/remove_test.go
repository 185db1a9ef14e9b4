package remove

import (
	"context"
	"path/filepath"
	"testing"

	"github.com/iterative-works/iw/internal/op/optest"
	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/project/projecttest"
	"github.com/iterative-works/iw/port"
)

// removeIssue is iw rm IW-1.
func removeIssue(ctx context.Context, f *projecttest.Fixture, opts Options) (project.Report, error) {
	p := f.Project()
	target, err := Find(ctx, p, "IW-1")
	if err != nil {
		return project.Report{}, err
	}
	return Remove(ctx, p, f.Caller(), target, opts)
}

func mustRemove(t *testing.T, f *projecttest.Fixture, opts Options) {
	t.Helper()
	if _, err := removeIssue(t.Context(), f, opts); err != nil {
		t.Fatal(err)
	}
}

func TestRemoveDecisions(t *testing.T) {
	t.Parallel()
	dirty := func(f *projecttest.Fixture) { f.Sh("echo work >../app-IW-1/notes") }
	busy := func(f *projecttest.Fixture) {
		f.Backend.Open[0].Panes[0].Agent = &port.Agent{Kind: "claude", State: port.Working}
	}
	type outcome struct {
		code    string
		asked   int
		removed bool
	}
	for name, c := range map[string]struct {
		config  string
		arrange func(*projecttest.Fixture)
		opts    Options
		dryRun  bool
		answers []string
		want    outcome
	}{
		"clean":               {want: outcome{removed: true}},
		"dirty, yes":          {arrange: dirty, answers: []string{"y"}, want: outcome{asked: 1, removed: true}},
		"dirty, no":           {arrange: dirty, answers: []string{"n"}, want: outcome{asked: 1}},
		"dirty, no answer":    {arrange: dirty, want: outcome{code: "work_at_risk", asked: 1}},
		"dirty, forced":       {arrange: dirty, opts: Options{Force: true}, want: outcome{removed: true}},
		"dirty, dry run":      {arrange: dirty, dryRun: true},
		"a busy agent":        {arrange: busy, want: outcome{code: "work_at_risk", asked: 1}},
		"untrusted hook":      {config: `hooks.cleanup = "true"`, arrange: dirty, want: outcome{code: "untrusted"}},
		"and its dry run":     {config: `hooks.cleanup = "true"`, dryRun: true, want: outcome{code: "untrusted"}},
		"untrusted, no hooks": {config: `hooks.cleanup = "true"`, opts: Options{NoHooks: true}, want: outcome{removed: true}},
		"from inside": {
			arrange: func(f *projecttest.Fixture) { f.Backend.Open[0].Current = true }, opts: Options{Force: true},
			want: outcome{code: "inside_workspace"},
		},
		"backend down": {
			arrange: func(f *projecttest.Fixture) { f.Backend.Down = port.Fail(port.ErrUnavailable, "", "down") },
			want:    outcome{code: "backend_unavailable"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := projecttest.New(t, c.config)
			dir := f.AddCheckout("IW-1")
			if c.arrange != nil {
				c.arrange(f)
			}
			f.User.Answers = c.answers
			ctx := t.Context()
			if c.dryRun {
				ctx = plan.DryRun(ctx)
			}
			_, err := removeIssue(ctx, f, c.opts)
			got := outcome{code: projecttest.CodeOf(err), asked: len(f.User.Questions), removed: !paths.Exists(dir)}
			if got != c.want || got.removed != (len(f.Backend.Open) == 0) {
				t.Errorf("got %+v with %q open, want %+v", got, f.Backend.Names(), c.want)
			}
		})
	}
}

func TestAPurgeSparesWorkThatCameDuringTheQuestion(t *testing.T) {
	t.Parallel()
	f := projecttest.New(t, "")
	dir := f.AddCheckout("IW-1")
	f.Write(filepath.Join(dir, "shown"), "a")
	f.User.Answers = []string{"y"}
	f.User.OnAsk = func() { f.Write(filepath.Join(dir, "new"), "b") }
	mustRemove(t, f, Options{Purge: true})
	entries, err := ListTrash(t.Context(), f.Project(), f.Caller())
	if err != nil || len(entries) != 1 || !paths.Exists(filepath.Join(*entries[0].Files, "new")) {
		t.Errorf("the trash has %+v, %v", entries, err)
	}
}

func TestCloseAsksAboutABusyAgent(t *testing.T) {
	t.Parallel()
	for answer, stillOpen := range map[string]int{"n": 1, "y": 0} {
		f := projecttest.New(t, "")
		f.AddCheckout("IW-1")
		f.Backend.Open[0].Panes[0].Agent = &port.Agent{Kind: "codex", State: port.Blocked}
		f.User.Answers = []string{answer}
		_, err := Close(t.Context(), f.Project(), f.Caller(), f.Checkout("IW-1"), CloseOptions{})
		if err != nil || len(f.Backend.Open) != stillOpen {
			t.Errorf("after %q: %v, with %q open", answer, err, f.Backend.Names())
		}
	}
}

func TestOtherCommandsMayWorkWhileRemoveAsksForConsent(t *testing.T) {
	t.Parallel()
	f := projecttest.New(t, `hooks.cleanup = "true"`)
	dir := f.AddCheckout("IW-1")
	f.User.Present = true
	f.User.Answers = []string{"y", "n"}
	f.User.OnAsk = func() {
		f.LockKey("IW-1").Release()
		f.Write(filepath.Join(dir, "notes"), "work")
	}
	mustRemove(t, f, Options{})
	if len(f.User.Questions) != 2 || !paths.Exists(dir) {
		t.Errorf("it did not see the new work, and asked %+v", f.User.Questions)
	}
}

func TestCloseLooksAgainAfterItsQuestion(t *testing.T) {
	t.Parallel()
	f := projecttest.New(t, "")
	f.AddCheckout("IW-1")
	f.Backend.Open[0].Panes[0].Agent = &port.Agent{Kind: "codex", State: port.Blocked}
	f.User.Answers = []string{"y"}
	f.User.OnAsk = func() { f.Backend.Open = nil }
	_, err := Close(t.Context(), f.Project(), f.Caller(), f.Checkout("IW-1"), CloseOptions{})
	if closed := optest.Events[Closed](f.User); err != nil || len(closed) > 0 {
		t.Errorf("it closed %+v, which was gone: %v", closed, err)
	}
}
