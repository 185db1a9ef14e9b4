package profile

import (
	"github.com/iterative-works/iw/internal/agent/screen"
	"github.com/iterative-works/iw/internal/agent/transcript"
	"github.com/iterative-works/iw/port"
)

func gemini() Profile {
	// The box looks like a message in the conversation, but has a rule and a row of hints
	// above it. Its edges are half blocks, rules or blank rows, by the terminal's colours.
	const box = `^─{8}.*\n(?:(?: .*)?\n){0,3}(?:[▄─]{8}.*)?\n (?:[>*]|(?P<shell>!))(?P<text>.*(?:\n(?:   .*)?)*)(?:\n[▀─]{8}.*)?(?:\n(?: .*)?)*\z`
	// A trust dialog that has been answered stays, above "Gemini CLI is restarting".
	const notRestarting = `(?:\n(?: [^G\n].*)?)*`
	// newest follows the row just above the box.
	const newest = `\n(?: .*\n)*─{8}.*(?:\n(?:[ ▄▀─].*)?)*\z`
	// gemini stores its own notes to the model as if the user had sent them, and no turn follows. They tell of
	// the session, a hook's output, an added folder, a command that was run with !, and leaving plan mode.
	// Each ? stands for one character: those of ** in one note, and a newline and three backticks in another.
	const notANote = `#(text!%"<session_context>*")#|#(text!%"<hook_context>*")#|#(text!%"- ??Workspace Directories:*")#|` +
		`#(text!%"I ran the following shell command:????sh*")#|#(text!%"User has manually exited Plan Mode.*")`
	return Profile{
		Tested: [2]string{"0.72.0", "0.72.0"},
		Trust: Trust{
			File: "${GEMINI_CLI_HOME:-~}/.gemini/trustedFolders.json", Yes: "TRUST_FOLDER", YesToParent: "TRUST_PARENT",
			Variable: "GEMINI_CLI_TRUST_WORKSPACE=true", Switch: "security.folderTrust.enabled", Restarts: true,
		},
		Prompt: `--prompt-interactive="$IW_PROMPT"`, Resume: `--resume "$IW_SESSION"`, ResumeLast: "--resume latest",
		AddDir: "--include-directories",
		Queue:  []string{"tab"},
		// Its completions lag behind the box, and begin with /clear.
		NewlineAfterCommand: true,
		Screen: screen.Rules{
			Input:         []string{box},
			Pasted:        []string{`\[Pasted Text: \d+ [^\]]*\]`},
			Hint:          []string{`\AType your message`},
			Question:      []string{`(?:^ ?╭─+╮\n)?^(?P<text>(?: ?│.*\n)*(?: ?│ +(?:● |.*\bEsc to ).*\n)(?: ?│.*\n)*) ?╰─+╯` + notRestarting + `\z`},
			Working:       []string{`^(?: [⠁-⣿] .*\(esc to cancel|.*(?:Executing Hook|iw agent report \w+ --kind)).*` + newest},
			Retrying:      []string{`^(?: [⠁-⣿] |\? for shortcuts).*Retrying in \d.*\n?` + newest},
			Asked:         []string{`Answer Questions|Enter a custom value|Enter to select`},
			Cut:           []string{`\A ?│`, `\.\.\. .*\d+ (?:lines )?hidden`},
			WorkingTitle:  []string{`^[✦⏲] `},
			QuestionTitle: []string{`^✋`},
			Failed:        []string{`^✕ \[API Error.*(?:\n(?:(?:  |ℹ).*)?)*\n─{8}`},
			Restarting:    []string{`^ Gemini CLI is restarting.*\z`, `^ ?[⠁-⣿] Resuming session\.\.\.(?:\n(?:[ ─].*)?)*\z`},
			Entry:         []string{`^✦ `, `^ > \S`},
			Trust:         []string{`Do you trust`},
			Yes:           []string{`^Allow once$`, `^Yes$`, `^Trust folder\b`},
			No:            []string{`^No(?:$|, )`, `^Don't trust`},
		},
		Transcript: transcript.Rules{
			Files:   []string{"${GEMINI_CLI_HOME:-~}/.gemini/tmp/*/chats/session-*.jsonl"},
			Folder:  []string{`#(kind=="main").projectHash`},
			Session: []string{`0.sessionId`},
			Begins:  []string{`#(type=="user").content|` + notANote + `.text`},
			// It writes a message again once that has calls of tools.
			Continues: []string{`#(type=="gemini").toolCalls.#(status!="cancelled").name`},
			Ends:      []string{`#(type=="gemini").content`, `#(content=="Request cancelled.").type`},
			Stopped:   []string{`#(content=="Request cancelled.").type`},
			Failed:    []string{`#(type=="error")#|#(content%"[API Error*").type`},
			Answer:    []string{`#(type=="gemini").content`},
			Usage: transcript.UsageRules{
				Marker: `"tokens"`,
				Input:  []string{`0.tokens.input`}, Output: []string{`0.tokens.[output,thoughts]`}, Of: []string{`0.id`},
			},
		},
		Settings: Settings{
			File: "${GEMINI_CLI_HOME:-~}/.gemini/settings.json",
			Hooks: []Hook{
				{"SessionStart", "", port.Idle},
				{"BeforeAgent", "", port.Working},
				{"Notification", "", port.Blocked},
				{"AfterTool", "", port.Working},
				{"AfterAgent", "", port.Idle},
				{"SessionEnd", "exit", port.Exited},
			},
		},
	}
}
