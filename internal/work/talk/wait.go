package talk

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/iterative-works/iw/internal/agent"
	"github.com/iterative-works/iw/internal/agent/profile"
	"github.com/iterative-works/iw/internal/agent/transcript"
	"github.com/iterative-works/iw/internal/event"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/port"
)

const (
	// CodeBlocked is an agent that waits for an answer.
	CodeBlocked fault.Code = "agent_blocked"

	codeExited     fault.Code = "agent_exited"
	codeNoState    fault.Code = "agent_state_unknown"
	codeNoReaction fault.Code = "agent_no_reaction"
	codeTurnFailed fault.Code = "agent_turn_failed"
	codeCutShort   fault.Code = "agent_interrupted"
	codeUsageLimit fault.Code = "agent_usage_limit"
	codeTimedOut   fault.Code = "timed_out"
)

// The exit codes of a wait that ends in another way than was asked for.
const (
	exitBlocked  = 3
	exitExited   = 4
	exitTimedOut = 124
)

// WaitRequest says what to wait for. The context's deadline is the timeout.
type WaitRequest struct {
	Target
	// Until are the states to wait for, through any question. With none, the wait is
	// for idle, and a question ends it.
	Until []port.AgentState
	// PrintsReport is set if the caller prints the report, with any question in it, even when the wait succeeds.
	PrintsReport bool
	// last is the agent as the caller has last seen it.
	last addressee
}

// Wait waits until an issue's agent comes to a state asked for. With an error too, the
// report has the agent as it was when the wait ended.
func Wait(ctx context.Context, p *project.Project, caller *op.Caller, issue *project.Checkout, req WaitRequest) (report project.Report, err error) {
	WaitEach(ctx, p, caller, []*project.Checkout{issue}, req, func(_ int, r project.Report, e error) { report, err = r, e })
	return report, err
}

// WaitEach is Wait for several issues at once, which share each request to the backend.
// It calls ended once for each of them, with its index, as soon as its wait is over.
func WaitEach(ctx context.Context, p *project.Project, caller *op.Caller, issues []*project.Checkout, req WaitRequest, ended func(int, project.Report, error)) {
	var waiting []*waiter
	for n, issue := range issues {
		waiting = append(waiting, &waiter{index: n, issue: issue, target: req.Target, last: req.last, verdict: agent.Pending})
	}
	end := func(w *waiter) {
		if req.PrintsReport || w.verdict == agent.Blocked {
			_ = w.last.noteShown(ctx, caller, w.last.questionID()) // the wait has ended all the same
		}
		if w.verdict != agent.Pending {
			w.tell(caller)
		}
		ended(w.index, w.report(p), w.err)
	}
	err := watchAgents(ctx, p, issues, func(snapshot *project.Snapshot) bool {
		for _, w := range waiting {
			w.judge(ctx, p, snapshot, req.Until)
		}
		waiting = slices.DeleteFunc(waiting, func(w *waiter) bool {
			if w.verdict == agent.Pending || w.last.DrawsQuestion(time.Now()) {
				return false
			}
			end(w)
			return true
		})
		return len(waiting) == 0
	})
	for _, w := range waiting {
		if w.verdict == agent.Pending { // one that has a verdict was only waiting for its question to be drawn
			w.err = timedOut(ctx, err, "Timed out: "+w.progress())
		}
		end(w)
	}
}

// waiter is the wait for one issue's agent.
type waiter struct {
	index  int
	issue  *project.Checkout
	target Target

	last addressee
	// verdict is empty if there is no agent to judge, and err then says why.
	verdict agent.Verdict
	err     error
}

func (w *waiter) judge(ctx context.Context, p *project.Project, snapshot *project.Snapshot, until []port.AgentState) {
	a, err := observe(ctx, p, w.issue, w.target, snapshot)
	if fault.Is(err, codeNoAgent) && w.last.Kind != "" { // a backend forgets an agent that only it knew
		a.View = agent.View{Kind: w.last.Kind, State: port.Exited}
		err = nil
	}
	if ctx.Err() != nil {
		return
	}
	w.verdict = agent.Pending
	a.View = a.Following(w.last.View, agent.Host())
	w.last = a
	switch {
	case err != nil:
		w.verdict = ""
		w.err = err
	case !a.starting:
		w.verdict = a.Judge(until, time.Now(), a.patience())
		w.err = verdictError(p.Config.Kinds, w.issue.Key, a.View, w.verdict)
	}
}

// tell emits the question or the end of a turn that has ended the wait.
func (w *waiter) tell(caller *op.Caller) {
	a := w.last
	switch {
	case a.State == port.Blocked:
		caller.Emit(event.Asked{Key: w.issue.Key, Agent: a.Kind, Question: a.QuestionText()})
	case a.Interrupted || (a.State == port.Idle && a.Run != nil && a.Run.HadTurn() && !a.Run.Unanswered()):
		caller.Emit(event.TurnEnded{Key: w.issue.Key, Agent: a.Kind, Failed: a.Failed, Interrupted: a.Interrupted})
	}
}

