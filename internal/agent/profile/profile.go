// Package profile holds all that iw knows of each kind of coding agent, as data: a
// file for each built-in kind, and the user's config laid over it.
package profile

import (
	"maps"
	"slices"

	"github.com/iterative-works/iw/internal/agent/screen"
	"github.com/iterative-works/iw/internal/agent/transcript"
	"github.com/iterative-works/iw/port"
)

// Profile is a kind of agent. The zero value is one of which nothing is known.
type Profile struct {
	// Tested are the oldest and the newest version that iw's tests have run.
	Tested [2]string
	// Flags follow the program's name in each command that iw launches it with.
	Flags []string
	// Prompt is the arguments that pass a prompt, in a form that keeps a leading dash
	// from starting a flag.
	Prompt string
	// Resume is the arguments that go on with the conversation $IW_SESSION, and
	// ResumeLast those that go on with the folder's last.
	Resume, ResumeLast string
	// AddDir is the flag that lets the agent write in one more folder. AddDirVariable,
	// as NAME=value, has it load that folder's instructions too.
	AddDir, AddDirVariable string
	// AddDirRefused matches the last words of an agent that will not start with that flag.
	AddDirRefused string
	// Daemon is set if the agent may work in a process that its sessions share.
	Daemon bool
	// NoDaemon is the flag that keeps it from that, in the versions that have one.
	// The agent refuses it beside the flag Remote.
	NoDaemon, Remote string
	Trust            Trust

	Screen     screen.Rules
	Transcript transcript.Rules
	// Submit is the keys that submit a message, Enter if none.
	Submit []string
	// Queue is the keys that submit a message during a turn, Submit if none. A question
	// may come up at that very moment, so they must not agree to one.
	Queue []string
	// End is the keys that bring the cursor back to the end of the box's text, if Queue moves it.
	End []string
	// Decline closes a dialog that has no choice for no, and interrupts a turn. It is Esc if empty.
	Decline []string
	// NewlineAfterCommand ends a slash command with a newline. That keeps the list of
	// completions shut, from which Enter may take another command.
	NewlineAfterCommand bool

	Settings Settings
}

// Settings is how iw agent install makes an agent report.
type Settings struct {
	// File may have ${NAME:-DEFAULT} and ~.
	File string
	// Hooks go into the file, unless the whole of it is Plugin.
	Hooks  []Hook
	Plugin string
	// PluginVariable holds JSON settings for one launch, whose list "plugin" names what to load.
	PluginVariable string
	// Note tells the user what is left to do.
	Note string
}

// Hook reports a state at one of an agent's events.
type Hook struct {
	Event, Matcher string
	State          port.AgentState
}

// indented matches the rest of a screen's rows, as far as each is blank or begins with a space.
const indented = `(?:\n(?: .*)?)*`

var builtIn = map[string]func() Profile{
	"claude": claude, "codex": codex, "copilot": copilot, "gemini": gemini,
	"opencode": opencode, "opencode2": opencode2, "pi": pi, "qwen": qwen,
}

// Kinds are the agents that iw knows without configuration. Each is also the name
// of its program.
func Kinds() []string { return slices.Sorted(maps.Keys(builtIn)) }

// KindsWithHooks are those of Kinds that iw agent install serves.
func KindsWithHooks() []string {
	return slices.DeleteFunc(Kinds(), func(kind string) bool { return builtIn[kind]().Settings.File == "" })
}

// Catalog holds the profiles that the user has added or changed. It may be nil.
type Catalog map[string]Profile

// Of is the user's profile of the kind, or else the one that iw comes with.
func (c Catalog) Of(kind string) Profile {
	if own, found := c[kind]; found {
		return own
	}
	if known, found := builtIn[kind]; found {
		return known()
	}
	return Profile{}
}

// Kinds are the built-in ones and the user's, sorted.
func (c Catalog) Kinds() []string {
	kinds := slices.AppendSeq(Kinds(), maps.Keys(c))
	slices.Sort(kinds)
	return slices.Compact(kinds)
}

// Has reports whether the kind is one of Kinds.
func (c Catalog) Has(kind string) bool { return slices.Contains(c.Kinds(), kind) }

// SubmitKeys is Submit with its default.
func (p Profile) SubmitKeys() []port.Key { return keysOr(p.Submit, port.KeyEnter) }

// QueueKeys is Queue with its default.
func (p Profile) QueueKeys() []port.Key { return keysOr(p.Queue, p.SubmitKeys()...) }

// EndKeys is End, which has no default.
func (p Profile) EndKeys() []port.Key { return keysOr(p.End) }

// DeclineKeys is Decline with its default.
func (p Profile) DeclineKeys() []port.Key { return keysOr(p.Decline, port.KeyEsc) }

func keysOr(names []string, fallback ...port.Key) []port.Key {
	if len(names) == 0 {
		return fallback
	}
	keys := make([]port.Key, len(names))
	for n, name := range names {
		keys[n] = port.Key(name)
	}
	return keys
}
