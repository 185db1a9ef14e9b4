package launch

import (
	"context"
	"os"

	"github.com/iterative-works/iw/hooks"
	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/port"
)

// mainJob is what is to run in the workspace's first pane.
type mainJob struct {
	// setupDue is set even if there are no steps, so that an old failure is forgotten.
	setupDue bool
	setup    []string
	action   *hooks.Action
	// newWorkspace is set if the first pane is sure to be idle.
	newWorkspace bool
}

func (j mainJob) lines() []string {
	var lines []string
	for _, step := range j.setup {
		lines = append(lines, "run setup: "+step)
	}
	if j.action != nil {
		lines = append(lines, "run the action: "+j.action.Command)
	}
	return lines
}

// planJobs posts setup, the action, which may be nil, and the panes' commands. A
// Ctrl-C does not stop it halfway.
func (l *Launcher) planJobs(r *Result, action *hooks.Action) plan.Plan {
	job := mainJob{setupDue: !l.Options.NoHooks && r.wantsSetup(), action: action, newWorkspace: r.Workspace == nil}
	if job.setupDue {
		job.setup = l.Project.Config.Hooks.Setup
	}
	var vars []string
	var steps plan.Plan
	add := func(do func(context.Context) error, lines ...string) {
		steps.AddLines(func(ctx context.Context) error { return do(context.WithoutCancel(ctx)) }, lines...)
	}
	add(func(ctx context.Context) (err error) {
		vars, err = l.Project.Variables(ctx, r.Checkout, r.Workspace)
		return err
	})
	if job.setupDue && !job.newWorkspace {
		add(func(ctx context.Context) error { return l.amendWaitingPanes(ctx, r, vars) })
	}
	add(func(ctx context.Context) error { return l.postMain(ctx, r, job, vars) }, job.lines()...)
	for _, pane := range l.duePanes(r) {
		add(func(ctx context.Context) error {
			id, err := l.existingPane(ctx, r, pane)
			if err != nil {
				return err
			}
			_, slots, err := l.runPane(ctx, r.Checkout, pane, id, vars)
			r.slots = append(r.slots, slots...)
			return err
		}, "open the pane '"+pane.Name+"': "+pane.Run)
	}
	if len(l.Project.Config.Ports) > 0 || len(job.setup) > 0 && !job.newWorkspace {
		add(func(ctx context.Context) error {
			annotate(ctx, l.Project.Backend, r.Checkout.Hooks(), r.Checkout.Ref, vars)
			return nil
		})
	}
	return steps
}

// amendWaitingPanes has the panes that wait for setup run what is configured now,
// since the edit that mends a failed setup may have changed them too.
func (l *Launcher) amendWaitingPanes(ctx context.Context, r *Result, vars []string) error {
	site := r.Checkout.Hooks()
	for _, pane := range r.Workspace.Panes {
		slot := paneSlot(pane.Label)
		if site.Progress(slot) == hooks.Absent {
			continue
		}
		if err := site.Amend(ctx, slot, paneNamed(l.Project.Config, site, pane.Label).Run, vars); err != nil {
			return err
		}
	}
	return nil
}

func (l *Launcher) postMain(ctx context.Context, r *Result, job mainJob, vars []string) error {
	site := r.Checkout.Hooks()
	if err := job.markSetup(ctx, site); err != nil {
		return err
	}
	taken, err := l.queueAction(ctx, r, job.action)
	if err != nil || taken {
		return err
	}
	leftOver := site.Queued() && !l.Options.NoHooks
	if len(job.setup) == 0 && job.action == nil && !leftOver {
		return nil
	}
	pane, err := l.idlePane(ctx, r, job.newWorkspace)
	if err != nil {
		return err
	}
	if !pane.isOwn {
		r.slots = append(r.slots, hooks.MainSlot)
	}
	return site.Post(ctx, l.Project.Backend, hooks.Job{Slot: hooks.MainSlot, Ref: r.Checkout.Ref, Pane: pane.id, History: pane.history, Env: vars, Setup: job.setup})
}

func (j mainJob) markSetup(ctx context.Context, site hooks.StateDir) error {
	switch {
	case !j.setupDue:
		return nil
	case len(j.setup) == 0:
		return site.ForgetSetup(ctx)
	}
	return site.ExpectSetup(ctx, false)
}

