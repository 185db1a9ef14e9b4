package profile

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/iterative-works/iw/internal/agent/screen"
	"github.com/iterative-works/iw/port"
)

// recordedStates are by the name of a screen in testdata.
var recordedStates = map[port.AgentState]string{
	port.Unknown: "shell restarting",
	port.Idle:    "fresh typed answered pasted lookalike quoted answered-slowly long failed interrupted denied denied-tall after-picker",
	port.Working: "working working-typed streaming sub-agent",
	port.Blocked: "trust hooks permission permission-moved permission-typed tall ask several picker sub-agent-permission confirm held",
}

// eachRecording gives the screens of the real agents, as 'make record-agents' has kept them.
func eachRecording(t *testing.T, check func(t *testing.T, name string, rules screen.Rules, shown port.Screen)) {
	for _, kind := range Kinds() {
		files, _ := filepath.Glob("testdata/" + kind + "-*.txtar")
		if len(files) == 0 {
			t.Errorf("%s has no recordings", kind)
		}
		for _, file := range files {
			archive, err := txtar.ParseFile(file)
			if err != nil {
				t.Fatal(err)
			}
			for _, recorded := range archive.Files {
				title, text, _ := strings.Cut(strings.ReplaceAll(string(recorded.Data), "␛", "\x1b"), "\n")
				t.Run(strings.TrimSuffix(filepath.Base(file), ".txtar")+"/"+recorded.Name, func(t *testing.T) {
					check(t, recorded.Name, Catalog(nil).Of(kind).Screen, port.Screen{Title: title, Text: text})
				})
			}
		}
	}
}

