package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/work/sync"
)

func syncCommand(a *app) *cobra.Command {
	var opts sync.Options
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
		if undo {
			return a.finish(sync.Undo(ctx, p, a.caller(), args, opts))
		}
		if !cmd.Flags().Changed("merge") {
			opts.Merge = p.Config.SyncByMerge
		}
		return a.finish(sync.Sync(ctx, p, a.caller(), orHere(args), opts))
	})
	flags := cmd.Flags()
	flags.BoolVarP(&opts.All, "all", "a", false, "sync every issue of this repository")
	flags.BoolVar(&opts.Merge, "merge", false, "merge the base into each branch, and rewrite no commit")
	flags.BoolVar(&undo, "undo", false, "put the branches back where the last sync found them")
	flags.BoolVar(&opts.NoFetch, "no-fetch", false, "go by what was last fetched")
	flags.BoolVar(&opts.DryRun, "dry-run", false, "show what would happen, and change nothing")
	return cmd
}
