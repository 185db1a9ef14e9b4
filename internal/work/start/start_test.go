package start

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/iterative-works/iw/internal/event"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/op/optest"
	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/project/projecttest"
	"github.com/iterative-works/iw/internal/testenv"
	"github.com/iterative-works/iw/internal/work/launch"
	"github.com/iterative-works/iw/port"
)

// startIn does what a front does for one name.
func startIn(ctx context.Context, p *project.Project, caller *op.Caller, name string, opts Options) (report project.Report) {
	issue, err := Resolve(ctx, p, caller, name, opts)
	if err == nil {
		report, err = Start(ctx, p, caller, issue, opts)
	}
	report.Error = fault.From(err)
	return report
}

func startOne(t *testing.T, f *projecttest.Fixture, name string, opts Options) project.Report {
	t.Helper()
	return startIn(t.Context(), f.Project(), f.Caller(), name, opts)
}

func dryRun(t *testing.T, f *projecttest.Fixture, opts Options) project.Report {
	t.Helper()
	return startIn(plan.DryRun(t.Context()), f.Project(), f.Caller(), "IW-1", opts)
}

func openOne(t *testing.T, f *projecttest.Fixture, name string, opts Options) (report project.Report) {
	t.Helper()
	p := f.Project()
	c, err := Find(t.Context(), p, name)
	if err == nil {
		report, err = Open(t.Context(), p, f.Caller(), c, opts)
	}
	report.Error = fault.From(err)
	return report
}

// startBatch gives the error code of each name.
func startBatch(ctx context.Context, p *project.Project, caller *op.Caller, names ...string) (codes []string) {
	opts := Options{Batch: NewBatch(p, caller, Options{})}
	opts.Batch.ListWorkspaces(ctx)
	for _, name := range names {
		codes = append(codes, projecttest.Code(startIn(ctx, p, caller, name, opts)))
	}
	opts.Batch.Finish(ctx)
	return codes
}

// addPullRequest gives the project a remote with request 9, one commit ahead of the local branch PR-9.
const addPullRequest = `git branch PR-9; git clone -q --bare . ../remote.git; git remote add origin ../remote.git; git fetch -q
	git -C ../remote.git update-ref refs/pull/9/head "$(git -C ../remote.git commit-tree -p HEAD -m more HEAD^{tree})"`

func TestARefusedPullRequestLeavesItsBranch(t *testing.T) {
	t.Parallel()
	f := projecttest.New(t, "")
	f.Sh(addPullRequest)
	f.Backend.Open = []port.Workspace{{ID: "1", Name: "app-PR-9"}}
	report := startOne(t, f, "", Options{PR: 9})
	if subject := f.Sh("git log -1 --format=%s PR-9"); projecttest.Code(report) != "workspace_exists" || subject != "Begin" {
		t.Fatalf("got %v, with the branch at %q", report.Error, subject)
	}
	f.Backend.Open = nil
	report = startOne(t, f, "", Options{PR: 9})
	if subject := f.Sh("git log -1 --format=%s PR-9"); report.Error != nil || subject != "more" {
		t.Errorf("got %v, with the branch at %q", report.Error, subject)
	}
}

func TestDryRun(t *testing.T) {
	t.Parallel()
	const setup = `hooks.setup = ["make"]`
	for name, c := range map[string]struct {
		config     string
		present    bool
		opts       Options
		has, lacks string
		code       string
	}{
		"a fetch":                          {opts: Options{Base: "origin/main"}, has: "fetch origin/main"},
		"no fetch":                         {opts: Options{Base: "origin/main", NoFetch: true}, has: "create branch 'IW-1' at", lacks: "fetch"},
		"a base that the remote lacks":     {opts: Options{Base: "origin/typo"}, code: "fetch_failed"},
		"consent that is needed":           {config: setup, present: true, has: "ask for consent to the project's settings\n"},
		"what follows consent":             {config: setup, present: true, has: "run setup: make"},
		"consent that nobody can give":     {config: setup, code: "untrusted"},
		"consent that start does not need": {config: "trash.keep = 1d", present: true, lacks: "consent"},
		"no hooks":                         {config: setup, opts: Options{NoHooks: true}, lacks: "make"},
		"an untrusted path":                {config: `worktree.path = "/elsewhere/{key}"`, opts: Options{NoHooks: true}, code: "untrusted"},
		"a pull request, with a person":    {present: true, opts: Options{PR: 9}, has: "ask before the rest"},
		"a pull request, with nobody":      {config: setup, opts: Options{PR: 9}, has: "fast-forward branch 'PR-9'", lacks: "make"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := projecttest.New(t, c.config)
			f.Sh(addPullRequest)
			f.User.Present = c.present
			report := dryRun(t, f, c.opts)
			steps := strings.Join(report.Plan, "\n")
			if projecttest.Code(report) != c.code || !strings.Contains(steps, c.has) || (c.lacks != "" && strings.Contains(steps, c.lacks)) || f.User.Questions != nil {
				t.Errorf("got %v, asked %q, and planned:\n%s", report.Error, f.User.Questions, steps)
			}
		})
	}
}

