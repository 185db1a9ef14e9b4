package cli

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/wording"
	"github.com/iterative-works/iw/internal/work/list"
)

func summaryCommand(a *app) *cobra.Command {
	var all bool
	var format string
	formats := []string{"plain", "tmux"}
	cmd := &cobra.Command{
		Use:   "summary",
		Short: "Say in one line who needs you, for a status line or a prompt",
		Long: `Prints a line such as "1 blocked, 2 new, 3 working". It prints nothing when all is quiet, or
outside a repository. It runs no other program, so it can be called every second.`,
		Example: `  iw summary
  iw summary --all --format tmux`,
		Args: func(cmd *cobra.Command, args []string) error {
			if !slices.Contains(formats, format) {
				return fmt.Errorf("unknown format '%s': use plain or tmux", format)
			}
			return cobra.NoArgs(cmd, args)
		},
		RunE: func(*cobra.Command, []string) error {
			repositories, err := a.commonDirs(all)
			if err != nil {
				return err
			}
			var summary list.Summary
			for _, common := range repositories {
				summary.Add(common)
			}
			line := wording.Summary(summary, format == "tmux")
			if a.ui.JSON || line == "" {
				return a.emit(summary, nil)
			}
			return a.printData(line)
		},
	}
	cmd.Flags().BoolVarP(&all, "all", "a", false, "cover every repository that iw has seen")
	cmd.Flags().StringVar(&format, "format", "plain", "the `FORMAT`: plain, or tmux for the colours of its status line")
	_ = cmd.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(formats, cobra.ShellCompDirectiveNoFileComp))
	return cmd
}

// commonDirs gives the common git folder of the caller's repository, if there is one, and with
// all those of the others that iw has seen.
func (a *app) commonDirs(all bool) (commons []string, err error) {
	here, err := a.workDir()
	if a.dir == "" { // a prompt is also drawn in a folder that has been deleted
		err = nil
	}
	var dirs []string
	if all && err == nil {
		dirs, err = project.KnownRoots()
	}
	if here != "" {
		dirs = append(dirs, here)
	}
	for _, dir := range dirs {
		if common := git.CommonDirOf(dir); common != "" && !slices.Contains(commons, common) {
			commons = append(commons, common)
		}
	}
	return commons, err
}
