package launch

import (
	"context"
	"errors"
	"os"
	"time"

	"github.com/iterative-works/iw/hooks"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/ui"
	"github.com/iterative-works/iw/port"
)

// Finish takes the user to the first workspace, sees that every job has started,
// and reports. Jobs are delivered meanwhile. The caller holds no lock.
func (l *Launcher) Finish(ctx context.Context, results ...*Result) []project.Report {
	attach := l.focus(ctx, results)
	// Attaching returns only when the user detaches, so it comes first unless they asked to wait.
	awaitFirst := attach == nil || l.Options.Wait
	if awaitFirst {
		l.awaitAll(ctx, results)
	}
	if attach != nil && attach.Err == nil {
		attach.Err = l.attachTo(ctx, attach)
	}
	if !awaitFirst {
		l.awaitAll(ctx, results)
	}
	if attach == nil {
		l.adviseOnAgents(ctx, results)
	}
	reports := make([]project.Report, len(results))
	for n, r := range results {
		if r.Checkout == nil {
			reports[n] = l.Project.Failure(r.Name, r.Err)
			continue
		}
		reports[n] = l.Project.Report(r.Checkout, r.Workspace)
		reports[n].Error = fault.From(r.Err)
	}
	return reports
}

func (r *Result) ready() bool { return r.Err == nil && r.Workspace != nil }

// focus switches to the first workspace, or returns it if that takes attaching.
// Of the others it says how to get there.
func (l *Launcher) focus(ctx context.Context, results []*Result) (attach *Result) {
	stay := l.Options.staysAway()
	for _, r := range results {
		if !r.ready() {
			continue
		}
		if !stay {
			project.RecordVisit(ctx, l.Project, r.Checkout)
			if own, _ := r.Checkout.Agent(r.Workspace); own != nil && !own.Seen {
				r.Checkout.AgentSite().MarkSeen(ctx)
			}
		}
		info := r.to.Backend.Describe()
		switch {
		case r.Workspace.Current && l.Options.Prompt == nil:
			l.Console.Say("Already in %s '%s'", info.Noun, r.Workspace.Name)
		case stay || !info.Inside && !l.Console.Interactive():
			l.sayHowToReach(r)
		case info.Inside:
			r.Err = l.switchTo(ctx, r)
		default:
			attach = r
		}
		stay = true
	}
	return attach
}

func (l *Launcher) sayHowToReach(r *Result) {
	info := r.to.Backend.Describe()
	l.Console.Say("%s '%s' is ready. Get there with 'iw open %s', or: %s", ui.Capitalised(info.Noun), r.Workspace.Name, r.Checkout.Key, info.Reach(*r.Workspace))
}

func (l *Launcher) switchTo(ctx context.Context, r *Result) error {
	backend := r.to.Backend
	l.Console.Say("Switching to %s '%s'...", backend.Describe().Noun, r.Workspace.Name)
	err := backend.Focus(ctx, r.Checkout.Ref, nil)
	if errors.Is(err, port.ErrDetached) {
		l.sayHowToReach(r)
		return nil
	}
	return err
}

func (l *Launcher) attachTo(ctx context.Context, r *Result) error {
	backend := r.to.Backend
	noun := backend.Describe().Noun
	if r.Started {
		l.Console.Say("Attaching to %s...", noun)
	} else {
		l.Console.Say("Attaching to %s '%s'...", noun, r.Workspace.Name)
	}
	return backend.Focus(ctx, r.Checkout.Ref, new(port.Terminal(l.Console.Files)))
}

func (l *Launcher) awaitAll(ctx context.Context, results []*Result) {
	for _, r := range results {
		if r.ready() {
			r.Err = l.await(ctx, r)
		}
	}
}

func (l *Launcher) await(ctx context.Context, r *Result) error {
	if err := awaitClaims(ctx, r.to.Backend, r.Checkout, r.slots); err != nil {
		return err
	}
	if l.Options.Wait {
		site := r.Checkout.Hooks()
		if site.Setup().State == hooks.SetupRunning {
			l.Console.Say("Waiting for the setup of %s...", r.Checkout.Key)
		}
		if err := site.AwaitSetup(ctx); err != nil {
			return err
		}
	}
	if r.acts {
		verb := "ready"
		if r.Started {
			verb = "created"
		}
		l.Console.Say("%s '%s' %s and hook command sent", ui.Capitalised(r.to.Backend.Describe().Noun), r.Workspace.Name, verb)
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
