package config

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/port"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("\n got %+v\nwant %+v", got, want)
	}
}

// checkout makes $HOME/src/shop, with each file that is not empty.
func checkout(t *testing.T, user, project string) (root string) {
	t.Helper()
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("XDG_CONFIG_HOME", "")
	root = filepath.Join(home, "src/shop")
	for path, text := range map[string]string{filepath.Join(home, ".config/iw/config.conf"): user, filepath.Join(root, ProjectFile): project} {
		must(t, os.MkdirAll(filepath.Dir(path), 0o700))
		if text != "" {
			must(t, os.WriteFile(path, []byte(text), 0o600))
		}
	}
	return root
}

func load(t *testing.T, user, project string) *Effective {
	t.Helper()
	loaded, err := Load(checkout(t, user, project))
	must(t, err)
	return loaded
}

func everyKey(t *testing.T) string {
	t.Helper()
	data, err := os.ReadFile("testdata/every-key.conf")
	must(t, err)
	return string(data)
}

// sample is a file as the Scala tool's users have it.
func sample(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name))
	must(t, err)
	return string(data)
}

func TestEveryProjectKey(t *testing.T) {
	loaded := load(t, "", everyKey(t))
	want := Config{
		Project:  "atlas",
		Tracker:  Tracker{GitLab, "maps/atlas", "MAP", "GEO", "https://git.example.org"},
		Worktree: Worktree{"../trees/{key}", "work/{key}", "origin/trunk", []string{"secrets/*.key"}, []string{"tiles"}, 2},
		Ports:    []string{"api", "cache"},
		Hooks:    Hooks{[]string{"go mod download", `printf '%s\n' "$IW_PORT_API" >port`}, `./assist "$IW_PROMPT"`, []string{"make test"}, []string{"make stop"}, []string{"make deps"}, nil},
		Agent:    "planner",
		Agents:   map[string]Agent{"planner": {"gemini", "./plan", "./plan --again"}},
		Panes:    []Pane{{"api", "go run .", port.Tab, true}, {"tests", "make watch", port.Down, false}},
		Trash:    Trash{36 * time.Hour, []string{"vendor"}},
		Run:      Run{Jobs: 3, Rounds: 5, Timeout: 2 * time.Hour},
	}
	want.SyncByMerge = true
	equal(t, loaded.withConsent, want)
	want.Hooks, want.Agents, want.Panes, want.Trash = Hooks{}, nil, nil, Trash{Keep: 14 * 24 * time.Hour}
	want.Worktree.Spares = 0
	equal(t, loaded.Config, want)
	equal(t, loaded.Warnings, nil)
}

func TestFullSample(t *testing.T) {
	loaded := load(t, "", sample(t, "full.conf"))
	equal(t, loaded.withConsent.Hooks.Setup[1], `sed -i "s/^PORT=.*/PORT=$IW_PORT_WEB/" .env`)
	equal(t, loaded.Warnings, nil)
}

func TestFilesOfTheScalaTool(t *testing.T) {
	for name, want := range map[string]Config{
		"bare-name.conf": {Project: "my.site v2", Tracker: Tracker{Type: Linear, Team: "WEB"}},
		"dotted.conf":    {Project: "billing", Tracker: Tracker{GitLab, "acme/platform/billing", "BILL", "", "https://git.example.com"}, BuiltinCleanup: true},
		"github.conf":    {Project: "shop", Tracker: Tracker{Type: GitHub, Repository: "acme/shop", TeamPrefix: "SHOP"}, BuiltinCleanup: true},
	} {
		loaded := load(t, "", sample(t, name))
		want.Worktree, want.Trash = Worktree{Path: "../{project}-{key}", Branch: "{key}"}, Trash{Keep: 14 * 24 * time.Hour}
		want.Run = Run{Jobs: 3, Rounds: 5, Timeout: 2 * time.Hour}
		equal(t, loaded, &Effective{Config: want, withConsent: want, Files: loaded.Files})
		equal(t, len(loaded.Files), 1)
	}
}

