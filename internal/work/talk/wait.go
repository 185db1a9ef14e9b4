package talk

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/iterative-works/iw/internal/agent"
	"github.com/iterative-works/iw/internal/agent/profile"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/port"
)

const (
	codeBlocked    fault.Code = "agent_blocked"
	codeExited     fault.Code = "agent_exited"
	codeNoState    fault.Code = "agent_state_unknown"
	codeNoReaction fault.Code = "agent_no_reaction"
	codeTurnFailed fault.Code = "agent_turn_failed"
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
	// Until is idle if it is empty.
	Until []port.AgentState
	// last is the agent as the caller has last seen it.
	last observation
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
	if len(req.Until) == 0 {
		req.Until = []port.AgentState{port.Idle}
	}
	var waiting []*waiter
	for n, issue := range issues {
		waiting = append(waiting, &waiter{index: n, checkout: issue, pane: req.Pane, last: req.last})
	}
	err := watchAgents(ctx, p, issues, func(seen listing) bool {
		for _, w := range waiting {
			judge(ctx, p, w, seen, req.Until)
		}
		waiting = slices.DeleteFunc(waiting, func(w *waiter) bool {
			if w.over {
				ended(w.index, w.report(p), w.err)
			}
			return w.over
		})
		return len(waiting) == 0
	})
	for _, w := range waiting {
		ended(w.index, w.report(p), timedOut(ctx, err, "Timed out: "+w.progress()))
	}
}

// waiter is the wait for one issue's agent.
type waiter struct {
	index    int
	checkout *project.Checkout
	pane     port.PaneID
	last     observation
	over     bool
	err      error
}

func (w *waiter) progress() string {
	switch {
	case w.last.Kind == "":
		return "the agent of " + w.checkout.Key + " has not started"
	case w.last.State == port.Unknown:
		return w.last.Kind + " has reported no state"
	case w.last.Run != nil && w.last.Run.Turn.Unanswered:
		return w.last.Kind + " has not reacted to its last message"
	}
	return w.last.Kind + " is " + string(w.last.State)
}

func judge(ctx context.Context, p *project.Project, w *waiter, seen listing, until []port.AgentState) {
	s, err := observe(ctx, p, w.checkout, w.pane, seen)
	if fault.Is(err, codeNoAgent) && w.last.Kind != "" { // a backend forgets an agent that only it knew
		s.View = agent.View{Kind: w.last.Kind, State: port.Exited}
		err = nil
	}
	if ctx.Err() != nil {
		return
	}
	s.View = s.Following(w.last.View, agent.Host())
	w.last = s
	w.err = err
	w.over = err != nil
	if err != nil || s.starting {
		return
	}
	verdict := s.Judge(until, time.Now(), s.patience(p))
	w.over = verdict != agent.Pending
	if w.over && verdict != agent.Reached {
		w.err = verdictError(p.Config.Kinds, w.checkout.Key, s.View, verdict)
	}
}

// verdictError is for a wait that has ended in another way than was asked for.
func verdictError(kinds profile.Catalog, key string, v agent.View, verdict agent.Verdict) error {
	look := "'iw read " + key + "'"
	switch verdict {
	case agent.Blocked:
		failure := fault.New(codeBlocked, "%s is waiting for an answer", v.Kind).WithHint("See the question with %s", look)
		if q := v.Question(); q != nil {
			failure = blockedError(key, v.Kind, q, "")
		}
		failure.Exit = exitBlocked
		return failure
	case agent.Exited:
		failure := fault.New(codeExited, "%s has exited in %s", v.Kind, key).WithHint("See its last words with %s", look)
		failure.Exit = exitExited
		return failure
	case agent.Failed:
		return fault.New(codeTurnFailed, "The turn of %s ended in an error", v.Kind).WithHint("See it with %s, and go on with 'iw send %s TEXT'", look, key)
	case agent.NoState:
		return fault.New(codeNoState, "%s reports no state, so there is nothing to wait for", v.Kind).WithHint("%s", NoStateHint(kinds, key, v))
	default:
		return fault.New(codeNoReaction, "%s has not reacted to its last message", v.Kind).WithHint("Look with %s. For a slow agent, raise IW_AGENT_TIMEOUT", look)
	}
}

// NoStateHint says how to get a state from an agent that has none.
func NoStateHint(kinds profile.Catalog, key string, v agent.View) string {
	unmatched := "Its screen matches none of iw's rules: look with 'iw read " + key + "'. "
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
	report := p.Report(w.checkout, w.last.workspace)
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
