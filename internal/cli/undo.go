package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/work/group"
	"github.com/iterative-works/iw/internal/work/undo"
)

func undoCommand(a *app) *cobra.Command {
	var opts undo.Options
	cmd := &cobra.Command{
		Use:   "undo [KEY]",
		Short: "Bring a removed worktree back from the trash",
		Long: `Restores the latest removal, or the latest of KEY: files, index, HEAD, an operation in
progress, submodules and a deleted branch. It reopens the workspace without going there, and
never overwrites. An id from 'iw trash' picks one entry.`,
		Example: `  iw undo
  iw undo SHOP-12
  iw undo SHOP-12 --to ../rescue`,
		Args: func(cmd *cobra.Command, args []string) error {
			if cmd.Flags().Changed("to") && opts.To == "" {
				return errors.New("--to needs a folder")
			}
			return keyOrHere(cmd, args)
		},
		RunE: a.inProject(func(ctx context.Context, p *project.Project, args []string) error {
			surviveClosedPipe()
			return a.emitPartial(group.Undo(ctx, p, a.caller(), optional(args), opts))
		}),
	}
	flags := cmd.Flags()
	flags.StringVar(&opts.To, "to", "", "restore into `DIR`, on a new branch if the old one is in use")
	flags.BoolVar(&opts.NoHooks, "no-hooks", false, "run none of the configured hooks or panes")
	flags.BoolVar(&opts.Wait, "wait", false, "wait for setup to end, and exit with 1 if it failed")
	addDryRunFlag(cmd, "show what would happen, and change nothing")
	_ = cmd.MarkFlagDirname("to") // fails only for a flag that does not exist
	return cmd
}
