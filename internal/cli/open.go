package cli

import (
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/work/start"
)

func openCommand(a *app) *cobra.Command {
	var all, everywhere, pick, resume bool
	cmd := &cobra.Command{
		Use:   "open [KEY | -]",
		Short: "Go to an issue's workspace, creating it if it is closed",
		Long: `Focuses the issue's workspace, and creates it first if it is absent. A setup that failed
goes on from the failed step. Without KEY it takes the current worktree's; elsewhere, on
a terminal, it lets you pick one. - is the issue that you were in before.`,
		Example: `  iw open SHOP-12
  iw open SHOP-12 --prompt "Now add a test"
  iw open -
  iw open --pick
  iw open --all --everywhere`,
		Args: func(cmd *cobra.Command, args []string) error {
			if all && (len(args) > 0 || slices.ContainsFunc([]string{"prompt", "prompt-file", "yes", "agent"}, cmd.Flags().Changed)) {
				return errors.New("--all takes no key, no prompt, no --agent and no --yes")
			}
			if resume && (all || cmd.Flags().Changed("prompt") || cmd.Flags().Changed("prompt-file")) {
				return errors.New("--resume takes no prompt and no --all. Follow it with 'iw send'")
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
	shared := addLaunchFlags(cmd)
	cmd.Flags().BoolVar(&all, "all", false, "bring back every workspace of this repository that was open, as after a reboot")
	cmd.Flags().BoolVar(&resume, "resume", false, "go on with the last conversation of the issue's agent")
	cmd.Flags().BoolVar(&pick, "pick", false, "choose the issue from a list")
	cmd.Flags().BoolVar(&everywhere, "everywhere", false, "have --all or --pick cover every repository that iw has seen")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		ctx := cmd.Context()
		opts, err := a.launchOptions(ctx, shared)
		if err != nil {
			return err
		}
		opts.Resume = resume
		open := func(ctx context.Context, p *project.Project, args []string) error {
			return a.finish(start.Open(ctx, p, a.caller(), optional(args), opts), nil)
		}
		var chosen project.Match
		switch {
		case all && everywhere:
			return a.finish(start.OpenEverywhere(ctx, a.connector(ctx), a.caller(), opts))
		case all:
			return a.inProject(func(ctx context.Context, p *project.Project, _ []string) error {
				return a.finish(start.OpenAll(ctx, p, a.caller(), opts))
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
			return a.inProjectOfKey(open)(cmd, args)
		}
		return runIn(cmd, chosen.Project, []string{chosen.Checkout.ExactName()}, open)
	}
	return cmd
}
