package cli

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/iterative-works/iw/internal/dash"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/key"
	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/work/group"
	"github.com/iterative-works/iw/internal/work/start"
)

func startCommand(a *app) *cobra.Command {
	var opts start.Options
	var request string // not an int flag, which reads 010 as 8
	var pull key.PullURL
	var with *[]string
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
  iw start --title "Parse fortnights" --agent claude
  iw start SHOP-12 --carry
  iw start SHOP-12 --with web,docs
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
			opts.Title = strings.Join(strings.Fields(opts.Title), " ") // a list and a pull request have one line for it
			titled := cmd.Flags().Changed("title")
			switch {
			case err != nil:
				return err
			case titled && opts.Title == "":
				return errors.New("--title needs some text")
			case titled && (pr || opts.FromIssue || len(args) > 1):
				return errors.New("--title is for one issue at a time, and takes no --pr and no --from-issue")
			case opts.FromIssue && (pr || (opts.Branch != "" && len(args) == 0)):
				return errors.New("--from-issue needs an issue's key")
			case pr && (len(args) > 0 || opts.Branch != "" || opts.Base != ""):
				return errors.New("--pr sets the key, the branch and the base itself")
			case opts.Carry && (pr || len(args) > 1 || strings.Contains(opts.Agent, ",")):
				return errors.New("--carry is for one issue of your own, with one agent at most")
			case len(*with) > 0 && (pr || strings.Contains(opts.Agent, ",")):
				return errors.New("--with is for an issue of your own, with one agent at most")
			case opts.Branch != "" && len(args) > 1:
				return errors.New("--branch is for one issue at a time")
			case pr || (len(args) == 0 && (opts.Branch != "" || titled || dash.Possible(a.ui))):
				return nil
			}
			return keys(cmd, args)
		},
	}
	shared := addLaunchFlags(cmd, &opts)
	with = addWithFlag(cmd)
	flags := cmd.Flags()
	flags.StringVar(&opts.Base, "base", "", "start a new branch from `REF`, which may be an issue's key; a remote branch is fetched first")
	flags.StringVar(&opts.Branch, "branch", "", "work on the branch `NAME`, with or without a key")
	flags.StringVar(&request, "pr", "", "check out pull or merge request `N`, or the one at this URL")
	flags.StringVar(&opts.Title, "title", "", "start from the sentence `TEXT`, which gives the key and, with --agent, the prompt")
	flags.Lookup("agent").Usage = "run the agent `NAME` as the action; a,b,c makes one attempt for each"
	flags.BoolVar(&opts.Carry, "carry", false, "move this checkout's staged, edited and untracked files there")
	flags.BoolVar(&opts.NoFetch, "no-fetch", false, "do not contact any remote")
	addDryRunFlag(cmd, "print the plan, and change nothing")
	cmd.RunE = a.inProject(func(ctx context.Context, p *project.Project, names []string) error {
		opts, err := a.launchOptions(ctx, shared)
		if err != nil {
			return err
		}
		switch {
		case pull.Repository != "":
			names = []string{""}
			if opts.PRRemote, err = project.RemoteOf(ctx, p, pull); err != nil {
				return err
			}
		case len(names) > 0:
		case opts.PR > 0 || opts.Branch != "" || opts.Title != "":
			names = []string{""}
		default:
			picked, err := a.pickIssue(ctx, p, usageError(cmd, keys(cmd, nil)))
			if err != nil {
				return err
			}
			if picked.Worktree != "" && !plan.IsDryRun(ctx) {
				return a.open(ctx, p, picked.Worktree, opts, *with)
			}
			names = []string{picked.Key}
		}
		return a.finish(a.startAll(ctx, p, names, opts, *with))
	})
	return cmd
}

// startAll starts each name, or one attempt at it for each of several agents. One that
// fails does not stop the others. It makes nothing if an issue's text cannot be read, or
// an agent cannot run.
func (a *app) startAll(ctx context.Context, p *project.Project, names []string, opts start.Options, with []string) ([]project.Report, error) {
	caller := a.caller()
	agents, err := start.SplitAgents(opts.Agent)
	if err != nil {
		return nil, err
	}
	issues := make([]start.Issue, len(names))
	unresolved := make([]error, len(names))
	for n, name := range names {
		issues[n], unresolved[n] = start.Resolve(ctx, p, caller, name, opts)
		if unresolved[n] != nil && opts.FromIssue {
			return nil, unresolved[n]
		}
	}
	if n := slices.Index(unresolved, nil); n >= 0 {
		if err := start.Check(ctx, p, caller, issues[n], agents, opts); err != nil {
			return nil, err
		}
	}

	opts.Batch = start.NewBatch(p, caller, opts)
	if len(names)*len(agents) > 1 {
		opts.Batch.ListWorkspaces(ctx)
	}
	var reports []project.Report
	for n, name := range names {
		if unresolved[n] != nil {
			reports = append(reports, p.Failure(cmp.Or(issues[n].Key, name), unresolved[n]))
			continue
		}
		for _, issue := range start.Attempts(ctx, p, issues[n], agents, opts) {
			report, err := group.Start(ctx, p, caller, issue, opts, with)
			report.Error = fault.From(err)
			reports = append(reports, report)
		}
	}
	return finishBatch(ctx, opts.Batch, reports), nil
}

// finishBatch gives the reports as they are once the batch's jobs have started.
func finishBatch(ctx context.Context, batch *start.Batch, reports []project.Report) []project.Report {
	outcomes := batch.Finish(ctx)
	for n, report := range reports {
		if report.Error == nil && len(outcomes) > 0 {
			reports[n] = outcomes[0].Report
			reports[n].Error = fault.From(outcomes[0].Err)
			outcomes = outcomes[1:]
		}
	}
	return reports
}
