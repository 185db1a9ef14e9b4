package supervise

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/iterative-works/iw/internal/agent"
	"github.com/iterative-works/iw/internal/agent/profile"
	"github.com/iterative-works/iw/internal/agent/screen"
	"github.com/iterative-works/iw/internal/event"
	"github.com/iterative-works/iw/internal/notify"
	"github.com/iterative-works/iw/internal/op/optest"
	"github.com/iterative-works/iw/internal/proc"
	"github.com/iterative-works/iw/internal/project/projecttest"
	"github.com/iterative-works/iw/port"
)

var kinds = profile.Catalog{"robot": {Screen: screen.Rules{
	Input: []string{`^robot>(?P<text>.*)`}, Working: []string{`^thinking`}, Question: []string{`^(?P<text>Allow.*)`},
}}}

// showing is a backend with one screen, which keeps what it is told.
type showing struct {
	*projecttest.Backend
	port.Agents
	screen  port.Screen
	detects bool
	told    []string
	// meanwhile runs once, during the next look.
	meanwhile func()
}

func (b *showing) Screens(context.Context, ...port.PaneID) (map[port.PaneID]port.Screen, error) {
	if run := b.meanwhile; run != nil {
		b.meanwhile = nil
		run()
	}
	return map[port.PaneID]port.Screen{"p": b.screen}, nil
}

func (b *showing) ReportAgent(_ context.Context, _ port.PaneID, _ string, state port.AgentState) error {
	b.told = append(b.told, string(state))
	return nil
}

func (*showing) ReleaseAgent(context.Context, port.PaneID, string) error { return nil }

func (b *showing) AgentEnv(kind string) []string {
	if b.detects {
		return []string{"AGENT=" + kind}
	}
	return nil
}

