package runner

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/iterative-works/iw/hooks"
	"github.com/iterative-works/iw/internal/agent"
	"github.com/iterative-works/iw/internal/agent/transcript"
	"github.com/iterative-works/iw/internal/backlog"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/forge"
	"github.com/iterative-works/iw/internal/hosting"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/ui"
	"github.com/iterative-works/iw/internal/work/check"
	"github.com/iterative-works/iw/internal/work/list"
	"github.com/iterative-works/iw/internal/work/talk"
)

// factsOf asks only those whose answer the next decision can use. As a rule it runs no program.
func (l *loop) factsOf(ctx context.Context, i *issue, state backlog.Issue) backlog.Facts {
	if state.Step != "" || state.Withdrawn || state.Stage == backlog.Merged {
		return backlog.Facts{Exists: i.checkout != nil}
	}
	if i.checkout != nil && !paths.Exists(i.checkout.Admin) {
		i.checkout = nil
	}
	switch {
	case (i.checkout == nil && i.existed) || i.lock.Deleted():
		return backlog.Facts{Removed: true, Merged: l.wasMerged(i.key)}
	case i.checkout == nil || state.Stage == backlog.Parked:
		return backlog.Facts{Exists: i.checkout != nil, Blockers: l.openBlockers(i)}
	case i.checkout.Missing:
		return backlog.Facts{Exists: true, Refusal: "Its worktree's folder has gone"}
	}
	facts := backlog.Facts{Exists: true, Blockers: l.openBlockers(i)}
	agent, err := agentFacts(i.checkout, i.agent)
	if err != nil {
		facts.Trouble = ui.FirstLine(err)
		return facts
	}
	facts.Agent = agent
	if message := state.Outbox; message != nil && !message.Tried.IsZero() {
		facts.Agent.Received = i.agent.Received(message.Tried)
	}
	if agent.State != backlog.Idle && agent.State != backlog.NoAgent {
		i.work.stale = true
		return facts
	}
	if !l.renewed && time.Since(i.work.asked) > i.work.lifetime() { // one a tick, so that many issues hold up no turn
		l.renewed = true
		i.work.stale = true
	}
	if err := l.lookAtWork(ctx, i, agent.Turn); fault.Is(err, project.CodeMemberMissing) {
		facts.Refusal = ui.FirstLine(err)
		return facts
	} else if err != nil {
		facts.Trouble = ui.FirstLine(err)
		return facts
	}
	for _, p := range i.parts {
		if p.Checkout.Branch == "" && p.work.Operation == "" {
			facts.Refusal = p.label() + "Its worktree is on no branch"
		}
	}
	facts.Work = i.parts.work()
	facts.Members = i.parts.members()
	facts.Pull = i.pullFacts()
	return facts
}

// openBlockers leaves out those that this repository has merged. A tracker may be slow to close them.
func (r *Run) openBlockers(i *issue) []string {
	i.blockers = slices.DeleteFunc(i.blockers, func(blocker string) bool { return r.landed[blocker] })
	return i.blockers
}

// workFacts say how old git's answers on an issue's parts are.
type workFacts struct {
	// unsettled is set if any has uncommitted files, or an operation in progress.
	unsettled bool
	stale     bool
	// turn is the agent's at the time when git was asked.
	turn  string
	asked time.Time
}

// lifetime is how long git's answers hold while the agent rests. The run waits for the user's uncommitted changes to go.
func (w *workFacts) lifetime() time.Duration {
	if w.unsettled {
		return 10 * time.Second
	}
	return 5 * time.Minute
}

// lookAtWork asks git again, if its answers are stale.
func (l *loop) lookAtWork(ctx context.Context, i *issue, turn string) error {
	if !i.work.stale && turn == i.work.turn && !i.work.asked.IsZero() {
		return nil
	}
	c, err := l.project.Reread(ctx, i.checkout) // an agent may have made a branch of its own
	if err != nil {
		return err
	}
	i.checkout = c
	found, err := l.findParts(ctx, op.Unattended(), c)
	if err != nil {
		return err
	}
	for n := range found {
		p := &found[n]
		if p.work, err = workOf(ctx, p.Project, p.Checkout); err != nil {
			return fmt.Errorf("%s%w", p.label(), err)
		}
		before := cmp.Or(i.parts.named(p.Name), &part{})
		p.pull = before.pull
		i.pullKnown = i.pullKnown && (before.hasWork() || !p.hasWork() || !found.isGroup()) // the forge has not been asked about this one
	}
	i.parts = found
	sum := found.work()
	i.work = workFacts{unsettled: sum.Uncommitted != "" || sum.Operation != "", turn: turn, asked: time.Now()}
	return nil
}

