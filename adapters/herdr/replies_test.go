package herdr

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/port"
)

// recorded is a reply of herdr 0.8.2.
func recorded(t *testing.T, name string) gjson.Result {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name+".json"))
	ok(t, err)
	return gjson.ParseBytes(data)
}

func appRef(key string) port.Ref {
	return port.Ref{Name: "app-" + key, Dir: "/home/dev/src/app-" + key, Repo: "/home/dev/src/app/.git"}
}

// joined is a snapshot with the lists of several replies.
func joined(t *testing.T, names ...string) snapshot {
	t.Helper()
	var fields []string
	for _, name := range names {
		recorded(t, name).Get("result").ForEach(func(key, value gjson.Result) bool {
			fields = append(fields, key.Raw+":"+value.Raw)
			return true
		})
	}
	return parseSnapshot(gjson.Parse("{" + strings.Join(fields, ",") + "}"))
}

func TestRecordedLabelToID(t *testing.T) {
	renamed := appRef("IW-2")
	renamed.Name = "whatever"
	tests := []struct {
		replies string
		ref     port.Ref
		want    string
		err     error
	}{
		{"workspace-list-empty", appRef("IW-1"), "", port.ErrNotFound},
		{"workspace-list-plain", appRef("IW-1"), "w1", nil},
		{"workspace-list-plain", appRef("IW-12"), "", port.ErrNotFound},
		{"workspace-list-plain", port.Ref{Name: "1"}, "", port.ErrNotFound},
		{"workspace-list-duplicate-labels", appRef("IW-1"), "", port.ErrAmbiguous},
		{"workspace-list-duplicate-labels pane-list", appRef("IW-1"), "w1", nil},
		{"workspace-list-duplicate-labels pane-list", appRef("IW-12"), "", port.ErrNotFound},
		{"workspace-list-duplicate-labels", renamed, "w3", nil},
	}
	for _, test := range tests {
		got, err := port.Resolve(joined(t, strings.Fields(test.replies)...).all, test.ref)
		if got.ID != test.want || !errors.Is(err, test.err) {
			t.Errorf("%s in %s: got %q, %v", test.ref.Name, test.replies, got.ID, err)
		}
	}
}

func TestRecordedSnapshot(t *testing.T) {
	s := parseSnapshot(recorded(t, "snapshot").Get("result.snapshot"))
	w, err := port.Resolve(s.all, appRef("IW-2"))
	ok(t, err)
	if len(s.all) != 6 || !slices.Equal(w.Panes, []port.Pane{{ID: "w3:p1", Dir: appRef("IW-2").Dir}}) {
		t.Errorf("got %+v", s.all)
	}
	free := s.parentFor(appRef("IW-9"))
	taken := s.parentFor(appRef("IW-12"))
	if free != "w2" || taken != "" {
		t.Errorf("the parents are %q and %q", free, taken)
	}
	parent := s.closedWith(s.all[1])
	child := s.closedWith(w)
	if !slices.Contains(parent, "app-IW-2") || child != nil {
		t.Errorf("closing takes along %q and %q", parent, child)
	}
}

func TestRecordedWorktrees(t *testing.T) {
	list := recorded(t, "worktree-list").Get("result")
	for key, want := range map[string]bool{"IW-1": false, "IW-2": false, "IW-12": true, "IW-99": false} {
		if got := hasNoWorkspaceIn(list, appRef(key).Dir); got != want {
			t.Errorf("%s has no workspace: %v", key, got)
		}
	}
	for name, want := range map[string]string{"workspace-create": "w1 app-IW-1 w1:p1", "worktree-open": "w3 app-IW-2 w3:p1"} {
		if w := created(recorded(t, name).Get("result"), port.Ref{}); fmt.Sprintf("%s %s %s", w.ID, w.Name, w.Panes[0].ID) != want {
			t.Errorf("%s: got %+v", name, w)
		}
	}
}

func TestRecordedAgents(t *testing.T) {
	working := parsePane(recorded(t, "agent-list").Get("result.agents.0"), map[string]uint64{"w8:p1": 1})
	done := parsePane(recorded(t, "agent-wait").Get("result.agent"), nil)
	shell := parsePane(recorded(t, "pane-current").Get("result.pane"), nil)
	if *working.Agent != (port.Agent{Kind: "claude", State: port.Working, Seq: 1}) || done.Agent.State != port.Idle || shell.Agent != nil {
		t.Errorf("got %+v, %+v and %+v", working.Agent, done.Agent, shell.Agent)
	}
}

func TestRecordedStatus(t *testing.T) {
	running := recorded(t, "status").Raw
	onServer := func(protocol string) string {
		at := strings.LastIndex(running, "20")
		return running[:at] + protocol + running[at+2:]
	}
	for _, test := range []struct{ reply, hint string }{
		{running, ""},
		{strings.ReplaceAll(running, "20", "17"), ""},
		{strings.ReplaceAll(running, "20", "22"), ""},
		{strings.ReplaceAll(running, "20", "16"), "herdr update"},
		{onServer("22"), "herdr update"},
		{recorded(t, "status-not-running").Raw, "Start it with 'herdr'"},
	} {
		status, err := parseStatus(gjson.Parse(test.reply))
		if status.Version != "0.8.2" || status.Socket != "/home/dev/.config/herdr/herdr.sock" || status.Protocol == 0 ||
			(err == nil) != (test.hint == "") || (err != nil && !strings.Contains(fault.From(err).Hint, test.hint)) {
			t.Errorf("got %+v, %v for %s", status, err, test.reply)
		}
	}
}

func TestAVersionBeforeTheOldestSupportedIsMarked(t *testing.T) {
	for version, want := range map[string]string{"0.7.5": "0.8.0", "0.8.0": "", "0.10.1": "", "1.0.0": ""} {
		status, err := parseStatus(gjson.Parse(strings.ReplaceAll(recorded(t, "status").Raw, "0.8.2", version)))
		if err != nil || status.Oldest != want {
			t.Errorf("%s: got %+v, %v", version, status, err)
		}
	}
}

func TestRecordedErrors(t *testing.T) {
	explain := func(name string) error {
		return new(client).explain(&run.Error{Code: 1, Stderr: recorded(t, "error-"+name).Raw}, nil)
	}
	for name, want := range map[string]error{
		"server-not-running": port.ErrUnavailable, "protocol-mismatch": port.ErrUnavailable,
		"workspace-not-found": port.ErrNotFound, "pane-not-found": port.ErrNotFound,
	} {
		if err := explain(name); !errors.Is(err, want) {
			t.Errorf("%s: got %v", name, err)
		}
	}
	for _, name := range []string{"agent-blocked", "agent-not-found", "agent-not-ready", "linked-worktree-source"} {
		if err := explain(name); !refused(err, strings.ReplaceAll(name, "-", "_")) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
