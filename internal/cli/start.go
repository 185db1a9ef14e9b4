package cli

import (
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/iterative-works/iw/internal/dash"
	"github.com/iterative-works/iw/internal/key"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/work/start"
)

func startCommand(a *app) *cobra.Command {
	var opts start.Options
	var request string // not an int flag, which reads 010 as 8
	var pull key.PullURL
	var fromIssue bool
	cmd := &cobra.Command{
		Use:   "start [KEY...]",
		Short: "Give an issue a worktree and a workspace, and go there",
		Long: `Makes the issue's worktree and workspace, runs the setup hooks there, and focuses it.
The branch is the existing one, a remote's, or a new one from the base. KEY is a key such
as SHOP-12, a number, an issue's or a pull request's URL, or a branch that starts with a key.
Without one, on a terminal, you pick from your open issues in the tracker.`,
		Example: `  iw start SHOP-12
  iw start 12 13 14 --base origin/main --no-focus
  iw start SHOP-12 --prompt "Fix the failing checkout test"
  iw start SHOP-12 --agent claude,codex --prompt "Make the totals add up"
  iw start SHOP-12 --from-issue --prompt "Write a test first"
  iw start SHOP-12 --carry
  iw start --branch spike/caching
  iw start --pr 9`,
		Args: func(cmd *cobra.Command, args []string) error {
			var err error
			if cmd.Flags().Changed("pr") {
				pull, err = parsePull(request)
			} else if pull, err = pullAmong(args); pull.Number > 0 {
				args = nil
			}
			opts.PR = pull.Number
			pr := opts.PR > 0
			switch {
			case err != nil:
				return err
			case fromIssue && (pr || opts.Branch != "" && len(args) == 0):
				return errors.New("--from-issue needs an issue's key")
			case pr && (len(args) > 0 || opts.Branch != "" || opts.Base != ""):
				return errors.New("--pr sets the key, the branch and the base itself")
			case opts.Carry && (pr || len(args) > 1 || strings.Contains(cmd.Flag("agent").Value.String(), ",")):
				return errors.New("--carry is for one issue of your own, with one agent at most")
			case opts.Branch != "" && len(args) > 1:
				return errors.New("--branch is for one issue at a time")
			case pr || len(args) == 0 && (opts.Branch != "" || dash.Possible(a.ui)):
				return nil
			}
			return keys(cmd, args)
		},
	}
	shared := addLaunchFlags(cmd)
	flags := cmd.Flags()
	flags.StringVar(&opts.Base, "base", "", "start a new branch from `REF`, or from an issue's; a remote's branch is fetched first")
	flags.StringVar(&opts.Branch, "branch", "", "work on the branch `NAME`, with or without a key")
	flags.StringVar(&request, "pr", "", "check out pull or merge request `N`, or the one at this URL")
	flags.BoolVar(&fromIssue, "from-issue", false, "make the prompt of the issue's title, text and link; --prompt follows it")
	flags.Lookup("agent").Usage = "run the agent `NAME` as the action; a,b,c makes one attempt for each"
	flags.BoolVar(&opts.Carry, "carry", false, "move this checkout's staged, edited and untracked files there")
	flags.BoolVar(&opts.NoFetch, "no-fetch", false, "do not contact any remote")
	flags.BoolVar(&opts.DryRun, "dry-run", false, "print the plan, and change nothing")
	cmd.RunE = a.inProject(func(ctx context.Context, p *project.Project, args []string) (err error) {
		if opts.Options, err = a.launchOptions(ctx, shared); err != nil {
			return err
		}
		switch {
		case pull.Repository != "":
			args = nil
			if opts.PRRemote, err = project.RemoteOf(ctx, p, pull); err != nil {
				return err
			}
		case len(args) == 0 && opts.PR == 0 && opts.Branch == "":
			picked, err := a.pickIssue(ctx, p, usageError(cmd, keys(cmd, nil)))
			if err != nil {
				return err
			}
			if picked.Worktree != "" && !opts.DryRun {
				return a.finish(start.Open(ctx, p, a.caller(), picked.Worktree, opts.Options), nil)
			}
			args = []string{picked.Key}
		}
		if fromIssue {
			return a.finish(a.startFromIssues(ctx, p, args, opts))
		}
		return a.finish(start.Start(ctx, p, a.caller(), args, opts))
	})
	return cmd
}
