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
func Wait(ctx context.Context, p *project.Project, caller *op.Caller, names []string, opts WaitOptions) []project.Report {
	ctx, cancel := withTimeout(ctx, opts.Timeout)
	defer cancel()
	waiters := make([]*waiter, len(names))
	for n, name := range names {
		checkout, err := p.FindPresent(ctx, name)
		waiters[n] = &waiter{checkout: checkout, name: name, over: err != nil, err: err}
	}
	awaitAgents(ctx, p, caller, waiters, opts)
	reports := make([]project.Report, len(waiters))
	for n, w := range waiters {
		reports[n] = outcome(p, w)
	}
	return reports
}

func awaitAgents(ctx context.Context, p *project.Project, caller *op.Caller, waiters []*waiter, opts WaitOptions) {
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
				judge(ctx, p, caller, w, seen, opts.Until)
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

func judge(ctx context.Context, p *project.Project, caller *op.Caller, w *waiter, seen listing, until []port.AgentState) {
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
	if verdict == agent.Reached {
		caller.Console.Say("%s %s", w.checkout.Key, s.State)
	} else if w.over {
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
