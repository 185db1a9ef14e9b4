package talk

import (
	"context"

	"github.com/iterative-works/iw/hooks"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/proc"
	"github.com/iterative-works/iw/internal/project"
)

// ActionOnItsWay reports whether an action is queued, or has been taken by a launcher
// that has yet to enter it in the record.
func ActionOnItsWay(issue *project.Checkout) bool {
	jobs := issue.Hooks()
	if jobs.Queued() {
		return true
	}
	launcher, launching := launcherOf(jobs)
	record, _ := issue.AgentDir().Read() // whoever needs more of it tells of a failure
	return launching && record.Of(launcher) == nil
}

// launcherOf is the process that took the latest action, and whether that lives and is past setup.
func launcherOf(jobs hooks.StateDir) (proc.ID, bool) {
	pid, alive := jobs.LauncherPID(hooks.MainSlot)
	launcher, _ := proc.Identify(pid)
	return launcher, alive && jobs.Setup().State != hooks.SetupRunning
}

// pendingAction reports whether an action is on its way to the workspace, or else
// why a queued one is not. The launcher is set once it has taken the action.
func pendingAction(ctx context.Context, issue *project.Checkout) (launcher proc.ID, coming bool, stuck error) {
	jobs := issue.Hooks()
	queued := jobs.Queued()
	delivering := queued && jobs.Progress(hooks.MainSlot) == hooks.Delivering
	_, alive := jobs.LauncherPID(hooks.MainSlot)
	switch {
	case !queued:
		launcher, coming = launcherOf(jobs)
		return launcher, coming, nil
	case !delivering && jobs.Setup().State == hooks.SetupFailed:
		return proc.ID{}, false, jobs.AwaitSetup(ctx, issue.Key)
	case delivering || alive || !jobs.Queued():
		return proc.ID{}, true, nil
	}
	return proc.ID{}, false, fault.New(codeNoAgent, "The agent of %s never started", issue.Key).WithHint("'iw open %s' tries again", issue.Key)
}
