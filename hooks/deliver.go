package hooks

import (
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
	// courierPatience leaves time to answer a start-up file's question.
	courierPatience = 10 * time.Minute
	firstRetype     = 400 * time.Millisecond
	lastRetype      = 5 * time.Second
)

// launcherLine starts with two spaces: a one-key prompt may eat one, and the
// other keeps the line out of most histories.
func launcherLine(stub string) string { return "  /bin/sh " + stub }

// sentinel is a command that does nothing, should a shell ever get it.
func sentinel(stub string) string { return ": iw-fence-" + filepath.Base(stub) }

// Deliver is the courier of the job that was posted with stub. It returns when
// the job is claimed or replaced, or its pane is gone.
func (s Site) Deliver(ctx context.Context, backend port.Backend, slot, stub string) error {
	job, found, err := s.pending(slot).Read()
	if err != nil || !found || job.Stub != stub {
		return err
	}
	inspector, err := port.Need[port.Inspector](backend, "inspect a pane")
	if err != nil {
		return err
	}
	c := courier{site: s, backend: backend, inspector: inspector, job: job}
	patient, cancel := context.WithTimeout(ctx, courierPatience)
	defer cancel()
	err = c.typeUntilClaimed(patient)
	if notifier, ok := backend.(port.Notifier); ok && errors.Is(err, context.DeadlineExceeded) {
		_ = notifier.Notify(ctx, job.Ref.Name, "The shell never ran iw's launcher; 'iw open' tries again")
	}
	if claim, _, _ := s.claimed(slot).Read(); claim.Stub == stub {
		return backend.Send(ctx, job.Ref, job.Pane, sentinel(stub))
	}
	return err
}

type courier struct {
	site      Site
	backend   port.Backend
	inspector port.Inspector
	job       posted
}

func (c courier) unclaimed() bool {
	now, found, _ := c.site.pending(c.job.Slot).Read()
	return found && now.Stub == c.job.Stub
}

func (c courier) typeUntilClaimed(ctx context.Context) error {
	var (
		pid                 int
		notBefore, lineMode time.Time
		began, gap          = time.Now(), firstRetype
	)
	for failures := 0; c.unclaimed(); {
		var err error
		if pid == 0 {
			pid, err = c.inspector.PanePID(ctx, c.job.Pane)
		}
		if err == nil && time.Now().After(notBefore) {
			fg, gone := proc.ForegroundOf(pid)
			if gone != nil {
				return gone
			}
			if !fg.Shell || fg.Secret || !fg.LineMode || lineMode.IsZero() {
				lineMode = time.Now()
			}
			if ready(fg, time.Since(lineMode)) {
				err = c.typeOnce(ctx)
				notBefore, gap = time.Now().Add(gap), min(2*gap, lastRetype)
			}
		}
		// A server that is slow under load gets a few more chances.
		if err != nil {
			if failures++; failures > 5 || errors.Is(err, port.ErrNotFound) {
				return err
			}
		}
		if err := pause(ctx, min(pollInterval+time.Since(began)/50, 250*time.Millisecond)); err != nil {
			return err
		}
	}
	return nil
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
func (c courier) typeOnce(ctx context.Context) error {
	return c.site.locked(ctx, c.job.Slot, func() error {
		if !c.unclaimed() {
			return nil
		}
		if err := c.inspector.ClearLine(ctx, c.job.Pane); err != nil {
			return err
		}
		return c.backend.Send(ctx, c.job.Ref, c.job.Pane, launcherLine(c.job.Stub))
	})
}

// AwaitClaim waits until the slot's job has started. If it has not within
// limit, the error says why; the job is kept, and its courier goes on.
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
