package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/iterative-works/iw/internal/project"
)

func pathCommand(a *app) *cobra.Command {
	var repo *string
	cmd := &cobra.Command{
		Use:     "path KEY",
		Short:   "Print the folder of an issue's worktree",
		Example: `  cd "$(iw path SHOP-12)"`,
		Args:    keyThen(cobra.ExactArgs(1)),
		RunE: a.inProjectOfKey(func(ctx context.Context, p *project.Project, args []string) error {
			checkout, err := p.FindPresent(ctx, args[0])
			if err != nil {
				return err
			}
			if *repo != "" {
				if _, checkout, err = presentPart(ctx, p, checkout, *repo); err != nil {
					return err
				}
			}
			if a.ui.JSON {
				return a.ui.Emit(map[string]string{"key": checkout.Key, "path": checkout.Dir})
			}
			return a.printData(checkout.Dir)
		}),
	}
	repo = addRepoFlag(cmd, "print the folder in the repository")
	return cmd
}
