package cli

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/work/group"
	"github.com/iterative-works/iw/internal/work/remove"
	"github.com/iterative-works/iw/internal/work/runner"
)

func rmCommand(a *app) *cobra.Command {
	var opts remove.Options
	cmd := &cobra.Command{
		Use:   "rm KEY...",
		Short: "Move an issue's worktree to the trash, and close its workspace",
		Long: `Runs the cleanup hooks, moves the worktree to the trash and closes its workspace. It asks
first if the worktree holds work or an agent is busy there. The branch stays, and
'iw undo' brings everything back, also after --force or --delete-branch.`,
		Example: `  iw rm SHOP-12
  iw rm SHOP-12 SHOP-13 --delete-branch
  iw rm SHOP-12 --dry-run
  iw rm --leave`,
	}
	leaving := addLeaveFlag(cmd)
	repo := addRepoFlag(cmd, "remove only the worktree in the repository")
	cmd.MarkFlagsMutuallyExclusive("leave", "repo")
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if leaving.given {
			return keysOrHere(cmd, args)
		}
		return keys(cmd, args)
	}
	cmd.RunE = a.inProject(func(ctx context.Context, p *project.Project, args []string) error {
		surviveClosedPipe()
		opts.Leave = leaving.option()
		var reports []project.Report
		for _, name := range orHere(args) {
			reports = append(reports, a.remove(ctx, p, name, *repo, opts))
		}
		return a.finish(reports, a.depart(ctx, p, leaving))
	})
	flags := cmd.Flags()
	flags.BoolVarP(&opts.Force, "force", "f", false, "ask nothing, and remove even a worktree that git cannot read")
	flags.BoolVarP(&opts.Yes, "yes", "y", false, "answer yes to the question")
	flags.BoolVar(&opts.DeleteBranch, "delete-branch", false, "delete the branch too, merged or not")
	flags.BoolVar(&opts.Purge, "purge", false, "delete for good, with no undo")
	flags.BoolVar(&opts.NoHooks, "no-hooks", false, "run no cleanup hooks")
	addDryRunFlag(cmd, "show what would happen, and change nothing")
	return cmd
}

func (a *app) remove(ctx context.Context, p *project.Project, name, repo string, opts remove.Options) project.Report {
	p, name = a.whole(ctx, p, name)
	var report project.Report
	target, err := remove.Find(ctx, p, name)
	switch {
	case err != nil:
		key := runner.Queued(ctx, p, name)
		if key == "" || repo != "" {
			return p.Failure(name, err)
		}
		report, err = runner.Withdraw(ctx, p, a.caller(), key)
	case repo != "":
		report, err = group.Drop(ctx, p, a.caller(), target, repo, opts)
	default:
		report, err = remove.Remove(ctx, p, a.caller(), target, opts)
	}
	report.Error = fault.From(err)
	return report
}

// surviveClosedPipe keeps "iw rm KEY | head -1" from ending iw halfway. Unlike
// ignoring the signal, catching it is not passed on to hooks.
func surviveClosedPipe() { signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) }
