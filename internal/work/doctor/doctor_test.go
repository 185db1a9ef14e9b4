package doctor_test

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	checks "github.com/iterative-works/iw/doctor"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/project/projecttest"
	"github.com/iterative-works/iw/internal/work/doctor"
	"github.com/iterative-works/iw/port"
)

type results []checks.Result

func examine(t *testing.T, f *projecttest.Fixture, fix bool) results {
	connect := func(string) (port.Backend, project.Backends, error) {
		return f.Backend, project.Backends{Choice: port.Choice{Name: "memory"}}, nil
	}
	return doctor.Run(t.Context(), f.Caller(), f.Main, connect, fix).Checks
}

func (all results) want(t *testing.T, name string, status checks.Status, detail string) {
	t.Helper()
	matches := func(r checks.Result) bool {
		return r.Name == name && r.Status == status && strings.Contains(r.Detail, detail)
	}
	if !slices.ContainsFunc(all, matches) {
		t.Errorf("no %s is %s with %q in %+v", name, status, detail, all)
	}
}

func TestOneFailureHidesNoOther(t *testing.T) {
	t.Parallel()
	f := projecttest.New(t, "hooks {")
	f.Backend.Down = errors.New("no server")
	found := examine(t, f, false)
	found.want(t, "Git repository", checks.OK, f.Main)
	found.want(t, "Configuration", checks.Failed, "config.conf")
	found.want(t, "memory", checks.Failed, "server")
}

func TestWhatAWorktreeHasLost(t *testing.T) {
	t.Parallel()
	f := projecttest.New(t, "")
	dir := f.AddCheckout("IW-1")
	f.Sh("mkdir .hooks; touch .hooks/pre-commit; git config core.hooksPath .hooks; mv ../app ../shop")
	f.Main = filepath.Join(f.Root, "shop")
	found := examine(t, f, false)
	found.want(t, "Git hooks", checks.Warning, "IW-1")
	found.want(t, "Leftovers", checks.Warning, "broken the link")
	examine(t, f, true).want(t, "Leftovers", checks.OK, "Repaired")
	f.Run(dir, "git", "status")
}

type outdatedBackend struct{ *projecttest.Backend }

func (outdatedBackend) Probe(context.Context) (port.Status, error) {
	return port.Status{Version: "0.7.5", Oldest: "0.8.0"}, nil
}

func TestAnOutdatedBackendIsAWarning(t *testing.T) {
	t.Parallel()
	f := projecttest.New(t, "")
	connect := func(string) (port.Backend, project.Backends, error) {
		return outdatedBackend{f.Backend}, project.Backends{Choice: port.Choice{Name: "memory"}}, nil
	}
	found := results(doctor.Run(t.Context(), f.Caller(), f.Main, connect, false).Checks)
	found.want(t, "memory", checks.Warning, "0.7.5, which is older")
}

func TestUnusedFeaturesAreQuiet(t *testing.T) {
	t.Parallel()
	var shown []string
	for _, result := range examine(t, projecttest.New(t, ""), false) {
		if !result.Quiet && result.Status == checks.OK {
			shown = append(shown, result.Name)
		}
	}
	shown = slices.DeleteFunc(shown, func(name string) bool { return name == "memory" })
	if want := []string{"Git repository", "Configuration", "Workspace manager"}; !slices.Equal(shown, want) {
		t.Errorf("a terminal shows %q, want %q", shown, want)
	}
}

func TestFixGivesNoConsent(t *testing.T) {
	t.Parallel()
	f := projecttest.New(t, "hooks.setup = make")
	examine(t, f, true)
	examine(t, f, false).want(t, "Hook consent", checks.Warning, "")
	f.Trust()
	examine(t, f, false).want(t, "Hook consent", checks.OK, "")
}

func TestFixTakesBackOnlyWhatCanHoldNoWork(t *testing.T) {
	t.Parallel()
	f := projecttest.New(t, "")
	p := f.Project()
	head := f.Sh("git rev-parse HEAD")
	whole := f.AddCheckout("IW-2")
	f.Write(filepath.Join(whole, "notes"), "work")
	f.AddCheckout("IW-3")
	f.Sh("rm -r ../app-IW-3")
	for _, key := range []string{"IW-1", "IW-2"} {
		killed := project.NewWorktree{Addition: git.Addition{Dir: p.DirFor(key), Branch: key, Commit: head, NewBranch: true}}
		if err := p.StartJournal(key).Write(killed); err != nil {
			t.Fatal(err)
		}
	}

	examine(t, f, false).want(t, "Leftovers", checks.Warning, "IW-1")
	found := examine(t, f, true)
	found.want(t, "Leftovers", checks.OK, "IW-1")
	found.want(t, "Leftovers", checks.Warning, "IW-2")
	found.want(t, "Leftovers", checks.Warning, "IW-3")
	if left := p.KilledStarts(); !slices.Equal(left, []string{"IW-2"}) {
		t.Errorf("the killed starts are %q", left)
	}
	if !paths.Exists(filepath.Join(whole, "notes")) || !strings.Contains(f.Sh("git worktree list"), "app-IW-3") {
		t.Error("the repair took a worktree away")
	}
}

func TestATrackerNeedsItsLogin(t *testing.T) {
	f := projecttest.New(t, "tracker { type = linear, team = ENG }")
	t.Setenv("LINEAR_API_TOKEN", "")
	examine(t, f, false).want(t, "Tracker", checks.Warning, "LINEAR_API_TOKEN")
	t.Setenv("LINEAR_API_TOKEN", "made-up")
	examine(t, f, false).want(t, "Tracker", checks.OK, "api.linear.app")

	f.Write(filepath.Join(f.Main, ".iw/config.conf"), `tracker { type = youtrack, team = ENG, baseUrl = "https://issues.example.com" }`)
	t.Setenv("YOUTRACK_API_TOKEN", "made-up")
	examine(t, f, false).want(t, "Tracker", checks.Warning, "https://issues.example.com")
}
