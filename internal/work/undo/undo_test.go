package undo

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/project/projecttest"
	"github.com/iterative-works/iw/internal/trash"
	"github.com/iterative-works/iw/internal/trash/trashtest"
	"github.com/iterative-works/iw/internal/work/remove"
	"github.com/iterative-works/iw/port"
)

// removed has IW-1 in the trash, with the untracked file notes.
func removed(t *testing.T, config string) *projecttest.Fixture {
	f := projecttest.New(t, config)
	f.Write(filepath.Join(f.AddCheckout("IW-1"), "notes"), "work")
	removeIssue(t, f)
	return f
}

func removeIssue(t *testing.T, f *projecttest.Fixture) {
	t.Helper()
	if _, err := remove.Remove(t.Context(), f.Project(), f.Caller(), remove.TargetOf(f.Checkout("IW-1")), remove.Options{Force: true}); err != nil {
		t.Fatal(err)
	}
}

func undoNamed(ctx context.Context, f *projecttest.Fixture, name string, opts Options) (project.Report, error) {
	entry, err := Find(ctx, f.Project(), f.Caller(), name)
	if err != nil {
		return project.Report{}, err
	}
	return Undo(ctx, f.Project(), f.Caller(), entry, opts)
}

func TestAnUndoClearsAwayTheEmptyEntryOfAKilledOne(t *testing.T) {
	t.Parallel()
	f := removed(t, "")
	f.Sh(`cd .git/iw/trash/*/; rm -r ./*; echo '{"version":1,"state":"restoring"}' >journal.json`)
	for _, c := range []struct {
		ctx  context.Context
		left string
	}{{plan.DryRun(t.Context()), "1"}, {t.Context(), "0"}} {
		_, err := undoNamed(c.ctx, f, "IW-1", Options{})
		left := f.Sh("find .git/iw/trash -name journal.json | grep -c . || true")
		if !fault.Is(err, trash.CodeNotFound) || left != c.left {
			t.Errorf("got %v, with %s journals left instead of %s", err, left, c.left)
		}
	}
}

func TestADryRunPromisesNoRestoreOfFilesThatNeverReachedTheTrash(t *testing.T) {
	t.Parallel()
	for name, setAside := range map[string]bool{"in place": false, "set aside": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := projecttest.New(t, "")
			dir := f.AddCheckout("IW-1")
			entry := trashtest.KillAtStart(f.Home, f.Main, "IW-1", dir)
			if setAside {
				trashtest.SetAside(t, f.Home, dir)
			}
			report, err := undoNamed(plan.DryRun(t.Context()), f, "IW-1", Options{})
			if err != nil || len(report.Plan) != 1 || !strings.HasPrefix(report.Plan[0], "take back") {
				t.Errorf("the dry run gave %q, %v", report.Plan, err)
			}
			_, err = undoNamed(t.Context(), f, "IW-1", Options{})
			if !fault.Is(err, trash.CodeNotFound) || paths.Exists(entry) || !paths.Exists(dir) {
				t.Errorf("the removal was not taken back: %v", err)
			}
		})
	}
}

func TestADryRunForeseesTheRestoreOfFilesWhoseOldPathIsTaken(t *testing.T) {
	t.Parallel()
	f := projecttest.New(t, "")
	dir := f.AddCheckout("IW-1")
	trashtest.KillAtStart(f.Home, f.Main, "IW-1", dir)
	trashtest.SetAside(t, f.Home, dir)
	f.Write(filepath.Join(dir, "late.txt"), "written after the kill")

	if _, err := undoNamed(plan.DryRun(t.Context()), f, "IW-1", Options{}); !fault.Is(err, trash.CodePathInUse) {
		t.Errorf("the dry run into the old path gave %v", err)
	}
	elsewhere := Options{To: dir + "-back"}
	report, err := undoNamed(plan.DryRun(t.Context()), f, "IW-1", elsewhere)
	if err != nil || len(report.Plan) == 0 || !strings.HasPrefix(report.Plan[0], "restore") {
		t.Errorf("the dry run gave %q, %v", report.Plan, err)
	}
	if _, err := undoNamed(t.Context(), f, "IW-1", elsewhere); err != nil || !paths.Exists(filepath.Join(elsewhere.To, ".git")) {
		t.Errorf("the worktree did not come back: %v", err)
	}
}

