package undo

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/project/projecttest"
	"github.com/iterative-works/iw/internal/work/remove"
	"github.com/iterative-works/iw/port"
)

// removed has IW-1 in the trash, with the untracked file notes.
func removed(t *testing.T, config string) *projecttest.Fixture {
	f := projecttest.New(t, config)
	f.Write(filepath.Join(f.AddCheckout("IW-1"), "notes"), "work")
	if report := remove.Remove(t.Context(), f.Project(), f.Caller(), []string{"IW-1"}, remove.Options{Force: true})[0]; report.Error != nil {
		t.Fatal(report.Error)
	}
	return f
}

func TestWorkComesBackEvenIfItCannotBeReopened(t *testing.T) {
	down := removed(t, "")
	down.Backend.Down = port.Fail(port.ErrUnavailable, "", "down")
	for code, f := range map[string]*projecttest.Fixture{"backend_unavailable": down, "untrusted": removed(t, `hooks.setup = "make"`)} {
		report, err := Undo(t.Context(), f.Project(), f.Caller(), "", Options{})
		if err != nil || projecttest.Code(report) != code || !paths.Exists(f.Main+"-IW-1/notes") {
			t.Errorf("got %v and %v, want %s", err, report.Error, code)
		}
	}
}

func TestARestoredWorktreeLeavesTheKeyToItsSuccessor(t *testing.T) {
	f := removed(t, "")
	f.Sh("git branch -qD IW-1")
	f.AddCheckout("IW-1")
	report, err := Undo(t.Context(), f.Project(), f.Caller(), "IW-1", Options{To: "../rescue"})
	if err != nil || report.Key != "restored-IW-1" || !slices.Equal(f.Backend.Names(), []string{"app-IW-1", "app-restored-IW-1"}) {
		t.Errorf("got %q with %q open, %v", report.Key, f.Backend.Names(), err)
	}
}

func TestCtrlCAtTheQuestionLeavesItInTheTrash(t *testing.T) {
	f := removed(t, `hooks.setup = "make"`)
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	f.User.Present = true
	f.User.OnAsk = interrupt
	_, err := Undo(ctx, f.Project(), f.Caller(), "", Options{})
	failed := fault.From(err)
	if err == nil || failed.Code != fault.Interrupted || !strings.Contains(failed.Message, "still in the trash") {
		t.Fatalf("got %v", err)
	}
	_, id, _ := strings.Cut(failed.Hint, "iw undo ")
	if _, err := Undo(t.Context(), f.Project(), f.Caller(), id, Options{NoHooks: true}); err != nil || id == "" {
		t.Errorf("following %q: %v", failed.Hint, err)
	}
}

func TestADryRunShowsThePathsToCome(t *testing.T) {
	f := projecttest.New(t, "")
	f.AddCheckout("IW-1")
	f.Write(filepath.Join(f.Main, ".git/worktrees/app-IW-1/iw/issue.json"), `{"version": 1, "key": "IW-1", "panes": ["logs"]}`)
	remove.Remove(t.Context(), f.Project(), f.Caller(), []string{"IW-1"}, remove.Options{})
	report, err := Undo(t.Context(), f.Project(), f.Caller(), "", Options{DryRun: true})
	if plan := strings.Join(report.Plan, "\n"); err != nil || strings.Contains(plan, "/iw/trash/") || !strings.Contains(plan, "worktrees/app-IW-1/iw/") {
		t.Errorf("got %v and\n%s", err, plan)
	}
}
