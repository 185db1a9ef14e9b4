package runner

import (
	"context"
	"fmt"

	"github.com/iterative-works/iw/internal/backlog"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/work/issues"
	"github.com/iterative-works/iw/internal/work/launch"
	"github.com/iterative-works/iw/internal/work/pulls"
	"github.com/iterative-works/iw/internal/work/start"
	"github.com/iterative-works/iw/internal/work/talk"
)

func (s stepper) send(ctx context.Context) (backlog.Outcome, error) {
	workspace, err := s.project.WorkspaceIfOpen(ctx, s.checkout)
	if err != nil {
		return backlog.Outcome{}, err
	}
	message := s.state.Outbox
	if err := s.beginMerge(ctx, *message); err != nil {
		return backlog.Outcome{}, err
	}
	agents := s.checkout.Agents(workspace)
	running := len(agents) > 0 && agents[0].Running()
	name := s.request.Agent
	if len(agents) > 0 && message.Kind != backlog.Task {
		name = agents[0].Name() // the conversation is that agent's
	}
	text, err := s.textOf(ctx, *message, running || launch.CanResume(s.project, s.checkout, name))
	switch {
	case err != nil:
	case s.checkout.Hooks().PromptWaits(): // a killed run has queued it, and has not launched the agent
		_, err = start.Open(ctx, s.project, s.caller, s.checkout, start.Options{NoFocus: true})
	case running:
		_, err = talk.Send(ctx, s.project, s.caller, s.checkout, talk.SendRequest{Text: string(text), FirstTried: message.Tried})
	default:
		_, err = start.Open(ctx, s.project, s.caller, s.checkout, start.Options{NoFocus: true, Prompt: text, Agent: name})
	}
	return backlog.Outcome{}, err
}

func (s stepper) beginMerge(ctx context.Context, message backlog.Message) error {
	c := s.checkout
	if in := s.parts.named(message.MergeIn); in != nil {
		c = in.Checkout
	} else if message.MergeIn != "" { // it has left the issue
		return nil
	}
	if message.Merge == "" || c.Operation() != "" {
		return nil
	}
	return c.BeginMerge(ctx, message.Merge)
}

// textOf puts the task ahead of a message that begins a new conversation, as after a crash.
func (s stepper) textOf(ctx context.Context, message backlog.Message, conversationGoesOn bool) ([]byte, error) {
	switch {
	case message.Kind == backlog.Task:
		return s.task(ctx)
	case conversationGoesOn:
		return []byte(message.Text), nil
	}
	task, err := s.task(ctx)
	if err != nil && !pulls.IsPassing(err) { // the user has given the task by hand
		return []byte(message.Text), nil
	}
	const bridge = "You began this task in an earlier session, and your work so far is in this worktree."
	return fmt.Appendf(task, "\n\n%s\n\n%s", bridge, message.Text), err
}

// task is the tracker's text, the user's, and the instruction to commit.
func (s stepper) task(ctx context.Context) ([]byte, error) {
	if s.isTracked(ctx, s.state.Key) {
		task, err := issues.TaskOf(ctx, s.project, s.caller, s.state.Key, s.taskEnding())
		return task.Prompt, err
	}
	if len(s.request.Prompt) == 0 {
		return nil, fault.New(fault.Usage, "It has no commit, and no tracker has its text").WithHint("Give its agent a task with --prompt TEXT")
	}
	return s.taskEnding(), nil
}
