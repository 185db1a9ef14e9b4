package hooks

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"time"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/proc"
	"github.com/iterative-works/iw/port"
)

const codeNotLaunched fault.Code = "not_launched"

const (
	// deliveryTimeout leaves the user time to answer a question from the shell's start-up files.
	deliveryTimeout = 10 * time.Minute
	minRetypeGap    = 400 * time.Millisecond
	maxRetypeGap    = 5 * time.Second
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
func (s Site) Deliver(ctx context.Context, backend port.Backend, slot, stub string) error {
	job, found, err := s.pending(slot).Read()
	if err != nil || !found || job.Stub != stub {
		return err
	}
	inspector, err := port.Need[port.Inspector](backend, "inspect a pane")
	if err != nil {
		return err
	}
	return sender{site: s, backend: backend, inspector: inspector, job: job, foregroundOf: proc.ForegroundOf}.
		deliver(ctx, deliveryTimeout)
}

// sender types one job's launcher line.
type sender struct {
	site      Site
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
		_ = notifier.Notify(ctx, s.job.Ref.Name, "The shell never ran iw's launcher; 'iw open' tries again")
	}
	if claim, _, _ := s.site.claimed(s.job.Slot).Read(); claim.Stub == s.job.Stub {
		return s.backend.Send(ctx, s.job.Ref, s.job.Pane, sentinel(s.job.Stub))
	}
	return err
}

func (s sender) unclaimed() bool {
	now, found, _ := s.site.pending(s.job.Slot).Read()
	return found && now.Stub == s.job.Stub
}

func (s sender) typeUntilClaimed(ctx context.Context) error {
	var pid, failures int
	var pace typingPace
	began := time.Now()
	for s.unclaimed() {
		var err error
		if pid == 0 {
			pid, err = s.inspector.PanePID(ctx, s.job.Pane)
		}
		if err == nil && pace.due(time.Now()) {
			fg, gone := s.foregroundOf(pid)
			if gone != nil {
				return gone
			}
			if ready(fg, pace.inLineMode(fg, time.Now())) {
				err = s.typeOnce(ctx)
				pace.typed(time.Now())
			}
		}
		if err != nil {
			failures++
			if failures > maxBackendFailures || errors.Is(err, port.ErrNotFound) {
				return err
			}
		}
		if err := pause(ctx, min(pollInterval+time.Since(began)/50, 250*time.Millisecond)); err != nil {
			return err
		}
	}
	return nil
}

// typingPace keeps the times that decide when the line may be typed again.
type typingPace struct {
	notBefore     time.Time
	gap           time.Duration
	lineModeSince time.Time
}

func (p *typingPace) due(now time.Time) bool { return now.After(p.notBefore) }

// typed puts off the next try, by twice as long each time.
func (p *typingPace) typed(now time.Time) {
	p.gap = min(max(2*p.gap, minRetypeGap), maxRetypeGap)
	p.notBefore = now.Add(p.gap)
}

// inLineMode notes what the pane runs now, and returns how long that has been a
// shell in line mode without a break.
func (p *typingPace) inLineMode(fg proc.Foreground, now time.Time) time.Duration {
	if !fg.Shell || fg.Secret || !fg.LineMode || p.lineModeSince.IsZero() {
		p.lineModeSince = now
	}
	return now.Sub(p.lineModeSince)
}

// ready decides whether to type now. A shell that has a line editor and is in
// line mode is still in its start-up files, where a later passphrase prompt
// would read the line, so it gets longer to settle than one that has none.
func ready(fg proc.Foreground, inLineMode time.Duration) bool {
	settle := 2 * time.Second
	if slices.Contains([]string{"sh", "dash"}, fg.Program) {
		settle = 200 * time.Millisecond
	}
	return fg.Shell && !fg.Secret && (!fg.LineMode || inLineMode >= settle)
}

// typeOnce holds the lock under which the launcher claims, so that no line
// follows a claim.
func (s sender) typeOnce(ctx context.Context) error {
	return s.site.locked(ctx, s.job.Slot, func() error {
		if !s.unclaimed() {
			return nil
		}
		if err := s.inspector.ClearLine(ctx, s.job.Pane); err != nil {
			return err
		}
		return s.backend.Send(ctx, s.job.Ref, s.job.Pane, launcherLine(s.job))
	})
}

// AwaitClaim waits until the slot's job has started. If it has not within
// limit, the error says why; the job is kept, and its sender goes on.
func (s Site) AwaitClaim(ctx context.Context, backend port.Backend, slot string, limit time.Duration) error {
	deadline := time.Now().Add(limit)
	for s.Progress(slot) == Delivering && time.Now().Before(deadline) {
		if err := pause(ctx, pollInterval); err != nil {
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
	}
	return fault.New(codeNotLaunched, "Nothing has started in '%s' yet: %s", job.Ref.Name, cause).
		WithHint("The job is kept. It starts if the pane gets to a shell prompt soon, or with the next 'iw open'")
}
