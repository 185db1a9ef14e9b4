package talk

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/iterative-works/iw/internal/agent"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/ui"
	"github.com/iterative-works/iw/port"
)

const (
	codeBlocked    fault.Code = "agent_blocked"
	codeExited     fault.Code = "agent_exited"
	codeNoState    fault.Code = "agent_state_unknown"
	codeNoReaction fault.Code = "agent_no_reaction"
	codeTimedOut   fault.Code = "timed_out"
)

// The exit codes of a wait that ends in another way than was asked for.
const (
	exitBlocked  = 3
	exitExited   = 4
	exitTimedOut = 124
)

// WaitOptions are the flags of iw wait.
type WaitOptions struct {
	// Until is idle if it is empty.
	Until []port.AgentState
	// Any ends the whole wait with the first that ends.
	Any bool
	// Timeout of zero is none.
	Timeout time.Duration
}

// waiter is the wait for one checkout's agent.
type waiter struct {
	// checkout is nil if name found none.
	checkout *project.Checkout
	name     string
	pane     port.PaneID
	last     observation
	over     bool
	err      error
}

// Wait waits for each checkout's agent, and prints the key and state of those that
// come to a state asked for.
func Wait(ctx context.Context, p *project.Project, console *ui.Console, names []string, opts WaitOptions) []project.Report {
	ctx, cancel := withTimeout(ctx, opts.Timeout)
	defer cancel()
	waiters := make([]*waiter, len(names))
	for n, name := range names {
		checkout, err := p.FindPresent(ctx, name)
		waiters[n] = &waiter{checkout: checkout, name: name, over: err != nil, err: err}
	}
	awaitAgents(ctx, p, console, waiters, opts)
	reports := make([]project.Report, len(waiters))
	for n, w := range waiters {
		reports[n] = outcome(p, w)
	}
	return reports
}

func awaitAgents(ctx context.Context, p *project.Project, console *ui.Console, waiters []*waiter, opts WaitOptions) {
	if len(opts.Until) == 0 {
		opts.Until = []port.AgentState{port.Idle}
	}
	var checkouts []*project.Checkout
	for _, w := range waiters {
		if w.checkout != nil {
			checkouts = append(checkouts, w.checkout)
		}
	}
	err := watchAgents(ctx, p, checkouts, func(seen listing) bool {
		over := 0
		for _, w := range waiters {
			if !w.over {
				judge(ctx, p, console, w, seen, opts.Until)
			}
			if w.over {
				over++
			}
		}
		return over == len(waiters) || opts.Any && over > 0
	})
	reached := slices.ContainsFunc(waiters, func(w *waiter) bool { return w.over && w.err == nil })
	for _, w := range waiters {
		switch {
		case opts.Any && reached && w.checkout != nil:
			w.err = nil
		case !w.over && err != nil:
			w.err = timedOut(ctx, err, "Timed out: "+w.progress())
		}
	}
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

func judge(ctx context.Context, p *project.Project, console *ui.Console, w *waiter, seen listing, until []port.AgentState) {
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
	key := w.checkout.Key
	fail := func(code fault.Code, exit int, what, hint string) {
		failure := fault.New(code, "%s %s", s.Kind, what).WithHint("%s", hint)
		failure.Exit = exit
		w.err = failure
	}
	switch s.Judge(until, time.Now(), patienceFor(s.View)) {
	case agent.Pending:
		return
	case agent.Reached:
		console.Say("%s %s", key, s.State)
	case agent.Blocked:
		fail(codeBlocked, exitBlocked, "is waiting for an answer", "See the question with 'iw read "+key+"'")
	case agent.Exited:
		fail(codeExited, exitExited, "has exited", "See its last words with 'iw read "+key+"'")
	case agent.Silent:
		fail(codeNoState, 0, "reports no state, so there is nothing to wait for", ReportingHint(s.Kind))
	case agent.Deaf:
		fail(codeNoReaction, 0, "has not reacted to its last message", "Look with 'iw read "+key+"'. For a slow agent, raise IW_AGENT_TIMEOUT")
	}
	w.over = true
}

// patienceFor is longer for an agent that is starting up, if there is reason to
// expect a state from it.
func patienceFor(v agent.View) time.Duration {
	const slowStart = 6
	if r := v.Run; r != nil && r.Launched && !r.Turn.Sent.After(r.Started) && (v.Seen != nil || agent.Installed(v.Kind)) {
		return slowStart * Patience()
	}
	return Patience()
}

// ReportingHint says how to make an agent of this kind report its state.
func ReportingHint(kind string) string {
	switch {
	case !slices.Contains(agent.Kinds(), kind):
		return "Have it run 'iw agent report STATE' as its turns begin and end"
	case !agent.Installed(kind):
		return "Run 'iw agent install " + kind + "', then restart the agent"
	}
	return "Its hooks are installed. It may be asking something before it runs them, or lack iw on its PATH; in a container or on another host it needs 'iw bridge'"
}

// outcome reports the agent as it was when its wait ended.
func outcome(p *project.Project, w *waiter) project.Report {
	if w.checkout == nil {
		return p.Failure(w.name, w.err)
	}
	report := p.Report(w.checkout, w.last.workspace)
	report.Agent = nil
	report.Error = fault.From(w.err)
	if w.last.Kind != "" {
		report.Agent = project.ReportAgent(w.last.View)
	}
	return report
}

func withTimeout(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	if limit == 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeout(ctx, limit)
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
