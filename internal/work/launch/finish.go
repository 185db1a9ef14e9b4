package launch

import (
	"cmp"
	"context"
	"errors"
	"os"
	"time"

	"github.com/iterative-works/iw/hooks"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/ui"
	"github.com/iterative-works/iw/port"
)

// Finish takes the user to the first workspace, sees that every job has started,
// and reports. Jobs are delivered meanwhile. The caller holds no lock.
func (l *Launcher) Finish(ctx context.Context, results ...*Result) []project.Report {
	f := finisher{Project: l.Project, Caller: l.Caller, Options: l.Options, resuming: l.Options.Resume || l.Restoring}
	attach := f.focus(ctx, results)
	// Attaching returns only when the user detaches, so it comes first unless they asked to wait.
	awaitFirst := attach == nil || l.Options.Wait
	if awaitFirst {
		f.awaitAll(ctx, results)
	}
	if attach != nil && attach.Err == nil {
		attach.Err = f.attachTo(ctx, attach)
	}
	if !awaitFirst {
		f.awaitAll(ctx, results)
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

// finisher takes the user to workspaces that are ready, and waits for their jobs.
type finisher struct {
	Project *project.Project
	Caller  *op.Caller
	Options Options
	// resuming is set when each action is an agent's resume, which has been announced.
	resuming bool
}

// focus switches to the first workspace, or returns it if that takes attaching.
// Of the others it says how to get there.
func (f finisher) focus(ctx context.Context, results []*Result) (attach *Result) {
	stay := f.Options.staysAway()
	for _, r := range results {
		if !r.ready() {
			continue
		}
		if !stay {
			project.RecordVisit(ctx, f.Project, r.Checkout)
			if own, _ := r.Checkout.Agent(r.Workspace); own != nil && !own.Seen {
				r.Checkout.AgentDir().MarkSeen(ctx)
			}
		}
		info := r.to.Backend.Describe()
		switch {
		case r.Workspace.Current && f.Options.Prompt == nil:
			f.Caller.Console.Say("Already in %s '%s'", info.Noun, r.Workspace.Name)
		case stay || !info.Inside && !f.Caller.Interactive():
			f.sayHowToReach(r)
		case info.Inside:
			r.Err = f.switchTo(ctx, r)
		default:
			attach = r
		}
		stay = true
	}
	return attach
}

func (f finisher) sayHowToReach(r *Result) {
	info := r.to.Backend.Describe()
	f.Caller.Console.Brief("%s '%s' is open. Go there with: iw open %s", ui.Capitalised(info.Noun), r.Workspace.Name, run.Quote(r.Checkout.Key))
	f.Caller.Console.Narrate("%s '%s' is ready. Get there with 'iw open %s', or: %s", ui.Capitalised(info.Noun), r.Workspace.Name, r.Checkout.Key, info.Reach(*r.Workspace))
}

func (f finisher) switchTo(ctx context.Context, r *Result) error {
	backend := r.to.Backend
	f.Caller.Console.Say("Switching to %s '%s'...", backend.Describe().Noun, r.Workspace.Name)
	err := backend.Focus(ctx, r.Checkout.Ref, nil)
	if errors.Is(err, port.ErrDetached) {
		f.sayHowToReach(r)
		return nil
	}
	return err
}

func (f finisher) attachTo(ctx context.Context, r *Result) error {
	backend := r.to.Backend
	noun := backend.Describe().Noun
	if r.Started {
		f.Caller.Console.Say("Attaching to %s...", noun)
	} else {
		f.Caller.Console.Say("Attaching to %s '%s'...", noun, r.Workspace.Name)
	}
	return backend.Focus(ctx, r.Checkout.Ref, new(f.Caller.Terminal))
}

func (f finisher) awaitAll(ctx context.Context, results []*Result) {
	for _, r := range results {
		if r.ready() {
			r.Err = f.await(ctx, r)
		}
	}
}

func (f finisher) await(ctx context.Context, r *Result) error {
	if err := awaitClaims(ctx, r.to.Backend, r.Checkout, r.slots); err != nil {
		return err
	}
	if f.Options.Wait {
		site := r.Checkout.Hooks()
		if site.Setup().State == hooks.SetupRunning {
			f.Caller.Console.Say("Waiting for the setup of %s...", r.Checkout.Key)
		}
		if err := site.AwaitSetup(ctx); err != nil {
			return err
		}
	}
	if r.acts {
		f.sayActionSent(r)
	}
	return nil
}

func (f finisher) sayActionSent(r *Result) {
	verb := "ready"
	if r.Started {
		verb = "created"
	}
	f.Caller.Console.Narrate("%s '%s' %s and hook command sent", ui.Capitalised(r.to.Backend.Describe().Noun), r.Workspace.Name, verb)
	if f.resuming {
		return
	}
	action := cmp.Or(r.agent, "The action")
	switch r.Checkout.Hooks().Setup().State {
	case hooks.SetupNone, hooks.SetupDone:
		f.Caller.Console.Brief("%s is starting in %s", action, r.Checkout.Key)
	default:
		f.Caller.Console.Brief("%s starts in %s once setup has succeeded", action, r.Checkout.Key)
	}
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
