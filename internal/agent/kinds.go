package agent

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/iterative-works/iw/internal/config"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/run"
)

const codeUnknown fault.Code = "unknown_agent"

// Kinds are the agents that iw knows without configuration. Each is also the
// name of its program.
func Kinds() []string { return []string{"claude", "codex", "gemini", "opencode"} }

// builtIn gives the arguments that pass a prompt, in a form that keeps a leading
// dash from starting a flag, and those that go on with the folder's last session.
func builtIn(kind string) (prompt, resume string, known bool) {
	switch kind {
	case "claude":
		return `-- "$IW_PROMPT"`, "--continue", true
	case "codex":
		return `-- "$IW_PROMPT"`, "resume --last", true
	case "gemini":
		return `--prompt-interactive="$IW_PROMPT"`, "--resume latest", true
	case "opencode":
		return `--prompt="$IW_PROMPT"`, "--continue", true
	}
	return "", "", false
}

// Names are the values that --agent takes.
func Names(configured map[string]config.Agent) []string {
	names := slices.AppendSeq(Kinds(), maps.Keys(configured))
	slices.Sort(names)
	return slices.Compact(names)
}

// Lookup is the agent of this name, with what its configuration leaves out filled in.
func Lookup(name string, configured map[string]config.Agent, prompted bool) (config.Agent, error) {
	a, found := configured[name]
	if !found && !slices.Contains(Kinds(), name) {
		return a, fault.New(codeUnknown, "Unknown agent '%s'", name).
			WithHint("Use one of: %s. Or set agents.NAME.run in your config", strings.Join(Names(configured), ", "))
	}
	a.Kind = cmp.Or(a.Kind, KindOf(a.Run), name)
	prompt, resume, known := builtIn(a.Kind)
	if a.Run == "" && !known {
		return a, fault.New(codeUnknown, "The agent '%s' has no command", name).WithHint("Set agents.%s.run in your config", name)
	}
	if a.Run == "" {
		a.Run = a.Kind
		if prompted {
			a.Run += " " + prompt
		}
	}
	// An agent that was started inside a sandbox must not come back outside it.
	if a.Resume == "" && KindOf(a.Run) == a.Kind {
		a.Resume = Program(a.Run) + " " + resume
	}
	return a, nil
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

// KindOf is the built-in kind that a shell command starts with, or empty.
func KindOf(command string) string {
	if name := filepath.Base(Program(command)); slices.Contains(Kinds(), name) {
		return name
	}
	return ""
}