func TestAProjectNameHoldsOnceItIsTrusted(t *testing.T) {
	for _, beforehand := range []bool{true, false} {
		f := projecttest.New(t, `project.name = ".hidden"`)
		trees := testenv.NewHome(t).Root // outside the folder that holds the repository
		f.Write(".config/iw/config.conf", `worktree.path = "`+trees+`/{project}/{key}"`)
		if f.Project().Name() != "app" {
			t.Fatal("the name holds without consent")
		}
		if beforehand {
			f.Trust()
		}
		f.User.Present = true
		f.User.Answers = []string{"y"}
		report := startOne(t, f, "IW-1", Options{})
		if report.Error != nil || *report.Path != filepath.Join(trees, ".hidden/IW-1") || !slices.Equal(f.Backend.Names(), []string{".hidden-IW-1"}) {
			t.Errorf("trusted beforehand %v: got %+v in %q", beforehand, report, f.Backend.Names())
		}
	}
}

func TestRefusals(t *testing.T) {
	t.Parallel()
	for code, script := range map[string]string{
		"path_in_use":     "mkdir ../app-IW-1",
		"branch_in_use":   "git switch -qc IW-1",
		"worktree_exists": "git worktree add -q -b IW-1 ../elsewhere",
		"no_commit":       "git switch -q --orphan empty",
	} {
		f := projecttest.New(t, "")
		f.Sh(script)
		if report := startOne(t, f, "IW-1", Options{}); projecttest.Code(report) != code || f.Backend.Open != nil {
			t.Errorf("after %s: got %v, want %s", script, report.Error, code)
		}
	}
}

func TestAStartWithoutAWorkspaceIsTakenBack(t *testing.T) {
	t.Parallel()
	f := projecttest.New(t, "")
	f.Backend.CreateErr = errors.New("no room")
	report := startOne(t, f, "IW-1", Options{})
	if report.Error == nil || paths.Exists(f.Main+"-IW-1") || f.Sh("git branch --list IW-1") != "" || f.Project().KilledStarts() != nil || optest.Events[event.Started](f.User) != nil {
		t.Errorf("got %v, and left:\n%s", report.Error, f.Sh("git worktree list; git branch"))
	}
}

func TestAStartTellsWhatItHasMade(t *testing.T) {
	t.Parallel()
	f := projecttest.New(t, "")
	dryRun(t, f, Options{})
	dir := mustStart(t, f, "IW-1", Options{})
	openOne(t, f, "IW-1", Options{})
	want := []event.Started{{Key: "IW-1", Branch: "IW-1", Base: "main", Dir: dir}}
	if got := optest.Events[event.Started](f.User); !slices.Equal(got, want) {
		t.Errorf("got %+v", got)
	}
}

func TestABatchTakesTheUserToItsFirstWorkspaceAtTheEnd(t *testing.T) {
	t.Parallel()
	f := projecttest.New(t, "")
	f.User.Present = true
	startBatch(t.Context(), f.Project(), f.Caller(), "nonsense", "IW-1", "IW-2")
	var got []string
	for _, e := range optest.Events[launch.WorkspaceProgress](f.User) {
		if stage := map[launch.WorkspaceStage]string{launch.Created: "created", launch.Ready: "ready", launch.Attaching: "attaching"}[e.Stage]; stage != "" {
			got = append(got, e.Key+" "+stage)
		}
	}
	if want := []string{"IW-1 created", "IW-2 created", "IW-2 ready", "IW-1 attaching"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
