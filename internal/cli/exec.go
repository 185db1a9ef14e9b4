package cli

import (
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/work/exec"
)

func execCommand(a *app) *cobra.Command {
	var all bool
	cmd := &cobra.Command{
		Use:   "exec [KEY] -- COMMAND...",
		Short: "Run a command in an issue's worktree, or in each",
		Long: `Runs COMMAND on this terminal, in the worktree, with the issue's variables and direnv's, and
exits as it does. No shell reads the words. Without KEY it takes the current worktree.`,
		Example: `  iw exec SHOP-12 -- npm test
  iw exec --all -- git status --short
  iw exec SHOP-12 -- sh -c 'curl localhost:$IW_PORT_WEB'`,
		Args: func(cmd *cobra.Command, args []string) error {
			own, command := splitAtDash(cmd, args)
			switch {
			case len(command) == 0 || command[0] == "":
				return errors.New("exec needs a command after --")
			case all && len(own) > 0:
				return errors.New("--all takes no key")
			case len(own) > 1:
				return errors.New("exec takes one key, or --all")
			}
			return keysOrHere(cmd, own)
		},
	}
	cmd.Flags().BoolVarP(&all, "all", "a", false, "run it in each issue in turn, label the output, and exit with 1 if it failed in any")
	cmd.RunE = a.inProjectOfKeyBeforeDash(func(ctx context.Context, p *project.Project, args []string) error {
		own, command := splitAtDash(cmd, args)
		if all {
			reports, err := exec.ExecAll(ctx, p, a.caller(), command)
			if err := a.emit(reports, err); err != nil || !slices.ContainsFunc(reports, exec.ExecReport.Failed) {
				return err
			}
			return exitCode(1)
		}
		report, err := exec.Exec(ctx, p, a.caller(), optional(own), command)
		if err == nil && report.Error != nil {
			err = report.Error
		}
		if err := a.emit([]exec.ExecReport{report}, err); err != nil {
			return err
		}
		return exitCode(*report.ExitCode)
	})
	return cmd
}
