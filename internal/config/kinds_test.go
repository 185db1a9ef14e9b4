package config

import (
	"strings"
	"testing"

	"github.com/iterative-works/iw/port"
)

func TestKindsAreTheUsersAlone(t *testing.T) {
	const text = `kinds { codex.screen.yes = "^Sure", robot { flags = [-q], hooks.events = "Stop idle a|b" } }`
	user := &source{user: true}
	project := &source{}
	must(t, user.parse(text))
	must(t, project.parse(text))
	kinds := build(user.entries, nil).Kinds
	equal(t, kinds.Of("codex").Screen.Yes, []string{"^Sure"})
	equal(t, kinds.Of("codex").NoDaemon, "--no-daemon")
	equal(t, kinds.Of("robot").Settings.Hooks[0].State, port.Idle)
	equal(t, len(build(nil, project.entries).Kinds), 0)

	for bad, want := range map[string]string{
		`screen.input = "("`: "not a regular expression", "keys.queue = [shout]": "not a key", "hooks.events = Stop": "not an event",
	} {
		if err := (&source{user: true}).parse("kinds.robot." + bad); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", bad, err)
		}
	}
}

func TestAProjectCannotResetWhatOnlyTheUserMaySet(t *testing.T) {
	const user = `kinds.codex.screen.yes = "^Sure", hooks.notify = ring`
	for _, project := range []string{"kinds = null", "kinds.codex = null", "kinds.codex.screen = null", "hooks = null"} {
		loaded := load(t, user, project)
		equal(t, loaded.Kinds.Of("codex").Screen.Yes, []string{"^Sure"})
		equal(t, loaded.Hooks.Notify, []string{"ring"})
	}
}
