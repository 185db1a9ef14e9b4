package work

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
	"github.com/iterative-works/iw/port"
)

const codeAgentMissing fault.Code = "agent_not_installed"

// chooseAction is what runs after setup, or nil.
func (l launcher) chooseAction(ctx context.Context) (*hooks.Action, error) {
	action, name := hooks.Action{Prompt: l.opts.Prompt}, l.opts.Agent
	if name == "" && l.opts.Prompt != nil && !l.opts.NoHooks {
		if action.Command = l.cfg.Hooks.Action; action.Command == "" {
			name = l.cfg.Agent
		}
	}
	kind, prompted := agent.KindOf(action.Command), len(action.Prompt) > 0
	if name == "" {
		name = kind // an action that is plainly an agent is resumed as one
	} else {
		chosen, err := agent.Lookup(name, l.cfg.Agents, prompted)
		if err == nil {
			err = l.checkInstalled(ctx, name, chosen.Run)
		}
		if err != nil {
			return nil, err
		}
		action.Command, kind = chosen.Run, chosen.Kind
		if prompted && agent.KindOf(chosen.Run) != "" && !strings.Contains(chosen.Run, "IW_PROMPT") {
			l.UI.Warn(`agents.%s.run does not pass the prompt on: add "$IW_PROMPT" to it`, name)
		}
	}
	if err := action.Check(); err != nil || action.Command == "" {
		return nil, err
	}
	return l.supervised(action, Supervision{Name: name, Kind: kind, Prompted: prompted})
}

// supervised has the action run under SuperviseCommand, and in a bridge if the
// user's environment asks for one.
func (p *Project) supervised(action hooks.Action, s Supervision) (*hooks.Action, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	backend := "--backend=" + p.Backend.Describe().Name
	action.Wrapper = []string{self, SuperviseCommand, backend, "--name=" + s.Name, "--kind=" + s.Kind}
	if s.Prompted {
		action.Wrapper = append(action.Wrapper, "--prompted")
	}
	if action.Wrapper = append(action.Wrapper, "--"); run.Enabled("IW_BRIDGE") {
		action.Wrapper = append(action.Wrapper, self, "bridge", backend, "--")
	}
	if agents, ok := p.Backend.(port.Agents); ok && s.Kind != "" {
		action.Env = agents.AgentEnv(s.Kind)
	}
	return &action, nil
}

// checkInstalled fails if the command's program is plainly missing. A relative
// path is left alone, since it may come with the branch or from setup.
func (p *Project) checkInstalled(ctx context.Context, name, command string) error {
	program := agent.Program(command)
	if _, found := run.LookPath(program); found || program == "" || strings.Contains(command, "PATH=") ||
		strings.Contains(program, "/") && !filepath.IsAbs(program) {
		return nil
	}
	// It may be a word of the shell's own, or come from the project's .envrc.
	ask := run.Cmd{Name: "/bin/sh", Args: []string{"-c", `command -v "$0"`, program}, Timeout: time.Minute}
	if p.Repo.Main != "" && hooks.EnvrcAllowed(ctx, p.Repo.Main) {
		ask.Name, ask.Args = "direnv", append([]string{"exec", p.Repo.Main, ask.Name}, ask.Args...)
	}
	if ask.Run(ctx) == nil || ctx.Err() != nil {
		return ctx.Err()
	}
	return fault.New(codeAgentMissing, "The agent '%s' needs %s, which is not installed, or not on PATH", name, program).
		WithHint("Install it, or set agents.%s.run in your config", name)
}
