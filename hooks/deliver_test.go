package hooks

import (
	"context"
	"errors"
	"io"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/iterative-works/iw/internal/proc"
	"github.com/iterative-works/iw/internal/store"
	"github.com/iterative-works/iw/port"
)

const cleared = "<clear>"

// fakePane is a backend with one pane, which records what is typed there.
type fakePane struct {
	port.Backend
	typed, notices []string
	// pidErrors are the first answers of PanePID.
	pidErrors []error
	// programs have the foreground in turn, one for each look. The last one stays.
	programs []proc.Foreground
	onLine   func()
}

func (p *fakePane) PanePID(context.Context, port.PaneID) (int, error) {
	if len(p.pidErrors) == 0 {
		return os.Getpid(), nil
	}
	err := p.pidErrors[0]
	p.pidErrors = p.pidErrors[1:]
	return 0, err
}

func (p *fakePane) ClearLine(context.Context, port.PaneID) error {
	p.typed = append(p.typed, cleared)
	return nil
}

func (p *fakePane) Send(_ context.Context, _ port.Ref, _ port.PaneID, text string) error {
	p.typed = append(p.typed, text)
	if p.onLine != nil {
		p.onLine()
	}
	return nil
}

func (p *fakePane) Notify(_ context.Context, _, body string) error {
	p.notices = append(p.notices, body)
	return nil
}

func (p *fakePane) foregroundOf(int) (proc.Foreground, error) {
	fg := p.programs[0]
	if len(p.programs) > 1 {
		p.programs = p.programs[1:]
	}
	return fg, nil
}

func newSender(t *testing.T, programs ...proc.Foreground) (sender, *fakePane) {
	stateDir := newStateDir(t)
	pane := &fakePane{programs: programs}
	job := post(t, stateDir, Job{Slot: MainSlot})
	return sender{stateDir: stateDir, backend: pane, inspector: pane, job: job, foregroundOf: pane.foregroundOf}, pane
}

func shellPrompt() proc.Foreground { return proc.Foreground{Program: "zsh", Shell: true} }

// claimAfter has the pane's shell run the launcher once it has got so many lines.
func claimAfter(t *testing.T, s sender, pane *fakePane, lines int) {
	pane.onLine = func() {
		lines--
		if lines == 0 {
			must(t, os.Rename(s.stateDir.pending(MainSlot).Path, s.stateDir.claimed(MainSlot).Path))
		}
	}
}

func TestSenderRetypesUntilTheClaim(t *testing.T) {
	s, pane := newSender(t, proc.Foreground{Program: "vim"}, shellPrompt())
	claimAfter(t, s, pane, 2)
	must(t, s.deliver(t.Context(), time.Minute))
	line := launcherLine(s.job)
	if want := []string{cleared, line, cleared, line, sentinel(s.job.Stub)}; !slices.Equal(pane.typed, want) {
		t.Errorf("typed %q, want %q", pane.typed, want)
	}
}

func TestSenderTypesOnlyAtAShellPrompt(t *testing.T) {
	for _, fg := range []proc.Foreground{{Program: "vim"}, {Program: "zsh", Shell: true, LineMode: true, Secret: true}} {
		s, pane := newSender(t, fg)
		err := s.deliver(t.Context(), 3*pollInterval)
		if !errors.Is(err, context.DeadlineExceeded) || len(pane.typed) != 0 || len(pane.notices) != 1 {
			t.Errorf("%+v: %v, typed %q, notices %q", fg, err, pane.typed, pane.notices)
		}
	}
}

func TestSenderStopsWhenItsJobIsReplaced(t *testing.T) {
	s, pane := newSender(t, shellPrompt())
	pane.onLine = func() { post(t, s.stateDir, Job{Slot: MainSlot}) }
	must(t, s.deliver(t.Context(), time.Minute))
	must(t, s.stateDir.Deliver(t.Context(), pane, MainSlot, s.job.Stub))
	if want := []string{cleared, launcherLine(s.job)}; !slices.Equal(pane.typed, want) {
		t.Errorf("typed %q, want %q", pane.typed, want)
	}
}

func TestSenderRetriesASlowBackend(t *testing.T) {
	slow := []error{port.ErrUnavailable}
	for name, c := range map[string]struct {
		failures []error
		want     error
	}{
		"recovers":     {slices.Repeat(slow, maxBackendFailures), nil},
		"stays down":   {slices.Repeat(slow, maxBackendFailures+1), port.ErrUnavailable},
		"pane is gone": {[]error{port.ErrNotFound}, port.ErrNotFound},
	} {
		s, pane := newSender(t, shellPrompt())
		pane.pidErrors = c.failures
		claimAfter(t, s, pane, 1)
		if err := s.deliver(t.Context(), time.Minute); !errors.Is(err, c.want) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestAwaitClaimNamesTheCauseAndKeepsTheJob(t *testing.T) {
	s, pane := newSender(t)
	pane.pidErrors = []error{port.ErrNotFound}
	err := s.stateDir.AwaitClaim(t.Context(), pane, MainSlot, time.Minute)
	wantCode(t, err, codeNotLaunched)
	if !strings.HasSuffix(err.Error(), "its pane is gone") || !s.unclaimed() {
		t.Errorf("got %v; the job is kept: %v", err, s.unclaimed())
	}
}

func TestProgressFollowsAJob(t *testing.T) {
	stateDir := newStateDir(t)
	check := func(want Progress, launcherAlive bool) {
		t.Helper()
		pid, alive := stateDir.LauncherPID(MainSlot)
		if got := stateDir.Progress(MainSlot); got != want || alive != launcherAlive || alive && pid != os.Getpid() {
			t.Errorf("progress %d, want %d; launcher %d, alive: %v", got, want, pid, alive)
		}
	}
	check(Absent, false)
	job := post(t, stateDir, Job{Slot: MainSlot})
	lock, err := store.Acquire(t.Context(), job.Stub)
	must(t, err)
	check(Delivering, false)
	lock.Release()
	check(Stalled, false)

	must(t, stateDir.pending(MainSlot).Remove())
	job.Launcher, _ = proc.Identify(os.Getpid())
	job.Terminal = job.Launcher
	must(t, stateDir.claimed(MainSlot).Write(job))
	check(Launched, true)

	// The same pids, but processes that started at another time.
	job.Launcher.Started++
	job.Terminal.Started++
	must(t, stateDir.claimed(MainSlot).Write(job))
	check(Orphaned, false)
}

func TestLauncherOfAReplacedJobClaimsNothing(t *testing.T) {
	s, _ := newSender(t)
	if _, won, err := s.stateDir.claim(t.Context(), MainSlot, "an older stub"); won || err != nil || !s.unclaimed() {
		t.Errorf("won: %v, %v; the job is kept: %v", won, err, s.unclaimed())
	}
}

func TestInputAfterTheSentinelIsKept(t *testing.T) {
	input := openFile(t, t.TempDir(), "input", launcherLine(posted{Stub: "stub"})+"\r"+sentinel("stub")+"\rtyped ahead")
	discardThrough(int(input.Fd()), sentinel("stub"), func() bool { return false })
	if rest, _ := io.ReadAll(input); string(rest) != "typed ahead" {
		t.Errorf("left %q", rest)
	}
}
