package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/run"
)

func envCommand(a *app) *cobra.Command {
	var format string
	cmd := &cobra.Command{
		Use:   "env [KEY]",
		Short: "Print an issue's variables, ports included",
		Long:  "Prints the IW_ variables that hooks, agents and panes get. Without KEY it takes the\ncurrent checkout, the main one included, so that one .envrc serves them all.",
		Example: `  eval "$(iw env)"
  iw env SHOP-12 --format fish | source
  iw env SHOP-12 --format dotenv`,
		Args: func(cmd *cobra.Command, args []string) error {
			if assignment(format, "", "") == "" {
				return fmt.Errorf("unknown format '%s': use sh, fish or dotenv", format)
			}
			return cobra.MaximumNArgs(1)(cmd, args)
		},
		RunE: a.inOwnerOfKey(func(ctx context.Context, p *project.Project, args []string) error {
			vars, err := p.Environment(ctx, optional(args))
			if err != nil {
				return err
			}
			byName := map[string]string{}
			lines := []string{}
			for _, entry := range vars {
				name, value, _ := strings.Cut(entry, "=")
				byName[name] = value
				lines = append(lines, assignment(format, name, value))
			}
			if a.ui.JSON {
				return a.ui.Emit(byName)
			}
			return a.printData(strings.Join(lines, "\n"))
		}),
	}
	cmd.Flags().StringVar(&format, "format", "sh", "the syntax to print: sh, fish or dotenv")
	return cmd
}

// assignment is empty for an unknown format.
func assignment(format, name, value string) string {
	switch format {
	case "sh":
		return "export " + name + "=" + run.Quote(value)
	case "fish":
		return "set -gx " + name + " " + run.Quote(value)
	case "dotenv":
		switch {
		case run.Plain(value):
			return name + "=" + value
		case !strings.ContainsAny(value, "'\n"):
			return name + "='" + value + "'"
		}
		return name + `="` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, `$`, `\$`, "`", "\\`", "\n", `\n`).Replace(value) + `"`
	}
	return ""
}
