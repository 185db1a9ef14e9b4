package launch_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/project/projecttest"
	"github.com/iterative-works/iw/internal/work/launch"
)

const commands = `hooks { setup = "make deps", action = "make serve" }, panes.watch { run = "make watch", auto = true }`

// The steps are known by these words.
const (
	askConsent = "ask for consent"
	askTrust   = "pull request"
	workspace  = "create the memory workspace"
	setup      = "make deps"
	action     = "make serve"
	pane       = "make watch"
)

func TestOpenPlansWhatIsDueAndAllowed(t *testing.T) {
	t.Parallel()
	prompt := launch.Options{Prompt: []byte("hello")}
	for _, c := range []struct {
		name                                          string
		opts                                          launch.Options
		trusted, present, open, pullRequest, restores bool
		want                                          []string
		code                                          fault.Code
	}{
		{name: "closed", trusted: true, want: []string{workspace, setup, pane}},
		{name: "closed, with a prompt", trusted: true, opts: prompt, want: []string{workspace, setup, action, pane}},
		{name: "no consent, and nobody to ask", code: "untrusted"},
		{name: "no consent, and somebody to ask", present: true, want: []string{askConsent, workspace, setup, pane}},
		{name: "no hooks need no consent", opts: launch.Options{NoHooks: true}, want: []string{workspace}},
		{name: "open already needs no consent", open: true},
		{name: "open already, with a prompt", open: true, opts: prompt, code: "untrusted"},
		{name: "pull request, and nobody to ask", trusted: true, pullRequest: true, opts: prompt, want: []string{workspace}},
		{name: "pull request, and somebody to ask", trusted: true, pullRequest: true, present: true, want: []string{askTrust, workspace, setup, pane}},
		{name: "pull request among many", trusted: true, pullRequest: true, present: true, restores: true, want: []string{workspace}},
		{name: "yes to a pull request is no consent", pullRequest: true, opts: launch.Options{Yes: true}, code: "untrusted"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			f := projecttest.New(t, commands)
			f.AddCheckout("IW-1")
			f.User.Present = c.present
			if c.trusted {
				f.Trust()
			}
			if !c.open {
				f.Backend.Open = nil
			}
			checkout := f.Checkout("IW-1")
			checkout.Record.Untrusted = c.pullRequest
			c.opts.Restoring = c.restores
			ctx := plan.DryRun(t.Context())

			steps, err := launch.New(f.Project(), f.Caller(), c.opts).PlanOpen(ctx, checkout)
			steps = append(plan.TakeListed(ctx), steps...)
			if (err != nil || c.code != "") && !fault.Is(err, c.code) {
				t.Fatalf("got %v, want code %q", err, c.code)
			}
			if !slices.EqualFunc(steps.Lines(), c.want, strings.Contains) {
				t.Errorf("got %q, want %q", steps.Lines(), c.want)
			}
			if len(f.User.Questions) > 0 || f.Project().Config.Withholds("hooks") == c.trusted {
				t.Errorf("the dry run asked %q, or stored consent", f.User.Questions)
			}
		})
	}
}

func TestOnlyAYesTrustsAPullRequest(t *testing.T) {
	t.Parallel()
	f := projecttest.New(t, "")
	f.User.Present = true
	launcher := launch.New(f.Project(), f.Caller(), launch.Options{})
	for _, answers := range [][]string{nil, {""}, {"n"}, {"y"}} {
		f.User.Answers = answers
		trusted, err := launcher.ConfirmTrust(t.Context(), "PR-9")
		if err != nil || trusted != slices.Contains(answers, "y") {
			t.Errorf("after %q, trusted is %t: %v", answers, trusted, err)
		}
	}
}

func TestPaneRefuses(t *testing.T) {
	t.Parallel()
	f := projecttest.New(t, commands)
	f.AddCheckout("IW-1")
	refuses := func(why, name string, code fault.Code) {
		t.Helper()
		if _, err := launch.Pane(t.Context(), f.Project(), f.Caller(), f.Checkout("IW-1"), name); !fault.Is(err, code) {
			t.Errorf("%s: got %v, want %s", why, err, code)
		}
	}
	refuses("an unknown name", "nonsense", "unknown_pane")
	refuses("a command without consent", "watch", "untrusted")

	f.Trust()
	if err := f.Checkout("IW-1").Amend(func(r *project.Record) { r.Untrusted = true }); err != nil {
		t.Fatal(err)
	}
	refuses("a command in a pull request", "watch", "untrusted")
}

func TestLinksOfAnEarlierIwCannotBeCommitted(t *testing.T) {
	t.Parallel()
	f := projecttest.New(t, "worktree.link = [vendor, unlinked]")
	f.Trust()
	dir := f.AddCheckout("IW-1")
	f.Sh(`mkdir -p .git/iw vendor; touch vendor/dep unlinked; ln -s "$PWD/vendor" ../app-IW-1/vendor; touch ../app-IW-1/unlinked`)
	if err := launch.MigrateLinks(t.Context(), f.Project()); err != nil {
		t.Fatal(err)
	}
	if status := f.Run(dir, "git", "status", "--short"); status != "?? unlinked" {
		t.Errorf("git status shows %q", status)
	}
}
