package launch

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/iterative-works/iw/hooks"
	"github.com/iterative-works/iw/internal/agent"
	"github.com/iterative-works/iw/internal/config"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/work/supervise"
	"github.com/iterative-works/iw/internal/work/talk"
)

const codeNothingToResume fault.Code = "nothing_to_resume"

// planResume is planJobs with the action that brings back an agent's conversation. If
// that cannot be had, the plan fails once the workspace is back.
func (l *Launch) planResume(ctx context.Context) plan.Plan {
	coming := talk.ActionOnItsWay(l.Checkout)
	var was *agent.Run
	var err error
	if !coming {
		was, err = l.runToResume(l.Checkout)
	}
	// herdr lists an agent that it is going to resume from the moment it starts.
	running := l.agentRuns()
	var action *hooks.Action
	if was != nil && !running {
		action, err = l.resumeAction(ctx, *was)
	}
	var steps plan.Plan
	steps.AddLines(func(ctx context.Context) error {
		switch {
		case err != nil:
			return err
		case action != nil:
			l.caller.Emit(Resuming{Agent: action.Agent, Workspace: l.Workspace.Name})
		case len(l.options.Prompt) > 0 && (running || coming):
			return fault.New(codeNothingToResume, "An agent is already running or starting in %s, so the prompt was not sent", l.Checkout.Key).
				WithHint("Send it with 'iw send %s TEXT'", l.Checkout.Key)
		case l.options.Resume && (running || coming):
			l.caller.Emit(NoNeedToResume{Key: l.Checkout.Key})
		case l.options.Resume:
			return fault.New(codeNothingToResume, "%s has no conversation that iw can resume", l.Checkout.Key).
				WithHint("Start one with 'iw open %s --agent NAME'", l.Checkout.Key)
		case was != nil:
			return l.Checkout.AgentDir().Forget(ctx, was.Owner)
		}
		return nil
	})
	steps.Append(l.planJobs(action))
	return steps
}

// promptGoesOn reports whether the prompt is for a conversation that no agent holds now,
// and that iw can bring back. An action that is no agent of iw's always runs anew.
func (l *Launch) promptGoesOn() bool {
	if len(l.options.Prompt) == 0 || (l.options.NoHooks && l.options.Agent == "") || talk.ActionOnItsWay(l.Checkout) {
		return false
	}
	return l.canResume()
}

// CanResume reports whether a prompt for the named agent would go on with a conversation that has ended.
func CanResume(p *project.Project, c *project.Checkout, agentName string) bool {
	l := Launch{project: p, Checkout: c, options: Options{Agent: agentName}}
	return l.canResume()
}

func (l *Launch) canResume() bool {
	cfg := &l.project.Config.Config
	record, _ := l.Checkout.AgentDir().Read() // without it, the agent starts anew
	was := l.lastEnded(record)
	if was == nil || (was.Name == "" && l.options.Agent == "" && cfg.Hooks.Action != "") {
		return false
	}
	chosen, err := agent.Lookup(cfg, cmp.Or(was.Name, was.Kind), false)
	known := isKnown(agent.ConversationOf(cfg.Kinds, l.Checkout.AgentDir(), l.Checkout.Dir, *was))
	used := known || (chosen.Resume != "" && was.HadTurn())
	return err == nil && used && agent.ResumeCommand(cfg.Kinds, chosen, known) != ""
}

// isKnown reports whether a conversation can be resumed by its id. That comes from a file,
// and must not pass for a flag.
func isKnown(conversation agent.Conversation) bool {
	return run.Plain(conversation.Session) && !strings.HasPrefix(conversation.Session, "-") && !conversation.Turn.Began.IsZero()
}

// lastEnded is the latest run that is over, of the agent that --agent names if it names one.
// open --all takes only one whose terminal vanished under it.
func (l *Launch) lastEnded(record agent.Record) *agent.Run {
	for _, was := range slices.Backward(record.Runs) {
		named := l.options.Agent == "" || l.options.Agent == cmp.Or(was.Name, was.Kind)
		if named && (was.CutOff() || (!l.options.Restoring && was.Kind != "" && !was.Owner.Alive())) {
			return &was
		}
	}
	return nil
}

// runToResume is nil if there is none.
func (l *Launch) runToResume(c *project.Checkout) (*agent.Run, error) {
	record, err := c.AgentDir().Read()
	if err != nil {
		return nil, err
	}
	if was := l.lastEnded(record); was != nil || !l.options.Resume {
		return was, nil
	}
	return l.unrecordedRun(c), nil
}

