package hooks

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"time"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/proc"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/port"
)

const codeNotLaunched fault.Code = "not_launched"

const (
	// deliveryTimeout leaves the user time to answer a question from the shell's start-up files.
	deliveryTimeout = 10 * time.Minute
	// maxBackendFailures gives a server that is slow under load a few more chances.
	maxBackendFailures = 5
)

// launcherLine starts with two spaces: a one-key prompt may eat one, and the
// other keeps the line out of most histories.
func launcherLine(job posted) string { return "  " + cmp.Or(job.Runner, "/bin/sh") + " " + job.Stub }

// sentinel tells the launcher that no more launcher lines follow. If a shell
// reads it instead, it does nothing.
func sentinel(stub string) string { return ": iw-fence-" + filepath.Base(stub) }

// Deliver types the launcher line of the job that was posted with stub into its
// pane. It returns when the job is claimed or replaced, or the pane is gone.
func (s StateDir) Deliver(ctx context.Context, backend port.Backend, slot, stub string) error {
	job, found, err := s.pending(slot).Read()
	if err != nil || !found || job.Stub != stub {
		return err
	}
	inspector, err := port.Need[port.Inspector](backend, "inspect a pane")
	if err != nil {
		return err
	}
	return sender{stateDir: s, backend: backend, inspector: inspector, job: job, foregroundOf: proc.ForegroundOf}.
		deliver(ctx, deliveryTimeout)
}

// sender types one job's launcher line.
type sender struct {
	stateDir  StateDir
	backend   port.Backend
	inspector port.Inspector
	job       posted
	// foregroundOf is proc.ForegroundOf, except in tests.
	foregroundOf func(pid int) (proc.Foreground, error)
}

func (s sender) deliver(ctx context.Context, timeout time.Duration) error {
	limited, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	err := s.typeUntilClaimed(limited)
	if notifier, ok := s.backend.(port.Notifier); ok && errors.Is(err, context.DeadlineExceeded) {
		_ = notifier.Notify(ctx, s.job.Ref.Name, "The shell never ran iw's launcher; 'iw open "+s.job.key()+"' tries again")
	}
	if claim, _, _ := s.stateDir.claimed(s.job.Slot).Read(); claim.Stub == s.job.Stub {
		return s.backend.Send(ctx, s.job.Ref, s.job.Pane, sentinel(s.job.Stub))
	}
	return err
}

func (s sender) unclaimed() bool {
	now, found, _ := s.stateDir.pending(s.job.Slot).Read()
	return found && now.Stub == s.job.Stub
}

func (s sender) typeUntilClaimed(ctx context.Context) error {
	var pid, failures, lastResized int
	plan := typist{history: s.job.History}
	began := time.Now()
	for s.unclaimed() {
		var err error
		if pid == 0 {
			pid, err = s.inspector.PanePID(ctx, s.job.Pane)
		}
		if err == nil {
			fg, gone := s.foregroundOf(pid)
			if gone != nil {
				return gone
			}
			if fg.OtherSize && fg.Leader != lastResized { // or else a wrapper would be taken for an editor
				fg.RepeatResize()
				lastResized = fg.Leader
			}
			ahead := plan
			if m := ahead.next(fg, time.Now()); m == hold || !asksQuestion(ctx, s.backend, s.job.Pane, fg) {
				plan = ahead
				err = s.perform(ctx, m)
			}
		}
		if err != nil {
			failures++
			if failures > maxBackendFailures || errors.Is(err, port.ErrNotFound) {
				return err
			}
		}
		if err := run.Pause(ctx, min(pollInterval+time.Since(began)/50, 250*time.Millisecond)); err != nil {
			return err
		}
	}
	return nil
}

// asksQuestion reports whether the pane's shell seems to wait for an answer, as in a start-up
// file. The terminal's mode alone cannot tell that from a prompt.
func asksQuestion(ctx context.Context, backend port.Backend, pane port.PaneID, fg proc.Foreground) bool {
	reader, able := backend.(port.Reader)
	if !able {
		return false
	}
	lastRow, err := reader.Read(ctx, pane, 1)
	return err != nil || isQuestion(lastRow, fg.Editing)
}

// perform holds the lock under which the launcher claims, so that no key follows a claim.
func (s sender) perform(ctx context.Context, m move) error {
	if m == hold {
		return nil
	}
	return s.stateDir.locked(ctx, s.job.Slot, func() error {
		if !s.unclaimed() {
			return nil
		}
		if err := s.prepareLine(ctx, m); err != nil || m == interrupt {
			return err
		}
		return s.backend.Send(ctx, s.job.Ref, s.job.Pane, launcherLine(s.job))
	})
}

func (s sender) prepareLine(ctx context.Context, m move) error {
	keyboard, hasKeys := s.backend.(port.Keyboard)
	switch {
	case m == typeLine:
		return nil
	case m == clearAndType || !hasKeys:
		return s.inspector.ClearLine(ctx, s.job.Pane)
	case m == interrupt: // the first may only complete a sequence, such as one that Esc began
		return keyboard.Press(ctx, s.job.Pane, "ctrl+c", "ctrl+c")
	case m == insertAndType: // in any mode but vi's command mode, the two cancel out
		return keyboard.Press(ctx, s.job.Pane, "i", port.KeyBackspace)
	}
	return keyboard.Press(ctx, s.job.Pane, "ctrl+u")
}

// AwaitClaim waits until the slot's job has started. If it has not within
// limit, the error says why; the job is kept, and its sender goes on.
func (s StateDir) AwaitClaim(ctx context.Context, backend port.Backend, slot string, limit time.Duration) error {
	deadline := time.Now().Add(limit)
	for s.Progress(slot) == Delivering && time.Now().Before(deadline) {
		if err := run.Pause(ctx, pollInterval); err != nil {
			return err
		}
	}
	job, found, err := s.pending(slot).Read()
	if err != nil || !found {
		return err
	}
	cause := "its shell has not run the launcher"
	switch fg, err := foreground(ctx, backend, job.Pane); {
	case err != nil:
		cause = "its pane is gone"
	case fg.Secret:
		cause = "its terminal is asking for a passphrase"
	case !fg.Shell:
		cause = fg.Program + " is running there, not a shell"
	case asksQuestion(ctx, backend, job.Pane, fg):
		cause = "its shell seems to be waiting for your answer to a question"
	}
	return fault.New(codeNotLaunched, "Nothing has started in '%s' yet: %s", job.Ref.Name, cause).
		WithHint("The job is kept. It starts if the pane gets to a shell prompt soon, or with the next 'iw open %s'", job.key())
}
