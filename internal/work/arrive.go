package work

import (
	"context"
	"errors"
	"os"
	"time"

	"github.com/iterative-works/iw/hooks"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/port"
)

// arrival is an issue that start or open has handled, as far as it came.
type arrival struct {
	name      string
	issue     *Issue
	workspace *port.Workspace
	launched
	// started is set when the worktree is new.
	started bool
	planned *Report
	err     error
}

// arrive takes the user to the first workspace, and sees that every job has
// started. Jobs are delivered meanwhile, and no lock is held.
func (l launcher) arrive(ctx context.Context, arrivals []arrival) []Report {
	stay := l.opts.NoFocus || l.opts.Prompt != nil
	var attach *arrival
	for n := range arrivals {
		a := &arrivals[n]
		if a.err != nil || a.workspace == nil {
			continue
		}
		switch inside := l.Backend.Describe().Inside; {
		case a.workspace.Current && l.opts.Prompt == nil:
			l.UI.Say("Already in %s '%s'", l.Backend.Describe().Noun, a.workspace.Name)
		case stay || !inside && !l.UI.Interactive():
			l.sayHowToReach(a)
		case inside:
			a.err = l.switchTo(ctx, a)
		default:
			attach = a
		}
		stay = true
	}
	if attach != nil && l.opts.Wait {
		l.awaitJobs(ctx, arrivals)
	}
	if attach != nil && attach.err == nil {
		attach.err = l.attachTo(ctx, attach)
	}
	if attach == nil || !l.opts.Wait {
		l.awaitJobs(ctx, arrivals)
	}

	reports := make([]Report, len(arrivals))
	for n, a := range arrivals {
		switch {
		case a.planned != nil:
			reports[n] = *a.planned
		case a.issue == nil:
			reports[n] = l.failure(a.name, a.err)
		default:
			reports[n] = l.report(ctx, a.issue, a.workspace)
			reports[n].Error = fault.From(a.err)
		}
	}
	return reports
}

func (l launcher) sayHowToReach(a *arrival) {
	info := l.Backend.Describe()
	l.UI.Say("%s '%s' is ready. Get there with 'iw open %s', or: %s", capitalised(info.Noun), a.workspace.Name, a.issue.Key, info.Reach(*a.workspace))
}

func (l launcher) switchTo(ctx context.Context, a *arrival) error {
	l.UI.Say("Switching to %s '%s'...", l.Backend.Describe().Noun, a.workspace.Name)
	err := l.Backend.Focus(ctx, a.issue.Ref, nil)
	if errors.Is(err, port.ErrDetached) {
		l.sayHowToReach(a)
		return nil
	}
	return err
}

func (l launcher) attachTo(ctx context.Context, a *arrival) error {
	if noun := l.Backend.Describe().Noun; a.started {
		l.UI.Say("Attaching to %s...", noun)
	} else {
		l.UI.Say("Attaching to %s '%s'...", noun, a.workspace.Name)
	}
	return l.Backend.Focus(ctx, a.issue.Ref, &port.Terminal{In: l.UI.In, Out: l.UI.Out, Err: l.UI.Err})
}

func (l launcher) awaitJobs(ctx context.Context, arrivals []arrival) {
	for n := range arrivals {
		a := &arrivals[n]
		if a.err != nil || a.workspace == nil {
			continue
		}
		site := a.issue.site()
		if a.err = l.awaitClaims(ctx, a.issue, a.slots); a.err == nil && l.opts.Wait {
			if site.Setup().State == hooks.SetupRunning {
				l.UI.Say("Waiting for the setup of %s...", a.issue.Key)
			}
			a.err = site.AwaitSetup(ctx)
		}
		if a.err == nil && a.acts {
			verb := "ready"
			if a.started {
				verb = "created"
			}
			l.UI.Say("%s '%s' %s and hook command sent", capitalised(l.Backend.Describe().Noun), a.workspace.Name, verb)
		}
	}
}

func (p *Project) awaitClaims(ctx context.Context, issue *Issue, slots []string) error {
	for _, slot := range slots {
		if err := issue.site().AwaitClaim(ctx, p.Backend, slot, launchTimeout()); err != nil {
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