func TestEncodingsAndLineEnds(t *testing.T) {
	clean := everyKey(t) + "hooks.action = \"\"\"žluť\necho\n\"\"\"\n"
	want := load(t, "", clean)
	crlf := strings.ReplaceAll(clean, "\n", "\r\n")
	texts := []string{crlf, "\uFEFF" + clean, strings.ReplaceAll(clean, "\n", "\r")}
	for _, order := range []unicode.Endianness{unicode.LittleEndian, unicode.BigEndian} {
		text, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(crlf)
		must(t, err)
		texts = append(texts, text)
	}
	for _, text := range texts {
		got := load(t, "", text)
		equal(t, got.withConsent, want.withConsent)
		equal(t, got.Guarded, want.Guarded)
	}
}

func TestProjectOverUser(t *testing.T) {
	loaded := load(t, `backend = herdr, notify = yes, agent = codex, ports = web, worktree.base = main
		hooks { setup = mine, cleanup = tidy }
		panes { a { run = a, auto = on }, b.run = b }`,
		`backend = tmux, notify = [], agent = null, trash.discard = []
		hooks.setup = [theirs, ""]
		panes { c.run = c, a.split = tab, b = null }`)
	c := loaded.withConsent
	equal(t, []any{c.Backend, c.Notify, c.Agent, c.Worktree.Base}, []any{"herdr", true, "", "main"})
	equal(t, c.Ports, []string{"web"})
	equal(t, c.Hooks, Hooks{Setup: []string{"theirs"}, Cleanup: []string{"tidy"}})
	equal(t, c.Panes, []Pane{{"a", "a", port.Tab, true}, {"c", "c", port.Right, false}})
	equal(t, c.Trash.Discard, []string{})
	equal(t, loaded.Hooks.Setup, []string{"mine"})
	equal(t, loaded.Panes, []Pane{{"a", "a", port.Right, true}, {"b", "b", port.Right, false}})
	equal(t, len(loaded.Warnings), 2)
}

func TestWithoutRepositoryOrHome(t *testing.T) {
	t.Chdir(checkout(t, "agent = codex", "agent = gemini"))
	loaded, err := Load("")
	must(t, err)
	equal(t, loaded.withConsent.Agent, "codex")
	t.Setenv("HOME", "")
	loaded, err = Load("")
	must(t, err)
	equal(t, loaded.Files, nil)
}

