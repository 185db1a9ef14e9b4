package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/work/group"
	"github.com/iterative-works/iw/internal/work/start"
)

func openCommand(a *app) *cobra.Command {
	var opts start.Options
	var all, everywhere, pick bool
	cmd := &cobra.Command{
		Use:   "open [KEY | -]",
		Short: "Go to an issue's workspace, creating it if it is closed",
		Long: `Focuses the issue's workspace, and creates it first if it is absent. A setup that failed
goes on from the failed step. Without KEY it takes the current worktree's; elsewhere, on
a terminal, it lets you pick one. - is the issue that you were in before. If --agent names
another agent than the issue's last, the new one gets the task, the commits so far and the last answer.`,
		Example: `  iw open SHOP-12
  iw open SHOP-12 --prompt "Now add a test"
  iw open SHOP-12 --agent codex
  iw open -
  iw open --pick
  iw open --all --everywhere`,
		Args: func(cmd *cobra.Command, args []string) error {
			if all && (len(args) > 0 || slices.ContainsFunc([]string{"prompt", "prompt-file", "from-issue", "yes", "agent"}, cmd.Flags().Changed)) {
				return errors.New("--all takes no key, no prompt, no --agent and no --yes")
			}
			if all && cmd.Flags().Changed("with") {
				return errors.New("--with is for one issue, so it takes no --all")
			}
			if opts.Resume && all {
				return errors.New("--resume takes no --all, which resumes by itself")
			}
			if pick && (all || len(args) > 0) {
				return errors.New("--pick takes no key and no --all")
			}
			if everywhere && !all && !pick {
				return errors.New("--everywhere goes with --all or --pick")
			}
			return cobra.MaximumNArgs(1)(cmd, args)
		},
	}
	shared := addLaunchFlags(cmd, &opts)
	with := addWithFlag(cmd)
	cmd.Flags().BoolVar(&all, "all", false, "bring back every workspace of this repository that was open, as after a reboot")
	cmd.Flags().BoolVar(&opts.Resume, "resume", false, "go on with the last conversation of the issue's agent")
	cmd.Flags().BoolVar(&pick, "pick", false, "choose the issue from a list")
	cmd.Flags().BoolVar(&everywhere, "everywhere", false, "have --all or --pick cover every repository that iw has seen")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		ctx := cmd.Context()
		opts, err := a.launchOptions(ctx, shared)
		if err != nil {
			return err
		}
		open := func(ctx context.Context, p *project.Project, args []string) error {
			return a.open(ctx, p, optional(args), opts, *with)
		}
		var chosen project.Match
		switch {
		case all && everywhere:
			return a.finish(a.reopenEverywhere(ctx, opts))
		case all:
			return a.inProject(func(ctx context.Context, p *project.Project, _ []string) error {
				reports, err := a.reopen(ctx, p, opts)
				if err == nil && len(reports) == 0 {
					a.ui.Say("No workspace of %s was open", p.Name())
				}
				return a.finish(reports, err)
			})(cmd, args)
		case optional(args) == "-":
			chosen, err = project.Previous(ctx, a.connector(ctx))
		case pick:
			chosen, err = a.pick(ctx, everywhere)
		case len(args) == 0:
			chosen, err = a.pickIfUnclear(ctx)
		}
		if err != nil {
			return err
		}
		if chosen.Checkout == nil {
			return a.inOwnerOfKey(open)(cmd, args)
		}
		return a.runIn(cmd, chosen.Project, []string{chosen.Checkout.ExactName()}, open)
	}
	return cmd
}

// open opens the named issue, or the current one if name is empty.
func (a *app) open(ctx context.Context, p *project.Project, name string, opts start.Options, with []string) error {
	p, name = a.whole(ctx, p, name)
	find := func(name string) (*project.Checkout, error) { return start.Find(ctx, p, name) }
	open := func(c *project.Checkout) (project.Report, error) {
		return group.Open(ctx, p, a.caller(), c, opts, with)
	}
	return a.finish(eachIssue(p, []string{name}, find, open), nil)
}

// reopen brings back the workspaces that iw opened and has not closed. It focuses
// none. The main checkout's comes first, since a backend may nest the others under it.
func (a *app) reopen(ctx context.Context, p *project.Project, opts start.Options) ([]project.Report, error) {
	all, err := project.CheckoutsWithMain(ctx, p)
	if err != nil {
		return nil, err
	}
	opts.NoFocus = true
	opts.Restoring = true
	opts.Batch = start.NewBatch(p, a.caller(), opts)
	var reports []project.Report
	for _, c := range all {
		if c.Record.Open && !c.Missing {
			report, err := start.Open(ctx, p, a.caller(), c, opts)
			report.Error = fault.From(err)
			reports = append(reports, report)
		}
	}
	return finishBatch(ctx, opts.Batch, reports), nil
}

// reopenEverywhere is reopen for each repository that iw has seen. One that fails
// does not stop the others, and gets a report without a key.
func (a *app) reopenEverywhere(ctx context.Context, opts start.Options) ([]project.Report, error) {
	projects, problems := project.Known(ctx, a.connector(ctx))
	var all []project.Report
	for _, p := range projects {
		reports, err := a.reopen(ctx, p, opts)
		all = append(all, reports...)
		if err != nil {
			all = append(all, p.Failure("", fmt.Errorf("%s: %w", p.Repo.Root(), err)))
		}
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
	}
	for _, problem := range problems {
		all = append(all, project.Report{Error: fault.From(problem)})
	}
	if len(all) == 0 {
		a.ui.Say("No workspace of any repository was open")
	}
	return all, nil
}
