package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/iterative-works/iw/hooks"
	"github.com/iterative-works/iw/internal/work/launch"
	"github.com/iterative-works/iw/port"
)

// launchCommand and deliverCommand are the processes that hooks.StateDir.Post starts.
func launchCommand(a *app) *cobra.Command { return a.jobCommand("__launch", launch.RunJob) }

func deliverCommand(a *app) *cobra.Command {
	return a.jobCommand("__deliver", func(ctx context.Context, backend port.Backend, stateDir hooks.StateDir, slot, stub string) error {
		return stateDir.Deliver(ctx, backend, slot, stub)
	})
}

func stubCommand() *cobra.Command {
	return &cobra.Command{
		Use: hooks.StubCommand + " STUB", Hidden: true, Args: cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error { return hooks.RunStub(args[0]) },
	}
}

func (a *app) jobCommand(name string, do func(ctx context.Context, backend port.Backend, stateDir hooks.StateDir, slot, stub string) error) *cobra.Command {
	cmd := &cobra.Command{
		Use: name + " STATE_DIR SLOT STUB", Hidden: true, Args: cobra.ExactArgs(3),
		RunE: func(cmd *cobra.Command, args []string) error {
			backend, _, err := a.connect(cmd.Context(), "")
			if err != nil {
				return err
			}
			return do(cmd.Context(), backend, hooks.StateDir(args[0]), args[1], args[2])
		},
	}
	cmd.Flags().StringVar(&a.server, "server", "", "the backend's server")
	return cmd
}
