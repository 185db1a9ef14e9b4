package supervise

import (
	"cmp"
	"context"

	"github.com/iterative-works/iw/internal/agent"
	"github.com/iterative-works/iw/internal/config"
	"github.com/iterative-works/iw/internal/event"
	"github.com/iterative-works/iw/internal/git"
	eventlog "github.com/iterative-works/iw/internal/history"
	"github.com/iterative-works/iw/internal/notify"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/port"
)

// announce raises the backend's own notification, for a user who has asked for that. It is a
// courtesy, and fails nothing.
func (p agentPane) announce(ctx context.Context, e event.Event) {
	notice, needed := notify.Of(e)
	notifier, able := p.backend.(port.Notifier)
	if !needed || !able {
		return
	}
	if own, err := config.Load(""); err == nil && own.Notify {
		now, _, _ := p.backend.Current(ctx) // the workspace may have been renamed
		_ = notifier.Notify(ctx, cmp.Or(now.Name, p.workspace.Name), notice.Message)
	}
}

// underRun reports whether iw run acts on the end of the agent's latest turn, so that the user need not.
func (p agentPane) underRun(state agent.State) bool {
	if p.dir == "" {
		return false
	}
	issue := project.Checkout{Worktree: git.Worktree{Admin: git.AdminOf(p.dir)}}
	progress, _, _ := issue.Progress().Read() // iw run says what is wrong with the file
	// The run may have been quicker than the supervisor, and be over.
	dealtWith := state.Current != port.Exited && progress.Turn != "" && progress.Turn == state.TurnID()
	return dealtWith || project.UnderRun(git.CommonDirOf(p.dir), issue.Worktree, progress)
}

// tellReported does a supervisor's part for an agent that has none, and that has reported a change.
func (p agentPane) tellReported(ctx context.Context, connect project.Connect, change agent.Transition) {
	// Another command may have read the new state off the screen already, and told nobody.
	was := cmp.Or(change.Before.Report, change.Before.Current)
	now := change.After.Current
	asked := now == port.Blocked && was != port.Blocked
	ended := (now == port.Idle && agent.Busy(was)) || change.After.Finished.After(change.Before.Finished)
	exited := now == port.Exited && agent.Busy(was)
	if change.After.Launched || (!asked && !ended && !exited) {
		return
	}
	key, caller := p.issueAndLog(ctx, connect)
	kind, underRun := change.After.Kind, p.underRun(change.After.State)
	var e event.Event
	switch {
	case asked:
		e = event.Asked{Key: key, Agent: kind}
	case exited:
		e = event.Exited{Key: key, Agent: kind, UnderRun: underRun}
	default:
		e = event.TurnEnded{Key: key, Agent: kind, UnderRun: underRun}
	}
	caller.Emit(e)
	p.announce(ctx, e)
}

// issueAndLog gives the key of the pane's issue, and a caller that records the events of its
// agents. For a pane that is no issue's, the key is empty and nothing is recorded.
func (p agentPane) issueAndLog(ctx context.Context, connect project.Connect) (string, *op.Caller) {
	caller := op.Unattended()
	if p.dir == "" {
		return "", caller
	}
	owner, err := project.Load(ctx, p.dir, connect)
	if err != nil {
		return "", caller
	}
	issue, err := owner.Find(ctx, p.dir)
	if err != nil {
		return "", caller
	}
	return issue.Key, eventlog.Of(owner.Repo).RecordingAgent(caller)
}