func TestAKilledRemovalIsNotUndoneOntoAnotherWorktreesPath(t *testing.T) {
	t.Parallel()
	f := projecttest.New(t, "")
	dir := f.AddCheckout("IW-1")
	trashtest.MoveIn(t, f.Main, dir, trashtest.KillAtStart(f.Home, f.Main, "IW-1", dir))
	f.Run(f.Main, "git", "worktree", "add", "--detach", dir) // git gives it the same admin name
	f.Run(f.Main, "rm", "-r", dir)

	for name, ctx := range map[string]context.Context{"dry run": plan.DryRun(t.Context()), "real run": t.Context()} {
		if _, err := undoNamed(ctx, f, "IW-1", Options{}); !fault.Is(err, trash.CodePathInUse) {
			t.Errorf("the %s gave %v", name, err)
		}
	}
	_, err := undoNamed(t.Context(), f, "IW-1", Options{To: dir + "-back"})
	if err != nil || !paths.Exists(filepath.Join(dir+"-back", ".git")) {
		t.Errorf("the worktree did not come back: %v", err)
	}
}

func TestWorkComesBackEvenIfItCannotBeReopened(t *testing.T) {
	t.Parallel()
	down := removed(t, "")
	down.Backend.Down = port.Fail(port.ErrUnavailable, "", "down")
	for code, f := range map[string]*projecttest.Fixture{"backend_unavailable": down, "untrusted": removed(t, `hooks.setup = "make"`)} {
		report, err := undoNamed(t.Context(), f, "", Options{})
		if projecttest.CodeOf(err) != code || report.Key != "IW-1" || !paths.Exists(f.Main+"-IW-1/notes") {
			t.Errorf("got %v for %q, want %s", err, report.Key, code)
		}
	}
}

func TestARestoredWorktreeLeavesTheKeyToItsSuccessor(t *testing.T) {
	t.Parallel()
	f := removed(t, "")
	f.Sh("git branch -qD IW-1")
	f.AddCheckout("IW-1")
	report, err := undoNamed(t.Context(), f, "IW-1", Options{To: "../rescue"})
	if err != nil || report.Key != "restored-IW-1" || !slices.Equal(f.Backend.Names(), []string{"app-IW-1", "app-restored-IW-1"}) {
		t.Errorf("got %q with %q open, %v", report.Key, f.Backend.Names(), err)
	}
}

func TestCtrlCAtTheQuestionLeavesItInTheTrash(t *testing.T) {
	t.Parallel()
	f := removed(t, `hooks.setup = "make"`)
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	f.User.Present = true
	f.User.OnAsk = interrupt
	_, err := undoNamed(ctx, f, "", Options{})
	failed := fault.From(err)
	if err == nil || failed.Code != fault.Interrupted || !strings.Contains(failed.Message, "still in the trash") {
		t.Fatalf("got %v", err)
	}
	_, id, _ := strings.Cut(failed.Hint, "iw undo ")
	if _, err := undoNamed(t.Context(), f, id, Options{NoHooks: true}); err != nil || id == "" {
		t.Errorf("following %q: %v", failed.Hint, err)
	}
}

func TestADryRunShowsThePathsToCome(t *testing.T) {
	t.Parallel()
	f := projecttest.New(t, "")
	f.AddCheckout("IW-1")
	f.Write(filepath.Join(f.Main, ".git/worktrees/app-IW-1/iw/issue.json"), `{"version": 1, "key": "IW-1", "panes": ["logs"]}`)
	removeIssue(t, f)
	report, err := undoNamed(plan.DryRun(t.Context()), f, "", Options{})
	if plan := strings.Join(report.Plan, "\n"); err != nil || strings.Contains(plan, "/iw/trash/") || !strings.Contains(plan, "worktrees/app-IW-1/iw/") {
		t.Errorf("got %v and\n%s", err, plan)
	}
}
