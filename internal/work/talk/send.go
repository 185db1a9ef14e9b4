// Package talk sends to an issue's agent, answers it, waits for it, and reads it.
package talk

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/iterative-works/iw/hooks"
	"github.com/iterative-works/iw/internal/agent"
	"github.com/iterative-works/iw/internal/agent/screen"
	"github.com/iterative-works/iw/internal/event"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/ui"
	"github.com/iterative-works/iw/internal/work/supervise"
	"github.com/iterative-works/iw/port"
)

// CodeUnreadable is a message for an agent of which iw cannot tell whether it asks a question.
const CodeUnreadable fault.Code = "agent_unreadable"

// SendRequest is a message for an issue's agent.
type SendRequest struct {
	Target
	Text string
	// Force sends to a blocked agent. A menu is dismissed first, and an agent that reads
	// lines takes the text for its answer. It also replaces a draft in the agent's box,
	// and types to a program that iw cannot read.
	Force bool
	// FromAgent is the result of CallingAgent. No text of such a caller is typed as an answer.
	FromAgent string
	// FirstTried is when a caller that was killed first tried to send this text. If the
	// agent has received it since, nothing is sent. If it is still in the box, it is replaced.
	FirstTried time.Time
}

// Sent is the result of Send.
type Sent struct {
	project.Report
	to addressee
}

// Turn is the request to wait for the end of the turn that the message begins.
func (s Sent) Turn() WaitRequest {
	return WaitRequest{Target: Target{Pane: s.to.Pane}, last: s.to}
}

// Send submits a text to an issue's agent as one message. After an error, nothing was sent,
// unless it was the context that ended.
func Send(ctx context.Context, p *project.Project, caller *op.Caller, issue *project.Checkout, req SendRequest) (Sent, error) {
	if err := checkMessage(issue.Key, req.Text); err != nil {
		return Sent{}, err
	}
	m := message{SendRequest: req, project: p, caller: caller, issue: issue}
	m.Text = agent.Message(req.Text)
	if err := m.send(ctx); err != nil {
		_ = m.to.noteShown(ctx, caller, questionIn(err)) // err is the failure to tell
		return Sent{}, timedOut(ctx, err, "Timed out while sending to "+issue.Key)
	}
	if m.to.State != port.Blocked && paths.Exists(issue.Admin) { // neither an answer, nor in the trash by now
		_ = issue.Hooks().KeepTask([]byte(m.Text)) // the message has arrived all the same
	}
	return Sent{Report: p.Report(issue, m.to.workspace), to: m.to}, nil
}

// SendHeldPrompt types the prompt of an agent that was launched without it, once that
// is ready for it, however long a dialog keeps it. The run has the prompt on record, so
// other messages wait behind it. It fails for an agent that never shows a state.
func SendHeldPrompt(ctx context.Context, p *project.Project, caller *op.Caller, issue *project.Checkout, prompt supervise.HeldPrompt) error {
	m := message{SendRequest: SendRequest{Text: agent.Message(prompt.Text)}, project: p, caller: caller, issue: issue, again: true}
	for {
		err := m.sendHeld(ctx, prompt)
		if failed := fault.From(err); failed == nil || failed.Code != CodeBlocked {
			return err
		}
	}
}

func (m *message) sendHeld(ctx context.Context, prompt supervise.HeldPrompt) (err error) {
	issue := m.issue
	m.to, err = awaitAgent(ctx, m.project, m.caller, issue, Target{Pane: prompt.Pane}, func(a addressee) bool {
		settle := prompt.Settle()
		if a.LoadsConversation() {
			settle = max(settle, agent.Patience())
		}
		hasBox := a.Observation.Screen.HasInput && a.Held(time.Now()) >= settle
		silent := !a.ByScreen && a.State == port.Unknown && a.Run != nil && time.Since(a.Run.Started) > agent.SlowStart*agent.Patience()
		return !a.Running() || silent || (a.State == port.Idle && (hasBox || !a.ByScreen))
	})
	switch {
	case err != nil:
		return err
	case !m.to.Running():
		return m.to.exitedError(", so nothing was sent")
	case !m.to.ByScreen:
		return m.typeLine(ctx)
	}
	return m.putInBox(ctx)
}

func checkMessage(key, raw string) error {
	switch {
	case len(raw) > hooks.MaxPrompt:
		return hooks.Action{Prompt: []byte(raw)}.Check()
	case strings.TrimSpace(agent.Message(raw)) == "":
		return fault.New(fault.Usage, "The message is empty").WithHint("Give some text. To see a question and answer it, use 'iw answer %s'", key)
	}
	return nil
}

// message is one text on its way to an agent.
type message struct {
	SendRequest
	project *project.Project
	caller  *op.Caller
	issue   *project.Checkout
	to      addressee
	// again is set if the agent's run has the message on record already.
	again bool
}

func (m *message) send(ctx context.Context) error {
	lock, err := m.issue.AgentDir().LockInput(ctx)
	if err != nil {
		return err
	}
	defer lock.Release()
	if err := m.awaitReady(ctx, m.Target); err != nil {
		return err
	}
	if run := m.to.Run; run != nil && !m.FirstTried.IsZero() {
		if run.Received(m.Text, m.FirstTried) {
			return nil
		}
		m.again = run.Unanswered() && run.Turn.Sent.After(m.FirstTried)
	}
	if m.to.ByScreen || m.to.notYetSeen() {
		err = m.putInBox(ctx)
	} else {
		err = m.typeLine(ctx)
	}
	if err == nil {
		m.caller.Emit(event.Prompted{Key: m.issue.Key, Agent: m.to.Kind, Text: m.Text})
		_ = m.to.forgetShown(ctx, m.caller) // the message has arrived all the same
	}
	return err
}

