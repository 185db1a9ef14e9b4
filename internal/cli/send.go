package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/work/talk"
)

func sendCommand(a *app) *cobra.Command {
	var (
		req     talk.SendRequest
		wait    bool
		timeout timeout
	)
	cmd := &cobra.Command{
		Use:   "send KEY TEXT",
		Short: "Send a message to an issue's agent",
		Long: `Submits TEXT, or stdin for -, as one message. It refuses when no agent is running, and when
the agent is waiting for an answer: see 'iw answer'. With --wait it exits as 'iw wait' does.`,
		Example: `  iw send SHOP-12 "Now add a test" --wait
  git diff | iw send SHOP-12 -
  iw send SHOP-12 --force "No, use the test database"`,
		Args: keyThen(func(_ *cobra.Command, args []string) error {
			if len(args) != 2 {
				return errors.New("send needs the message as one argument: put it in quotes, or give - for stdin")
			}
			return nil
		}),
		RunE: a.inProjectOfKey(func(ctx context.Context, p *project.Project, args []string) error {
			req.Text = args[1]
			if req.Text == "-" {
				read, err := a.readText(ctx, req.Text)
				if err != nil {
					return err
				}
				req.Text = string(read)
			}
			issue, err := p.FindPresent(ctx, args[0])
			if err != nil {
				return err
			}
			if req.Force {
				req.FromAgent = talk.CallingAgent(ctx, p)
			}
			ctx, cancel := timeout.limit(ctx)
			defer cancel()
			sent, err := talk.Send(ctx, p, a.caller(), issue, req)
			if err != nil || !wait {
				return a.emit(sent.Report, err)
			}
			turn := sent.Turn()
			turn.PrintsReport = a.ui.JSON
			report, err := talk.Wait(ctx, p, a.caller(), issue, turn)
			if err == nil {
				a.words().Reached(report)
			}
			return a.emitPartial(report, err)
		}),
	}
	cmd.SetFlagErrorFunc(func(_ *cobra.Command, err error) error {
		if errors.As(err, new(*pflag.NotExistError)) || errors.As(err, new(*pflag.InvalidSyntaxError)) {
			err = fault.New(fault.Usage, "%w", err).WithHint("Put -- before a message that starts with a dash: iw send KEY -- TEXT")
		}
		return err
	})
	flags := cmd.Flags()
	flags.BoolVar(&req.Force, "force", false, "dismiss an open menu first, and type even to a program that iw cannot read")
	addAgentFlag(cmd, &req.Agent)
	flags.BoolVar(&wait, "wait", false, "wait for the end of the turn that this message begins")
	flags.Var(&timeout, "timeout", timeoutUsage)
	return cmd
}
