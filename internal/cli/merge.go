package cli

import (
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/work/merge"
	"github.com/iterative-works/iw/internal/work/remove"
)

func mergeCommand(a *app) *cobra.Command {
	req := merge.Request{Method: project.ByMerge}
	var squash, rebase bool
	var leaving *leaveFlag
	cmd := &cobra.Command{
		Use:   "merge [KEY]",
		Short: "Land an issue's branch on its base, and remove the issue",
		Long: `Lands the branch's commits on the local base branch, then removes the worktree and the
branch as prune does. It commits no stray file and never pushes. On a conflict it changes
nothing, and prints the next commands. From inside the issue it keeps the worktree,
unless you add --leave.`,
		Example: `  iw merge SHOP-12
  iw merge SHOP-12 --squash -m "Fix the checkout total"
  iw merge SHOP-12 --rebase --keep`,
		Args: func(cmd *cobra.Command, args []string) error {
			message := cmd.Flags().Changed("message")
			switch {
			case squash && rebase:
				return errors.New("--squash and --rebase exclude each other")
			case req.Keep && leaving.given:
				return errors.New("--keep and --leave exclude each other")
			case message && rebase:
				return errors.New("--rebase keeps each commit's own message, so it takes no --message")
			case message && strings.TrimSpace(req.Message) == "":
				return errors.New("--message is empty")
			}
			return keyOrHere(cmd, args)
		},
		RunE: a.inProject(func(ctx context.Context, p *project.Project, args []string) error {
			if squash {
				req.Method = project.BySquash
			} else if rebase {
				req.Method = project.ByRebase
			}
			surviveClosedPipe()
			req.Leave = leaving.option()
			p, name := a.whole(ctx, p, optional(args))
			target, err := remove.Find(ctx, p, name)
			if err != nil {
				return err
			}
			whole, err := a.groupToMerge(ctx, p, target, "", req.Yes)
			if err != nil {
				return plan.Failure(err)
			}
			if whole != nil {
				report, err := whole.Merge(ctx, req, nil)
				return a.finishGroupMerge(ctx, p, leaving, report, err)
			}
			report, err := merge.Merge(ctx, p, a.caller(), target, req)
			if err != nil {
				return err
			}
			a.words().Merged(report)
			return a.emit(report, a.depart(ctx, p, leaving))
		}),
	}
	leaving = addLeaveFlag(cmd)
	flags := cmd.Flags()
	flags.BoolVar(&squash, "squash", false, "land the branch as one commit")
	flags.BoolVar(&rebase, "rebase", false, "land copies of its commits, with no merge commit")
	flags.StringVarP(&req.Message, "message", "m", "", "the `TEXT` of the squash or merge commit")
	flags.BoolVar(&req.Keep, "keep", false, "keep the worktree, its branch and its workspace")
	flags.BoolVarP(&req.Yes, "yes", "y", false, "merge even with uncommitted work, into another issue, or with its base gone")
	flags.BoolVar(&req.NoHooks, "no-hooks", false, "run no hooks")
	addDryRunFlag(cmd, "show what would happen, and change nothing")
	return cmd
}