func (m *message) awaitReady(ctx context.Context, target Target) (err error) {
	m.to, err = awaitAgent(ctx, m.project, m.caller, m.issue, target, addressee.readyForMessage)
	if err == nil && (m.to.State == port.Exited || m.to.Pane == "") {
		return m.to.exitedError(", so nothing was sent")
	}
	return err
}

// typeLine is for an agent that reads lines, and whose screen tells iw nothing.
func (m *message) typeLine(ctx context.Context) error {
	key, label := m.issue.Key, m.to.Label()
	agents, err := port.Need[port.Agents](m.to.backend, "talk to an agent")
	if err != nil {
		return err
	}
	if err := m.to.ensureInFront(ctx); err != nil {
		return err
	}
	mayBeAnswer := m.to.State == port.Blocked || !m.to.Understood()
	switch {
	case m.to.State == port.Blocked && !m.Force:
		return fault.New(CodeBlocked, "%s is waiting for an answer in %s, and would take the text for it", label, key).
			WithHint("See the question with 'iw read %[1]s'. Answer it there, or with 'iw send %[1]s --force TEXT'", m.to.address())
	case mayBeAnswer && !m.Force:
		return fault.New(CodeUnreadable, "iw cannot tell whether %s is asking a question in %s, so nothing was sent", label, key).
			WithHint("%s. Or look with 'iw read %s', and send with --force", NoStateHint(m.project.Config.Kinds, key, m.to.View), m.to.address())
	case mayBeAnswer && m.FromAgent != "":
		return answerByAgentError(m.FromAgent, key)
	}

	if _, err := m.to.note(ctx, agent.Typed{Text: m.Text}); err != nil {
		return err
	}
	sent, err := m.to.note(ctx, agent.Sent{Again: m.again})
	if err != nil {
		return err
	}
	if err := agents.Prompt(ctx, m.issue.Ref, m.to.Pane, m.Text, m.Force); err != nil {
		m.takeBack(ctx, sent)
		return err
	}
	if !m.to.Understood() {
		m.caller.Warn("iw cannot read the screen of %s, so it typed the text and Enter without looking", label)
	}
	return nil
}

// putInBox is for an agent whose screen iw reads. It never presses Enter at a menu.
func (m *message) putInBox(ctx context.Context) error {
	if q := m.to.Question(); q != nil {
		if !m.Force || q.Trust {
			return m.to.asker().blockedError(q, ", so nothing was sent")
		}
		if err := m.dismissQuestion(ctx); err != nil {
			return err
		}
	}
	if m.to.State == port.Blocked && m.to.Question() == nil {
		return fault.New(CodeBlocked, "%s is waiting for an answer in %s, and iw cannot read the question, so nothing was sent", m.to.Label(), m.issue.Key).
			WithHint("%s", m.to.answerHint())
	}
	t, err := m.to.terminal()
	if err != nil {
		return err
	}
	if err := m.to.ensureInFront(ctx); err != nil {
		return err
	}
	// The text is noted ahead of the paste, so that after a kill iw knows it for its own.
	if _, err := m.to.note(ctx, agent.Typed{Text: m.Text}); err != nil {
		return err
	}
	var sent *agent.Transition
	d := delivery{
		terminal: t, text: m.Text, busy: m.to.State != port.Idle, replaceDraft: m.Force,
		retried: !m.FirstTried.IsZero() && t.earlier == agent.Fingerprint(m.Text),
		beforeSubmit: func() error {
			change, err := m.to.note(ctx, agent.Sent{Command: agent.IsCommand(m.Text), Again: m.again && sent == nil})
			sent = cmp.Or(sent, &change)
			return err
		},
	}
	err = d.run(ctx)
	if d.draft != "" {
		m.caller.Warn("This unsent text was in the box of %s, and has been replaced:\n%s", m.to.Label(), ui.Clean(d.draft))
	}
	if err != nil && ctx.Err() == nil {
		_, _ = m.to.note(ctx, agent.Typed{Text: d.left}) // the first failure is the one to tell
	}
	if err != nil && sent != nil {
		m.takeBack(ctx, *sent)
	}
	return err
}

// takeBack records that a message has not gone after all. Ctrl-C and a timeout may come just after
// Enter, so they leave the record as a kill would, and a retry looks whether the agent has the message.
func (m *message) takeBack(ctx context.Context, sent agent.Transition) {
	if ctx.Err() == nil {
		_, _ = m.to.note(ctx, agent.NotSent{Before: sent.Before.State}) // the first failure is the one to tell
	}
}

// dismissQuestion closes the open question, and looks at the agent again once it has taken that in.
func (m *message) dismissQuestion(ctx context.Context) error {
	t, err := m.to.terminal()
	if err != nil {
		return err
	}
	if _, err := m.to.note(ctx, agent.Answered{}); err != nil {
		return err
	}
	if err := t.dismiss(ctx, m.to.Question()); err != nil {
		return err
	}
	m.caller.Emit(Dismissed{Key: m.issue.Key})
	m.caller.Emit(m.to.answered("no"))
	// A refusal ends the turn in some agents, and a message that is queued just then stays in the box.
	if _, _, err := t.await(ctx, t.pace.retry, func(r screen.Reading) bool { return r.State() == port.Idle || r.Question != nil }); err != nil {
		return err
	}
	return m.awaitReady(ctx, Target{Pane: m.to.Pane})
}
