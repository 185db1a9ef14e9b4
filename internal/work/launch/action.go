package launch

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/iterative-works/iw/hooks"
	"github.com/iterative-works/iw/internal/agent"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/work/supervise"
	"github.com/iterative-works/iw/port"
)

const codeAgentMissing fault.Code = "agent_not_installed"

// chooseAction is what runs after setup, or nil: --agent, else for a prompt
// hooks.action, else the configured agent.
func (l *Launch) chooseAction(ctx context.Context) (*hooks.Action, error) {
	cfg := l.project.Config
	switch {
	case l.options.Resume:
		return nil, nil // planResume has its own
	case l.options.Agent != "":
		return l.agentAction(ctx, l.options.Agent, l.options.Prompt)
	case l.options.Prompt == nil || l.options.NoHooks:
		return l.checkedAction("", l.options.Prompt, supervise.Action{})
	case cfg.Hooks.Action == "" && cfg.Agent != "":
		return l.agentAction(ctx, cfg.Agent, l.options.Prompt)
	}
	// An action that is plainly an agent is resumed as one.
	kind := agent.KindOf(cfg.Kinds, cfg.Hooks.Action)
	return l.checkedAction(agent.WithFlags(cfg.Kinds, cfg.Hooks.Action), l.options.Prompt, supervise.Action{Name: kind, Kind: kind})
}

func (l *Launch) agentAction(ctx context.Context, name string, prompt []byte) (*hooks.Action, error) {
	prompted := len(prompt) > 0
	chosen, err := agent.Lookup(&l.project.Config.Config, name, prompted || len(l.members) > 0)
	if err != nil {
		return nil, err
	}
	if err := CheckInstalled(ctx, l.project.Repo.Main, name, chosen.Run); err != nil {
		return nil, err
	}
	if prompted && l.dropsPrompt(chosen.Run) {
		l.caller.Warn(`agents.%s.run does not pass the prompt on: add "$IW_PROMPT" to it`, name)
	}
	return l.checkedAction(chosen.Run, prompt, supervise.Action{Name: name, Kind: chosen.Kind})
}

// dropsPrompt reports whether the command runs a known agent without the prompt. Any other program may read it from its environment.
func (l *Launch) dropsPrompt(command string) bool {
	return agent.KindOf(l.project.Config.Kinds, command) != "" && !strings.Contains(command, "IW_PROMPT")
}

// checkedAction refuses a prompt that would not arrive whole. For an empty command it is nil.
func (l *Launch) checkedAction(command string, prompt []byte, as supervise.Action) (*hooks.Action, error) {
	action := l.withMembers(hooks.Action{Command: command, Prompt: l.briefed(prompt)})
	if err := action.Check(); err != nil || command == "" {
		return nil, err
	}
	as.Prompted = len(prompt) > 0 || (len(action.Prompt) > 0 && strings.Contains(command, "IW_PROMPT"))
	return supervised(l.project.Backend, action, as)
}

// supervised has the action run under supervise.Command, and in a bridge if the
// user's environment asks for one.
func supervised(backend port.Backend, action hooks.Action, as supervise.Action) (*hooks.Action, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	backendFlag := "--backend=" + backend.Describe().Name
	action.Wrapper = []string{self, supervise.Command, backendFlag, "--name=" + as.Name, "--kind=" + as.Kind}
	if as.Prompted {
		action.Wrapper = append(action.Wrapper, "--prompted")
	}
	if as.HoldsPrompt {
		action.Wrapper = append(action.Wrapper, "--holds-prompt")
	}
	if as.Transcript != "" {
		action.Wrapper = append(action.Wrapper, "--transcript="+as.Transcript)
	}
	action.Wrapper = append(action.Wrapper, "--")
	if as.Kind != "" {
		action.Agent = as.Name
	}
	if run.Enabled("IW_BRIDGE") {
		action.Wrapper = append(action.Wrapper, self, "bridge", backendFlag, "--")
	}
	if agents, ok := backend.(port.Agents); ok && as.Kind != "" {
		action.Env = append(action.Env, agents.AgentEnv(as.Kind)...)
	}
	return &action, nil
}

// CheckInstalled fails if the program of the named agent's command is plainly
// missing. A relative path is left alone, since it may come with the branch or
// from setup. mainDir is the main checkout, or empty.
func CheckInstalled(ctx context.Context, mainDir, name, command string) error {
	program := agent.Program(command)
	_, onPath := run.LookPath(program)
	relative := strings.Contains(program, "/") && !filepath.IsAbs(program)
	if onPath || relative || program == "" || strings.Contains(command, "PATH=") {
		return nil
	}
	// It may be a word of the shell's own, or come from the project's .envrc.
	ask := run.Cmd{Name: "/bin/sh", Args: []string{"-c", `command -v "$0"`, program}, Timeout: time.Minute}
	if mainDir != "" && hooks.EnvrcAllowed(ctx, mainDir) {
		ask.Args = append([]string{"exec", mainDir, ask.Name}, ask.Args...)
		ask.Name = "direnv"
	}
	if ask.Run(ctx) == nil || ctx.Err() != nil {
		return ctx.Err()
	}
	missing := fault.New(codeAgentMissing, "The agent '%s' needs %s, which is not installed, or not on PATH", name, program)
	if definition := shellDefinition(ctx, program); definition != "" {
		return missing.WithHint("Your shell has %s of that name, which iw bypasses. Put what that does in agents.%s.run", definition, name)
	}
	return missing.WithHint("Install it, or set agents.%s.run in your config", name)
}
