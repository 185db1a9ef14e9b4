package agent

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/iterative-works/iw/internal/agent/profile"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/run"
)

func TestRemovalUndoesInstallationByteForByte(t *testing.T) {
	for _, kind := range []string{"claude", "codex", "gemini"} {
		for _, before := range []string{
			"{}\n",
			`{"z":1,"a":"a \u00e9 <&>"}`,
			"\ufeff{\r\n\t\"z\": [1.0, {}],\r\n\t\"hooks\": {\r\n\t\t\"Other\": []\r\n\t}\r\n}\r\n",
			`{"hooks": {"SessionStart": [{"hooks": [{"command": "iw agent report idle --kind mine"}]}, 7]}, "x": "hooks"}`,
		} {
			installed, err := editKind(kind, before, false)
			body := strings.TrimPrefix(installed, "\ufeff")
			if err != nil || !json.Valid([]byte(body)) {
				t.Fatalf("%s in %q: %v\n%s", kind, before, err, installed)
			}
			for _, h := range profile.Catalog(nil).Of(kind).Settings.Hooks {
				if !strings.Contains(gjson.Get(body, "hooks."+h.Event).Raw, reportCommand(kind, h.State)) {
					t.Errorf("%s lacks %+v:\n%s", kind, h, installed)
				}
			}
			if crlf := strings.Count(installed, "\r\n"); crlf > 0 && crlf != strings.Count(installed, "\n") {
				t.Errorf("mixed line ends: %q", installed)
			}
			if again, _ := editKind(kind, installed, false); again != installed {
				t.Errorf("a second installation gave:\n%s", again)
			}
			if removed, err := editKind(kind, installed, true); err != nil || removed != before {
				t.Errorf("%s: got back %q, want %q (%v)", kind, removed, before, err)
			}
		}
	}
}

func TestRemovalKeepsAHandlerThatSharesTheGroup(t *testing.T) {
	const settings = `{"hooks":{"Stop":[{"hooks":[%s{"command":"mine"}]}]}}`
	got, err := editKind("claude", fmt.Sprintf(settings, `{"command":"iw agent report idle --kind claude"},`), true)
	if err != nil || got != fmt.Sprintf(settings, "") {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestStrangeSettingsAreRefused(t *testing.T) {
	for _, text := range []string{"{", "[]", "{} {}", `{"hooks": []}`, `{"hooks": {"Stop": {}}}`, "{/* mine */}"} {
		if got, err := editKind("claude", text, false); err == nil {
			t.Errorf("%s became %s", text, got)
		}
	}
	if _, err := editKind("opencode", "// mine\n", true); err == nil {
		t.Error("somebody else's plugin would be deleted")
	}
}

func TestSettingsSavedSinceThePlanAreKept(t *testing.T) {
	const saved = `{"model": "mine"}`
	path := filepath.Join(t.TempDir(), "settings.json")
	kinds := profile.Catalog{"robot": {Settings: profile.Settings{File: path, Plugin: "// iw's\n"}}}
	change, err := PlanInstall(kinds, "robot", false)
	if err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(saved), 0o600); err != nil {
		t.Fatal(err)
	}
	err = change.Apply()
	if text, _ := os.ReadFile(path); !fault.Is(err, codeBadSettings) || string(text) != saved {
		t.Errorf("got %v, and the file has %q", err, text)
	}
}

func TestOpencodePluginReportsInOrder(t *testing.T) {
	if _, found := run.LookPath("node"); !found {
		t.Skip("node is not on PATH")
	}
	dir := t.TempDir()
	for name, text := range map[string]string{
		"iw": "#!/bin/sh\necho $3 >>states\n",
		"plugin.mjs": profile.Catalog(nil).Of("opencode").Settings.Plugin + `
const { event } = await server({ directory: "/" });
const status = (sessionID, type) => ({ type: "session.status", properties: { sessionID, status: { type } } });
for (const e of [
  status("main", "busy"), { type: "session.created", properties: { info: { id: "sub", parentID: "main" } } },
  status("sub", "idle"), { type: "permission.asked" }, { type: "file.edited" }, { type: "permission.replied" }, status("main", "idle"),
]) event({ event: e });`,
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	err := run.Cmd{Name: "node", Args: []string{"plugin.mjs"}, Dir: dir, Env: run.With(run.Environ(), "PATH="+dir+":"+os.Getenv("PATH"))}.Run(t.Context())
	if states, _ := os.ReadFile(filepath.Join(dir, "states")); err != nil || string(states) != "working\nblocked\nworking\nidle\n" {
		t.Errorf("%v:\n%s", err, states)
	}
}

func editKind(kind, text string, remove bool) (string, error) {
	return edit(kind, profile.Catalog(nil).Of(kind).Settings, text, remove)
}
