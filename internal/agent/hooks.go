package agent

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/iterative-works/iw/port"
)

// hook reports a state at one of an agent's events.
type hook struct {
	event, matcher string
	state          port.AgentState
}

// hooksOf leaves out a session's start after compaction, which comes in the
// middle of a turn, and its end after /clear, which the agent outlives.
func hooksOf(kind string) []hook {
	switch kind {
	case "claude":
		return []hook{
			{"SessionStart", "startup|resume|clear", port.Idle},
			{"UserPromptSubmit", "", port.Working},
			{"PermissionRequest", "", port.Blocked},
			{"PostToolUse", "", port.Working},
			{"PostToolUseFailure", "", port.Working},
			{"Notification", "permission_prompt|elicitation_dialog", port.Blocked},
			{"Notification", "idle_prompt", port.Idle},
			{"Stop", "", port.Idle},
			{"SessionEnd", "logout|prompt_input_exit", port.Exited},
		}
	case "codex":
		return []hook{
			{"SessionStart", "startup|resume|clear", port.Idle},
			{"UserPromptSubmit", "", port.Working},
			{"PermissionRequest", "", port.Blocked},
			{"PostToolUse", "", port.Working},
			{"Interrupt", "", port.Idle},
			{"Stop", "", port.Idle},
		}
	case "gemini":
		return []hook{
			{"SessionStart", "", port.Idle},
			{"BeforeAgent", "", port.Working},
			{"Notification", "", port.Blocked},
			{"AfterTool", "", port.Working},
			{"AfterAgent", "", port.Idle},
			{"SessionEnd", "exit", port.Exited},
		}
	}
	return nil
}

func reportCommand(kind string, state port.AgentState) string {
	return "iw agent report " + string(state) + " --kind " + kind
}

// group is the hook in the form that claude, codex and gemini share.
func (h hook) group(kind string) string {
	var matcher string
	if h.matcher != "" {
		matcher = fmt.Sprintf(`"matcher":%q,`, h.matcher)
	}
	return fmt.Sprintf(`{%s"hooks":[{"type":"command","command":%q}]}`, matcher, reportCommand(kind, h.state))
}

// withHooks adds to the settings those of the kind's hooks that they lack.
func withHooks(d document, kind string) (document, error) {
	for _, h := range hooksOf(kind) {
		events, found := d.member(d.root(), "hooks")
		if !found {
			d = d.add(d.root(), "hooks", "{}")
			events, _ = d.member(d.root(), "hooks")
		}
		if !d.value(events).IsObject() {
			return d, errors.New(`"hooks" is not an object`)
		}
		groups, found := d.member(events, h.event)
		switch {
		case !found:
			d = d.add(events, h.event, "["+h.group(kind)+"]")
		case !d.value(groups).IsArray():
			return d, fmt.Errorf(`"hooks.%s" is not an array`, h.event)
		case !slices.ContainsFunc(d.value(groups).Get("#.hooks.#.command|@flatten").Array(), func(command gjson.Result) bool {
			return command.Str == reportCommand(kind, h.state)
		}):
			d = d.add(groups, "", h.group(kind))
		}
	}
	return d, nil
}

// withoutHooks takes out the kind's hooks, and whatever they alone filled.
func withoutHooks(d document, kind string) document {
	ours := func(handler gjson.Result) bool {
		words := strings.Split(handler.Get("command").Str, " ")
		return len(words) > 3 && handler.Get("command").Str == reportCommand(kind, port.AgentState(words[3]))
	}
	// The way to a handler: "hooks", an event, a group, "hooks", an index.
	keys := []string{"hooks", "", "", "hooks", ""}
	// prune removes the first of iw's handlers below parent. With whole, the caller
	// is to remove parent itself, since nothing else of use is in it.
	var prune func(parent node, depth int) (edited document, found, whole bool)
	prune = func(parent node, depth int) (document, bool, bool) {
		if depth == len(keys) {
			return d, ours(d.value(parent)), true
		}
		children := d.children(parent)
		for n, child := range children {
			if keys[depth] != "" && child.key != keys[depth] {
				continue
			}
			edited, found, whole := prune(child, depth+1)
			if !found {
				continue
			}
			if !whole {
				return edited, true, false
			}
			const group = 3 // the depth of a group, which goes when its handlers do
			return d.remove(parent, n), true, depth == group || depth > 0 && len(children) == 1
		}
		return d, false, false
	}
	for found := true; found; {
		d, found, _ = prune(d.root(), 0)
	}
	return d
}
