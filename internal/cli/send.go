package cli

import (
	"cmp"
	"context"
	"errors"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/work/talk"
)

func sendCommand(a *app) *cobra.Command {
	var opts talk.SendOptions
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
			text := args[1]
			if text == "-" {
				read, err := a.readText(ctx, text)
				if err != nil {
					return err
				}
				text = string(read)
			}
			report, err := talk.Send(ctx, p, a.caller(), args[0], text, opts)
			return cmp.Or(a.emit(report, err), failureOf(report.Error))
		}),
	}
	cmd.SetFlagErrorFunc(func(_ *cobra.Command, err error) error {
		if errors.As(err, new(*pflag.NotExistError)) || errors.As(err, new(*pflag.InvalidSyntaxError)) {
			err = fault.New(fault.Usage, "%w", err).WithHint("Put -- before a message that starts with a dash: iw send KEY -- TEXT")
		}
		return err
	})
	flags := cmd.Flags()
	flags.BoolVar(&opts.Force, "force", false, "decline an open menu first; an agent that reads lines takes the text for its answer")
	flags.BoolVar(&opts.Wait, "wait", false, "wait for the end of the turn that this message begins")
	flags.Var((*timeout)(&opts.Timeout), "timeout", timeoutUsage)
	return cmd
}
