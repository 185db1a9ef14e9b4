package agent

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/iterative-works/iw/internal/agent/profile"
	"github.com/iterative-works/iw/port"
)

func reportCommand(kind string, state port.AgentState) string {
	return "iw agent report " + string(state) + " --kind " + kind
}

// hookGroup is the hook in the form that claude, codex and gemini share.
func hookGroup(kind string, h profile.Hook) string {
	var matcher string
	if h.Matcher != "" {
		matcher = fmt.Sprintf(`"matcher":%q,`, h.Matcher)
	}
	return fmt.Sprintf(`{%s"hooks":[{"type":"command","command":%q}]}`, matcher, reportCommand(kind, h.State))
}

// withHooks adds to the settings those of the kind's hooks that they lack.
func withHooks(d document, kind string, hooks []profile.Hook) (document, error) {
	for _, h := range hooks {
		events, found := d.member(d.root(), "hooks")
		if !found {
			d = d.add(d.root(), "hooks", "{}")
			events, _ = d.member(d.root(), "hooks")
		}
		if !d.value(events).IsObject() {
			return d, errors.New(`"hooks" is not an object`)
		}
		groups, found := d.member(events, h.Event)
		switch {
		case !found:
			d = d.add(events, h.Event, "["+hookGroup(kind, h)+"]")
		case !d.value(groups).IsArray():
			return d, fmt.Errorf(`"hooks.%s" is not an array`, h.Event)
		case !slices.ContainsFunc(d.value(groups).Get("#.hooks.#.command|@flatten").Array(), func(command gjson.Result) bool {
			return command.Str == reportCommand(kind, h.State)
		}):
			d = d.add(groups, "", hookGroup(kind, h))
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
			return d.remove(parent, n), true, depth == group || (depth > 0 && len(children) == 1)
		}
		return d, false, false
	}
	for found := true; found; {
		d, found, _ = prune(d.root(), 0)
	}
	return d
}
