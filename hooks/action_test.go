package hooks

import (
	"slices"
	"strings"
	"testing"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/run"
)

func TestCheckPrompt(t *testing.T) {
	const variable, file = `agent "$IW_PROMPT"`, `agent <"$IW_PROMPT_FILE"`
	for name, c := range map[string]struct {
		command, prompt string
		refused         bool
	}{
		"largest variable":   {variable, strings.Repeat("x", maxInlinePrompt), false},
		"variable too large": {variable, strings.Repeat("x", maxInlinePrompt+1), true},
		"NUL in a variable":  {variable, "a\x00b", true},
		"NUL in a file":      {file, "a\x00b", false},
		"largest file":       {file, strings.Repeat("x", MaxPrompt), false},
		"file too large":     {file, strings.Repeat("x", MaxPrompt+1), true},
	} {
		err := Action{Command: c.command, Prompt: []byte(c.prompt)}.Check()
		if fault.Is(err, codeBadPrompt) != c.refused {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

// queuedCommand is what the launcher would run for the action.
func queuedCommand(t *testing.T, action Action) run.Cmd {
	t.Helper()
	stateDir := newStateDir(t)
	_, _, err := stateDir.Enqueue(t.Context(), action)
	must(t, err)
	stored, _, err := stateDir.finishSetup(t.Context(), Job{}, nil)
	must(t, err)
	job := Job{Env: []string{"IW_KEY=A-1"}}
	job.Ref.Dir = t.TempDir()
	cmd, err := stored.command(t.Context(), job)
	must(t, err)
	return cmd
}

func TestPromptReachesTheActionWhole(t *testing.T) {
	for prompt, variable := range map[string]string{"'$(x)'\n\xff": "'$(x)'\n\xff", "a\x00b": "unset", "": ""} {
		action := Action{Command: `cat "$IW_PROMPT_FILE"; printf '|%s' "${IW_PROMPT-unset}"`, Prompt: []byte(prompt)}
		out, err := queuedCommand(t, action).Output(t.Context())
		if err != nil || string(out) != prompt+"|"+variable {
			t.Errorf("%q: got %q, %v", prompt, out, err)
		}
	}
}

func TestActionInheritsNoVariableOfAnotherIssue(t *testing.T) {
	for _, name := range []string{"IW_KEY", "IW_PROMPT", "IW_PORT_WEB", "MINE"} {
		t.Setenv(name, "inherited")
	}
	out, err := queuedCommand(t, Action{Command: `echo "$IW_KEY,$IW_PROMPT,$IW_PORT_WEB,$MINE"`}).Output(t.Context())
	if err != nil || string(out) != "A-1,,,inherited\n" {
		t.Errorf("got %q, %v", out, err)
	}
}

func TestWrapperGoesBeforeTheShell(t *testing.T) {
	cmd := queuedCommand(t, Action{Command: "agent", Wrapper: []string{"iw", "bridge"}})
	if cmd.Name != "iw" || !slices.Equal(cmd.Args, []string{"bridge", "/bin/sh", "-c", "--", "agent"}) {
		t.Errorf("got %s %q", cmd.Name, cmd.Args)
	}
}

func TestUTF16IsRefusedByName(t *testing.T) {
	for text, refused := range map[string]bool{
		"\xff\xfeF\x00": true, "\xfe\xff\x00F": true, "F\x00i\x00x\x00": true, "\x00F\x00i\x00x": true,
		"": false, "Fix the totals": false, "\xef\xbb\xbfFix it": false, "one\x00two\x00": false, "\x00\x00\x00\x00\x00\x00": false,
	} {
		err := RefuseUTF16([]byte(text))
		if (err != nil) != refused || (refused && !strings.Contains(err.Error(), "UTF-16")) {
			t.Errorf("%q: got %v", text, err)
		}
	}
}
