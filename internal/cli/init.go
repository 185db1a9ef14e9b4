package cli

import (
	"github.com/spf13/cobra"

	"github.com/iterative-works/iw/internal/work/initconfig"
)

func initCommand(a *app) *cobra.Command {
	var opts initconfig.Options
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Write this project's .iw/config.conf",
		Long:  "Records the issue tracker and the project's name. It proposes what the git remote\nsuggests and asks for the rest; with no input it takes the proposals.",
		Example: `  iw init
  iw init --tracker linear --team WEB
  iw init --tracker github --repository acme/shop --team-prefix SHOP`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			dir, err := a.workDir()
			if err != nil {
				return err
			}
			report, err := initconfig.Write(cmd.Context(), a.caller(), dir, opts)
			if err == nil {
				a.words().Init(report)
			}
			return a.emit(report, err)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&opts.Tracker, "tracker", "", "the tracker's `TYPE`: github, gitlab, gitea, linear, youtrack or jira")
	flags.StringVar(&opts.Repository, "repository", "", "`OWNER/REPO` on GitHub, GitLab or Gitea")
	flags.StringVar(&opts.TeamPrefix, "team-prefix", "", "the `PREFIX` that makes 12 into PREFIX-12")
	flags.StringVar(&opts.Team, "team", "", "the `TEAM` or project on Linear, YouTrack or Jira")
	flags.StringVar(&opts.BaseURL, "base-url", "", "the `URL` of your own tracker server")
	flags.BoolVar(&opts.Force, "force", false, "replace the tracker in an existing file, and keep its other settings")
	_ = cmd.RegisterFlagCompletionFunc("tracker", cobra.FixedCompletions([]string{"github", "gitlab", "gitea", "linear", "youtrack", "jira"}, cobra.ShellCompDirectiveNoFileComp))
	return cmd
}
