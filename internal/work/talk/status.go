package talk

import (
	"context"
	"slices"
	"time"

	"github.com/iterative-works/iw/internal/agent"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/port"
)

// Status is an issue's main agent at one moment.
type Status struct {
	// View is zero while the agent is Starting, and if there is none.
	agent.View
	// Workspace is nil when it is closed.
	Workspace *port.Workspace
	// Starting is set while setup runs or the agent's launch is on its way.
	Starting bool
	// Verdict is how iw wait would stand. An idle agent is done only when that is not Pending.
	Verdict agent.Verdict
	// Err is why iw cannot tell, such as a failed setup or a backend that is down.
	Err error
}

// TurnID is agent.State.TurnID, and empty without an agent.
func (s Status) TurnID() string {
	if s.Run == nil {
		return ""
	}
	return s.Run.TurnID()
}

// Draft reports whether the agent's box holds unsent text that is not iw's own.
func (s Status) Draft() bool {
	box := s.Observation.Screen
	return box.Draft && (s.Run == nil || agent.Fingerprint(box.Input) != s.Run.Turn.Message)
}

// Received reports whether a message or launch prompt that was given since the given
// time has reached the agent.
func (s Status) Received(since time.Time) bool {
	if s.Run == nil || s.Run.Turn.Sent.Before(since) {
		return false
	}
	launchPrompt := s.Run.Turn.Sent.Equal(s.Run.Started)
	return !s.Run.Unanswered() || (launchPrompt && s.Running())
}

// Watch gives the status of each issue four times a second, until report returns true.
// It is cheap for many issues: it asks the backend only every few seconds, and when an
// agent's supervisor has recorded a change.
func Watch(ctx context.Context, p *project.Project, issues []*project.Checkout, report func([]Status) (stop bool)) error {
	const interval = 250 * time.Millisecond
	snapshot := snapshotOf(p, issues)
	var (
		statuses []Status
		written  []time.Time
		recorded []agent.State
		asked    time.Time
	)
	for {
		now := recorded
		if times := recordTimes(issues); !slices.EqualFunc(times, written, time.Time.Equal) {
			written = times
			now = recordedStates(issues)
		}
		isOld := func(s Status) bool { return time.Since(asked) >= s.lifetime() }
		if asked.IsZero() || !slices.Equal(now, recorded) || slices.ContainsFunc(statuses, isOld) {
			recorded = now
			asked = time.Now()
			statuses = statusesOf(ctx, p, issues, snapshot)
		}
		if ctx.Err() == nil && report(statuses) {
			return nil
		}
		if err := run.Pause(ctx, interval); err != nil {
			return err
		}
	}
}

// lifetime is how long a status holds unless a supervisor records a change.
func (s Status) lifetime() time.Duration {
	supervised := s.Run != nil && s.Run.Launched
	switch {
	case s.State == port.Idle && s.Verdict == agent.Pending: // time alone is about to change that
		return 0
	case s.Verdict == agent.Reached && supervised && !s.Draft():
		return 15 * time.Second
	}
	return 3 * time.Second
}

func recordTimes(issues []*project.Checkout) (times []time.Time) {
	for _, issue := range issues {
		times = append(times, issue.AgentDir().Written())
	}
	return times
}

func statusesOf(ctx context.Context, p *project.Project, issues []*project.Checkout, snapshot *project.Snapshot) []Status {
	snapshot.Ask(ctx)
	statuses := make([]Status, len(issues))
	for n, issue := range issues {
		a, err := observe(ctx, p, issue, Target{}, snapshot)
		statuses[n] = Status{View: a.View, Workspace: a.workspace, Starting: a.starting, Verdict: agent.Pending}
		if a.Kind != "" {
			statuses[n].Verdict = a.Judge(nil, time.Now(), a.patience())
		}
		if !fault.Is(err, codeNoAgent) {
			statuses[n].Err = err
		}
	}
	return statuses
}

// recordedStates are those of the agents that live.
func recordedStates(issues []*project.Checkout) (states []agent.State) {
	for _, issue := range issues {
		record, _ := issue.AgentDir().Read() // the next look tells of a failure
		for _, run := range record.Runs {
			if run.Owner.Alive() {
				states = append(states, run.State)
			}
		}
	}
	return states
}
