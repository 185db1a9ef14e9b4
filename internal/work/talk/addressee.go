package talk

import (
	"context"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/iterative-works/iw/internal/agent"
	"github.com/iterative-works/iw/internal/agent/profile"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/proc"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/work/supervise"
	"github.com/iterative-works/iw/port"
)

const codeNoAgent fault.Code = "no_agent"

// Target picks one of an issue's agents. The zero value is its main agent.
type Target struct {
	// Agent is a name as --agent takes it.
	Agent string
	Pane  port.PaneID
	// preferBlocked has a blocked agent come before the main one.
	preferBlocked bool
	// preferQuestion is a question's ID. The agent that asks it comes before all others.
	preferQuestion string
}

// asks reports whether the agent's open question has this ID. No question has an empty one.
func asks(v agent.View, id string) bool {
	if id == "" {
		return false
	}
	q := v.QuestionAsKnown()
	return q != nil && project.ReportQuestion(v.Name(), v.Pane, q).ID == id
}

// addressOf is what follows iw read, send, wait or answer in a hint, so that the command reaches this agent.
func addressOf(key string, v agent.View) string {
	if v.HasPeers {
		return key + " --agent " + run.Quote(v.Name())
	}
	return key
}

// pick fails if none of an issue's agents fits.
func (t Target) pick(key string, views []agent.View) (agent.View, error) {
	var fitting []agent.View
	var names []string
	for _, v := range views {
		names = append(names, v.Name())
		if (t.Pane == "" || t.Pane == v.Pane) && (t.Agent == "" || t.Agent == v.Name()) {
			fitting = append(fitting, v)
		}
	}
	asking := slices.IndexFunc(fitting, func(v agent.View) bool { return asks(v, t.preferQuestion) })
	switch {
	case asking >= 0:
		return fitting[asking], nil
	case len(fitting) > 0 && t.preferBlocked && agent.MostUrgent(fitting).State == port.Blocked:
		return agent.MostUrgent(fitting), nil
	case len(fitting) > 0:
		return fitting[0], nil
	case t.Agent != "" && len(names) > 0:
		slices.Sort(names)
		return agent.View{}, fault.New(codeNoAgent, "%s has no agent named '%s'", key, t.Agent).
			WithHint("Give --agent one of: %s", strings.Join(slices.Compact(names), ", "))
	}
	return agent.View{}, noAgent(key, "No agent is running in %s")
}

// addressee is the agent that a command talks to, as one snapshot shows it.
type addressee struct {
	agent.View
	// starting is set while the agent is still to come, and View is then empty.
	starting bool
	// workspace is nil when it is closed.
	workspace *port.Workspace

	issue   *project.Checkout
	backend port.Backend
	kinds   profile.Catalog
}

// observe finds an issue's agent in a snapshot, and records what that shows of it. It
// fails if there is no such agent, and none is on its way.
func observe(ctx context.Context, p *project.Project, issue *project.Checkout, target Target, snapshot *project.Snapshot) (addressee, error) {
	if !paths.Exists(issue.Admin) {
		return addressee{}, p.NotFound(issue.Key)
	}
	workspace, err := snapshot.Locate(p, issue).Main(issue)
	if err != nil {
		return addressee{}, err
	}
	a := addressee{workspace: workspace, issue: issue, backend: p.BackendOf(issue), kinds: p.Config.Kinds}
	starting := a
	starting.starting = true

	// The record is read last, since an agent enters it as it leaves the queue.
	launcher, coming, stuck := pendingAction(ctx, issue)
	record, err := issue.AgentDir().Read()
	if err != nil {
		return a, err
	}
	view, missing := target.pick(issue.Key, issue.AgentsIn(record, workspace))
	if run := record.Of(launcher); run != nil {
		// An action of no known kind becomes an agent with its first report.
		coming = run.Kind == "" && run.Current != port.Exited && !view.Running() && time.Since(run.Started) < agent.Patience()
	}
	chosen := target.Pane != "" || (view.Running() && (target.Agent != "" || (target.preferBlocked && view.State == port.Blocked)))
	switch {
	case coming && !chosen && workspace != nil:
		return starting, nil
	case stuck != nil && !view.Running():
		return a, stuck
	case missing != nil:
		return a, missing
	}
	a.View = view
	// An agent may enter the record between the look and now.
	if a.Run != nil && a.notYetSeen() && time.Since(a.Run.Started) < agent.Patience() {
		return starting, nil
	}
	_, err = issue.AgentDir().Save(ctx, view)
	return a, err
}

