package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/iterative-works/iw/internal/agent/profile"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/history"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/work/supervise"
	"github.com/iterative-works/iw/internal/work/talk"
	"github.com/iterative-works/iw/port"
)

func agentCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "agent",
		Short: "Let coding agents report their state",
		Example: `  iw agent install claude
  iw agent report working`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(agentReportCommand(a), agentInstallCommand(a))
	return cmd
}

func agentReportCommand(a *app) *cobra.Command {
	var kind string
	states := []string{"working", "blocked", "idle", "exited", "unknown"}
	cmd := &cobra.Command{
		Use:   "report STATE",
		Short: "Set the state of the agent in this pane",
		Long: `Sets the state of the agent in this pane: working, blocked, idle, exited or unknown. It is
meant for agents' hooks, so it prints nothing, and does nothing outside a workspace.`,
		Example: `  iw agent report working
  iw agent report blocked --kind aider`,
		ValidArgs: states,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) == 1 && !slices.Contains(states, args[0]) {
				return fmt.Errorf("unknown state '%s': use %s", args[0], strings.Join(states, ", "))
			}
			if kind != "" && (!run.Plain(kind) || kind[0] == '-' || len(kind) > 64) {
				return errors.New("--kind needs a short name of letters, digits, '-' and '_'")
			}
			return cobra.ExactArgs(1)(cmd, args)
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx := cmd.Context()
			state := port.AgentState(args[0])
			err := supervise.ReportOnce(ctx, a.uncheckedDir(), a.connector(ctx), kind, state)
			// The variables of a pane may outlive its server, or reach a sandbox without it.
			if errors.Is(err, port.ErrUnavailable) {
				a.ui.Warn("The state was not reported: %s", err)
				err = nil
			}
			return a.emit(struct{}{}, err)
		},
	}
	cmd.Flags().StringVar(&kind, "kind", "", "the agent's `KIND`, such as claude")
	return cmd
}

func agentInstallCommand(a *app) *cobra.Command {
	var opts installOptions
	cmd := &cobra.Command{
		Use:   "install KIND",
		Short: "Add the hooks that report an agent's state to its settings",
		Long: `Adds hooks that run 'iw agent report' to your settings for claude, codex, gemini or
opencode. It shows the change, and keeps everything else in the file. iw follows the agents that
it starts without these hooks. They help with an agent that you start yourself, or a version that iw does not know.`,
		Example: `  iw agent install claude
  iw agent install claude --remove`,
		ValidArgs: profile.KindsWithHooks(),
		Args:      cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			return a.emit(installAgentHooks(a.ui, args[0], opts))
		},
	}
	cmd.Flags().BoolVar(&opts.Remove, "remove", false, "take the hooks out again")
	cmd.Flags().BoolVar(&opts.DryRun, "dry-run", false, "show the change, and make none")
	return cmd
}

// superviseCommand is the process that an action runs under.
func superviseCommand(a *app) *cobra.Command {
	var s supervise.Action
	cmd := &cobra.Command{
		Use: supervise.Command + " -- COMMAND...", Hidden: true, Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			connect := a.connector(context.WithoutCancel(cmd.Context()))
			caller := a.caller()
			if repo, err := git.Find(cmd.Context(), a.uncheckedDir()); err == nil {
				caller = history.Of(repo).RecordingAgent(caller)
			}
			s.TypePrompt = a.typeHeldPrompt
			code, err := supervise.Run(cmd.Context(), caller, a.uncheckedDir(), connect, s, args)
			if err != nil {
				return err
			}
			return exitCode(code)
		},
	}
	cmd.Flags().StringVar(&s.Name, "name", "", "")
	cmd.Flags().StringVar(&s.Kind, "kind", "", "")
	cmd.Flags().StringVar(&s.Transcript, "transcript", "", "")
	cmd.Flags().BoolVar(&s.Prompted, "prompted", false, "")
	cmd.Flags().BoolVar(&s.HoldsPrompt, "holds-prompt", false, "")
	return cmd
}

// typeHeldPrompt runs beside an agent that has the terminal, so it prints nothing.
func (a *app) typeHeldPrompt(ctx context.Context, prompt supervise.HeldPrompt) error {
	p, err := a.project(ctx)
	if err != nil {
		return err
	}
	issue, err := p.FindPresent(ctx, "")
	if err != nil {
		return err
	}
	return talk.SendHeldPrompt(ctx, p, op.Unattended(), issue, prompt)
}
