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
	repo := addRepoFlag(cmd, "sync only the repository")
	cmd.RunE = a.inProject(func(ctx context.Context, p *project.Project, args []string) error {
		surviveClosedPipe()
		command := syncing{app: a, asked: opts, methodGiven: cmd.Flags().Changed("merge")}
		if undo {
			command.undoes = true
			command.undoesLast = len(args) == 0
			command.asked.All = command.undoesLast
			return a.finish(command.each(ctx, p, args, *repo, (*syncBatch).undo))
		}
		return a.finish(command.each(ctx, p, orHere(args), *repo, (*syncBatch).sync))
	})
	flags := cmd.Flags()
	flags.BoolVarP(&opts.All, "all", "a", false, "sync every issue of this repository")
	flags.BoolVar(&opts.Merge, "merge", false, "merge the base into each branch, and rewrite no commit")
	flags.BoolVar(&undo, "undo", false, "put the branches back where the last sync found them")
	flags.BoolVar(&opts.NoFetch, "no-fetch", false, "do not fetch; use the remote branches as they were last fetched")
	addDryRunFlag(cmd, "show what would happen, and change nothing")
	return cmd
}

// syncing is one iw sync.
type syncing struct {
	*app
	asked sync.Request
	// methodGiven is false where each repository's sync.method decides.
	methodGiven bool
	// undoes is --undo, and undoesLast is that without a key.
	undoes, undoesLast bool
}

// each does the work for the named issues, in one run for each repository, and gives a report for each worktree.
func (s syncing) each(ctx context.Context, p *project.Project, names []string, repo string, work func(*syncBatch, context.Context) error) ([]project.Report, error) {
	own := s.newBatch(p)
	if err := own.choose(ctx, p, names); err != nil {
		return nil, err
	}
	elsewhere := own.spread(ctx, p, repo)
	if s.undoesLast {
		elsewhere = movedLast(p, elsewhere)
	}
	own.hasOthers = len(elsewhere) > 0
	var reports []project.Report
	for _, other := range elsewhere { // each ends before the next begins, so that two commands cannot wait for each other
		if err := other.within(ctx, work); err != nil {
			other.reports = append(other.reports, other.project.Failure("", err))
		}
		reports = append(reports, other.reports...)
	}
	err := own.within(ctx, func(own *syncBatch, ctx context.Context) error {
		return errors.Join(own.noteMoves(ctx, reports), work(own, ctx))
	})
	if err != nil {
		return nil, err
	}
	return append(own.reports, reports...), nil
}

func (s syncing) newBatch(p *project.Project) *syncBatch {
	batch := &syncBatch{syncing: s, project: p, caller: s.caller(), req: s.asked, parts: map[string]project.Part{}}
	if !s.methodGiven {
		batch.req.Merge = p.Config.SyncByMerge
	}
	return batch
}

// within does the work inside a run of the batch's repository.
func (b *syncBatch) within(ctx context.Context, work func(*syncBatch, context.Context) error) (err error) {
	if b.run, err = sync.Begin(ctx, b.project, b.caller); err != nil {
		return err
	}
	return errors.Join(work(b, ctx), b.run.End(ctx))
}
