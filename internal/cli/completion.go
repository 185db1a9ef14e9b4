package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/iterative-works/iw/internal/agent/profile"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/work/launch"
	"github.com/iterative-works/iw/port"
)

// bareBash stands in for the two functions that cobra's script takes from the
// bash-completion package, which macOS and small images lack.
const bareBash = `
if ! declare -F _get_comp_words_by_ref >/dev/null; then
    __%[1]s_init_completion() {
        local line=${COMP_LINE:0:COMP_POINT}
        COMPREPLY=()
        read -ra words <<<"$line"
        [[ $line == *[[:space:]] ]] && words+=("")
        cword=$((${#words[@]} - 1))
        cur=${words[cword]} prev=${words[cword - 1]}
    }
    declare -F _filedir >/dev/null || _filedir() { compopt -o dirnames 2>/dev/null; }
fi
`

func completionCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "completion SHELL",
		Short: "Print the completion script for bash, zsh or fish",
		Long:  "Prints a script that completes commands, flags, keys, pane names, agents and refs. Put the\nexample's line into your shell's start-up file; in zsh, after compinit.",
		Example: `  eval "$(iw completion bash)"
  source <(iw completion zsh)
  iw completion fish | source`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			root := cmd.Root()
			switch args[0] {
			case "bash":
				if err := root.GenBashCompletionV2(a.ui.Out, true); err != nil {
					return err
				}
				_, err := fmt.Fprintf(a.ui.Out, bareBash, root.Name())
				return err
			case "zsh":
				return root.GenZshCompletion(a.ui.Out)
			case "fish":
				return root.GenFishCompletion(a.ui.Out, true)
			}
			return usageError(cmd, fmt.Errorf("unknown shell '%s': use bash, zsh or fish", args[0]))
		},
	}
}

// source gives all the words that could stand in one place.
type source func(ctx context.Context) []suggestion

// wireCompletion gives cmd, and those below it, completion that follows from
// their usage lines and the names of their flags.
func (a *app) wireCompletion(cmd *cobra.Command) {
	for _, sub := range cmd.Commands() {
		a.wireCompletion(sub)
	}
	if cmd.ValidArgsFunction == nil && cmd.ValidArgs == nil && cmd.HasParent() {
		cmd.ValidArgsFunction = a.completeArgument
	}
	wire := func(flag *pflag.Flag) {
		switch {
		case flag.NoOptDefVal != "" || flag.Annotations != nil || strings.HasSuffix(flag.Name, "file"):
		case flag.Name == "directory":
			_ = cobra.MarkFlagDirname(cmd.PersistentFlags(), flag.Name)
		default:
			// This fails for a flag that has its own completion function, which then stays.
			_ = cmd.RegisterFlagCompletionFunc(flag.Name, func(cmd *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
				return offer(cmd.Context(), a.source(cmd, "--"+flag.Name), typed, nil)
			})
		}
	}
	cmd.Flags().VisitAll(wire)
	cmd.PersistentFlags().VisitAll(wire)
}

func (a *app) completeArgument(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	places := strings.Fields(cmd.Use)[1:]
	if len(places) == 0 || (len(args) >= len(places) && !strings.Contains(places[len(places)-1], "...")) {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	place := places[min(len(args), len(places)-1)]
	if place == "--" || strings.Contains(place, "COMMAND") {
		return nil, cobra.ShellCompDirectiveDefault
	}
	return offer(cmd.Context(), a.source(cmd, strings.Trim(place, "[].")), typed, args)
}

// source gives the completions for a flag, or for a placeholder in cmd's usage line.
func (a *app) source(cmd *cobra.Command, place string) source {
	name := cmd.Name()
	switch {
	case place == "KEY" && name == "start":
		return a.fromProject(suggestUnstarted)
	case place == "KEY" && (name == "undo" || cmd.Parent().Name() == "trash"):
		return a.fromProject(suggestTrashed)
	case place == "KEY":
		return a.fromProject(suggestKeys)
	case place == "--base":
		return a.fromProject(suggestRefs)
	case place == "--branch":
		return a.fromProject(suggestBranches)
	case (place == "NAME" && name == "pane") || place == "--pane":
		return a.fromProject(func(ctx context.Context, p *project.Project) []suggestion {
			return fixed(launch.PaneNames(p.Config)...)(ctx)
		})
	case place == "--with" || place == "--repo":
		return a.fromProject(func(ctx context.Context, p *project.Project) []suggestion {
			var names []string
			for _, repo := range p.Config.Repos {
				names = append(names, repo.Name)
			}
			return fixed(names...)(ctx)
		})
	case place == "--agent":
		return a.fromProject(func(ctx context.Context, p *project.Project) []suggestion {
			return fixed(slices.Concat(p.Config.Kinds.Kinds(), p.Config.AgentNames())...)(ctx)
		})
	case place == "KIND" || place == "--kind":
		return fixed(profile.Kinds()...)
	case place == "CHOICE":
		return fixed("yes", "no")
	case place == "--backend":
		return fixed(port.Names(a.wiring.Backends)...)
	case place == "--format":
		return fixed("sh", "fish", "dotenv")
	case place == "SHELL":
		return fixed("bash", "zsh", "fish")
	}
	return fixed()
}

func fixed(words ...string) source {
	return func(context.Context) (all []suggestion) {
		for _, word := range words {
			all = append(all, suggestion{Word: word})
		}
		return all
	}
}

func (a *app) fromProject(suggest func(context.Context, *project.Project) []suggestion) source {
	return func(ctx context.Context) []suggestion {
		// No word depends on the backend, so choosing one is worth no subprocess.
		a.skipTerminalChecks()
		p, err := a.project(ctx)
		if err != nil {
			return nil
		}
		return suggest(ctx, p)
	}
}

// offer gives the completions of what has been typed. It leaves out words that are on the line already. It
// also leaves out those with characters that a shell could interpret, because anyone who can push can name
// a branch.
func offer(ctx context.Context, from source, typed string, given []string) ([]string, cobra.ShellCompDirective) {
	special := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_./+@", r)
	}
	var words []string
	for _, s := range from(ctx) {
		if !strings.HasPrefix(strings.ToLower(s.Word), strings.ToLower(typed)) || slices.Contains(given, s.Word) || strings.ContainsFunc(s.Word, special) {
			continue
		}
		if s.Note != "" && !strings.ContainsFunc(s.Note, special) {
			s.Word += "\t" + s.Note
		}
		words = append(words, s.Word)
	}
	slices.Sort(words)
	return slices.Compact(words), cobra.ShellCompDirectiveNoFileComp
}
