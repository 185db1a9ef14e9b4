package profile

import (
	"github.com/iterative-works/iw/internal/agent/screen"
	"github.com/iterative-works/iw/internal/agent/transcript"
	"github.com/iterative-works/iw/port"
)

func codex() Profile {
	const (
		indented = `(?:\n(?: .*)?)*`
		box      = `^─{8}.*\n[›!](?P<text>.*` + indented + `)\n─{8}.*` + indented + `\z`
		// A dialog has no frame, and is parted from the conversation by blank rows alone.
		footer = `  (?:Press )?(?:\S.* )?(?:enter|esc) (?:to )?(?:confirm|continue|select|submit|back|cancel|skip|close|go back)\b.*(?:\n .*)?\z`
	)
	return Profile{
		Flags: []string{"--no-daemon"}, Daemon: true,
		Prompt: `-- "$IW_PROMPT"`, Resume: `resume "$IW_SESSION"`, ResumeLast: "resume --last",
		Queue: []string{"tab"},
		Screen: screen.Rules{
			Input:  []string{box},
			Pasted: []string{`\[(?:Pasted Content \d+ chars|Image #\d+)[^\]]*\]`},
			Question: []string{
				`^(?P<text>  (?:Would you like to|Do you want to) .*\n(?:(?: .*)?\n)*› \d+\. .*\n(?:(?: .*)?\n)*)` + footer,
				`(?:\A\n*|\n\n\n)(?P<text>(?:  .*\n\n?)+\n?(?:[ ↑].*\n)*› \d+\. .*\n` + `(?:(?:[ ↓].*)?\n)*)` + footer,
				`^(?P<text>(?: .*\n)+\n` + `(?:[ ›↑↓].*\n)+\n?)` + footer,
				// Its daemon holds a conversation for a minute after the session has ended.
				`^(?P<text>  🔒 .*\n(?: .*\n)*)\n +r retry .*(?:\n .*)?\z`,
			},
			Working:       []string{`^[•◦] .*\(\d.*esc to interrupt\).*` + indented + `\n─{8}`, `^  Waiting for startup.*\z`},
			WorkingTitle:  []string{`^[⠁-⣿] `},
			QuestionTitle: []string{`^\[ . \] Action Required`},
			Failed:        []string{`^■ (?:\{|.*(?:[eE]rror|status \d{3}|usage limit)).*(?:\n[^›\n].*)*` + indented + `\n─{8}`},
			Trust:         []string{`Trust\s+this\s+folder`, `Do you trust`, `Hooks need review`},
			Yes:           []string{`^Yes, (?:proceed|just this once)`, `^Trust and continue`},
			No:            []string{`^No\b`, `^Continue without trusting`},
		},
		Transcript: transcript.Rules{
			Files:   []string{"${CODEX_HOME:-~/.codex}/sessions/*/*/*/rollout-*.jsonl"},
			Folder:  []string{`#(type=="session_meta")#|#(payload.originator!="codex_exec").payload.cwd`},
			Session: []string{`0.payload.id`},
			Child:   []string{`0.payload.source.subagent`},
			Begins:  []string{`#(payload.type=="task_started").type`},
			Ends:    []string{`#(payload.type=="task_complete").type`, `#(payload.type=="turn_aborted").type`},
			Failed:  []string{`#(payload.type=="task_complete").payload.error`},
			Answer:  []string{`#(payload.type=="task_complete").payload.last_agent_message`},
		},
		Settings: Settings{
			File: "${CODEX_HOME:-~/.codex}/hooks.json",
			Note: "codex runs a new hook only once you have trusted it: type /hooks there",
			Hooks: []Hook{
				{"SessionStart", "startup|resume|clear", port.Idle},
				{"UserPromptSubmit", "", port.Working},
				{"PermissionRequest", "", port.Blocked},
				{"PostToolUse", "", port.Working},
				{"Interrupt", "", port.Idle},
				{"Stop", "", port.Idle},
			},
		},
	}
}
