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
	repo := addRepoFlag(cmd, "run it only in the repository")
	cmd.MarkFlagsMutuallyExclusive("all", "repo")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if all {
			return a.inProject(a.execInAll)(cmd, args)
		}
		return a.inProjectOfKeyBeforeDash(func(ctx context.Context, p *project.Project, args []string) error {
			own, command := splitAtDash(cmd, args)
			return a.execInOne(ctx, p, optional(own), *repo, command)
		})(cmd, args)
	}
	return cmd
}

// execInOne replaces this process with the command. With --json it runs the command as a child, so that it
// can print the result.
func (a *app) execInOne(ctx context.Context, p *project.Project, name, repo string, argv []string) error {
	issue, err := p.FindPresent(ctx, name)
	if err == nil && repo != "" {
		p, issue, err = presentPart(ctx, p, issue, repo)
	} else if err == nil && issue.Leads() {
		return a.execInEach(ctx, issue.Key, p.Parts(ctx, issue), argv)
	}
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
	places := make([]project.Part, len(all))
	for n, issue := range all {
		places[n] = project.Part{Match: project.Match{Project: p, Checkout: issue}, Tie: project.Tie{Name: issue.Key}}
	}
	return a.execInEach(ctx, "", places, argv)
}

// execInEach runs the command in each place in turn, and labels the output with the place's name. If key
// is empty the places are issues, and otherwise they are the repositories of that issue.
func (a *app) execInEach(ctx context.Context, key string, places []project.Part, argv []string) error {
	width := 0
	for _, place := range places {
		width = max(width, len(place.Name))
	}
	reports := []exec.Report{}
	for _, place := range places {
		var report exec.Report
		err := place.Err
		if err == nil {
			stdout, stderr, flush := a.words().LabelledStreams(place.Name, width)
			report, err = exec.Run(ctx, place.Project, place.Checkout, exec.Request{Argv: argv, Stdout: stdout, Stderr: stderr, Unnamed: true})
			flush()
		}
		if key != "" {
			report.Key, report.Repo = key, place.Name
		}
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
