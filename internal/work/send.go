package work

import (
	"cmp"
	"context"
	"os"
	"strings"
	"syscall"
	"time"

	"github.com/iterative-works/iw/hooks"
	"github.com/iterative-works/iw/internal/agent"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/port"
)

// SendOptions are the flags of iw send.
type SendOptions struct {
	// Force sends to a blocked agent, which takes the text for its answer.
	Force bool
	Wait  bool
	// Timeout of zero is none.
	Timeout time.Duration
}

// Send submits text to the issue's agent as one message. The error is set if
// nothing was sent, and the report's if a wait did not end in idle.
func Send(ctx context.Context, p *Project, name, text string, opts SendOptions) (Report, error) {
	issue, err := p.FindPresent(ctx, name)
	if err != nil {
		return Report{}, err
	}
	ctx, cancel := withTimeout(ctx, opts.Timeout)
	defer cancel()
	sent, err := p.submit(ctx, issue, "", text, opts.Force)
	if err != nil {
		return Report{}, timedOut(ctx, err, "Timed out while sending to "+issue.Key)
	}
	if !opts.Wait {
		return p.report(ctx, issue, sent.workspace), nil
	}
	w := &waiter{issue: issue, pane: sent.Pane, last: sent}
	p.awaitAgents(ctx, []*waiter{w}, WaitOptions{})
	return p.outcome(ctx, w), nil
}

// submit sends to the agent in the given pane or, for the empty one, the issue's own.
func (p *Project) submit(ctx context.Context, issue *Issue, pane port.PaneID, raw string, force bool) (sighting, error) {
	text := agent.Message(raw)
	agents, err := port.Need[port.Agents](p.Backend, "talk to an agent")
	switch {
	case err != nil:
		return sighting{}, err
	case len(raw) > hooks.MaxPrompt:
		return sighting{}, hooks.Action{Prompt: []byte(raw)}.Check()
	case strings.TrimSpace(text) == "" && !force:
		return sighting{}, fault.New(fault.Usage, "The message is empty").WithHint("Give some text, or add --force to press Enter alone")
	}
	lock, err := issue.agentSite().LockInput(ctx)
	if err != nil {
		return sighting{}, err
	}
	defer lock.Release()
	s, err := p.awaitListener(ctx, issue, pane)
	switch {
	case err != nil:
		return s, err
	case s.State == port.Exited || s.Pane == "":
		return s, noAgent(issue, "%s has exited in %s, so nothing was sent", s.Kind, issue.Key)
	case s.State == port.Blocked && !force:
		return s, fault.New(codeBlocked, "%s is waiting for an answer in %s, and would take the text for it", s.Kind, issue.Key).
			WithHint("See the question with 'iw read %[1]s'. Answer it there, or with 'iw send %[1]s --force TEXT'", issue.Key)
	}
	marked, before, err := s.mark(ctx, issue)
	if err != nil {
		return s, err
	}
	err = agents.Prompt(ctx, issue.Ref, s.Pane, text, force)
	ctx = context.WithoutCancel(ctx)
	return s, cmp.Or(err, s.seat.site.Update(ctx, func(r *agent.Record) error {
		if run := r.Of(marked.Owner); run != nil && err == nil {
			run.Turn.Sent = time.Now()
		} else if run != nil && run.Turn == marked.Turn {
			run.Turn = before
		}
		return nil
	}))
}

// awaitListener gives an agent that is being launched the time to come up.
func (p *Project) awaitListener(ctx context.Context, issue *Issue, pane port.PaneID) (s sighting, err error) {
	told := false
	failed := p.watchAgents(ctx, []*Issue{issue}, func(seen listing) bool {
		s, err = p.sight(ctx, issue, pane, seen)
		if s.starting && !told && issue.site().Setup().State == hooks.SetupRunning {
			told = true
			p.UI.Note("Waiting for the setup of %s...", issue.Key)
		}
		return err != nil || !s.starting && s.Listens(time.Now(), agentPatience())
	})
	return s, cmp.Or(failed, err)
}

// mark checks, as late as can be, that the agent is what reads the pane, and
// notes the message in its run. It returns that, and the turn as it was.
func (s sighting) mark(ctx context.Context, issue *Issue) (marked agent.Run, before agent.Turn, err error) {
	err = s.seat.site.Update(ctx, func(r *agent.Record) error {
		_, fg, err := inspectPane(ctx, s.seat.backend, s.Pane)
		if err != nil {
			return err
		}
		reads := !fg.ShellsOwn && fg.Leader != os.Getpid()
		if s.Run != nil {
			group, _ := syscall.Getpgid(s.Run.Owner.PID)
			run := r.Of(s.Run.Owner)
			reads = reads && group == fg.Leader && run != nil && run.State != port.Exited
		}
		if !reads {
			return fault.New(codeNoAgent, "The text would go to %s, not to %s, so nothing was sent", fg.Program, s.Kind).
				WithHint("Bring the agent to the foreground of its pane, or start one with 'iw open %s --agent NAME'", issue.Key)
		}
		run, err := s.seat.occupant(ctx, r, fg.Leader)
		if err != nil {
			return err
		}
		if s.Run == nil { // only the backend knew of it
			run.See(*s.Seen, run.Started, false)
		}
		before = run.Turn
		run.Mark(time.Now())
		marked = *run
		return nil
	})
	return marked, before, err
}
