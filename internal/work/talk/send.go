// Package talk sends to a checkout's agent, answers it, waits for it, and reads it.
package talk

import (
	"cmp"
	"context"
	"os"
	"strings"
	"time"

	"github.com/iterative-works/iw/hooks"
	"github.com/iterative-works/iw/internal/agent"
	"github.com/iterative-works/iw/internal/agent/screen"
	"github.com/iterative-works/iw/internal/event"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/proc"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/ui"
	"github.com/iterative-works/iw/internal/work/supervise"
	"github.com/iterative-works/iw/port"
)

// Target picks one of an issue's agents. The zero value is its main agent.
type Target struct {
	// Agent is a name as --agent takes it.
	Agent string
	Pane  port.PaneID
}

// SendRequest is a message for an issue's agent.
type SendRequest struct {
	Target
	Text string
	// Force sends to a blocked agent. A menu is dismissed first, and an agent that reads
	// lines takes the text for its answer. It also replaces a draft in the agent's box.
	Force bool
}

// Sent is the result of Send.
type Sent struct {
	project.Report
	to observation
}

// Turn is the request to wait for the end of the turn that the message begins.
func (s Sent) Turn() WaitRequest {
	return WaitRequest{Target: Target{Pane: s.to.Pane}, last: s.to}
}

// Send submits a text to an issue's agent as one message. After an error, nothing was sent.
func Send(ctx context.Context, p *project.Project, caller *op.Caller, issue *project.Checkout, req SendRequest) (Sent, error) {
	to, err := submit(ctx, p, caller, issue, req.Pane, req.Text, req.Force)
	if err != nil {
		return Sent{}, timedOut(ctx, err, "Timed out while sending to "+issue.Key)
	}
	caller.Emit(event.Prompted{Key: issue.Key, Agent: to.Kind, Text: agent.Message(req.Text)})
	return Sent{Report: p.Report(issue, to.workspace), to: to}, nil
}

// submit sends to the agent in the given pane or, for the empty one, the checkout's own.
func submit(ctx context.Context, p *project.Project, caller *op.Caller, checkout *project.Checkout, pane port.PaneID, raw string, force bool) (observation, error) {
	text := agent.Message(raw)
	switch {
	case len(raw) > hooks.MaxPrompt:
		return observation{}, hooks.Action{Prompt: []byte(raw)}.Check()
	case strings.TrimSpace(text) == "":
		return observation{}, fault.New(fault.Usage, "The message is empty").
			WithHint("Give some text. To press Enter alone, use 'iw answer %s --keys enter'", checkout.Key)
	}
	lock, err := checkout.AgentDir().LockInput(ctx)
	if err != nil {
		return observation{}, err
	}
	defer lock.Release()
	s, err := awaitAgent(ctx, p, caller, checkout, pane, func(s observation) bool { return s.readyForMessage(p) })
	switch {
	case err != nil:
		return s, err
	case s.State == port.Exited || s.Pane == "":
		return s, exitedError(checkout.Key, s.Kind, ", so nothing was sent")
	case s.ByScreen || s.unlooked(p):
		return s, submitByScreen(ctx, p, caller, checkout, s, text, force)
	case s.State == port.Blocked && !force:
		return s, fault.New(codeBlocked, "%s is waiting for an answer in %s, and would take the text for it", s.Kind, checkout.Key).
			WithHint("See the question with 'iw read %[1]s'. Answer it there, or with 'iw send %[1]s --force TEXT'", checkout.Key)
	}
	return s, submitLine(ctx, checkout, s, text, force)
}

// submitLine is for an agent that reads lines, and whose screen tells iw nothing.
func submitLine(ctx context.Context, checkout *project.Checkout, s observation, text string, force bool) error {
	agents, err := port.Need[port.Agents](s.agentPane.Backend, "talk to an agent")
	if err != nil {
		return err
	}
	note, err := s.recordMessage(ctx, checkout)
	if err != nil {
		return err
	}
	if err := agents.Prompt(ctx, checkout.Ref, s.Pane, text, force); err != nil {
		return cmp.Or(err, note.amend(ctx, note.takeBack))
	}
	return note.amend(ctx, func(run *agent.Run) { run.Turn.Sent = time.Now() })
}

