package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/iterative-works/iw/internal/work/supervise"
)

func bridgeCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "bridge -- COMMAND...",
		Short: "Run an agent in a container, a sandbox or over ssh, and still see its state",
		Long: `Runs COMMAND with a private socket that takes agent reports for this pane, and nothing else.
IW_BRIDGE_DIR names a folder to mount, with the socket, a reporter and an env file. If
COMMAND is ssh, iw forwards the socket and sets the variables itself. It exits as COMMAND does.`,
		Example: `  iw bridge -- ssh -t devbox claude
  iw bridge -- sh -c 'docker run -it -v "$IW_BRIDGE_DIR:$IW_BRIDGE_DIR:ro" --env-file "$IW_BRIDGE_DIR/env" IMAGE'`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 || args[0] == "" {
				return errors.New("bridge needs a command to run")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			code, err := supervise.Bridge(cmd.Context(), a.caller(), a.uncheckedDir(), a.connector(cmd.Context()), args)
			if err != nil {
				return err
			}
			return exitCode(code)
		},
	}
	cmd.Flags().SetInterspersed(false)
	return cmd
}
