package agent

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/iterative-works/iw/internal/agent/profile"
	"github.com/iterative-works/iw/internal/config"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/run"
)

const codeUnknown fault.Code = "unknown_agent"

// SessionVariable names, for a resume command, the conversation to go on with.
const SessionVariable = "IW_SESSION"

// FlagsVariable holds the flags that only the agent's pane can choose: they depend on the
// version that is on its PATH, and on its folder.
const FlagsVariable = "IW_KIND_FLAGS"

// Names are the values that --agent takes.
func Names(cfg *config.Config) []string {
	names := slices.AppendSeq(cfg.Kinds.Kinds(), maps.Keys(cfg.Agents))
	slices.Sort(names)
	return slices.Compact(names)
}

// Lookup is the agent of this name, with the kind and the command filled in.
func Lookup(cfg *config.Config, name string, prompted bool) (config.Agent, error) {
	a, found := cfg.Agents[name]
	if !found && !cfg.Kinds.Has(name) {
		return a, fault.New(codeUnknown, "Unknown agent '%s'", name).
			WithHint("Use one of: %s. Or set agents.NAME.run in your config", strings.Join(Names(cfg), ", "))
	}
	a.Kind = cmp.Or(a.Kind, KindOf(cfg.Kinds, a.Run), name)
	if a.Run == "" && !cfg.Kinds.Has(a.Kind) {
		return a, fault.New(codeUnknown, "The agent '%s' has no command", name).WithHint("Set agents.%s.run in your config", name)
	}
	if a.Run == "" {
		a.Run = a.Kind
		if prompted {
			a.Run += " " + cmp.Or(cfg.Kinds.Of(a.Kind).Prompt, `"$IW_PROMPT"`)
		}
	}
	a.Run = WithFlags(cfg.Kinds, a.Run)
	return a, nil
}

// ResumeCommand goes on with an agent's conversation: the one in SessionVariable if
// that is known. It is empty if there is no way to.
func ResumeCommand(kinds profile.Catalog, a config.Agent, sessionKnown bool) string {
	p := kinds.Of(a.Kind)
	arguments := p.ResumeLast
	if sessionKnown {
		arguments = cmp.Or(p.Resume, p.ResumeLast)
	}
	// An agent that was started inside a sandbox must not come back outside it.
	if a.Resume == "" && arguments != "" && KindOf(kinds, a.Run) == a.Kind {
		return WithFlags(kinds, Program(a.Run)+" "+arguments)
	}
	return WithFlags(kinds, a.Resume)
}

// WithFlags adds to a command that starts with a kind's program those of the kind's flags that it lacks.
func WithFlags(kinds profile.Catalog, command string) string {
	words := strings.Fields(command)
	kind := kinds.Of(KindOf(kinds, command))
	var added string
	if kind.NoDaemon != "" || kind.Trust.Flag != "" {
		added = " $" + FlagsVariable
	}
	for _, flag := range kind.Flags {
		if !slices.Contains(words, flag) {
			added += " " + run.Quote(flag)
		}
	}
	if added == "" || slices.Contains(words, "$"+FlagsVariable) {
		return command
	}
	return AfterProgram(command, added)
}

// AfterProgram inserts text, which starts with a space, after the command's Program.
func AfterProgram(command, text string) string {
	words := strings.Fields(command)
	end := 0
	for _, word := range words[:slices.Index(words, Program(command))+1] {
		end += strings.Index(command[end:], word) + len(word)
	}
	return command[:end] + text + command[end:]
}

// Program is what a shell command starts with, or empty if only a shell can tell.
func Program(command string) string {
	for word := range strings.FieldsSeq(command) {
		name, value, assigns := strings.Cut(word, "=")
		switch {
		case word == "exec" || word == "env":
		case assigns && run.Plain(name) && (value == "" || run.Plain(value)) && word[0] != '-':
		case run.Plain(word) && word[0] != '-':
			return word
		default:
			return ""
		}
	}
	return ""
}

// KindOf is the kind that a shell command starts with, or empty.
func KindOf(kinds profile.Catalog, command string) string {
	if name := filepath.Base(Program(command)); kinds.Has(name) {
		return name
	}
	return ""
}

// kindRunBy is the kind that a process with these arguments is, or empty.
func kindRunBy(kinds profile.Catalog, args []string) string {
	interpreters := []string{"node", "nodejs", "bun", "python"}
	for n, arg := range args {
		name := filepath.Base(arg)
		unversioned := strings.ToLower(strings.TrimRight(name, ".0123456789")) // python3.13, or macOS's Python
		if (n == 0 && slices.Contains(interpreters, unversioned)) || (n > 0 && strings.HasPrefix(arg, "-")) {
			continue
		}
		if name = strings.TrimSuffix(name, filepath.Ext(name)); kinds.Has(name) {
			return name
		}
		break
	}
	return ""
}
