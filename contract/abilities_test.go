package contract

import (
	"path"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/iterative-works/iw/adapters/tmux"
	"github.com/iterative-works/iw/internal/testenv"
	"github.com/iterative-works/iw/port"
)

// minimal hides every optional ability of a backend.
type minimal struct{ port.Required }

func TestAMinimalBackendPassesAndTheRestIsSkipped(t *testing.T) {
	testenv.Need(t, testenv.Tmux)
	var mu sync.Mutex
	var started int
	var skipped []string
	t.Run("suite", func(t *testing.T) {
		Run(t, Subject{
			Name: "tmux",
			New:  func(env []string) port.Backend { return minimal{tmux.NewWithEnv(env).(port.Required)} },
			Start: func(t *testing.T, env []string) Server {
				t.Cleanup(func() {
					mu.Lock()
					defer mu.Unlock()
					started++
					if t.Skipped() {
						skipped = append(skipped, path.Base(t.Name()))
					}
				})
				return testenv.StartIn(t, env, testenv.Tmux)
			},
			StartsOnDemand: true,
			DetachKeys:     "\x02d",
			Lacks:          []string{"Splitter", "Reader", "Viewer", "Keyboard", "Agents", "Watcher", "Notifier", "Annotator", "Renamer"},
		})
	})
	if started < len(cases) {
		t.Skip("-run has left cases out")
	}
	want := []string{
		"AgentStateAndSeq", "AnnotateTakesAnyText", "ClosePaneSparesOtherPanes", "KeysAndPastesArriveAsTyped",
		"LookingAtAnAgentIsNoChange", "LookingSendsAFullScreenProgramNothing", "NotifyTakesAnyText",
		"OpenAndClosePaneDown", "OpenAndClosePaneRight", "OpenAndClosePaneTab", "OpenPaneRefusesBadInput",
		"PromptIsOneMessageToAKnownKind", "PromptIsOneMessageToAnUnknownKind", "PromptRefusesABlockedAgent",
		"ReadGivesTheLastLinesUnwrapped", "RenameKeepsTheWorkspaceAndTakesNoOthersName", "ScreensShowRowsColoursAndTitle", "WatchOutlastsARestartAndEnds",
	}
	slices.Sort(skipped)
	if !slices.Equal(skipped, want) {
		t.Errorf("skipped %v, want %v", skipped, want)
	}
}

func TestLacksMustBeExact(t *testing.T) {
	full := tmux.NewWithEnv(nil)
	tests := []struct {
		backend port.Backend
		lacks   []string
		problem string
	}{
		{full, nil, ""},
		{full, []string{"Reader"}, "take that out"},
		{minimal{}, []string{"Reader"}, ""},
		{minimal{}, []string{"Watcher"}, "not a port.Reader"},
	}
	for _, test := range tests {
		err := checkDeclared[port.Reader](test.backend, test.lacks)
		if (err == nil) != (test.problem == "") || (err != nil && !strings.Contains(err.Error(), test.problem)) {
			t.Errorf("%T that lacks %v: got %v, want %q", test.backend, test.lacks, err, test.problem)
		}
	}
}
