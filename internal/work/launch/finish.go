package launch

import (
	"cmp"
	"context"
	"errors"
	"os"
	"time"

	"github.com/iterative-works/iw/hooks"
	"github.com/iterative-works/iw/internal/agent"
	"github.com/iterative-works/iw/internal/event"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/port"
)

// Finish follows a plan that has succeeded. It takes the user to the workspace, and sees
// that every job has started. The caller holds no lock.
func (l *Launch) Finish(ctx context.Context) error { return FinishAll(ctx, []*Launch{l})[0] }

// FinishAll is Finish for launches whose jobs are being delivered side by side. It
// takes the user to the first, and gives the error of each.
func FinishAll(ctx context.Context, launches []*Launch) []error {
	errs := make([]error, len(launches))
	attach := false
	for n, l := range launches {
		if n == 0 && !l.options.staysAway() {
			attach, errs[n] = l.focus(ctx)
		} else {
			l.stayAway()
		}
	}
	// Attaching returns only when the user detaches, so it comes first unless they asked to wait.
	if attach && !launches[0].options.Wait {
		errs[0] = launches[0].attach(ctx)
	}
	var running []*Launch
	for n, l := range launches {
		if errs[n] == nil {
			errs[n] = l.awaitJobs(ctx)
		}
		if errs[n] == nil {
			running = append(running, l)
		}
	}
	if attach && launches[0].options.Wait && errs[0] == nil {
		errs[0] = launches[0].attach(ctx)
	}
	if !attach {
		died := awaitAgents(ctx, running)
		for n, l := range launches {
			errs[n] = cmp.Or(errs[n], died[l.Checkout])
		}
	}
	return errs
}

// focus switches to the workspace, or reports that going there takes attaching.
func (l *Launch) focus(ctx context.Context) (attach bool, err error) {
	project.RecordVisit(ctx, l.callers, l.Checkout)
	if views := l.Checkout.Agents(l.Workspace); len(views) > 0 && agent.MostUrgent(views).Unseen {
		l.Checkout.AgentDir().MarkSeen(ctx, views...)
	}
	inside := l.to.Backend.Describe().Inside
	switch {
	case l.Workspace.Current || (!inside && !l.caller.Interactive()):
		l.stayAway()
		return false, nil
	case !inside:
		return true, nil
	}
	l.caller.Emit(l.progress(Switching))
	err = l.to.Backend.Focus(ctx, l.Checkout.Ref, nil)
	if errors.Is(err, port.ErrDetached) {
		l.caller.Emit(l.progress(Ready))
		return false, nil
	}
	return false, err
}

// stayAway tells the user where the workspace is.
func (l *Launch) stayAway() {
	if l.Workspace.Current && l.options.Prompt == nil {
		l.caller.Emit(l.progress(AlreadyCurrent))
	} else {
		l.caller.Emit(l.progress(Ready))
	}
}

func (l *Launch) attach(ctx context.Context) error {
	l.caller.Emit(l.progress(Attaching))
	return l.to.Backend.Focus(ctx, l.Checkout.Ref, &l.caller.Terminal)
}

// awaitJobs waits until each job has started and, under Options.Wait, until setup has ended.
func (l *Launch) awaitJobs(ctx context.Context) error {
	c := l.Checkout
	if err := awaitClaims(ctx, l.to.Backend, c, l.slots); err != nil {
		return err
	}
	if l.options.Wait {
		if c.Hooks().Setup().State == hooks.SetupRunning {
			l.caller.Emit(WaitingForSetup{Key: c.Key})
		}
		if err := c.Hooks().AwaitSetup(ctx, c.Key); err != nil {
			return err
		}
	}
	if l.queued == nil {
		return nil
	}
	setup := c.Hooks().Setup().State
	l.caller.Emit(ActionSent{
		To: l.progress(Ready), Agent: l.queued.Agent,
		Resumed:    l.options.Resume || l.options.Restoring,
		AfterSetup: setup != hooks.SetupNone && setup != hooks.SetupDone,
	})
	if len(l.queued.Prompt) > 0 {
		l.caller.Emit(event.Prompted{Key: c.Key, Agent: l.queued.Agent, Text: string(l.queued.Prompt)})
	}
	return nil
}

func awaitClaims(ctx context.Context, backend port.Backend, c *project.Checkout, slots []string) error {
	for _, slot := range slots {
		if err := c.Hooks().AwaitClaim(ctx, backend, slot, launchTimeout()); err != nil {
			return err
		}
	}
	return nil
}

// launchTimeout is how long a shell may take to run the launcher before iw says so.
func launchTimeout() time.Duration {
	if limit, err := time.ParseDuration(os.Getenv("IW_LAUNCH_TIMEOUT")); err == nil && limit > 0 {
		return limit
	}
	return 20 * time.Second
}
