package profile

import (
	"github.com/iterative-works/iw/internal/agent/screen"
	"github.com/iterative-works/iw/internal/agent/transcript"
	"github.com/iterative-works/iw/port"
)

func claude() Profile {
	const (
		rule = `^[─▔]{8}.*\n`
		// The conversation's entries begin in the first column, and all else is indented.
		dialog = `(?:(?:[ ╌].*)?\n)*`
		// top is that of a dialog, or of the screen if the dialog is taller.
		top = `(?:` + rule + `|\A)`
		// A dialog at start-up may be drawn for a wider pane, and so wrap into the first column.
		wrapped = `(?:(?:[^─▔❯●\n].*)?\n)*`
		box     = rule + `(?:❯|!).*` + indented + `\n─{8}.*`
		// belowBox is what claude draws under its input box: hints, or the completions of a command. Older
		// versions begin the completions in the first column.
		belowBox = `(?:\n(?:(?:[ /]|No commands match).*)?)*\z`
		// newest follows an entry that is the conversation's last.
		newest = indented + `\n` + box + indented + `\z`
		escape = `(?: |Enter to ).*\b[eE]sc to\s+(?:cancel|close|exit|go|clear|skip|dismiss|continue|reject(?: all)?)` + indented + `\z`

		// In screen-reader mode nothing has a frame, and the box is a $ below the permission mode.
		plainBox    = `^[a-z ]+ on\b.*\n(?:.*\n){0,3}\$(?P<text>(?: .*)?(?:\n.*)*)\z`
		plainFooter = `Select with numbers[^:$]*:\s?(?P<number>\d*)(?:\n[^$\n].*){0,2}\z`
	)
	return Profile{
		Tested: [2]string{"2.1.185", "2.1.358"},
		Prompt: `-- "$IW_PROMPT"`, Resume: `--resume "$IW_SESSION"`, ResumeLast: "--continue",
		AddDir: "--add-dir", AddDirVariable: "CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD=1",
		// No Queue: a dialog takes no keys while the box holds text.
		Screen: screen.Rules{
			Input:  []string{rule + `(?:❯|(?P<shell>!))(?P<text>.*` + indented + `)\n─{8}.*` + belowBox, `^(?:Claude Code v|you: |claude: )(?s:.*)` + plainBox},
			Pasted: []string{`\[(?:Pasted text|Image) #\d+[^\]]*\]`},
			Question: []string{
				top + `(?P<text>` + dialog + `)  Send or clear your message to answer`,
				rule + `(?P<text>` + wrapped + `)\n(?P<list>(?: {3,4}\D.*\n)* {1,2}❯ \D.*\n(?: {3,7}\D.*\n)*)\n` + escape,
				// The one about the folder of --add-dir has no blank row around its choices.
				rule + `(?P<text> Adding .*\n` + wrapped + `?)(?P<list>(?: {3}\D.*\n)* ❯ \D.*\n(?: {3}\D.*\n)*)` + escape,
				// Older versions put the title of a model's question in the first column, and a rule among its choices.
				rule + `(?P<text>(?: ☐|←).*\n(?:(?:[^─●\n].*)?\n)*(?:─{8}.*\n` + dialog + `)?)` + escape,
				top + `(?P<text>` + dialog + `)` + escape,
				// A narrow pane may squeeze the spaces out of a choice that wraps.
				top + `(?P<text>` + dialog + ` +❯ ?\d+\..*` + indented + `)\z`,
				`^(?P<text>(?:Permission Required|Question): (?s:.*)\n)` + plainFooter,
				`\A(?P<text>(?s:.*)\n)` + plainFooter,
			},
			Working: []string{
				`^ .*esc to interrupt.*` + indented + `\z`,
				`^[·✢✳✶✻✽*] (?:\S[^·\n]*…|Waiting for \d+ background agent).*` + newest,
			},
			Retrying:     []string{`^[·✢✳✶✻✽*] .*· [rR]etrying in \d.*` + newest},
			WorkingTitle: []string{`^[⠁-⣿◐◑◒◓] `},
			Failed:       []string{`^[∷●] API Error.*` + newest},
			Asked:        []string{`Type something|Chat about this|to navigate`, `^\d+\. Other$`},
			Cut:          []string{`\A[^─▔PQ]`, `^ ↑ \d+ more lines`},
			Typed:        []string{`^` + plainFooter},
			Trust:        []string{`(?i)trust\s+(?:this|the files)`, `Quick safety check`, `Adding a new directory`, `MCP servers? found`, `running in Bypass Permissions mode`},
			Yes:          []string{`^Yes$`, `^Yes, I (?:trust this|accept)`, `^Yes, add it$`, `^Use this MCP server$`},
			No:           []string{`^No(?:$|, )`, `^Continue without using`},
		},
		Transcript: transcript.Rules{
			Files:   []string{"${CLAUDE_CONFIG_DIR:-~/.claude}/projects/*/*.jsonl"},
			Folder:  []string{`#(entrypoint=="cli").cwd`},
			Session: []string{`0.sessionId`},
			// A command that stands for a prompt, such as /init, has no promptSource. It begins with <command-message>,
			// which one like /clear does not. isMeta marks a skill that the model has loaded within a turn.
			Begins: []string{`#(type=="user").promptSource`, `#(isMeta==~false)#|#(type=="user")#|#(message.content%"<command-message>*").type`},
			// The result of a sub-agent that is still at work will get a turn of its own.
			Continues: []string{`#(pendingBackgroundAgentCount>0).type`},
			Ends:      []string{`#(subtype=="turn_duration").type`, `#(type=="user").message.content.#(text%"[Request interrupted*").type`},
			Stopped:   []string{`#(type=="user").message.content.#(text%"[Request interrupted*").type`},
			Failed:    []string{`#(isApiErrorMessage==true).type`},
			Limited:   []string{`#(error=="rate_limit").type`},
			Answer:    []string{`#(type=="assistant").message.content.#(type=="text").text`},
			Usage: transcript.UsageRules{
				Marker: `"usage"`,
				Input:  []string{`0.message.usage.[input_tokens,cache_read_input_tokens,cache_creation_input_tokens]`},
				Output: []string{`0.message.usage.output_tokens`},
				Of:     []string{`0.message.id`},
			},
			Status: transcript.StatusRules{
				Files: "../../sessions/*.json",
				PID:   "pid", Dir: "cwd", Session: "sessionId", State: "status", Changed: "statusUpdatedAt",
				States: map[string]port.AgentState{"idle": port.Idle, "shell": port.Idle, "busy": port.Working, "waiting": port.Blocked},
				Jobs:   "shell",
			},
		},
		Settings: Settings{
			File: "${CLAUDE_CONFIG_DIR:-~/.claude}/settings.json",
			// A session also starts after compaction, in the middle of a turn, and ends after /clear.
			Hooks: []Hook{
				{"SessionStart", "startup|resume|clear", port.Idle},
				{"UserPromptSubmit", "", port.Working},
				{"PermissionRequest", "", port.Blocked},
				{"PostToolUse", "", port.Working},
				{"PostToolUseFailure", "", port.Working},
				{"Notification", "permission_prompt|elicitation_dialog", port.Blocked},
				{"Notification", "idle_prompt", port.Idle},
				{"Stop", "", port.Idle},
				{"StopFailure", "", port.Idle},
				{"SessionEnd", "logout|prompt_input_exit", port.Exited},
			},
		},
	}
}
