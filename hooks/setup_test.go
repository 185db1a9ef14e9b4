package hooks

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/proc"
	"github.com/iterative-works/iw/port"
)

// launchSetup posts the steps and runs their launcher in this process. With an
// action queued they must fail, or the process would become the action.
func launchSetup(t *testing.T, stateDir StateDir, dir string, steps ...string) error {
	t.Helper()
	stdin, stdout := os.Stdin, os.Stdout
	defer func() { os.Stdin, os.Stdout = stdin, stdout }()
	os.Stdin = openFile(t, dir, "stdin", "")
	os.Stdout = openFile(t, dir, "stdout", "")

	job := post(t, stateDir, Job{Slot: MainSlot, Ref: port.Ref{Dir: dir}, Setup: steps, Env: []string{"IW_KEY=A-1"}})
	settled := 0
	err := stateDir.Launch(t.Context(), MainSlot, job.Stub, func(Job) { settled++ })
	if settled != 1 {
		t.Errorf("settled was called %d times", settled)
	}
	return err
}

func TestSetupResumesAtTheFailedStep(t *testing.T) {
	stateDir, dir := newStateDir(t), t.TempDir()
	steps := []string{"echo $IW_KEY >>ran", "test -e fixed || exit 3", "echo last >>ran"}
	wantCode(t, launchSetup(t, stateDir, dir, steps...), codeSetupFailed)
	got := stateDir.Setup()
	if got.State != SetupFailed || !slices.Equal(got.Finished, steps[:1]) || got.Failure != "step 2 exited with 3: "+steps[1] {
		t.Fatalf("after the failure: %+v", got)
	}
	wantCode(t, stateDir.AwaitSetup(t.Context(), "A-1"), codeSetupFailed)

	openFile(t, dir, "fixed", "")
	must(t, launchSetup(t, stateDir, dir, steps...))
	wantFile(t, dir, "ran", "A-1\nlast\n")
	if got := stateDir.Setup(); got.State != SetupDone || got.Failure != "" {
		t.Fatalf("after the second try: %+v", got)
	}
	must(t, stateDir.AwaitSetup(t.Context(), "A-1"))

	must(t, stateDir.ExpectSetup(t.Context(), true))
	must(t, launchSetup(t, stateDir, dir, steps...))
	wantFile(t, dir, "ran", "A-1\nlast\nA-1\nlast\n")
}

func TestFailedSetupSeesThePromptAndKeepsTheAction(t *testing.T) {
	stateDir, dir := newStateDir(t), t.TempDir()
	_, _, err := stateDir.Enqueue(t.Context(), Action{Command: "exit 1", Prompt: []byte("$(hello)")})
	must(t, err)
	wantCode(t, launchSetup(t, stateDir, dir, `printf %s "$IW_PROMPT" >seen; exit 130`), codeSetupFailed)
	wantFile(t, dir, "seen", "$(hello)")
	if !stateDir.Queued() {
		t.Error("the action was lost")
	}
	if failure := stateDir.Setup().Failure; !strings.HasPrefix(failure, "step 1 was interrupted") {
		t.Errorf("the failure is %q", failure)
	}
}

func TestExpectSetup(t *testing.T) {
	self, _ := proc.Identify(os.Getpid())
	for _, c := range []struct {
		before   SetupState
		afresh   bool
		want     SetupState
		finished int
	}{
		{SetupFailed, false, SetupPending, 1},
		{SetupRunning, false, SetupRunning, 1},
		{SetupDone, false, SetupDone, 1},
		{SetupFailed, true, SetupPending, 0},
		{SetupDone, true, SetupPending, 0},
	} {
		stateDir := newStateDir(t)
		must(t, stateDir.setupFile().Write(setupRecord{Setup{State: c.before, Finished: []string{"a"}}, self}))
		must(t, stateDir.ExpectSetup(t.Context(), c.afresh))
		if got := stateDir.Setup(); got.State != c.want || len(got.Finished) != c.finished {
			t.Errorf("%+v: got %+v", c, got)
		}
	}
}

func TestSetupThatCannotGoOnShowsAsFailed(t *testing.T) {
	for stored, cause := range map[string]string{
		`{"version":1,"state":"running","launcher":{"pid":-1,"started":1}}`: "ended before it finished",
		`{"version":1,`: "is damaged",
	} {
		stateDir := StateDir(t.TempDir())
		openFile(t, string(stateDir), "setup.json", stored)
		if got := stateDir.Setup(); got.State != SetupFailed || !strings.Contains(got.Failure, cause) {
			t.Errorf("%s: got %+v", stored, got)
		}
		must(t, stateDir.ForgetSetup(t.Context()))
		if got := stateDir.Setup(); got.State != SetupNone {
			t.Errorf("%s, forgotten: got %+v", stored, got)
		}
	}
}

func TestRemovedWorktreeIsNotRecreated(t *testing.T) {
	admin := filepath.Join(t.TempDir(), "removed")
	err := StateDir(filepath.Join(admin, "iw")).ExpectSetup(t.Context(), false)
	if !errors.Is(err, errStateDirGone) || paths.Exists(admin) {
		t.Errorf("got %v; the folder exists: %v", err, paths.Exists(admin))
	}
}