func workOf(ctx context.Context, p *project.Project, c *project.Checkout) (backlog.Work, error) {
	state := list.Inspect(ctx, p, c)
	if state.Problem != nil {
		return backlog.Work{}, state.Problem
	}
	uncommitted, err := uncommittedState(ctx, p, c)
	return backlog.Work{
		Head: state.Head(), Uncommitted: uncommitted, Operation: c.Operation(),
		HasCommits: state.Ahead() > 0, Landed: state.Merged(), Conflicts: state.ConflictsWithBase(),
	}, err
}

// uncommittedState changes with every edit of an uncommitted file. It is empty if there is none that counts.
func uncommittedState(ctx context.Context, p *project.Project, c *project.Checkout) (string, error) {
	counted, err := check.Uncommitted(ctx, p, c)
	if err != nil || len(counted) == 0 {
		return "", err
	}
	edits, err := c.Uncommitted(ctx)
	var state strings.Builder
	for _, edit := range edits {
		fmt.Fprintln(&state, edit.Path)
		if info, err := os.Lstat(filepath.Join(c.Dir, edit.Path)); err == nil {
			fmt.Fprintln(&state, info.Size(), info.ModTime().UnixNano())
		}
	}
	return hosting.Digest(state.String()), err
}

func (i *issue) pullFacts() backlog.Pull {
	if !i.pullKnown {
		return backlog.Pull{State: backlog.NotKnown, Reason: i.pullTrouble}
	}
	return i.parts.pull()
}

// pullFactsOf reads the forge's verdict on a pull request, for a branch that is at head.
func pullFactsOf(pull hosting.Pull, head string) backlog.Pull {
	facts := backlog.Pull{
		HasCI:    len(pull.Checks) > 0,
		Revision: fmt.Sprint(pull.Head, pull.Updated.UnixNano(), pull.Verdict.Checks, len(pull.Reviews)),
	}
	obstacles := slices.DeleteFunc(slices.Clone(pull.Verdict.Obstacles), func(o forge.Obstacle) bool { return o.Kind == forge.Behind })
	is := func(state backlog.PullState, kinds ...forge.Kind) bool {
		n := slices.IndexFunc(obstacles, func(o forge.Obstacle) bool { return slices.Contains(kinds, o.Kind) })
		if n >= 0 {
			facts.State = state
			facts.Reason = fmt.Sprintf("Pull request #%d: %s", pull.Number, obstacles[n].Reason)
		}
		return n >= 0
	}
	switch {
	case is(backlog.PullClosed, forge.IsClosed):
	case pull.Number == 0 || !pull.Includes(head):
		facts.State = backlog.Unpublished
	case pull.State == forge.Merged:
		facts.State = backlog.PullMerged
	case is(backlog.InMergeQueue, forge.InQueue):
	case is(backlog.Conflicting, forge.Conflict):
	case is(backlog.Pending, forge.ChecksRunning, forge.Settling):
	case is(backlog.CIFailed, forge.ChecksFailed):
	case is(backlog.NeedsPerson, forge.ChangesWanted, forge.ChecksStalled, forge.IsDraft, forge.LeftQueue, forge.OtherRule):
	case is(backlog.AwaitsReview, forge.ApprovalNeeded):
	default:
		facts.State = backlog.Mergeable
	}
	return facts
}

// agentFacts fails if the backend cannot be asked.
func agentFacts(c *project.Checkout, status talk.Status) (backlog.Agent, error) {
	facts := backlog.Agent{
		Turn:       status.TurnID(),
		Unfinished: status.Failed || status.Interrupted,
		Stopped:    status.Stopped,
		Limited:    status.Delay.Reason == transcript.UsageLimit,
		LimitEnds:  status.Delay.Until,
		Draft:      status.Draft(),
	}
	if status.Interrupted && status.Run != nil { // that turn has no end to name it by
		facts.Turn = "cut short since " + status.Run.Turn.Began.UTC().Format(time.RFC3339Nano)
	}
	switch {
	case !status.Running() && c.Hooks().Setup().State == hooks.SetupFailed:
		facts.State = backlog.SetupFailed
		facts.Question = "Its setup has failed: " + c.Hooks().Setup().Failure
	case status.Err != nil:
		return facts, status.Err
	case status.Starting:
		facts.State = backlog.Busy
	case !status.Running():
		facts.State = backlog.NoAgent
	case status.Verdict == agent.Blocked:
		facts.State = backlog.Asking
		facts.Question = status.QuestionText()
	case status.Verdict == agent.Pending:
		facts.State = backlog.Busy
	case status.Verdict == agent.NoState:
		facts.State = backlog.Unknown
	default:
		facts.State = backlog.Idle
	}
	return facts, nil
}
