package ui

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"
)

func TestJSONIsSafeToShowAndKeepsItsValue(t *testing.T) {
	for _, text := range []string{"\x1b[2J", "\x7f", "\u009b2J", "\u0085", "a\u202eb", "\u2066\u2069", "\u061c\u200e\u200f", `\u009b`, "žluť <日本> 🙂"} {
		var out bytes.Buffer
		if err := (&Console{Out: &out}).Emit(map[string]string{text: text}); err != nil {
			t.Fatal(err)
		}
		var back map[string]string
		if err := json.Unmarshal(out.Bytes(), &back); err != nil || back[text] != text {
			t.Errorf("%q came back as %q: %v", text, back, err)
		}
		if Clean(out.String()) != out.String() || strings.Contains(text, "日本") && !strings.Contains(out.String(), text) {
			t.Errorf("%q is written as %q", text, out.String())
		}
	}
}
