package launch

import (
	"context"
	"os"

	"github.com/iterative-works/iw/hooks"
	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/port"
)

// mainJob is what is to run in the workspace's first pane.
type mainJob struct {
	// setupDue is set even if there are no steps, so that an old failure is forgotten.
	setupDue bool
	setup    []string
	members  []project.Part
	action   *hooks.Action
	// newWorkspace is set if the first pane is sure to be idle.
	newWorkspace bool
}

func (j mainJob) lines() []string {
	var lines []string
	for _, step := range j.setup {
		lines = append(lines, "run setup: "+step)
	}
	for _, member := range j.members {
		for _, step := range member.Project.Config.Hooks.Setup {
			lines = append(lines, "run setup in "+member.Name+": "+step)
		}
	}
	if j.action != nil {
		lines = append(lines, "run the action: "+j.action.Command)
	}
	return lines
}

// planJobs posts setup, the action, which may be nil, and the panes' commands. A
// Ctrl-C does not stop it halfway.
func (l *Launch) planJobs(action *hooks.Action) plan.Plan {
	job := mainJob{setupDue: !l.options.NoHooks && l.wantsSetup(), action: action, newWorkspace: l.Workspace == nil}
	if job.setupDue {
		job.setup = l.project.Config.Hooks.Setup
	}
	if l.options.AsMember { // a dry run shows what the lead's workspace is going to run
		return plan.Plan{{Says: job.lines(), Do: func(context.Context) error { return nil }}}
	}
	job.members = l.membersToSetUp()
	var vars []string
	var steps plan.Plan
	add := func(do func(context.Context) error, lines ...string) {
		steps.AddLines(func(ctx context.Context) error { return do(context.WithoutCancel(ctx)) }, lines...)
	}
	add(func(ctx context.Context) (err error) {
		vars, err = l.project.Variables(ctx, l.Checkout, l.Workspace)
		return err
	})
	if job.setupDue && !job.newWorkspace {
		add(func(ctx context.Context) error { return l.amendWaitingPanes(ctx, vars) })
	}
	add(func(ctx context.Context) error { return l.postMain(ctx, job, vars) }, job.lines()...)
	due := l.duePanes()
	for n, pane := range due {
		add(func(ctx context.Context) error {
			id, err := l.existingPane(ctx, pane)
			if err != nil {
				return err
			}
			_, slots, err := l.runPane(ctx, pane, id, l.parts(due[n:]), vars)
			l.slots = append(l.slots, slots...)
			return err
		}, "open the pane '"+pane.Name+"': "+pane.Run)
	}
	if len(l.project.Config.Ports)+len(l.members) > 0 || (len(job.setup) > 0 && !job.newWorkspace) {
		add(func(ctx context.Context) error {
			annotate(ctx, l.project.Backend, l.Checkout.Hooks(), l.Checkout.Ref, vars)
			return nil
		})
	}
	add(func(ctx context.Context) error {
		// The backend may have lost these values with the workspace, or in a restart.
		if l.project.Standing(l.Checkout) != (project.Standing{}) {
			l.project.ShowStanding(ctx, l.Checkout)
		}
		return nil
	})
	return steps
}