// followed is a robot whose supervisor is this process.
func followed(t *testing.T, backend *showing, user *optest.User) *follower {
	admin := t.TempDir()
	t.Setenv("XDG_CONFIG_HOME", admin)
	if err := os.WriteFile(filepath.Join(admin, "HEAD"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	self, _ := proc.Identify(os.Getpid())
	pane := agentPane{backend: backend, pane: port.Pane{ID: "p"}, stateDir: agent.StateDir(filepath.Join(admin, "iw"))}
	run := agent.Run{Pane: "p", Kind: "robot", Owner: self, Terminal: self, State: agent.State{Started: time.Now(), Launched: true, Current: port.Unknown}}
	if err := pane.stateDir.Add(t.Context(), run); err != nil {
		t.Fatal(err)
	}
	return newFollower(pane, run, kinds, "A-1", user.Caller().Emit)
}

// play takes a look at each screen. hook:STATE is a report, answer is one by iw, and
// quit, crash and reboot end the agent.
func play(t *testing.T, f *follower, backend *showing, words string) {
	for word := range strings.FieldsSeq(words) {
		var err error
		switch state, isReport := strings.CutPrefix(word, "hook:"); {
		case isReport:
			_, err = f.report(t.Context(), "", port.AgentState(state), 0)
		case word == "answer":
			_, err = f.stateDir.Note(t.Context(), f.self, agent.Answered{})
		case word == "quit" || word == "crash" || word == "reboot":
			f.end(t.Context(), word == "reboot", word != "quit")
		default:
			backend.screen.Text = word
			record, _ := f.stateDir.Read()
			f.look(t.Context(), record, false)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
}

func TestEachQuestionAndEachEndOfATurnIsToldOnce(t *testing.T) {
	for words, want := range map[string]string{
		"robot> robot>": "",
		"robot> thinking thinking robot> robot> thinking robot> quit": "ended ended",
		"thinking Allow? Allow? answer Allow? thinking robot>":        "Allow? ended",
		"thinking Allow? thinking Allow? answer robot>":               "Allow? by-hand Allow? ended",
		"thinking Allow? answer Allow-more? robot>":                   "Allow? Allow-more? by-hand ended",
		"thinking Allow? crash":                                       "Allow? interrupted",
		"thinking reboot":                                             "", // the next supervisor tells
		"hook:working hook:idle lines lines":                          "ended",
	} {
		backend, user := &showing{Backend: &projecttest.Backend{}}, &optest.User{}
		play(t, followed(t, backend, user), backend, words)
		var got []string
		for _, e := range optest.Events[event.Event](user) {
			switch e := e.(type) {
			case event.Asked:
				got = append(got, e.Question)
			case event.Answered:
				got = append(got, "by-hand")
			case event.TurnEnded:
				got = append(got, map[bool]string{false: "ended", true: "interrupted"}[e.Interrupted])
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %q, want %q", words, got, want)
		}
	}
}

func TestTheUserIsToldOnceOfWhatNeedsThem(t *testing.T) {
	for words, want := range map[string]string{
		"robot> quit":                 "",
		"robot> crash":                "exited",
		"thinking robot> robot> quit": "finished",
		"thinking Allow? Allow? answer thinking robot>": "blocked finished",
		"thinking quit":               "exited",
		"thinking crash":              "exited",
		"thinking reboot":             "",
		"hook:working hook:idle quit": "finished",
	} {
		backend, user := &showing{Backend: &projecttest.Backend{}}, &optest.User{}
		play(t, followed(t, backend, user), backend, words)
		var got []string
		for _, e := range optest.Events[event.Event](user) {
			if notice, needed := notify.Of(e); needed {
				got = append(got, string(notice.Kind))
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %q, want %q", words, got, want)
		}
	}
}

func TestAnEndThatAnotherCommandSeesAtTheSameTimeIsToldOnce(t *testing.T) {
	backend, user := &showing{Backend: &projecttest.Backend{}}, &optest.User{}
	f := followed(t, backend, user)
	play(t, f, backend, "thinking")
	other := newFollower(f.agentPane, f.run, kinds, "A-1", func(event.Event) {})
	backend.meanwhile = func() { play(t, other, backend, "robot>") }
	play(t, f, backend, "robot> robot>")
	if ends := optest.Events[event.TurnEnded](user); len(ends) != 1 {
		t.Errorf("got %+v", ends)
	}
}

func TestFollowing(t *testing.T) {
	for _, c := range []struct {
		events  string
		detects bool
		state   port.AgentState
		told    string
	}{
		{"loading", false, port.Unknown, ""},
		{"robot> robot> thinking Allow? robot>", false, port.Idle, "idle working blocked idle"},
		{"robot> unheard-of", false, port.Unknown, "idle unknown"},
		{"robot> hook:idle unheard-of", false, port.Unknown, "idle idle unknown"},
		{"robot> hook:working unheard-of", false, port.Working, "idle working working"},
		// A backend that detects keeps its own view, until hooks leave it with a wrong one.
		{"robot> Allow? robot>", true, port.Idle, ""},
		{"robot> hook:blocked robot>", true, port.Idle, "blocked idle"},
	} {
		backend := &showing{Backend: &projecttest.Backend{}, detects: c.detects}
		f := followed(t, backend, &optest.User{})
		play(t, f, backend, c.events)
		if f.run.Current != c.state || strings.Join(backend.told, " ") != c.told {
			t.Errorf("%s: it is %s, and the backend was told %q", c.events, f.run.Current, backend.told)
		}
	}
}

func TestAFinishedTurnIsSeenOnceItsPaneIsWatched(t *testing.T) {
	backend := &showing{Backend: &projecttest.Backend{}}
	f := followed(t, backend, &optest.User{})
	unseen := func() bool {
		record, _ := f.stateDir.Read()
		return record.Views([]port.Pane{{ID: "p"}}, nil, agent.Host())[0].Unseen
	}
	for _, c := range []struct {
		events          string
		watched, unseen bool
	}{{"robot>", false, false}, {"thinking robot>", false, true}, {"robot>", true, false}, {"robot>", false, false}} {
		backend.screen.Watched = c.watched
		play(t, f, backend, c.events)
		if unseen() != c.unseen {
			t.Fatalf("after %+v, unseen is %v", c, unseen())
		}
	}
}

func TestThePluginJoinsTheUsersOwnSettings(t *testing.T) {
	stateDir := agent.StateDir(t.TempDir())
	settings := profile.Settings{Plugin: "code", PluginVariable: "ROBOT_SETTINGS"}
	t.Setenv("ROBOT_SETTINGS", `{"model": "m", "plugin": ["theirs"]}`)
	env, err := pluginEnv(stateDir, settings)
	if want := `ROBOT_SETTINGS={"model":"m","plugin":["theirs","file://` + string(stateDir) + `/agent-plugin"]}`; err != nil || env[0] != want {
		t.Errorf("got %q, %v", env, err)
	}
	t.Setenv("ROBOT_SETTINGS", "// not JSON")
	if env, err := pluginEnv(stateDir, settings); err == nil || env != nil {
		t.Errorf("settings that iw cannot read became %q", env)
	}
}
