package agent

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/iterative-works/iw/internal/agent/profile"
	"github.com/iterative-works/iw/internal/agent/screen"
	"github.com/iterative-works/iw/port"
)

// recordedStates are by the name of a screen in profile/testdata.
var recordedStates = map[port.AgentState]string{
	port.Unknown: "shell restarting",
	port.Idle:    "fresh typed answered pasted lookalike long failed interrupted denied",
	port.Working: "working working-typed sub-agent",
	port.Blocked: "trust hooks permission permission-moved permission-typed ask picker sub-agent-permission confirm held",
}

// eachRecording gives the screens of the real agents, as 'make record-agents' has kept them.
func eachRecording(t *testing.T, check func(t *testing.T, name string, rules screen.Rules, shown port.Screen)) {
	for _, kind := range profile.Kinds() {
		files, _ := filepath.Glob("profile/testdata/" + kind + "-*.txtar")
		if len(files) < 2 {
			t.Errorf("%s has recordings at %d widths", kind, len(files))
		}
		for _, file := range files {
			archive, err := txtar.ParseFile(file)
			if err != nil {
				t.Fatal(err)
			}
			for _, recorded := range archive.Files {
				title, text, _ := strings.Cut(strings.ReplaceAll(string(recorded.Data), "␛", "\x1b"), "\n")
				t.Run(strings.TrimSuffix(filepath.Base(file), ".txtar")+"/"+recorded.Name, func(t *testing.T) {
					check(t, recorded.Name, profile.Catalog(nil).Of(kind).Screen, port.Screen{Title: title, Text: text})
				})
			}
		}
	}
}

func TestRecordedScreensGiveTheirStateWhateverWasReported(t *testing.T) {
	eachRecording(t, func(t *testing.T, name string, rules screen.Rules, shown port.Screen) {
		// A title is not always passed on, so the rows alone must do.
		for _, title := range []string{shown.Title, ""} {
			seen := Observation{Taken: time.Now(), HasRules: true, FullScreen: true, Screen: rules.Read(port.Screen{Title: title, Text: shown.Text})}
			for _, reported := range []port.AgentState{port.Unknown, port.Idle, port.Working, port.Blocked} {
				if seen.Screen.State() == port.Unknown && Busy(reported) {
					continue
				}
				got := Apply(State{Report: reported}, seen, seen.Taken).Current
				if !strings.Contains(" "+recordedStates[got]+" ", " "+name+" ") {
					t.Errorf("titled %q and reported %s, it is %s", title, reported, got)
				}
			}
		}
	})
}

func TestRecordedDialogsGiveTheirChoices(t *testing.T) {
	eachRecording(t, func(t *testing.T, name string, rules screen.Rules, shown port.Screen) {
		q := rules.Read(shown).Question
		if q == nil {
			return
		}
		if q.Trust != (name == "trust" || name == "hooks") || q.Confirm != (name == "confirm") {
			t.Errorf("got %+v", q)
		}
		want, isPermission := map[string]string{
			"permission": "3 choices, at 0, yes 0, no 2", "permission-moved": "3 choices, at 1, yes 0, no 2", "sub-agent-permission": "3 choices, at 0, yes 0, no 2",
		}[name]
		got := fmt.Sprintf("%d choices, at %d, yes %d, no %d", len(q.Choices), q.Highlighted, q.Yes, q.No)
		if isPermission && (got != want || !strings.Contains(q.Text, "touch ran.txt")) {
			t.Errorf("%s:\n%s", got, q)
		}
		if name == "ask" && (got != "3 choices, at 0, yes -1, no -1" || !strings.HasPrefix(q.Choices[1].Label, "Keep it")) {
			t.Errorf("%s:\n%s", got, q)
		}
	})
}

func TestRecordedBoxesHoldOnlyTheirText(t *testing.T) {
	eachRecording(t, func(t *testing.T, name string, rules screen.Rules, shown port.Screen) {
		reading := rules.Read(shown)
		want := name == "typed" || name == "pasted" || name == "working-typed"
		if name != "permission-typed" && rules.Holds(reading.Input, "hello there") != want {
			t.Errorf("the box has %q", reading.Input)
		}
		if reading.Restarting != (name == "restarting") {
			t.Errorf("Restarting is %v", reading.Restarting)
		}
		if len(rules.Failed) > 0 && name != "interrupted" && reading.State() == port.Idle && reading.Failed != (name == "failed") {
			t.Errorf("Failed is %v", reading.Failed)
		}
	})
}

// herdr narrows a new pane while claude may be starting in it.
func TestClaudesTrustDialogIsReadInAPaneThatHasNarrowed(t *testing.T) {
	eachRecording(t, func(t *testing.T, _ string, rules screen.Rules, shown port.Screen) {
		if !strings.HasSuffix(t.Name(), "/claude-120/trust") {
			return
		}
		shown.Text = ansi.Hardwrap(shown.Text, 93, true)
		if q := rules.Read(shown).Question; q == nil || !q.Trust || q.Yes != 1 {
			t.Errorf("got %+v from:\n%s", q, shown.Text)
		}
	})
}
