package hooks

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/iterative-works/iw/internal/proc"
	"github.com/iterative-works/iw/internal/store"
)

// drain takes every action, and gives each as COMMAND:PROMPT.
func drain(t *testing.T, stateDir StateDir) (ran []string) {
	t.Helper()
	for more := true; more; {
		var stored *storedAction
		var err error
		stored, more, err = stateDir.actions().take()
		must(t, err)
		action, err := stored.load()
		must(t, err)
		ran = append(ran, action.Command+":"+string(action.Prompt))
		if stateDir.Queued() {
			t.Error("actions that have a runner count as waiting for one")
		}
	}
	return ran
}

func TestEveryPromptRunsInOrder(t *testing.T) {
	script := func(prompt string) Action { return Action{Command: "script", Prompt: []byte(prompt)} }
	agent := func(name, prompt string) Action {
		return Action{Command: name + " $IW_PROMPT", Agent: name, Prompt: []byte(prompt)}
	}
	bare := Action{Command: "pi", Agent: "pi"}
	half := strings.Repeat("x", maxInlinePrompt/2)
	for name, c := range map[string]struct {
		given []Action
		last  Position
		want  []string
	}{
		"three for a script":     {[]Action{script("a"), script("b"), script("c")}, Behind, []string{"script:a", "script:b", "script:c"}},
		"the same command again": {[]Action{script("a"), script("a")}, Repeated, []string{"script:a"}},
		"two for one agent":      {[]Action{agent("pi", "a"), agent("pi", "b")}, Joined, []string{"pi $IW_PROMPT:a\n\nb"}},
		"two agents":             {[]Action{agent("pi", "a"), agent("amp", "b")}, Behind, []string{"pi $IW_PROMPT:a", "amp $IW_PROMPT:b"}},
		"a prompt comes later":   {[]Action{bare, agent("pi", "a")}, First, []string{"pi $IW_PROMPT:a"}},
		"then none":              {[]Action{agent("pi", "a"), bare}, Repeated, []string{"pi $IW_PROMPT:a"}},
		"too long to join":       {[]Action{agent("pi", half), agent("pi", half+"y")}, Behind, []string{"pi $IW_PROMPT:" + half, "pi $IW_PROMPT:" + half + "y"}},
	} {
		stateDir := newStateDir(t)
		var at Position
		for _, action := range c.given {
			var err error
			at, _, err = stateDir.Enqueue(t.Context(), action)
			must(t, err)
		}
		if got := drain(t, stateDir); at != c.last || !slices.Equal(got, c.want) {
			t.Errorf("%s: position %d, ran %.40q", name, at, got)
		}
	}
}

func TestAnActionNeedsAJobUnlessALauncherComesToIt(t *testing.T) {
	stateDir := newStateDir(t)
	add := func(command string, want bool) {
		t.Helper()
		if _, taken, err := stateDir.Enqueue(t.Context(), Action{Command: command}); taken != want || err != nil {
			t.Fatalf("%s: taken is %v: %v", command, taken, err)
		}
	}
	add("before setup", false)
	must(t, stateDir.beginSetup())
	add("during setup", true)
	_, _, err := stateDir.finishSetup(t.Context(), Job{Setup: []string{"true"}}, nil)
	must(t, err)
	add("during the first action", true)

	must(t, stateDir.actions().update(func(q *queue) error {
		q.Runner = proc.ID{PID: os.Getpid()}
		return nil
	}))
	if !stateDir.Queued() {
		t.Error("the actions of a killed launcher are not waiting")
	}
}

func TestAnActionThatCannotStartIsKept(t *testing.T) {
	stateDir := newStateDir(t)
	_, _, err := stateDir.Enqueue(t.Context(), Action{Command: "agent", Prompt: []byte("a"), Wrapper: []string{"/no/such/wrapper"}})
	must(t, err)
	_, _, err = stateDir.Enqueue(t.Context(), Action{Command: "other"})
	must(t, err)
	wantCode(t, stateDir.launchMain(t.Context(), Job{}, nil), codeNotLaunched)
	if got := drain(t, stateDir); !slices.Equal(got, []string{"agent:a", "other:"}) {
		t.Errorf("left %q", got)
	}
}

func TestAnActionOfVersion1RunsUnderTodaysIW(t *testing.T) {
	stateDir := newStateDir(t)
	old := `{"version":1,"command":"agent","wrapper":["/gone/iw","__agent","--backend=tmux","--","/gone/iw","bridge","--backend=tmux","--"]}`
	must(t, store.WriteAtomic(stateDir.actions().file().Path, []byte(old), 0o600))
	_, _, err := stateDir.Enqueue(t.Context(), Action{Command: "later"})
	must(t, err)
	action, more, err := stateDir.actions().take()
	must(t, err)
	cmd, err := action.command(t.Context(), Job{Backend: "herdr"})
	must(t, err)
	self, _ := os.Executable()
	want := []string{"__agent", "--backend=herdr", "--", self, "bridge", "--backend=herdr", "--", "/bin/sh", "-c", "--", "agent"}
	if !more || cmd.Name != self || !slices.Equal(cmd.Args, want) {
		t.Errorf("got %s %q; more: %v", cmd.Name, cmd.Args, more)
	}
}
