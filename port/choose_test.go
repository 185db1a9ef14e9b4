package port

import (
	"context"
	"slices"
	"testing"

	"github.com/iterative-works/iw/internal/fault"
)

func TestSelect(t *testing.T) {
	type env = map[string]string
	tests := []struct {
		name, flag, config string
		env                env
		// owner is the adapter whose pane the terminal is.
		owner string
		want  Choice
		asked []string
	}{
		{name: "nothing", owner: "c", want: Choice{"a", "the default"}},
		{name: "flag first", flag: "c", config: "b", env: env{"IW_BACKEND": "b", "IN_B": "1"}, want: Choice{"c", "--backend"}},
		{name: "then the variable", env: env{"IW_BACKEND": " C ", "IN_B": "1"}, want: Choice{"c", "IW_BACKEND"}},
		{name: "then the backend around iw", config: "a", env: env{"IN_B": "7"}, want: Choice{"b", "IN_B=7"}, asked: []string{"a", "c"}},
		{name: "then the config", config: "b", want: Choice{"b", "backend in your config"}},
		{name: "inherited", env: env{"IN_B": "1"}, owner: "a", want: Choice{"a", "this is a a pane, which only inherited IN_B"}, asked: []string{"a"}},
		{name: "inherited, with a config", config: "c", env: env{"IN_B": "1"}, owner: "a", want: Choice{"c", "backend in your config"}, asked: []string{"a"}},
		{name: "one inside another", env: env{"IN_B": "1", "IN_C": "1"}, owner: "c", want: Choice{"c", "IN_C=1"}, asked: []string{"a", "c", "a"}},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			var asked []string
			owns := func(name string) func(context.Context) bool {
				return func(context.Context) bool {
					asked = append(asked, name)
					return name == test.owner
				}
			}
			adapters := []Adapter{
				{Name: "a", OwnsTerminal: owns("a")},
				{Name: "b", InsideVariable: whenSet("IN_B")},
				{Name: "c", InsideVariable: whenSet("IN_C"), OwnsTerminal: owns("c")},
			}
			prefs := Preferences{Flag: test.flag, Config: test.config, Getenv: func(name string) string { return test.env[name] }}
			adapter, got, err := Select(t.Context(), prefs, adapters)
			if err != nil || got != test.want || adapter.Name != test.want.Name || !slices.Equal(asked, test.asked) {
				t.Errorf("got %s, %+v, %v, having asked %v; want %+v, having asked %v", adapter.Name, got, err, asked, test.want, test.asked)
			}
		})
	}
}

func whenSet(variable string) func(func(string) string) string {
	return func(getenv func(string) string) string {
		if getenv(variable) == "" {
			return ""
		}
		return variable
	}
}

func TestSelectListsTheBackendsWhenOneIsUnknown(t *testing.T) {
	prefs := Preferences{Flag: "screen", Getenv: func(string) string { return "" }}
	_, _, err := Select(t.Context(), prefs, []Adapter{{Name: "b"}, {Name: "a"}})
	got := fault.From(err)
	if got == nil || got.Code != codeUnknownBackend || got.Message != "Unknown backend 'screen' (from --backend)" || got.Hint != "Use one of: a, b" {
		t.Errorf("got %+v", got)
	}
}
