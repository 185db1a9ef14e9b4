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
}

func (b *showing) Screens(context.Context, ...port.PaneID) (map[port.PaneID]port.Screen, error) {
	return map[port.PaneID]port.Screen{"p": b.screen}, nil
}

func (b *showing) ReportAgent(_ context.Context, _ port.PaneID, _ string, state port.AgentState) error {
	b.told = append(b.told, string(state))
	return nil
}

func (b *showing) AgentEnv(kind string) []string {
	if b.detects {
		return []string{"AGENT=" + kind}
	}
	return nil
}

// followed is a robot whose supervisor is this process.
func followed(t *testing.T, backend *showing) *follower {
	admin := t.TempDir()
	t.Setenv("XDG_CONFIG_HOME", admin)
	if err := os.WriteFile(filepath.Join(admin, "HEAD"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	self, _ := proc.Identify(os.Getpid())
	pane := AgentPane{Backend: backend, Pane: port.Pane{ID: "p"}, StateDir: agent.StateDir(filepath.Join(admin, "iw"))}
	err := pane.StateDir.Update(t.Context(), func(r *agent.Record) error {
		r.Begin(agent.Run{Pane: "p", Kind: "robot", Owner: self, Terminal: self, Started: time.Now(), Launched: true, Followed: true, State: port.Unknown})
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return &follower{AgentPane: pane, self: self, observer: &agent.Observer{Backend: backend, Kinds: kinds}}
}

// play takes a look at each screen. hook:STATE is a report.
func play(t *testing.T, f *follower, backend *showing, events string) (run agent.Run) {
	for event := range strings.FieldsSeq(events) {
		state, isReport := strings.CutPrefix(event, "hook:")
		if !isReport {
			backend.screen.Text = event
			run, _ = f.step(t.Context(), false)
			continue
		}
		err := f.StateDir.Update(t.Context(), func(r *agent.Record) error { return f.report(t.Context(), r.Of(f.self), port.AgentState(state)) })
		if err != nil {
			t.Fatal(err)
		}
	}
	return run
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
		{"robot> hook:blocked unheard-of", false, port.Blocked, "idle blocked blocked"},
		// A backend that detects keeps its own view, until hooks leave it with a wrong one.
		{"robot> Allow? robot>", true, port.Idle, ""},
		{"robot> hook:blocked robot>", true, port.Idle, "blocked idle"},
	} {
		backend := &showing{Backend: &projecttest.Backend{}, detects: c.detects}
		run := play(t, followed(t, backend), backend, c.events)
		if run.State != c.state || strings.Join(backend.told, " ") != c.told {
			t.Errorf("%s: it is %s, and the backend was told %q", c.events, run.State, backend.told)
		}
	}
}

func TestAFinishedTurnIsSeenOnceItsPaneIsWatched(t *testing.T) {
	backend := &showing{Backend: &projecttest.Backend{}}
	f := followed(t, backend)
	unseen := func() bool {
		record, _ := f.StateDir.Read()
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
	site := agent.StateDir(t.TempDir())
	settings := profile.Settings{Plugin: "code", PluginVariable: "ROBOT_SETTINGS"}
	t.Setenv("ROBOT_SETTINGS", `{"model": "m", "plugin": ["theirs"]}`)
	env, err := pluginEnv(site, settings)
	if want := `ROBOT_SETTINGS={"model":"m","plugin":["theirs","file://` + string(site) + `/agent-plugin.js"]}`; err != nil || env[0] != want {
		t.Errorf("got %q, %v", env, err)
	}
	t.Setenv("ROBOT_SETTINGS", "// not JSON")
	if env, err := pluginEnv(site, settings); err == nil || env != nil {
		t.Errorf("settings that iw cannot read became %q", env)
	}
}
