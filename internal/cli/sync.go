package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/work/sync"
)

func syncCommand(a *app) *cobra.Command {
	var opts sync.Request
	var undo bool
	cmd := &cobra.Command{
		Use:   "sync [KEY...]",
		Short: "Bring issues up to date with their bases",
		Long: `Fetches, then rebases each issue on its base, parents before children. Uncommitted work
stays. An issue with a conflict is left as it was, and the others go on. It never pushes.
Without KEY it takes the current worktree; --undo then takes all of the last sync.`,
		Example: `  iw sync --all
  iw sync SHOP-12 --merge
  iw sync --undo`,
		Args: func(cmd *cobra.Command, args []string) error {
			switch {
			case opts.All && len(args) > 0:
				return errors.New("--all takes no key")
			case undo && opts.Merge:
				return errors.New("--undo and --merge exclude each other")
			}
			return keysOrHere(cmd, args)
		},
	}
	cmd.RunE = a.inProject(func(ctx context.Context, p *project.Project, args []string) error {
		surviveClosedPipe()
		if !cmd.Flags().Changed("merge") {
			opts.Merge = p.Config.SyncByMerge
		}
		if undo {
			opts.All = len(args) == 0
			return a.finish(a.syncEach(ctx, p, args, opts, (*syncBatch).undo))
		}
		return a.finish(a.syncEach(ctx, p, orHere(args), opts, (*syncBatch).sync))
	})
	flags := cmd.Flags()
	flags.BoolVarP(&opts.All, "all", "a", false, "sync every issue of this repository")
	flags.BoolVar(&opts.Merge, "merge", false, "merge the base into each branch, and rewrite no commit")
	flags.BoolVar(&undo, "undo", false, "put the branches back where the last sync found them")
	flags.BoolVar(&opts.NoFetch, "no-fetch", false, "go by what was last fetched")
	addDryRunFlag(cmd, "show what would happen, and change nothing")
	return cmd
}

// syncEach does the work for the named issues in one run, and gives a report for each.
func (a *app) syncEach(ctx context.Context, p *project.Project, names []string, req sync.Request, work func(*syncBatch, context.Context) error) (_ []project.Report, err error) {
	batch := &syncBatch{app: a, req: req}
	if batch.run, err = sync.Begin(ctx, p, a.caller()); err != nil {
		return nil, err
	}
	if err = batch.choose(ctx, p, names); err == nil {
		err = work(batch, ctx)
	}
	if err := errors.Join(err, batch.run.End(ctx)); err != nil {
		return nil, err
	}
	return batch.reports, nil
}