func TestRecordedScreensGiveTheirState(t *testing.T) {
	eachRecording(t, func(t *testing.T, name string, rules screen.Rules, shown port.Screen) {
		// A title is not always passed on, so the rows alone must do.
		for _, title := range []string{shown.Title, ""} {
			got := rules.Read(port.Screen{Title: title, Text: shown.Text}).State()
			if !slices.Contains(strings.Fields(recordedStates[got]), name) {
				t.Errorf("titled %q, it is %s", title, got)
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
		if q.Trust != (name == "trust" || name == "hooks") || q.Confirm != (name == "confirm") || q.Several != (name == "several") {
			t.Errorf("got %+v", q)
		}
		// pi asks only through extensions. copilot and opencode are refused with Esc.
		hasYes := !strings.Contains(t.Name(), "/pi-")
		hasNo := hasYes && !strings.Contains(t.Name(), "/copilot-") && !strings.Contains(t.Name(), "/opencode")
		last := len(q.Choices) - 1
		switch name {
		case "permission", "permission-moved", "sub-agent-permission":
			moved := strings.Count(name, "moved")
			if q.Highlighted != moved || (q.Yes == 0) != hasYes || (q.No == last) != hasNo || q.Cut || !strings.Contains(q.Text, "touch ") {
				t.Errorf("got %+v", q)
			}
		case "tall":
			if !q.Cut || (q.Yes == 0) != hasYes {
				t.Errorf("got %+v", q)
			}
		case "ask", "several":
			if last < 1 || q.Highlighted != 0 || q.Yes != screen.None || q.No != screen.None || !strings.Contains(q.Text, "the table") {
				t.Errorf("got %+v", q)
			}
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
		if (want || name == "fresh") && reading.Draft != want && strings.Contains(t.Name(), "-80/") {
			t.Errorf("Draft is %v with %q", reading.Draft, reading.Input)
		}
		if reading.Restarting != (name == "restarting") {
			t.Errorf("Restarting is %v", reading.Restarting)
		}
		if len(rules.Failed) > 0 && name != "interrupted" && reading.State() == port.Idle && reading.Failed != (name == "failed") {
			t.Errorf("Failed is %v", reading.Failed)
		}
	})
}

func TestCodexsBoxIsReadWhenItHasPushedTheFooterOff(t *testing.T) {
	message := "head\n\n" + strings.Repeat("a row\n", 11) + "end"
	shown := port.Screen{Text: "• An answer\n\n\n› " + strings.ReplaceAll(message, "\n", "\n  ")}
	if rules := codex().Screen; !rules.Holds(rules.Read(shown).Input, message) {
		t.Errorf("the box has %q", rules.Read(shown).Input)
	}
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

func TestCopilotsQuestionIsReadWhereverItsFooterWraps(t *testing.T) {
	const rule = "────────────────"
	for width := 35; width < 65; width++ {
		footer := ansi.Wordwrap("↑/↓ select · enter accept · ctrl+d decline · esc cancel", width, "")
		text := rule + "\n Back up the table?\n\n ❯ Yes\n   No\n\n " + strings.ReplaceAll(footer, "\n", "\n ") + "\n" + rule
		if q := copilot().Screen.Read(port.Screen{Text: text}).Question; q == nil || len(q.Choices) != 2 || q.Yes != screen.None {
			t.Errorf("got %+v from:\n%s", q, text)
		}
	}
}

func TestClaudesHighlightIsReadOnAChoiceThatIsSqueezed(t *testing.T) {
	const text = `────────────────
 Do you want to proceed?
   1. Yes
 ❯2.Yes, and always allow access to app/ from
    this project
   3. No

 Esc to cancel · ctrl+e to explain`
	if q := claude().Screen.Read(port.Screen{Text: text}).Question; q == nil || q.Highlighted != 1 || q.No != 2 {
		t.Errorf("got %+v", q)
	}
}

func TestCopilotsPickerStaysTheSameWhileItsFooterChanges(t *testing.T) {
	const picker = "────────────────\n Session only.\n\n ❯  Search models…\n"
	scanning := picker + " ● Scanning local providers · ↑/↓ to navigate ·\n ctrl+r rescan providers ·\n enter to select · esc to cancel"
	done := picker + " ↑/↓ to navigate · ctrl+r rescan providers ·\n enter to select · esc to cancel"
	rules := copilot().Screen
	if q := rules.Read(port.Screen{Text: scanning}).Question; q == nil || !q.Same(rules.Read(port.Screen{Text: done}).Question) {
		t.Errorf("got %+v", q)
	}
}

func TestGeminisRetryIsReadAboveABlankRow(t *testing.T) {
	const text = " ⠹ Rate limit reached. Cooling down... Retrying in 18\n\n────────────────\n Shift+Tab to accept edits"
	if !gemini().Screen.Read(port.Screen{Text: text}).Retrying {
		t.Error("the retry was missed")
	}
}

func TestQwensQuestionIsReadAboveItsOfferOfMoreLines(t *testing.T) {
	const text = `     touch ran.txt
     ... last 74 lines hidden ...

   Allow execution of: 'touch'?

   › 1. Yes, allow once
     2. No, suggest changes (esc)

Press ctrl-s to show more lines

  ⠏ Waiting for user confirmation...`
	if q := qwen().Screen.Read(port.Screen{Text: text}).Question; q == nil || !q.Cut || q.Yes != 0 || q.No != 1 {
		t.Errorf("got %+v", q)
	}
}

func TestQwenIsNotAtRestWhileItsSubAgentWorks(t *testing.T) {
	const text = "────────────────\n>   Type your message\n────────────────\n  ⏸ Ask permissions · 1 local agent\n\n    ○ Sub-task ▶ 1s"
	if reading := qwen().Screen.Read(port.Screen{Title: "Qwen - app", Text: text}); reading.Resting || !reading.Working {
		t.Errorf("got %+v", reading)
	}
}

func TestClaudesBoxIsReadAboveCompletionsInTheFirstColumn(t *testing.T) {
	const box = "● An answer\n\n────────────────\n❯ /greet\n────────────────\n"
	rules := claude().Screen
	for _, below := range []string{"/greet      Say hello (user)\n/init       Write a file\n            for this project", `No commands match "/greet"`} {
		if reading := rules.Read(port.Screen{Text: box + below}); !rules.Holds(reading.Input, "/greet") {
			t.Errorf("got %+v above:\n%s", reading, below)
		}
	}
}

func TestQwensDialogIsReadWhenItsFrameIsWiderThanThePane(t *testing.T) {
	const text = `  > /touch
   ╭────────────────
   │ Shell Command Execution
   │ touch x
   │ Do you want to proceed?
   │ › 1. Yes, allow once
   │   2. Always allow in this project
   │   3. No (esc)
   │
   ╰────────────────`
	if q := qwen().Screen.Read(port.Screen{Text: text}).Question; q == nil || !strings.Contains(q.Text, "touch x") || q.Yes != 0 || q.No != 2 {
		t.Errorf("got %+v", q)
	}
}

func TestQwenHasFailedOnlyWhileARefusalIsItsNewestEntry(t *testing.T) {
	const (
		refusal = "  > /deploy\n  ✕ UserPromptSubmit operation blocked by hook:\n  not today\n\n  Original prompt: Deploy it\n\n"
		itsEnd  = "  - a step\n  - a step\n  ...\n\n"
		turn    = "  > hello\n\n  ◆︎ Hello.\n\n"
		box     = "────────────────\n>   Type your message\n────────────────\n  ⏸ Ask permissions"
	)
	for rows, want := range map[string]bool{
		refusal: true, refusal + turn: false, itsEnd: true, itsEnd + turn: false,
		refusal + "  > A quote in the prompt\n\n":       true,
		"    the end of a long answer\n\n  > hello\n\n": false,
		"  └──────┘\n  Tips: Add a QWEN.md file\n\n":    false,
	} {
		if got := qwen().Screen.Read(port.Screen{Text: rows + box}).Failed; got != want {
			t.Errorf("Failed is %v after %q", got, rows)
		}
	}
}

func TestACommandOfTheUsersIsNoFailedTurnInOpencode(t *testing.T) {
	const below = "  ┃\n\n     ▣  Build · model\n\n  ┃\n  ┃\n  ┃  Build · model scripted\n  ╹▀▀▀▀▀▀▀▀"
	for rows, want := range map[string]bool{"  ┃  The model refuses.\n": true, "  ┃  $ ls\n  ┃\n  ┃  README.md\n": false} {
		if got := opencode().Screen.Read(port.Screen{Text: "     An answer\n\n  ┃\n" + rows + below}).Failed; got != want {
			t.Errorf("Failed is %v after %q", got, rows)
		}
	}
}
