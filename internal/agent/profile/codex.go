package profile

import (
	"github.com/iterative-works/iw/internal/agent/screen"
	"github.com/iterative-works/iw/internal/agent/transcript"
	"github.com/iterative-works/iw/port"
)

func codex() Profile {
	const (
		// The box lies between rules, or on a shade where codex knows the terminal's colours.
		ruledBox  = `^─{8}.*\n(?:›|(?P<shell>!))(?P<text>.*` + indented + `)\n─{8}.*` + indented + `\z`
		shadedBox = `^\n(?:›|(?P<shell>!))(?P<text>.*` + indented + `)\n(?:\n  .*)+\z`
		// A tall one pushes the footer, whose parts are joined by dots, off the screen.
		tallBox = `^\n(?:›|(?P<shell>!))(?P<text>.*(?:\n(?: .*)?){6,}(?:\n(?: [^·\n]*)?){2})\z`
		// newest follows an entry that is the conversation's last.
		newest = indented + `\n(?:─{8}.*\n)?[›!].*(?:\n(?:[ ─].*)?)*\z`
		// A dialog has no frame, and is parted from the conversation by blank rows alone.
		footer = `  (?:Press )?(?:\S.* )?(?:enter|esc) (?:to )?(?:confirm|continue|select|submit|back|cancel|skip|close|go back)\b.*(?:\n .*)?\z`
	)
	return Profile{
		Tested: [2]string{"0.140.0", "0.177.3"},
		Daemon: true, NoDaemon: "--no-daemon", Remote: "--remote",
		Prompt: `-- "$IW_PROMPT"`, Resume: `resume "$IW_SESSION"`, ResumeLast: "resume --last",
		// It refuses the flag while it may only read, as in a folder that it does not trust yet.
		AddDir: "--add-dir", AddDirRefused: `Ignoring --add-dir .* to allow (?:them|additional writable roots)\.`,
		Queue: []string{"tab"},
		Screen: screen.Rules{
			Input:  []string{ruledBox, tallBox, shadedBox},
			Pasted: []string{`\[(?:Pasted Content \d+ chars|Image #\d+)[^\]]*\]`},
			Question: []string{
				`^(?P<text>  (?:Would you like to|Do you want to) .*\n(?:(?: .*)?\n)*› \d+\. .*\n(?:(?: .*)?\n)*)` + footer,
				`(?:\A\n*|\n\n\n)(?P<text>(?:  .*\n\n?)+\n?(?:[ ↑].*\n)*[›>] \d+\. .*\n` + `(?:(?:[ ↓].*)?\n)*)` + footer,
				`^(?P<text>(?: .*\n)+\n` + `(?:[ ›↑↓].*\n)+\n?)` + footer,
				// Its daemon holds a conversation for a minute after the session has ended.
				`^(?P<text>  🔒 .*\n(?: .*\n)*)\n +r retry .*(?:\n .*)?\z`,
			},
			Working: []string{
				`^[•◦] .*\(\d[\dhms ]* • esc to interrupt\).*` + newest,
				`^  (?:Waiting for startup|.* · esc to interrupt).*\z`,
			},
			Retrying:      []string{`^[•◦] Reconnecting.*esc to interrupt\).*` + newest},
			WorkingTitle:  []string{`^[⠁-⣿] `},
			QuestionTitle: []string{`^\[ . \] Action Required`},
			Failed:        []string{`^■ (?:\{|.*(?:[eE]rror|status:? \d{3}|usage limit)).*(?:\n[^›\n].*)*` + newest},
			Asked:         []string{`to submit (?:answer|all)|None of the above`},
			Cut:           []string{`^  \[… \d+ lines\]`},
			Trust:         []string{`Trust\s+this\s+folder`, `Do you trust`, `Hooks need review`},
			Yes:           []string{`^Yes, (?:proceed|just this once|continue)`, `^Trust and continue`},
			No:            []string{`^No, `, `^Continue without trusting`},
		},
		Transcript: transcript.Rules{
			Files:   []string{"${CODEX_HOME:-~/.codex}/sessions/*/*/*/rollout-*.jsonl"},
			Folder:  []string{`#(type=="session_meta")#|#(payload.originator!="codex_exec").payload.cwd`},
			Session: []string{`0.payload.id`},
			Child:   []string{`0.payload.source.subagent`},
			Begins:  []string{`#(payload.type=="task_started").type`},
			Ends:    []string{`#(payload.type=="task_complete").type`, `#(payload.type=="turn_aborted").type`},
			Stopped: []string{`#(payload.type=="turn_aborted").type`},
			Failed:  []string{`#(payload.type=="task_complete").payload.error`},
			Answer:  []string{`#(payload.type=="task_complete").payload.last_agent_message`},
			Plan:    []string{`#(payload.item.type=="Plan").payload.item.text`},
			Limited: []string{`#(payload.error.codex_error_info=="usage_limit_exceeded").type`},
			Until:   []string{`0.payload.rate_limits.[secondary,primary].#(used_percent>=100).resets_at`},
			// Its screen goes on showing the turn for some 400 ms.
			EndIsFinal: true,
			Usage: transcript.UsageRules{
				Marker: `"total_token_usage"`,
				Input:  []string{`0.payload.info.total_token_usage.input_tokens`},
				Output: []string{`0.payload.info.total_token_usage.output_tokens`},
				Of:     []string{`0.payload.type`}, // each is a running total
			},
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
