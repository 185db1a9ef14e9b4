package cli

import (
	"github.com/spf13/cobra"

	"github.com/iterative-works/iw/internal/work/doctor"
)

func doctorCommand(a *app) *cobra.Command {
	var fix bool
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check git, the configuration and the workspace manager",
		Long:  "Reports on everything that iw depends on, with a remedy for each fault. It works in any\nfolder, and exits with 1 if a check fails.",
		Example: `  iw doctor
  iw doctor --fix`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			dir, err := a.workDir()
			if err != nil {
				return err
			}
			report := doctor.Run(cmd.Context(), a.caller(), dir, a.connector(cmd.Context()), fix)
			a.words().Doctor(report)
			if err := a.emit(report, nil); err != nil || !report.Failed() {
				return err
			}
			return exitCode(1)
		},
	}
	cmd.Flags().BoolVar(&fix, "fix", false, "repair what killed iw commands have left behind")
	return cmd
}
