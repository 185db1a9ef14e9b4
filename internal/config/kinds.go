package config

import (
	"regexp"
	"slices"
	"strings"

	"github.com/iterative-works/iw/internal/agent/profile"
	"github.com/iterative-works/iw/port"
)

// kindRules are the keys that override the profile of a kind of agent. A project may not set them, because
// they decide which choice of a menu approves a request.
func kindRules() []rule {
	type p = profile.Profile
	return []rule{
		kindList("flags", oneLine, func(p *p, v []string) { p.Flags, p.NoDaemon = v, "" }),
		kindValue("prompt", command, func(p *p, v string) { p.Prompt = v }),
		kindValue("resume", command, func(p *p, v string) { p.Resume = v }),
		kindValue("resumeLast", command, func(p *p, v string) { p.ResumeLast = v }),
		kindValue("addDir", flagName, func(p *p, v string) { p.AddDir = v }),
		kindList("keys.submit", keyName, func(p *p, v []string) { p.Submit = v }),
		kindList("keys.queue", keyName, func(p *p, v []string) { p.Queue = v }),
		kindList("keys.end", keyName, func(p *p, v []string) { p.End = v }),
		kindList("keys.decline", keyName, func(p *p, v []string) { p.Decline = v }),
		kindValue("newlineAfterCommand", boolean, func(p *p, v bool) { p.NewlineAfterCommand = v }),
		kindList("screen.input", pattern, func(p *p, v []string) { p.Screen.Input = v }),
		kindList("screen.pasted", pattern, func(p *p, v []string) { p.Screen.Pasted = v }),
		kindList("screen.hint", pattern, func(p *p, v []string) { p.Screen.Hint = v }),
		kindList("screen.question", pattern, func(p *p, v []string) { p.Screen.Question = v }),
		kindList("screen.working", pattern, func(p *p, v []string) { p.Screen.Working = v }),
		kindList("screen.failed", pattern, func(p *p, v []string) { p.Screen.Failed = v }),
		kindList("screen.retrying", pattern, func(p *p, v []string) { p.Screen.Retrying = v }),
		kindList("screen.restarting", pattern, func(p *p, v []string) { p.Screen.Restarting = v }),
		kindList("screen.entry", pattern, func(p *p, v []string) { p.Screen.Entry = v }),
		kindList("screen.workingTitle", pattern, func(p *p, v []string) { p.Screen.WorkingTitle = v }),
		kindList("screen.questionTitle", pattern, func(p *p, v []string) { p.Screen.QuestionTitle = v }),
		kindList("screen.restingTitle", pattern, func(p *p, v []string) { p.Screen.RestingTitle = v }),
		kindList("screen.asked", pattern, func(p *p, v []string) { p.Screen.Asked = v }),
		kindList("screen.cut", pattern, func(p *p, v []string) { p.Screen.Cut = v }),
		kindList("screen.typed", pattern, func(p *p, v []string) { p.Screen.Typed = v }),
		kindList("screen.trust", pattern, func(p *p, v []string) { p.Screen.Trust = v }),
		kindList("screen.confirm", pattern, func(p *p, v []string) { p.Screen.Confirm = v }),
		kindList("screen.yes", pattern, func(p *p, v []string) { p.Screen.Yes = v }),
		kindList("screen.no", pattern, func(p *p, v []string) { p.Screen.No = v }),
		kindList("transcript.files", oneLine, func(p *p, v []string) { p.Transcript.Files = v }),
		kindList("transcript.folder", oneLine, func(p *p, v []string) { p.Transcript.Folder = v }),
		kindList("transcript.session", oneLine, func(p *p, v []string) { p.Transcript.Session = v }),
		kindList("transcript.child", oneLine, func(p *p, v []string) { p.Transcript.Child = v }),
		kindList("transcript.begins", oneLine, func(p *p, v []string) { p.Transcript.Begins = v }),
		kindList("transcript.continues", oneLine, func(p *p, v []string) { p.Transcript.Continues = v }),
		kindList("transcript.ends", oneLine, func(p *p, v []string) { p.Transcript.Ends, p.Transcript.EndIsFinal = v, false }),
		kindList("transcript.failed", oneLine, func(p *p, v []string) { p.Transcript.Failed = v }),
		kindList("transcript.stopped", oneLine, func(p *p, v []string) { p.Transcript.Stopped = v }),
		kindList("transcript.answer", oneLine, func(p *p, v []string) { p.Transcript.Answer = v }),
		kindList("transcript.inputTokens", oneLine, func(p *p, v []string) { p.Transcript.Usage.Input, p.Transcript.Usage.Marker = v, "" }),
		kindList("transcript.outputTokens", oneLine, func(p *p, v []string) { p.Transcript.Usage.Output = v }),
		kindValue("hooks.file", oneLine, func(p *p, v string) { p.Settings.File = v }),
		kindList("hooks.events", hookEvent, func(p *p, v []string) { p.Settings.Hooks = hooksOf(v) }),
	}
}

func kindValue[T any](key string, parse check[T], set func(*profile.Profile, T)) rule {
	return rule{"kinds.NAME." + key, userOnly, one(parse, kindField(set))}
}

func kindList(key string, parse check[string], set func(*profile.Profile, []string)) rule {
	return rule{"kinds.NAME." + key, userOnly, manyNamed(parse, kindField(set))}
}

func kindField[T any](set func(*profile.Profile, T)) func(c *Config, kind string, v T) {
	return func(c *Config, kind string, v T) {
		changed := c.Kinds.Of(kind)
		set(&changed, v)
		if c.Kinds == nil {
			c.Kinds = profile.Catalog{}
		}
		c.Kinds[kind] = changed
	}
}

func pattern(text string) (string, *problem) {
	if _, err := regexp.Compile(text); err != nil {
		return "", &problem{"is not a regular expression: " + err.Error(), `Use Go's syntax, between """ so that backslashes stay`}
	}
	return text, nil
}

// flagName also takes the empty text, which stands for no flag.
func flagName(text string) (string, *problem) {
	if text != "" && (!strings.HasPrefix(text, "--") || !madeOf(text, "-_")) {
		return "", &problem{"is not a long flag", `Write its name alone, such as "--add-dir"`}
	}
	return text, nil
}

func keyName(text string) (string, *problem) {
	if !port.Key(text).Valid() {
		return "", &problem{"is not a key", "Use " + port.KeyNames}
	}
	return text, nil
}

// hookEvent checks the form EVENT STATE [MATCHER].
func hookEvent(text string) (string, *problem) {
	states := []port.AgentState{port.Working, port.Blocked, port.Idle, port.Exited}
	words := strings.Fields(text)
	if len(words) < 2 || !validName(words[0]) || !slices.Contains(states, port.AgentState(words[1])) {
		return "", &problem{"is not an event and a state", `Write "Stop idle", or with a matcher "Notification blocked permission_prompt"`}
	}
	return oneLine(text)
}

func hooksOf(events []string) []profile.Hook {
	var hooks []profile.Hook
	for _, event := range events {
		words := strings.Fields(event)
		hooks = append(hooks, profile.Hook{Event: words[0], State: port.AgentState(words[1]), Matcher: strings.Join(words[2:], " ")})
	}
	return hooks
}
