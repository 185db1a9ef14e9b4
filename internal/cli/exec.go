package cli

import (
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/iterative-works/iw/internal/fault"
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
			return a.execInAll(ctx, p, command)
		}
		return a.execInOne(ctx, p, optional(own), command)
	})
	return cmd
}

// execInOne makes this process the command, unless there is JSON to print afterwards.
func (a *app) execInOne(ctx context.Context, p *project.Project, name string, argv []string) error {
	issue, err := p.FindPresent(ctx, name)
	if err != nil {
		return err
	}
	if !a.ui.JSON {
		return exec.Replace(ctx, p, issue, argv)
	}
	report, err := exec.Run(ctx, p, issue, exec.Request{Argv: argv, Stdin: a.ui.Files.In, Stdout: a.ui.Err, Stderr: a.ui.Err})
	if err := a.emit([]exec.Report{report}, err); err != nil {
		return err
	}
	return exitCode(*report.ExitCode)
}

// execInAll runs the command in each issue in turn, without input.
func (a *app) execInAll(ctx context.Context, p *project.Project, argv []string) error {
	all, err := p.Checkouts(ctx)
	if err != nil {
		return err
	}
	width := 0
	for _, issue := range all {
		width = max(width, len(issue.Key))
	}
	reports := []exec.Report{}
	for _, issue := range all {
		stdout, stderr, flush := a.words().LabelledStreams(issue.Key, width)
		report, err := exec.Run(ctx, p, issue, exec.Request{Argv: argv, Stdout: stdout, Stderr: stderr, Unnamed: true})
		flush()
		if ctx.Err() != nil {
			return ctx.Err()
		}
		report.Error = fault.From(err)
		reports = append(reports, report)
	}
	a.words().ExecSummary(reports)
	if err := a.emit(reports, nil); err != nil || !slices.ContainsFunc(reports, exec.Report.Failed) {
		return err
	}
	return exitCode(1)
}
