package cli

import (
	_ "embed"
	"strings"

	"github.com/spf13/cobra"
)

// skill is a SKILL.md, in which {version} stands for iw's version.
//
//go:embed skill.md
var skill string

func skillCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "skill",
		Short: "Print a SKILL.md that teaches an agent to lead other agents",
		Long: `Prints a skill that teaches an agent to split its task, start a child issue for each part, wait
for them, read their answers and merge them. Save it again after you upgrade iw.`,
		Example: "  iw skill >~/.claude/skills/iw/SKILL.md",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			text := strings.ReplaceAll(skill, "{version}", a.version())
			if a.ui.JSON {
				return a.ui.Emit(map[string]string{"text": text})
			}
			return a.printData(strings.TrimSuffix(text, "\n"))
		},
	}
}
