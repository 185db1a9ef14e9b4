package rename

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/iterative-works/iw/internal/apiclient/cache"
	"github.com/iterative-works/iw/internal/backlog"
	"github.com/iterative-works/iw/internal/event"
	"github.com/iterative-works/iw/internal/history"
	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/project/projecttest"
	"github.com/iterative-works/iw/internal/store"
	"github.com/iterative-works/iw/internal/work/driver"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// newFixture has the issue "draft", with a commit, a child, a pull request, a log, and a run that is parked.
func newFixture(t *testing.T) *projecttest.Fixture {
	t.Helper()
	f := projecttest.New(t, "")
	f.Commit(f.Stack("draft", "main"), "work", "text")
	f.Stack("IW-2", "draft")
	p := f.Project()
	history.Of(p.Repo).Recording(f.Caller()).Emit(event.Started{Key: "draft"})
	must(t, f.Checkout("draft").Progress().Write(backlog.Progress{Stage: backlog.Parked, Hint: "Mend the draft. Then: iw run draft --retry"}))
	must(t, cache.Update(t.Context(), p.Repo, func(c *cache.Cache) { c.Pulls["draft"] = cache.Pull{Title: "Draft"} }))
	return f
}

func rename(ctx context.Context, f *projecttest.Fixture, newName string) (project.Report, error) {
	p := f.Project()
	issue, err := Find(ctx, p, "draft", newName)
	if err != nil {
		return project.Report{}, err
	}
	return Rename(ctx, p, f.Caller(), issue, newName)
}

func checkRenamed(t *testing.T, f *projecttest.Fixture) {
	t.Helper()
	c, repo := f.Checkout("IW-1"), f.Project().Repo
	progress, _, _ := c.Progress().Read()
	entries, _ := history.Of(repo).Issue("IW-1")
	for what, holds := range map[string]bool{
		"the key and the branch": c.Key == "IW-1" && c.Branch == "IW-1" && c.Record.Renaming == nil,
		"the folder":             filepath.Base(c.Dir) == "app-draft",
		"the work":               strings.TrimSpace(f.Run(c.Dir, "sh", "-c", "git status -s; git log -1 --format=%s; git branch --list draft")) == "work",
		"the workspace":          slices.Equal(f.Backend.Names(), []string{"app-IW-1", "app-IW-2"}),
		"the child":              f.Checkout("IW-2").Record.Base == "refs/heads/IW-1",
		"the pull request":       cache.Read(repo).Pulls["IW-1"].Title == "Draft",
		"the log":                len(entries) == 1 && entries[0].Key == "IW-1" && !history.Of(repo).Has("draft"),
		"the run":                progress.Hint == "Mend the draft. Then: iw run IW-1 --retry",
	} {
		if !holds {
			t.Errorf("wrong after the rename: %s", what)
		}
	}
}

// stopAfter runs the first steps of a rename, as one that is killed does. It reports whether any are left.
func stopAfter(t *testing.T, f *projecttest.Fixture, count int) (cutShort bool) {
	t.Helper()
	r := &renamer{project: f.Project(), caller: f.Caller(), issue: f.Checkout("draft"), newKey: "IW-1"}
	defer r.unlock()
	_, err := driver.Run(t.Context(), r.project, r.caller, driver.Operation{Key: "draft", Plan: func(ctx context.Context) (plan.Plan, error) {
		steps, err := r.plan(ctx)
		cutShort = count < len(steps)
		return steps[:min(count, len(steps))], err
	}})
	must(t, err)
	return cutShort
}

func TestSameCommandFinishesFromAnyStep(t *testing.T) {
	t.Parallel()
	for count, more := 0, true; more; count++ {
		f := newFixture(t)
		more = stopAfter(t, f, count)
		_, err := rename(t.Context(), f, "iw-1")
		must(t, err)
		checkRenamed(t, f)
	}
}

func TestSameCommandFinishesWhatAKilledGitHasLeft(t *testing.T) {
	t.Parallel()
	for _, left := range []string{"git update-ref -d refs/heads/draft", "git branch IW-1 draft; git update-ref -d refs/heads/draft"} {
		f := newFixture(t)
		stopAfter(t, f, 1)
		f.Sh(left)
		_, err := rename(t.Context(), f, "IW-1")
		must(t, err)
		checkRenamed(t, f)
	}
}

func TestAttemptStaysOnlyUnderTheKeyOfItsSet(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ set, newKey, want string }{
		{"parse-it", "other-idea", ""}, {"parse-it", "parse-items", ""}, {"parse-it", "parse-it-fast", "parse-it"},
		{"IW-1", "IW-12", ""}, {"IW-1", "IW-1", "IW-1"},
	} {
		f := newFixture(t)
		must(t, f.Checkout("draft").Amend(func(record *project.Record) { record.AttemptAt = c.set }))
		report, err := rename(t.Context(), f, c.newKey)
		if err != nil || report.AttemptAt != c.want {
			t.Errorf("from the set %s, %s is left in %q: %v", c.set, c.newKey, report.AttemptAt, err)
		}
	}
}

func TestFolderThatHasTheOldKeyForItsNameDoesNotAnswerToIt(t *testing.T) {
	t.Parallel()
	f := projecttest.New(t, `worktree.path = "../trees/{key}"`)
	f.Sh("git worktree add -q -b draft ../trees/draft")
	_, err := rename(t.Context(), f, "IW-1")
	must(t, err)
	if found, err := f.Project().Find(t.Context(), "draft"); err == nil {
		t.Errorf("the old key finds %s", found.Key)
	}
	if found := f.Checkout("../trees/draft"); found.Key != "IW-1" {
		t.Errorf("its path finds %s", found.Key)
	}
}

func TestRefusalAndDryRunChangeNothing(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.Sh("git branch IW-3; git branch IW-4/in-the-way; git remote add team ../nowhere; git update-ref refs/remotes/team/IW-7 HEAD")
	running, err := store.TryLock(f.Project().RunLockPath("IW-5"))
	must(t, err)
	defer running.Release()
	defer f.LockKey("IW-6").Release()
	state := func() string {
		return f.Sh("git for-each-ref; cat .git/worktrees/*/HEAD .git/worktrees/*/iw/issue.json") + strings.Join(f.Backend.Names(), " ")
	}
	before := state()
	for newName, code := range map[string]string{
		"iw-2": "worktree_exists", "IW-3": "branch_in_use", "main": "branch_in_use", "IW-4": "invalid_branch", "IW-5": "already_running",
		"IW-6": "worktree_exists", "IW-7": "branch_in_use", "12": "invalid_key", "two words": "invalid_key", "../up": "invalid_key", "-x": "invalid_key", "draft": "",
	} {
		if _, err := rename(t.Context(), f, newName); projecttest.CodeOf(err) != code {
			t.Errorf("%s gives %v, not %s", newName, err, code)
		}
	}
	if report, err := rename(plan.DryRun(t.Context()), f, "IW-1"); err != nil || len(report.Plan) != 4 {
		t.Errorf("the plan is %q: %v", report.Plan, err)
	}
	f.Backend.Down = errors.New("no server")
	if _, err := rename(t.Context(), f, "IW-1"); !errors.Is(err, f.Backend.Down) {
		t.Errorf("without a backend: %v", err)
	}
	if after := state(); after != before {
		t.Errorf("from\n%s\nto\n%s", before, after)
	}
}