// submitByScreen never presses Enter at a menu.
func submitByScreen(ctx context.Context, p *project.Project, caller *op.Caller, checkout *project.Checkout, s observation, text string, force bool) error {
	t, err := terminalOf(p, checkout, s)
	if err != nil {
		return err
	}
	if q := s.Question(); q != nil {
		if !force || q.Trust {
			return blockedError(checkout.Key, s.Kind, q, ", so nothing was sent")
		}
		if s, err = decline(ctx, p, caller, checkout, s, t); err != nil {
			return err
		}
	}
	note, err := s.recordMessage(ctx, checkout)
	if err != nil {
		return err
	}
	d := delivery{terminal: t, text: text, busy: s.State != port.Idle, replaceDraft: force}
	err = d.run(ctx)
	if d.draft != "" {
		caller.Warn("This unsent text was in the box of %s, and has been replaced:\n%s", s.Kind, ui.Clean(d.draft))
	}
	recordErr := note.amend(ctx, func(run *agent.Run) {
		switch {
		case err == nil:
			run.RecordTaken(text, time.Now())
		case d.left != "":
			note.takeBack(run)
			run.Turn.Message = agent.Fingerprint(d.left)
		default:
			note.takeBack(run)
		}
	})
	return cmp.Or(err, recordErr)
}

// decline refuses the open question, and observes the agent once it has taken that in.
func decline(ctx context.Context, p *project.Project, caller *op.Caller, checkout *project.Checkout, s observation, t terminal) (observation, error) {
	if err := t.dismiss(ctx, s.Question()); err != nil {
		return s, err
	}
	caller.Emit(Dismissed{Key: checkout.Key})
	// A refusal ends the turn in some agents, and a message that is queued just then stays in the box.
	if _, _, err := t.await(ctx, t.pace.retry, func(r screen.Reading) bool { return r.State() == port.Idle || r.Question != nil }); err != nil {
		return s, err
	}
	return awaitAgent(ctx, p, caller, checkout, s.Pane, func(s observation) bool { return s.readyForMessage(p) })
}

// messageNote is a message as it has been noted in a run.
type messageNote struct {
	site  agent.StateDir
	owner proc.ID
	sent  time.Time
	// before is the turn as it was.
	before agent.Turn
}

// amend changes the run, also after a Ctrl-C.
func (n messageNote) amend(ctx context.Context, change func(*agent.Run)) error {
	return n.site.Update(context.WithoutCancel(ctx), func(r *agent.Record) error {
		if run := r.Of(n.owner); run != nil {
			change(run)
		}
		return nil
	})
}

// takeBack is for a message that did not go.
func (n messageNote) takeBack(run *agent.Run) {
	if run.Turn.Sent.Equal(n.sent) {
		run.Turn.Sent = n.before.Sent
		run.Turn.Owed = min(run.Turn.Owed, n.before.Owed)
		run.Turn.Unanswered = run.Turn.Unanswered && n.before.Unanswered
	}
}

// recordMessage checks, as late as can be, that the agent is what reads the pane, and
// notes in its run that a message is about to go.
func (s observation) recordMessage(ctx context.Context, checkout *project.Checkout) (messageNote, error) {
	note := messageNote{site: s.agentPane.StateDir}
	err := note.site.Update(ctx, func(r *agent.Record) error {
		fg, err := s.foreground(ctx, checkout.Key)
		if err != nil {
			return err
		}
		run, err := s.agentPane.CurrentRun(ctx, r, fg.Leader)
		if err != nil {
			return err
		}
		if run.State == port.Exited || s.Run != nil && run.Owner != s.Run.Owner {
			return s.notInFront(fg, checkout.Key)
		}
		run.Kind = cmp.Or(run.Kind, s.Kind)
		if s.Run == nil { // only the backend knew of it
			run.RecordListing(*s.Listed, time.Now(), false)
		}
		note.owner = run.Owner
		note.before = run.Turn
		note.sent = time.Now()
		run.RecordMessage(note.sent)
		return nil
	})
	return note, err
}

// foreground is what reads the pane. It fails unless that is the agent.
func (s observation) foreground(ctx context.Context, key string) (proc.Foreground, error) {
	shell, fg, err := supervise.InspectPane(ctx, s.agentPane.Backend, s.Pane)
	if err != nil {
		return fg, err
	}
	reads := !fg.ShellOrHelper && fg.Leader != os.Getpid()
	if s.Run != nil {
		reads = reads && proc.InFront(s.Run.Owner.PID, shell.PID)
	}
	if !reads {
		return fg, s.notInFront(fg, key)
	}
	return fg, nil
}

// stillInFront is the check of foreground, fit to stand between a look and its key:
// where all is well, it asks the backend nothing.
func (s observation) stillInFront(ctx context.Context, key string) error {
	if s.Run != nil && !s.Run.AtPrompt && s.Run.Owner.Alive() && proc.InFront(s.Run.Owner.PID, s.Run.Terminal.PID) {
		return nil
	}
	_, err := s.foreground(ctx, key)
	return err
}

func (s observation) notInFront(fg proc.Foreground, key string) error {
	return fault.New(codeNoAgent, "The text would go to %s, not to %s, so nothing was sent", fg.Program, s.Kind).
		WithHint("Bring the agent to the foreground of its pane, or start one with 'iw open %s --agent NAME'", key)
}
