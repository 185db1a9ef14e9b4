package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/iterative-works/iw/internal/work"
)

func (a *app) sendCommand() *cobra.Command {
	var opts work.SendOptions
	cmd := &cobra.Command{
		Use:   "send KEY TEXT",
		Short: "Send a message to an issue's agent",
		Long: `Submits TEXT, or stdin for -, as one message. It refuses when no agent is running, and when
the agent is waiting for an answer. With --wait it exits as 'iw wait' does.`,
		Example: `  iw send SHOP-12 "Now add a test" --wait
  git diff | iw send SHOP-12 -
  iw send SHOP-12 --force yes`,
		Args: keyThen(cobra.ExactArgs(2)),
		RunE: a.inProject(func(ctx context.Context, p *work.Project, args []string) error {
			text := args[1]
			if text == "-" {
				read, err := a.readText(ctx, text)
				if err != nil {
					return err
				}
				text = string(read)
			}
			report, err := work.Send(ctx, p, args[0], text, opts)
			if err := a.emit(report, err); err != nil || report.Error == nil {
				return err
			}
			return failures{report.Error}
		}),
	}
	flags := cmd.Flags()
	flags.BoolVar(&opts.Force, "force", false, "send to a blocked agent, which takes the text for its answer")
	flags.BoolVar(&opts.Wait, "wait", false, "wait for the end of the turn that this message begins")
	flags.Var((*timeout)(&opts.Timeout), "timeout", timeoutUsage)
	return cmd
}
