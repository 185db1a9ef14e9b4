package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/iterative-works/iw/internal/ui"
	"github.com/iterative-works/iw/internal/work"
)

func (a *app) pathCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "path KEY",
		Short:   "Print the folder of an issue's worktree",
		Example: `  cd "$(iw path SHOP-12)"`,
		Args:    keyThen(cobra.ExactArgs(1)),
		RunE: a.inProject(func(ctx context.Context, p *work.Project, args []string) error {
			issue, err := p.FindPresent(ctx, args[0])
			if err != nil {
				return err
			}
			if a.ui.JSON {
				return a.ui.Emit(map[string]string{"key": issue.Key, "path": issue.Dir})
			}
			return a.printData(issue.Dir)
		}),
	}
}

// printData writes a line that a script needs byte for byte. Only a terminal gets it cleaned.
func (a *app) printData(line string) error {
	if ui.IsTerminal(a.ui.Out) {
		line = ui.Clean(line)
	}
	_, err := fmt.Fprintln(a.ui.Out, line)
	return err
}
