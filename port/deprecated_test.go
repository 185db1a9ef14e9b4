package port

import (
	"strings"
	"testing"

	"github.com/iterative-works/iw/internal/fault"
)

func TestChoose(t *testing.T) {
	type env = map[string]string
	both := env{"HERDR_ENV": "1", "TMUX": "/tmp/s,1,0"}
	tests := []struct {
		name, flag, config string
		env                env
		// pane is InTmuxPane's answer, and asks whether it may be called.
		pane, asks   bool
		want, reason string
	}{
		{name: "nothing", want: "tmux", reason: "default"},
		{name: "flag first", flag: "tmux", config: "herdr", env: env{"IW_BACKEND": "herdr", "HERDR_ENV": "1"}, want: "tmux", reason: "--backend"},
		{name: "then the variable", env: env{"IW_BACKEND": " TMUX ", "HERDR_ENV": "1"}, want: "tmux", reason: "IW_BACKEND"},
		{name: "then herdr's pane", config: "tmux", env: env{"HERDR_ENV": "1"}, want: "herdr", reason: "HERDR_ENV"},
		{name: "then the config", config: "herdr", env: env{"TMUX": "/tmp/s,1,0"}, want: "herdr", reason: "config"},
		{name: "HERDR_ENV=0", env: env{"HERDR_ENV": "0"}, want: "tmux", reason: "default"},
		{name: "herdr inside tmux", env: both, asks: true, want: "herdr", reason: "HERDR_ENV"},
		{name: "tmux inside herdr", env: both, asks: true, pane: true, want: "tmux", reason: "inherited"},
		{name: "tmux inside herdr, with a config", config: "herdr", env: both, asks: true, pane: true, want: "herdr", reason: "config"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			asked := false
			got, err := Choose(Clues{
				Flag: test.flag, Config: test.config, Getenv: func(name string) string { return test.env[name] },
				InTmuxPane: func() bool { asked = true; return test.pane },
			}, []string{"tmux", "herdr"})
			if err != nil || got.Name != test.want || !strings.Contains(got.Reason, test.reason) || asked != test.asks {
				t.Errorf("got %+v, %v, asked %v; want %s for %q", got, err, asked, test.want, test.reason)
			}
		})
	}
}

func TestChooseNamesWhereAnUnknownBackendCameFrom(t *testing.T) {
	_, err := Choose(Clues{Config: "screen", Getenv: func(string) string { return "" }}, []string{"tmux", "herdr"})
	got := fault.From(err)
	if got == nil || got.Code != codeUnknownBackend || !strings.Contains(got.Message, "'screen' (from backend in your config)") || !strings.Contains(got.Hint, "tmux, herdr") {
		t.Errorf("got %+v", got)
	}
}
