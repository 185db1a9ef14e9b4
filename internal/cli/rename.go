package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/work/group"
	"github.com/iterative-works/iw/internal/work/rename"
)

func renameCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "rename KEY NEW",
		Short: "Give an issue another key, with its branch and its workspace's name",
		Long: `Changes the key, and names the branch and the workspace after it. The folder, the agent, the
ports, the log, the issues stacked on it and its pull request stay. NEW is an issue's key
or number, or a name of letters, digits, _ and -.`,
		Example: `  iw rename parse-fortnights SHOP-12
  iw rename . fortnights --dry-run`,
		Args: cobra.MatchAll(keys, cobra.ExactArgs(2)),
		RunE: a.inProject(func(ctx context.Context, p *project.Project, args []string) error {
			p, name := a.whole(ctx, p, args[0])
			issue, err := rename.Find(ctx, p, name, args[1])
			if err != nil {
				return err
			}
			return a.emit(group.Rename(ctx, p, a.caller(), issue, args[1]))
		}),
	}
	addDryRunFlag(cmd, "show what would happen, and change nothing")
	return cmd
}