func TestBadValues(t *testing.T) {
	for text, cause := range map[string]string{
		`include "x"`:                     "include is not supported",
		`hooks = "npm ci"`:                "hooks must be an object, not text",
		`panes.dev = "npm start"`:         "panes.dev must be an object",
		`agents = [a]`:                    "agents must be an object, not a list",
		`hooks.action = [a]`:              "must be a single value",
		`hooks.setup { a = b }`:           "must be a list",
		`hooks.setup = [[a]]`:             "each item of hooks.setup must be text",
		`hooks.setup = "a\u0000"`:         "NUL",
		`cleanup.builtin = maybe`:         "neither true nor false",
		`project.name = "../x"`:           "is a path",
		`project.name = ".."`:             "is a path",
		`project.name = "a\u001b[2J"`:     `"a\x1b[2J" has a control character`,
		`tracker.type = trello`:           "unknown tracker type",
		`worktree.spares = -1`:            "not a number of spares",
		`forge.type = linear`:             "unknown forge type",
		`tracker.repository = shop`:       "owner/repo",
		`tracker.repository = "a/../b"`:   "owner/repo",
		`tracker.teamPrefix = "A-B"`:      "cannot start an issue key",
		`tracker.baseUrl = example.com`:   "http://",
		`worktree.path = "../{issue}"`:    "unknown placeholder",
		`worktree.path = "../{project}"`:  "has no {key}",
		`worktree.path = "{key}/../x"`:    "has no {key}",
		`worktree.path = "$HOME/{key}"`:   "only a shell expands",
		`worktree.path = "../${key}"`:     "has a $",
		`worktree.branch = "a b/{key}"`:   "valid branch name",
		`worktree.branch = "-{key}"`:      "valid branch name",
		`worktree.base = "--upload-pack"`: "not a branch",
		`ports = [3000]`:                  "not a port name",
		`ports = "web, db"`:               "not a port name",
		`ports = [my-web, MY_web]`:        "would both be IW_PORT_MY_WEB",
		`panes { "a b".run = x }`:         "bad name",
		`agents { "-x".run = x }`:         "bad name",
		`agent = "claude --yes"`:          "not a name",
		`panes.a.split = left`:            "not a place",
		`trash.keep = 14`:                 "has no unit",
		`trash.keep = -1d`:                "not a duration",
		`trash.keep = 1 month`:            "not a duration",
		`trash.keep = 9999999d`:           "too long",
		`trash.discard = ["../x"]`:        "not a folder inside",
		`trash.discard = ["."]`:           "not a folder inside",
	} {
		root := checkout(t, "", "# first\n"+text)
		_, err := Load(root)
		if e := fault.From(err); !fault.Is(err, codeInvalid) || e.Hint == "" ||
			!strings.HasPrefix(e.Message, filepath.Join(root, ProjectFile)+":2: ") || !strings.Contains(e.Message, cause) {
			t.Errorf("%s: got %v, want %q", text, err, cause)
		}
	}
}

func TestOtherThingsInTheFilesPlace(t *testing.T) {
	for name, c := range map[string]struct {
		make  func(path string) error
		cause string
	}{
		"FIFO":   {func(p string) error { return syscall.Mkfifo(p, 0o600) }, "not a regular file"},
		"folder": {func(p string) error { return os.Mkdir(p, 0o700) }, "not a regular file"},
		"link":   {func(p string) error { return os.Symlink("gone", p) }, "does not exist"},
		"large":  {func(p string) error { return os.WriteFile(p, []byte(strings.Repeat("#", maxSize+1)), 0o600) }, "larger than 1 MB"},
	} {
		root := checkout(t, "", "")
		must(t, c.make(filepath.Join(root, ProjectFile)))
		if _, err := Load(root); !fault.Is(err, codeInvalid) || !strings.Contains(err.Error(), c.cause) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestDurations(t *testing.T) {
	for text, want := range map[string]time.Duration{
		"0": 0, "500ms": time.Second / 2, "1 second": time.Second, "90m": 90 * time.Minute,
		"1.5 hours": 90 * time.Minute, "1 day": 24 * time.Hour, "2w": 14 * 24 * time.Hour,
	} {
		equal(t, load(t, "trash.keep = "+text, "").Trash.Keep, want)
	}
}

func TestNearMisses(t *testing.T) {
	for text, meant := range map[string]string{
		"hook.setup = x":          "hooks",
		"hooks.setpu = x":         "hooks.setup",
		"tracker.team_prefix = X": "tracker.teamPrefix",
		"panes.dev.Run = x":       "panes.dev.run",
		"setup = x":               "hooks.setup",
		`"hooks.setup" = x`:       "hooks.setup",
		"worktree.ports = [a]":    "ports at the top level",
		"version = latest":        "",
		"dashboard.port = 1":      "",
		"tracker.workflow = x":    "",
	} {
		warnings := load(t, "", text).Warnings
		if meant == "" {
			equal(t, warnings, nil)
		} else if len(warnings) != 1 || !strings.Contains(warnings[0], "config.conf:1: ") || !strings.HasSuffix(warnings[0], "did you mean "+meant+"?") {
			t.Errorf("%s: got %q, want %s", text, warnings, meant)
		}
	}
}
