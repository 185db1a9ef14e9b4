package cli

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/spf13/cobra"

	"github.com/iterative-works/iw/internal/forge"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/work/pulls"
)

func prCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "pr [KEY]",
		Short: "Show, open, follow and merge an issue's pull request",
		Long:  "Asks the forge for the pull request's state, checks and reviews. Without KEY, this and the\ncommands below it take the current worktree.",
		Example: `  iw pr
  iw pr SHOP-12 --json
  iw pr create && iw pr wait && iw pr merge --squash`,
		Args: keyOrHere,
		RunE: a.inProjectOfKey(func(ctx context.Context, p *project.Project, args []string) error {
			return a.emit(pulls.Show(ctx, p, a.caller(), optional(args)))
		}),
	}
	cmd.AddCommand(prCreateCommand(a), prWaitCommand(a), prFeedbackCommand(a), prMergeCommand(a))
	return cmd
}

func prCreateCommand(a *app) *cobra.Command {
	var opts pulls.CreateOptions
	cmd := &cobra.Command{
		Use:   "create [KEY]",
		Short: "Push an issue's branch, and open its pull request",
		Long: `Runs hooks.check, pushes, and opens a pull request with the issue's title and a reference
that closes it. Run again, it pushes what is new. It forces a rewritten branch, and never
over a commit that the branch has not had.`,
		Example: `  iw pr create
  iw pr create SHOP-12 --draft`,
		Args: keyOrHere,
		RunE: a.inProject(func(ctx context.Context, p *project.Project, args []string) error {
			return a.emit(pulls.Create(ctx, p, a.caller(), optional(args), opts))
		}),
	}
	flags := cmd.Flags()
	flags.BoolVar(&opts.Draft, "draft", false, "open it as a draft")
	flags.BoolVar(&opts.NoHooks, "no-hooks", false, "do not run hooks.check")
	flags.BoolVar(&opts.DryRun, "dry-run", false, "print the plan, and push nothing")
	return cmd
}

func prWaitCommand(a *app) *cobra.Command {
	var limit time.Duration
	cmd := &cobra.Command{
		Use:   "wait [KEY]",
		Short: "Wait for the checks of the pushed commit",
		Long:  "Exits with 0 when all checks have passed or there are none, 1 as soon as one fails, and\n124 on a timeout.",
		Example: `  iw pr wait
  iw pr wait SHOP-12 --timeout 30m || iw pr feedback SHOP-12 --send`,
		Args: keyOrHere,
		RunE: a.inProjectOfKey(func(ctx context.Context, p *project.Project, args []string) error {
			report, err := pulls.Wait(ctx, p, a.caller(), optional(args), limit)
			return cmp.Or(a.emit(report, err), failureOf(report.Error))
		}),
	}
	cmd.Flags().Var((*timeout)(&limit), "timeout", timeoutUsage)
	return cmd
}

func prFeedbackCommand(a *app) *cobra.Command {
	var send bool
	cmd := &cobra.Command{
		Use:   "feedback [KEY]",
		Short: "Gather failed checks and review comments as one message",
		Long:  "Prints the failed checks, the ends of their logs, and the unresolved review comments of the\nproject's members. If there are none, it prints and sends nothing.",
		Example: `  iw pr feedback
  iw pr feedback SHOP-12 --send`,
		Args: keyOrHere,
		RunE: a.inProjectOfKey(func(ctx context.Context, p *project.Project, args []string) error {
			return a.emit(pulls.Feedback(ctx, p, a.caller(), optional(args), send))
		}),
	}
	cmd.Flags().BoolVar(&send, "send", false, "give the message to the issue's agent")
	return cmd
}

func prMergeCommand(a *app) *cobra.Command {
	opts := pulls.MergeOptions{Method: forge.MergeCommit}
	var squash, rebase bool
	var leaving *leaveFlag
	cmd := &cobra.Command{
		Use:   "merge [KEY]",
		Short: "Merge an issue's pull request, and remove the issue",
		Long: `Has the forge merge exactly the commit that was checked, which must be the branch's tip.
Then it removes the worktree and the branch as prune does, and 'iw undo' brings them back.
From inside the issue it keeps the worktree, unless you add --leave.`,
		Example: `  iw pr merge SHOP-12
  iw pr merge SHOP-12 --squash --keep`,
		Args: func(cmd *cobra.Command, args []string) error {
			switch {
			case squash && rebase:
				return errors.New("--squash and --rebase exclude each other")
			case opts.Keep && leaving.given:
				return errors.New("--keep and --leave exclude each other")
			case squash:
				opts.Method = forge.Squash
			case rebase:
				opts.Method = forge.Rebase
			}
			return keyOrHere(cmd, args)
		},
		RunE: a.inProject(func(ctx context.Context, p *project.Project, args []string) error {
			surviveClosedPipe()
			opts.Leave = leaving.option()
			report, err := pulls.Merge(ctx, p, a.caller(), optional(args), opts)
			if err != nil {
				return err
			}
			return a.emit(report, a.depart(ctx, p, leaving))
		}),
	}
	leaving = addLeaveFlag(cmd)
	flags := cmd.Flags()
	flags.BoolVar(&squash, "squash", false, "land the branch as one commit")
	flags.BoolVar(&rebase, "rebase", false, "land copies of its commits, with no merge commit")
	flags.BoolVar(&opts.Keep, "keep", false, "keep the worktree, its branch and its workspace")
	flags.BoolVarP(&opts.Yes, "yes", "y", false, "merge where iw would ask first; failed or pending checks still refuse")
	flags.BoolVar(&opts.NoHooks, "no-hooks", false, "do not run the cleanup hooks")
	flags.BoolVar(&opts.DryRun, "dry-run", false, "print the plan, and merge nothing")
	return cmd
}