// queueAction reports whether a launcher is at work that goes on to the queued actions.
func (l *Launcher) queueAction(ctx context.Context, r *Result, action *hooks.Action) (taken bool, err error) {
	site := r.Checkout.Hooks()
	if action == nil {
		l.sayPromptIgnored(r.Checkout.Key)
		return site.Setup().State == hooks.SetupRunning, nil
	}
	r.acts = true
	r.agent = action.Agent
	position, taken, err := site.Enqueue(ctx, *action)
	switch {
	case err != nil:
		return false, err
	case position == hooks.Behind:
		l.Caller.Console.Note("An earlier action is waiting in %s. This one starts when that has ended", r.Checkout.Key)
	case position == hooks.Joined:
		l.Caller.Console.Note("%s is waiting in %s with an earlier prompt. It gets both, in order", action.Agent, r.Checkout.Key)
	}
	return taken, nil
}

// sayPromptIgnored has the Scala tool's words, on its stream unless that is kept for JSON.
func (l *Launcher) sayPromptIgnored(key string) {
	const ignored = "--prompt ignored: no session action hook installed"
	switch {
	case l.Options.Prompt == nil:
		return
	case l.Caller.Console.JSON:
		l.Caller.Warn(ignored)
	default:
		l.Caller.Console.Narrate("Warning: " + ignored)
		l.Caller.Console.Brief("Warning: the prompt was not used, since no agent was launched")
	}
	if !l.Options.NoHooks {
		l.sayHowToChooseAnAgent(key)
	}
}

// spareLabel marks a tab that iw opened because the first pane was busy. No
// configured pane can have this name.
const spareLabel = "+"

// jobPane is where the main job goes.
type jobPane struct {
	id      port.PaneID
	history hooks.PaneHistory
	// isOwn is set if this iw runs there, so that the job starts when it ends.
	isOwn bool
}

// idlePane is the first pane, unless another program is running there.
func (l *Launcher) idlePane(ctx context.Context, r *Result, newWorkspace bool) (jobPane, error) {
	backend := l.Project.Backend
	switch {
	case newWorkspace && l.Options.staysAway():
		return jobPane{id: r.Workspace.Panes[0].ID, history: hooks.UnseenPane}, nil
	case newWorkspace:
		return jobPane{id: r.Workspace.Panes[0].ID, history: hooks.NewPane}, nil
	}
	for n, pane := range r.Workspace.Panes {
		isFirst := n == 0 && pane.Label == ""
		if !isFirst && pane.Label != spareLabel {
			continue
		}
		leader, _ := hooks.LeaderOf(ctx, backend, pane.ID)
		isOwn := leader == os.Getpid() && !l.Options.Wait
		if isOwn || l.isIdle(ctx, r, pane.ID) {
			return jobPane{id: pane.ID, isOwn: isOwn}, nil
		}
	}
	splitter, err := port.Need[port.Splitter](backend, "open a pane beside the busy one")
	if err != nil {
		return jobPane{}, err
	}
	l.Caller.Console.Say("A program is running in the first pane of '%s', so using a new tab", r.Workspace.Name)
	id, err := splitter.OpenPane(ctx, r.Checkout.Ref, spareLabel, port.Tab)
	return jobPane{id: id, history: hooks.UnseenPane}, err
}

// isIdle waits for start-up files only in a shell that has yet to run a job.
func (l *Launcher) isIdle(ctx context.Context, r *Result, pane port.PaneID) bool {
	if r.Checkout.Hooks().Progress(hooks.MainSlot) == hooks.Launched {
		return hooks.AtPrompt(ctx, l.Project.Backend, pane)
	}
	return !hooks.Occupied(ctx, l.Project.Backend, pane)
}

// RunJob is the launcher of a posted job, in the workspace's pane.
func RunJob(ctx context.Context, backend port.Backend, site hooks.StateDir, slot, stub string) error {
	return site.Launch(ctx, slot, stub, func(job hooks.Job) {
		annotate(context.WithoutCancel(ctx), backend, site, job.Ref, job.Env)
	})
}