// unrecordedRun stands for the checkout's latest conversation, as of an agent that the user started.
func (l *Launch) unrecordedRun(c *project.Checkout) *agent.Run {
	cfg := &l.project.Config.Config
	kinds := cfg.Kinds.Kinds()
	if l.options.Agent != "" {
		chosen, _ := agent.Lookup(cfg, l.options.Agent, false)
		kinds = []string{chosen.Kind}
	}
	var latest *agent.Run
	var written time.Time
	for _, kind := range kinds {
		candidate := agent.Run{Name: l.options.Agent, Kind: kind}
		// Of two kinds that find the same, the later is the more exact: opencode2 after opencode.
		if found := agent.ConversationOf(cfg.Kinds, c.AgentDir(), c.Dir, candidate); found.Path != "" && !found.Modified.Before(written) {
			candidate.Transcript = found.Path
			latest = &candidate
			written = found.Modified
		}
	}
	return latest
}

// resumeAction is nil for a run that cannot be resumed.
func (l *Launch) resumeAction(ctx context.Context, was agent.Run) (*hooks.Action, error) {
	name := cmp.Or(was.Name, was.Kind)
	if err := l.project.Consent(l.caller).Essential().Require(ctx, config.ScopeAgents.Named(name)); err != nil {
		return nil, err
	}
	cfg := &l.project.Config.Config
	conversation := agent.ConversationOf(cfg.Kinds, l.Checkout.AgentDir(), l.Checkout.Dir, was)
	known := isKnown(conversation)
	chosen, err := agent.Lookup(cfg, name, false)
	command := agent.ResumeCommand(cfg.Kinds, chosen, known)
	ownProgram := agent.KindOf(cfg.Kinds, chosen.Run) == was.Kind
	neverUsed := was.Launched && was.Recognised && !was.HadTurn()
	if !known && ownProgram && chosen.Resume == "" && (command == "" || neverUsed) {
		l.caller.Warn("iw has found no conversation of %s in %s, so it starts afresh", name, l.Checkout.Key)
		command = agent.WithFlags(cfg.Kinds, agent.Program(chosen.Run))
	}
	if err != nil || command == "" {
		l.caller.Warn("%s was running in %s, and has no resume command. Launch it with --agent NAME, and set agents.NAME.resume", was.Kind, l.Checkout.Key)
		return nil, nil
	}
	if err := CheckInstalled(ctx, l.project.Repo.Main, name, command); err != nil {
		return nil, err
	}
	action := l.withMembers(hooks.Action{Command: command, Prompt: l.options.Prompt})
	if len(action.Prompt) > 0 { // a member may have joined since the conversation began
		action.Prompt = l.briefed(action.Prompt)
	}
	if err := action.Check(); err != nil {
		return nil, err
	}
	as := supervise.Action{Name: name, Kind: chosen.Kind, Prompted: len(action.Prompt) > 0}
	as.HoldsPrompt = as.Prompted && !strings.Contains(command, "IW_PROMPT")
	if as.HoldsPrompt && was.Report == "" && !cfg.Kinds.Of(chosen.Kind).Screen.Exist() {
		return nil, fault.New(talk.CodeUnreadable, "iw cannot tell when %s is ready for the prompt, so it has not resumed it", name).
			WithHint(`Add "$IW_PROMPT" to agents.%s.resume in your config, or resume it without a prompt`, name)
	}
	if known {
		action.Env = []string{agent.SessionVariable + "=" + conversation.Session}
		as.Transcript = conversation.Path
	}
	return supervised(l.project.Backend, action, as)
}

// planResumeHint has a plain open tell of a conversation that no agent is holding.
func (l *Launch) planResumeHint() plan.Plan {
	c := l.Checkout
	views := c.Agents(l.Workspace)
	if l.action != nil || len(views) == 0 || views[0].Running() || views[0].Run == nil || talk.ActionOnItsWay(c) {
		return nil
	}
	was := views[0].Run
	chosen, err := agent.Lookup(&l.project.Config.Config, cmp.Or(was.Name, was.Kind), false)
	used := was.Transcript != "" || !was.Recognised || was.HadTurn()
	if err != nil || !used || agent.ResumeCommand(l.project.Config.Kinds, chosen, was.Transcript != "") == "" {
		return nil
	}
	var steps plan.Plan
	steps.AddLines(func(context.Context) error {
		l.caller.Emit(ConversationFound{Key: c.Key, Kind: was.Kind})
		return nil
	})
	return steps
}