func (w *waiter) progress() string {
	switch {
	case w.last.Kind == "":
		return "the agent of " + w.issue.Key + " has not started"
	case w.last.State == port.Unknown:
		return w.last.Label() + " has reported no state"
	case w.last.State == port.Idle && w.last.Run != nil && w.last.Run.Unanswered():
		return w.last.Label() + " has not reacted to its last message"
	case w.last.Delay.Reason != "":
		return w.last.Label() + " is " + project.ReportAgent(w.last.View).Delay.String()
	}
	return w.last.Label() + " is " + string(w.last.State)
}

// verdictError is nil unless the wait has ended in another way than was asked for.
func verdictError(kinds profile.Catalog, key string, v agent.View, verdict agent.Verdict) error {
	look, goOn := commandToLook(key, v), commandToGoOn(kinds, key, v)
	switch verdict {
	case agent.Blocked:
		failure := fault.New(CodeBlocked, "%s is waiting for an answer", v.Label()).WithHint("See the question with %s", look)
		if q := v.Question(); q != nil {
			failure = askerOf(key, v).blockedError(q, "")
		}
		failure.Exit = exitBlocked
		return failure
	case agent.Gone:
		failure := fault.New(codeExited, "%s has exited in %s", v.Label(), key).WithHint("See its last output with %s", look)
		failure.Exit = exitExited
		return failure
	case agent.Failed:
		if v.Delay.Reason == transcript.UsageLimit {
			return fault.New(codeUsageLimit, "%s is %s", v.Label(), project.ReportAgent(v).Delay).
				WithHint("Go on with %s once the limit has ended, or hand over with 'iw open %s --agent OTHER'", goOn, key)
		}
		return fault.New(codeTurnFailed, "The turn of %s ended in an error", v.Label()).WithHint("See it with %s, and go on with %s", look, goOn)
	case agent.Interrupted:
		return fault.New(codeCutShort, "The last turn of %s was cut short, and it has had no message since", v.Label()).
			WithHint("See how far it came with %s, and go on with %s", look, goOn)
	case agent.NoState:
		return fault.New(codeNoState, "%s reports no state, so there is nothing to wait for", v.Label()).WithHint("%s", NoStateHint(kinds, key, v))
	case agent.NoReaction:
		return fault.New(codeNoReaction, "%s has not reacted to its last message", v.Label()).WithHint("Look with %s. For a slow agent, raise IW_AGENT_TIMEOUT", look)
	default:
		return nil
	}
}

// commandToLook shows what the agent has said. iw read needs its pane.
func commandToLook(key string, v agent.View) string {
	if v.Pane == "" {
		return "'iw status " + key + "'"
	}
	return "'iw read " + addressOf(key, v) + "'"
}

// commandToGoOn gives the agent a message. For one that has ended, iw open resumes the
// conversation if it can, and otherwise begins a new one.
func commandToGoOn(kinds profile.Catalog, key string, v agent.View) string {
	if v.State != port.Exited {
		return "'iw send " + addressOf(key, v) + " TEXT'"
	}
	name := "NAME"
	if (v.Run != nil && v.Run.Name != "") || kinds.Has(v.Kind) {
		name = v.Name()
	}
	return "'iw open " + key + " --agent " + name + " --prompt TEXT'"
}

// NoStateHint says how to get a state from an agent that has none.
func NoStateHint(kinds profile.Catalog, key string, v agent.View) string {
	unmatched := "Its screen matches none of iw's rules: look with 'iw read " + addressOf(key, v) + "'. "
	switch {
	case !kinds.Of(v.Kind).Screen.Exist():
		return "Have it run 'iw agent report STATE' as its turns begin and end, or set kinds." + v.Kind + ".screen in your config"
	case v.ByScreen:
		return unmatched + "If a new version has changed it, set kinds." + v.Kind + ".screen in your config"
	case !agent.Installed(kinds, v.Kind):
		return unmatched + "To have it report, run 'iw agent install " + v.Kind + "' and restart it"
	}
	return unmatched + "Its hooks are installed, but need iw on its PATH; in a container or on another host they need 'iw bridge'"
}

// report has the agent as it was when its wait ended.
func (w *waiter) report(p *project.Project) project.Report {
	report := p.Report(w.issue, w.last.workspace)
	report.Agent = nil
	if w.last.Kind != "" {
		report.Agent = project.ReportAgent(w.last.View)
	}
	return report
}

// timedOut replaces err if the user's timeout caused it.
func timedOut(ctx context.Context, err error, message string) error {
	if !errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return err
	}
	failure := fault.New(codeTimedOut, "%s", message).WithHint("Wait again, or give a longer --timeout")
	failure.Exit = exitTimedOut
	return failure
}
