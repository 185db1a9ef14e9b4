package tmux

import (
	"errors"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/port"
)

func TestTooOld(t *testing.T) {
	for version, want := range map[string]bool{
		"1.8": true, "2.9a": true, "3.0a": true, "next-3.0": true,
		"3.1": false, "3.1c": false, "3.10": false, "next-3.6": false, "4.0": false, "master": false, "openbsd-7.4": false,
	} {
		if got := tooOld(version); got != want {
			t.Errorf("tooOld(%q) = %v", version, got)
		}
	}
}

func TestInside(t *testing.T) {
	for env, want := range map[string]bool{
		"":                           false,
		"TMUX=nonsense":              false,
		"TMUX=/tmp/a,b/default,12,0": true,
		"TMUX=/tmp/t/default,12,0 IW_TMUX_SOCKET=mine": false,
		"TMUX=/tmp/t/mine,12,0 IW_TMUX_SOCKET=mine":    true,
	} {
		if got := newBackend(strings.Fields(env)).Describe().Inside; got != want {
			t.Errorf("Inside with %q = %v", env, got)
		}
	}
}

// The marks are a stored format: a server keeps them while iw is upgraded.
func TestParseRowsReadsVersionOneMarks(t *testing.T) {
	row := func(columns ...string) string { return strings.Join(columns, nextField) + endOfRow + "\n" }
	const owner = "1/$3/tag/repo/2f"
	got := workspacesOf(parseRows(
		row("9", "$3", "a", "", "/", owner, "%10", "", "", "", "", "/no/tab\tand\nline")+
			row("9", "$3", "a", "", "/", owner, "%2", "", "1/%2/646576", "1/%2/626f74", "1/%2/idle/5", "/no/where (deleted)")+
			row("9", "$3", "a", "", "/", owner, "%9", "77", "1/%2/646576", "1/%2/626f74", "1/%2/idle/5", "")+
			row("9", "$4", "b", "", "", owner, "%11", "", "2/%11/646576", "", "", ""),
		location{serverPID: "9", session: "$3", pane: "%11"}))
	want := []port.Workspace{
		{ID: "$3", Name: "a", Bound: "tag", Repo: "repo", Panes: []port.Pane{
			{ID: "%9", PID: 77},
			{ID: "%10", Dir: "/no/tab\tand\nline"},
			{ID: "%2", Dir: "/no/where", Label: "dev", Agent: &port.Agent{Kind: "bot", State: port.Idle, Seq: 5, Since: time.Unix(0, 5)}},
		}},
		{ID: "$4", Name: "b", Current: true, Panes: []port.Pane{{ID: "%11"}}},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func TestASandboxIsNamed(t *testing.T) {
	err := explain(&run.Error{Code: 1}, "error connecting to /tmp/t/s (Operation not permitted)")
	if !errors.Is(err, port.ErrUnavailable) || !strings.Contains(err.Error(), "sandbox") {
		t.Errorf("got %v", err)
	}
}

func TestAFailureThatExitsZero(t *testing.T) {
	if err := explain(nil, "error creating /tmp/t/s (Permission denied)"); !errors.Is(err, port.ErrUnavailable) {
		t.Errorf("got %v", err)
	}
}
