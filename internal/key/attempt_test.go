package key

import "testing"

func TestParseAttempt(t *testing.T) {
	agents := []string{"claude", "codex", "my bot"}
	for raw, want := range map[string]string{
		"SHOP-12-claude":     "SHOP-12-claude",
		" shop-12-codex-2 ":  "SHOP-12-codex-2", //nolint:gocritic // as pasted
		"12-codex":           "IW-12-codex",
		"#12-my-bot-10":      "IW-12-my-bot-10",
		"SHOP-12":            "",
		"SHOP-12-claude-fix": "",
		"SHOP-12-fix-claude": "",
		"SHOP-12-claudette":  "",
		"SHOP-12-gemini":     "",
		"-claude":            "",
	} {
		if got := ParseAttempt(raw, "IW", agents); got != want {
			t.Errorf("%q: got %q, want %q", raw, got, want)
		}
	}
}