func (a addressee) address() string { return addressOf(a.issue.Key, a.View) }

// notYetSeen reports whether iw could read the agent's screen, and has not looked at it.
func (a addressee) notYetSeen() bool {
	_, able := a.backend.(port.Viewer)
	return able && a.Running() && a.Observation.Taken.IsZero() && a.kinds.Of(a.Kind).Screen.Exist()
}

// patience is longer for an agent that is starting up, if there is reason to expect a state from it.
func (a addressee) patience() time.Duration {
	run := a.Run
	if run == nil || run.Finished.After(run.Started) {
		return agent.Patience()
	}
	justLaunched := run.Launched && !run.SentSinceLaunch()
	if a.ByScreen || a.Observation.OwnProgram || (justLaunched && (a.Observation.Listed != nil || agent.Installed(a.kinds, a.Kind))) {
		return agent.SlowStart * agent.Patience()
	}
	return agent.Patience()
}

func (a addressee) readyForMessage() bool {
	patience := agent.Patience()
	if a.ByScreen || a.Observation.OwnProgram {
		patience = a.patience()
	}
	return a.ReadyForMessage(time.Now(), patience)
}

// note applies an event to the agent's run, even after a Ctrl-C. If the record has no run for the agent
// yet, it adds one.
func (a addressee) note(ctx context.Context, event agent.Event) (agent.Transition, error) {
	ctx = context.WithoutCancel(ctx)
	dir := a.issue.AgentDir()
	if a.Run == nil {
		record, err := dir.Read()
		if err != nil {
			return agent.Transition{}, err
		}
		run, err := supervise.RunIn(ctx, a.backend, port.Pane{ID: a.Pane, Agent: a.Observation.Listed}, record, 0)
		if err != nil {
			return agent.Transition{}, err
		}
		if err := dir.Add(ctx, run, a.Observation); err != nil {
			return agent.Transition{}, err
		}
		return dir.Note(ctx, run.Owner, event)
	}
	return dir.Note(ctx, a.Run.Owner, event)
}

// ensureInFront fails unless the agent is what reads the pane. Where all is well with an agent
// that has a run, it asks the backend nothing, so it is fit to stand between a look and its key.
func (a addressee) ensureInFront(ctx context.Context) error {
	if a.Run != nil && !a.Run.AtPrompt && a.Run.Owner.Alive() && proc.InFront(a.Run.Owner.PID, a.Run.Terminal.PID) {
		return nil
	}
	shell, fg, err := supervise.InspectPane(ctx, a.backend, a.Pane)
	if err != nil {
		return err
	}
	reads := !fg.ShellOrHelper && fg.Leader != os.Getpid()
	if a.Run != nil {
		reads = reads && proc.InFront(a.Run.Owner.PID, shell.PID)
	}
	if reads {
		return nil
	}
	return fault.New(codeNoAgent, "The text would go to %s, not to %s, so nothing was sent", fg.Program, a.Label()).
		WithHint("Bring the agent to the foreground of its pane, or start one with 'iw open %s --agent NAME'", a.issue.Key)
}

// noAgent is the error for an issue without an agent. format has a %s for the key.
func noAgent(key, format string) error {
	return fault.New(codeNoAgent, format, key).
		WithHint("Start one with 'iw open %s --agent NAME'. One of a kind that iw does not know shows once it runs 'iw agent report'", key)
}

// exitedError is the error for an agent that has exited. consequence is appended to the message.
func (a addressee) exitedError(consequence string) error {
	return fault.New(codeNoAgent, "%s has exited in %s%s", a.Label(), a.issue.Key, consequence).
		WithHint("Go on with %s", commandToGoOn(a.kinds, a.issue.Key, agent.View{Kind: a.Kind, State: port.Exited, Run: a.Run}))
}
