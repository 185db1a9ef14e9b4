package talk

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/iterative-works/iw/internal/agent"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/ui"
	"github.com/iterative-works/iw/port"
)

// Screen is the result of iw read.
type Screen struct {
	Key   string               `json:"key"`
	Agent *project.AgentReport `json:"agent"`
	// Text is cleaned of control characters.
	Text string `json:"text"`
	// FromTranscript is set if Text is the agent's own answer, and not the end of its pane.
	FromTranscript bool `json:"-"`
	// HasQuestion is set if Text is the end of the pane of an agent that asks a question.
	HasQuestion bool `json:"-"`
}

const codeNoAnswer fault.Code = "no_agent_answer"

// ReadRequest says what to read.
type ReadRequest struct {
	// Agent is a name as --agent takes it, or empty for the main agent.
	Agent string
	Lines int
	// Pane is the name of a configured pane, or empty for the agent's.
	Pane string
}

// Read gives the last lines of the agent's pane, or of the first pane if there is no agent.
func Read(ctx context.Context, p *project.Project, checkout *project.Checkout, opts ReadRequest) (Screen, error) {
	shown, view, err := screenOf(ctx, p, checkout, opts)
	if err != nil || opts.Pane != "" {
		return shown, err
	}
	// A full-screen agent leaves the pane no history, but its transcript has the answer whole.
	lines := slices.Concat(agent.ScrolledOff(ui.Clean(view.Observation.Conversation.Turn.Answer), shown.Text), strings.Split(shown.Text, "\n"))
	shown.Text = strings.Join(lines[max(len(lines)-opts.Lines, 0):], "\n")
	shown.HasQuestion = view.State == port.Blocked
	if view.Unseen {
		checkout.AgentDir().MarkSeen(ctx, view)
	}
	return shown, nil
}

// ReadAnswer gives the last thing that the agent said in its latest turn, also after it has exited.
func ReadAnswer(ctx context.Context, p *project.Project, caller *op.Caller, checkout *project.Checkout, agentName string) (Screen, error) {
	const linesInstead = 200
	workspace, view, err := awaitTranscript(ctx, p, checkout, agentName)
	if err != nil {
		return Screen{}, err
	}
	conversation := view.Observation.Conversation
	if conversation.Path == "" && view.Run != nil {
		conversation = agent.ConversationOf(p.Config.Kinds, checkout.AgentDir(), checkout.Dir, *view.Run)
	}
	untried := view.ByScreen && view.Run != nil && view.Run.Launched && !view.Run.Finished.After(view.Run.Started)
	switch {
	case conversation.Path == "" && workspace != nil && !untried:
		caller.Warn("iw has no transcript of %s, so this is the end of its pane", view.Label())
		return Read(ctx, p, checkout, ReadRequest{Agent: agentName, Lines: linesInstead})
	case conversation.Turn.Failed:
		return Screen{}, verdictError(p.Config.Kinds, checkout.Key, view, agent.Failed)
	case conversation.Turn.Answer == "":
		silent := fault.New(codeNoAnswer, "%s has given no answer to its last message in %s", view.Label(), checkout.Key)
		if view.State == port.Exited {
			return Screen{}, silent.WithHint("It has exited. Go on with %s", commandToGoOn(p.Config.Kinds, checkout.Key, view))
		}
		return Screen{}, silent.WithHint("Wait for it with 'iw wait %[1]s', or see its screen with 'iw read %[1]s'", addressOf(checkout.Key, view))
	case view.Interrupted:
		caller.Warn("The turn of %s was cut short, so this answer is unfinished", view.Label())
	case agent.Busy(view.State):
		caller.Warn("%s is still %s, so it may have more to say", view.Label(), view.State)
	}
	if view.Unseen {
		checkout.AgentDir().MarkSeen(ctx, view)
	}
	return Screen{Key: checkout.Key, Agent: project.ReportAgent(view), Text: ui.Clean(conversation.Turn.Answer), FromTranscript: true}, nil
}

