package hooks

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/iterative-works/iw/internal/proc"
)

// movesOver looks at a pane every 100 ms, and lists what is done as MOVE@MILLISECONDS.
func movesOver(limit time.Duration, history PaneHistory, pane func(at time.Duration) proc.Foreground) string {
	names := map[move]string{interrupt: "^C", typeLine: "line", killAndType: "^U", clearAndType: "^E^U", insertAndType: "i"}
	var made []string
	plan := typist{history: history}
	began := time.Now()
	for at := time.Duration(0); at <= limit; at += 100 * time.Millisecond {
		if m := plan.next(pane(at), began.Add(at)); m != hold {
			made = append(made, fmt.Sprintf("%s@%d", names[m], at.Milliseconds()))
		}
	}
	return strings.Join(made, " ")
}

func TestWhatIsTypedAndWhen(t *testing.T) {
	editor := proc.Foreground{Program: "zsh", Shell: true, Editing: true, Interruptible: true}
	young := editor
	young.Young = true
	deaf := editor
	deaf.Interruptible = false
	for name, c := range map[string]struct {
		history PaneHistory
		fg      proc.Foreground
		want    string
	}{
		"nobody has seen it":     {UnseenPane, young, "line@0 ^C@2000 i@2100"},
		"typed ahead":            {NewPane, young, "^U@0 ^C@2000 i@2100"},
		"in use":                 {UsedPane, editor, "^C@0 i@100 ^C@2100 line@2200"},
		"just restored":          {UsedPane, young, "^C@500 i@600"},
		"deaf to Ctrl-C":         {UsedPane, deaf, "^E^U@0 ^E^U@400 ^E^U@1200"},
		"reading single keys":    {UsedPane, proc.Foreground{Shell: true, Interruptible: true}, "^U@100 ^U@500 ^U@1300"},
		"still starting":         {NewPane, proc.Foreground{Program: "zsh", Shell: true, LineMode: true}, "^U@2000 ^U@2400"},
		"no line editor":         {UsedPane, proc.Foreground{Program: "dash", Shell: true, LineMode: true}, "^U@200 ^U@600 ^U@1400"},
		"a passphrase":           {UnseenPane, proc.Foreground{Shell: true, LineMode: true, Secret: true}, ""},
		"a full-screen program":  {UnseenPane, proc.Foreground{Program: "vim"}, ""},
		"start-up file's helper": {UnseenPane, proc.Foreground{Program: "cat", ShellOrHelper: true, LineMode: true}, ""},
	} {
		if got := movesOver(2500*time.Millisecond, c.history, func(time.Duration) proc.Foreground { return c.fg }); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestAShellThatComputesIsNotInterrupted(t *testing.T) {
	got := movesOver(time.Minute, UsedPane, func(at time.Duration) proc.Foreground {
		return proc.Foreground{Shell: true, Editing: true, Interruptible: true, Young: true, CPU: at / 2}
	})
	if got != "" {
		t.Errorf("got %q", got)
	}
}

func TestAQuestionIsToldFromAPrompt(t *testing.T) {
	for row, want := range map[string]bool{
		"Update now? [Y/n] ": true, "[oh-my-zsh] Would you like to update? [Y/n]": true, "Your name:": true,
		"": false, "me@host:~/app$": false, "host% half a comm": false, "➜  app git:(main)": false, "  /bin/sh /tmp/iw-0/run-k3x9ab2c": false,
	} {
		if isQuestion(row, false) != want {
			t.Errorf("%q: got %v", row, !want)
		}
	}
	for row, want := range map[string]bool{"read> ": true, "Update? [y/N] ": true, "Go on?": true, "~/app main?1 :": false, "~/app> what?": false} {
		if isQuestion(row, true) != want {
			t.Errorf("%q in the line editor: got %v", row, !want)
		}
	}
}

func TestRetypingSlowsDown(t *testing.T) {
	got := movesOver(17*time.Second, UsedPane, func(time.Duration) proc.Foreground { return proc.Foreground{Shell: true} })
	if want := "^U@100 ^U@500 ^U@1300 ^U@2900 ^U@6100 ^U@11100 ^U@16100"; got != want {
		t.Errorf("got %q", got)
	}
}
