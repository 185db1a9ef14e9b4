package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/project"
)

// keyThen checks the arguments of a command whose first is a key.
func keyThen(rest cobra.PositionalArgs) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 || strings.TrimSpace(args[0]) == "" {
			return fault.New(project.CodeMissingKey, "Missing issue ID")
		}
		return rest(cmd, args)
	}
}

// keys checks the arguments of a command that takes one key or more. An empty
// one, from an unset variable, must not come to mean the current worktree.
func keys(cmd *cobra.Command, args []string) error {
	if slices.ContainsFunc(args, func(arg string) bool { return strings.TrimSpace(arg) == "" }) {
		args = nil
	}
	return keyThen(cobra.ArbitraryArgs)(cmd, args)
}

// keysOrHere is keys for a command that takes the current issue when it is given none.
func keysOrHere(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	return keys(cmd, args)
}

// keyOrHere is keysOrHere for a command that takes one.
func keyOrHere(cmd *cobra.Command, args []string) error {
	return cobra.MatchAll(cobra.MaximumNArgs(1), keysOrHere)(cmd, args)
}

// orHere turns an empty list of keys into the one empty name, which stands for the current issue.
func orHere(args []string) []string {
	if len(args) == 0 {
		return []string{""}
	}
	return args
}

// optional is the first argument, or empty.
func optional(args []string) string {
	if len(args) == 0 {
		return ""
	}
	return args[0]
}

// splitAtDash gives the arguments before "--", and those after it.
func splitAtDash(cmd *cobra.Command, args []string) (before, after []string) {
	if dash := cmd.ArgsLenAtDash(); dash >= 0 {
		return args[:dash], args[dash:]
	}
	return args, nil
}

// addDryRunFlag declares --dry-run, which runIn turns into a context of plan.DryRun.
func addDryRunFlag(cmd *cobra.Command, usage string) { cmd.Flags().Bool("dry-run", false, usage) }