// awaitTranscript gives the named agent once its transcript has caught up with its screen.
func awaitTranscript(ctx context.Context, p *project.Project, checkout *project.Checkout, agentName string) (*port.Workspace, agent.View, error) {
	for {
		workspace, err := p.WorkspaceIfOpen(ctx, checkout)
		if err != nil {
			return nil, agent.View{}, err
		}
		views := checkout.Agents(workspace)
		if len(views) == 0 {
			return nil, agent.View{}, noAgent(checkout.Key, "No agent has run in %s")
		}
		view, err := Target{Agent: agentName}.pick(checkout.Key, views)
		if err != nil || !view.AwaitsTranscript() {
			return workspace, view, err
		}
		// Unless the end of the turn is on record, each look would take it for new.
		if _, err := checkout.AgentDir().Save(ctx, view); err != nil {
			return nil, agent.View{}, err
		}
		if err := run.Pause(ctx, lookInterval); err != nil {
			return nil, agent.View{}, err
		}
	}
}

// screenOf also gives the agent that the request names, which is zero if there is none.
func screenOf(ctx context.Context, p *project.Project, checkout *project.Checkout, opts ReadRequest) (Screen, agent.View, error) {
	workspace, err := p.WorkspaceIfOpen(ctx, checkout)
	if err != nil {
		return Screen{}, agent.View{}, err
	}
	shown := Screen{Key: checkout.Key}
	view, err := Target{Agent: opts.Agent}.pick(checkout.Key, checkout.Agents(workspace))
	if err == nil {
		shown.Agent = project.ReportAgent(view)
	} else if opts.Agent != "" {
		return Screen{}, view, err
	}
	pane := view.Pane
	switch {
	case pane != "" && opts.Pane == "":
	case workspace == nil || len(workspace.Panes) == 0:
		noun := p.BackendOf(checkout).Describe().Noun
		return Screen{}, view, port.Fail(port.ErrNotFound, "Open it with 'iw open "+checkout.Key+"', or see its last answer with 'iw status "+checkout.Key+"'", "The %s of %s is not open", noun, checkout.Key)
	case opts.Pane == "":
		pane = workspace.Panes[0].ID
	default:
		if pane, err = paneNamed(checkout, *workspace, opts.Pane); err != nil {
			return Screen{}, view, err
		}
	}
	reader, err := port.Need[port.Reader](p.BackendOf(checkout), "read a pane")
	if err != nil {
		return Screen{}, view, err
	}
	text, err := reader.Read(ctx, pane, opts.Lines)
	shown.Text = ui.Clean(text)
	return shown, view, err
}

func paneNamed(checkout *project.Checkout, workspace port.Workspace, name string) (port.PaneID, error) {
	if n := slices.IndexFunc(workspace.Panes, func(pane port.Pane) bool { return pane.Label == name }); n >= 0 {
		return workspace.Panes[n].ID, nil
	}
	return "", port.Fail(port.ErrNotFound, "Open it with 'iw pane "+checkout.Key+" "+name+"'", "No pane '%s' is open in %s", name, checkout.Key)
}

// Follow emits as Printed what Read gives, and then each new line, until a running agent
// exits, the pane closes, or the user interrupts.
func Follow(ctx context.Context, p *project.Project, caller *op.Caller, checkout *project.Checkout, opts ReadRequest) error {
	const (
		window   = 1000
		quickest = 200 * time.Millisecond
		slowest  = time.Second
	)
	var shown []string
	ran := false
	for interval := quickest; ; interval = min(interval+interval/4, slowest) {
		screen, _, err := screenOf(ctx, p, checkout, ReadRequest{Agent: opts.Agent, Lines: max(opts.Lines, window), Pane: opts.Pane})
		if ctx.Err() != nil || (shown != nil && errors.Is(err, port.ErrNotFound)) {
			return nil
		}
		if err != nil {
			return err
		}
		now := strings.Split(screen.Text, "\n")
		added := agent.AddedLines(shown, now)
		if shown == nil {
			added = now[max(len(now)-opts.Lines, 0):]
		}
		shown = now
		if len(added) > 0 {
			caller.Emit(Printed{Lines: added})
			interval = quickest
		}
		runs := opts.Pane == "" && screen.Agent != nil && screen.Agent.State != port.Exited
		if ran && !runs {
			return nil
		}
		ran = runs
		if run.Pause(ctx, interval) != nil {
			return nil
		}
	}
}