// amendWaitingPanes has the panes that wait for setup run what is configured now,
// since the edit that mends a failed setup may have changed them too.
func (l *Launch) amendWaitingPanes(ctx context.Context, vars []string) error {
	dir := l.Checkout.Hooks()
	for _, pane := range l.Workspace.Panes {
		slot := paneSlot(pane.Label)
		if dir.Progress(slot) == hooks.Absent {
			continue
		}
		job, err := l.paneJob(ctx, pane.Label, vars)
		if err == nil {
			err = dir.Amend(ctx, slot, job.Command, job.Env)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (l *Launch) postMain(ctx context.Context, job mainJob, vars []string) error {
	dir := l.Checkout.Hooks()
	if err := job.markSetup(ctx, dir); err != nil {
		return err
	}
	taken, err := l.queueAction(ctx, job.action)
	if err != nil || taken {
		return err
	}
	leftOver := dir.Queued() && !l.options.NoHooks
	if len(job.setup)+len(job.members) == 0 && job.action == nil && !leftOver {
		return nil
	}
	members, err := memberSetups(ctx, job.members)
	if err != nil {
		return err
	}
	pane, err := l.idlePane(ctx, job.newWorkspace)
	if err != nil {
		return err
	}
	if !pane.isOwn {
		l.slots = append(l.slots, hooks.MainSlot)
	}
	return dir.Post(ctx, l.project.Backend, hooks.Job{Slot: hooks.MainSlot, Ref: l.Checkout.Ref, Pane: pane.id, History: pane.history, Env: vars, Setup: job.setup, Members: members})
}

func (j mainJob) markSetup(ctx context.Context, dir hooks.StateDir) error {
	switch {
	case len(j.members) > 0:
		return dir.ExpectMembers(ctx)
	case !j.setupDue:
		return nil
	case len(j.setup) == 0:
		return dir.ForgetSetup(ctx)
	}
	return dir.ExpectSetup(ctx, false)
}

// queueAction queues the action, which may be nil. taken is set if a launcher is running already and will
// get to the queue, so that no new job is needed.
func (l *Launch) queueAction(ctx context.Context, action *hooks.Action) (taken bool, err error) {
	dir := l.Checkout.Hooks()
	if action == nil {
		if l.options.Prompt != nil {
			l.caller.Emit(l.promptIgnored())
		}
		return dir.Setup().State == hooks.SetupRunning, nil
	}
	if err := dir.KeepTask(l.options.Prompt); err != nil {
		return false, err
	}
	l.queued = action
	position, taken, err := dir.Enqueue(ctx, *action)
	if err != nil {
		return false, err
	}
	if position == hooks.Behind || position == hooks.Joined {
		l.caller.Emit(ActionWaits{Key: l.Checkout.Key, Agent: action.Agent, Joined: position == hooks.Joined})
	}
	return taken, nil
}

// jobPane is where the main job goes.
type jobPane struct {
	id      port.PaneID
	history hooks.PaneHistory
	// isOwn is set if this iw runs there, so that the job starts when it ends.
	isOwn bool
}

// idlePane is the first pane, unless another program is running there.
func (l *Launch) idlePane(ctx context.Context, newWorkspace bool) (jobPane, error) {
	backend := l.project.Backend
	switch {
	case newWorkspace && l.options.staysAway():
		return jobPane{id: l.Workspace.Panes[0].ID, history: hooks.UnseenPane}, nil
	case newWorkspace:
		return jobPane{id: l.Workspace.Panes[0].ID, history: hooks.NewPane}, nil
	}
	for n, pane := range l.Workspace.Panes {
		isFirst := n == 0 && pane.Label == ""
		if !isFirst && pane.Label != port.SpareLabel {
			continue
		}
		leader, _ := hooks.LeaderOf(ctx, backend, pane.ID)
		isOwn := leader == os.Getpid() && !l.options.Wait
		if isOwn || l.isIdle(ctx, pane.ID) {
			return jobPane{id: pane.ID, isOwn: isOwn}, nil
		}
	}
	splitter, err := port.Need[port.Splitter](backend, "open a pane beside the busy one")
	if err != nil {
		return jobPane{}, err
	}
	l.caller.Emit(l.progress(FirstPaneBusy))
	id, err := splitter.OpenPane(ctx, l.Checkout.Ref, port.SpareLabel, port.Tab)
	return jobPane{id: id, history: hooks.UnseenPane}, err
}

// isIdle reports whether the pane's shell can take a command. A shell that has not run a job yet gets time
// to finish its start-up files.
func (l *Launch) isIdle(ctx context.Context, pane port.PaneID) bool {
	if l.Checkout.Hooks().Progress(hooks.MainSlot) == hooks.Launched {
		return hooks.AtPrompt(ctx, l.project.Backend, pane)
	}
	return !hooks.Occupied(ctx, l.project.Backend, pane)
}

// RunJob is the launcher of a posted job, in the workspace's pane.
func RunJob(ctx context.Context, backend port.Backend, dir hooks.StateDir, slot, stub string) error {
	return dir.Launch(ctx, slot, stub, func(job hooks.Job) {
		annotate(context.WithoutCancel(ctx), backend, dir, job.Ref, job.Env)
	})
}
