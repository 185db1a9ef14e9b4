package profile

import (
	_ "embed"

	"github.com/iterative-works/iw/internal/agent/screen"
	"github.com/iterative-works/iw/internal/agent/transcript"
)

// opencodePlugin reports, and writes the transcript: opencode keeps its own in a database.
//
//go:embed opencode.js
var opencodePlugin string

// opencode2 is the second name under which version 2 installs itself.
func opencode2() Profile {
	p := opencode()
	p.Tested[0] = p.Tested[1]
	p.Transcript.Folder = []string{`#(opencode==2).folder`}
	return p
}

// opencode is version 1 or 2, which differ little on the screen and share the plugin.
func opencode() Profile {
	const (
		panel = `(?:^ +┃.*\n)`
		// The completions just above the box are indented by one space less.
		boxRow = `(?:^ +┃(?:  .*)?\n)`
		// The box ends with the agent and its model, or with the word Shell.
		modeRow = `(?:(?P<shell>^ +┃  Shell(?:  .*)?\n)|` + panel + `)`
		// A panel at the foot of the screen has at most a row or two of status below it.
		foot = `.*(?:\n.*){0,4}\z`
		// below is what lies under the box. An answer that quotes any of this has the real box under it.
		below   = `(?:\n(?: *[^ ┃\n].*)?)*\z`
		buttons = `(?P<buttons>[A-Z]\S*(?: {1,4}\S+)*?)`
		// In a wide pane, an empty row of the conversation may have a part of the sidebar.
		gap = `(?:^(?: {20,}.*)?\n)`
		// newest follows the conversation's last row.
		newest = `(?: {2,}.*)?\n` + gap + `+` + panel + `+.*` + below
	)
	return Profile{
		Tested: [2]string{"1.19.5", "2.2.5"},
		Daemon: true, NoDaemon: "--standalone", Remote: "--server",
		// --continue takes the last conversation of any worktree of the repository.
		Prompt: `--prompt="$IW_PROMPT"`, Resume: `--session "$IW_SESSION"`,
		// In a permission's menu, Left moves from "Allow once" round to "Reject". In a question
		// of the model's, Up moves round to "Type your own answer", where Enter only opens a field.
		Queue: []string{"left", "up", "enter"},
		// If a question has kept the text in the box, the cursor is on its last line or the one
		// above. Ctrl+E goes to the end of a line, and from there to the next.
		End: []string{"ctrl+e", "ctrl+e", "ctrl+e"},
		Screen: screen.Rules{
			Input: []string{
				`(?P<text>` + boxRow + `+)` + modeRow + ` +(?P<edge>╹▀+).*` + below,
				// A transparent theme has no lower edge.
				`(?P<text>` + boxRow + `+) +┃  \S.* · .*\n` + below,
			},
			Pasted: []string{`\[(?:Pasted ~\d+ lines|Image \d+)\]`},
			Hint:   []string{`\AAsk anything`},
			Question: []string{
				`(?P<text>` + panel + `+) +(?P<edge>┃ +` + buttons + ` {2,}(?:ctrl\+\w \w+ +)?⇆ select +enter c\w*)` + foot,
				`(?P<text>` + panel + `+) +┃ +` + buttons + `\n` + panel + `? +┃.*⇆ select +enter c\w*` + foot,
				`(?P<text>` + panel + `+) +(?P<edge>┃.*enter \w+ +esc (?:dismiss|cancel|close) *)` + foot,
				// A picker floats over the conversation.
				`^.*?(?:^|\s{3})(?P<heading>(?P<text>[A-Z]\S*(?: \S+)*)) {8,}esc(?:$|\s{3})`,
			},
			Working: []string{`^ +(?:[⬝■]{8} |[^ ┃].*esc (?:again to )?interrupt).*` + below},
			Failed: []string{
				// Version 1 shows the error in a panel, and no time below it. A shell command of the user's looks the same,
				// but begins with "$".
				gap + panel + ` +┃  [^$#\s].*\n` + panel + `+` + gap + ` +▣  \S+ · [^\s·]+(?: [^\s·]+)*` + newest,
				// Version 2 shows the time, but not the speed.
				`^     Error: .*\n(?:     .*\n)*` + gap + `     \S+ · [^·\n]+ · [\d.ms ]*s` + newest,
			},
			Asked: []string{`esc (?:dismiss|close)`},
			// A permission's panel grows to 15 rows, and then scrolls without a sign.
			Cut:     []string{`\A(?: +┃.*\n){14} +┃`},
			Confirm: []string{`\A△ Reject permission$`},
			// No No: Esc rejects too, and the way to Reject leads over Always allow.
			Yes: []string{`^Allow once$`},
		},
		Transcript: transcript.Rules{
			Files:   []string{"$state/opencode/*.jsonl"},
			Folder:  []string{`0.folder`},
			Session: []string{`0.session`},
			Child:   []string{`0.parent`},
			Begins:  []string{`#(type=="begin").type`},
			// Version 1 writes an end after an error, and version 2 only the error.
			Ends:    []string{`#(type=="end").type`, `#(type=="error")#|#(opencode==2).type`},
			Stopped: []string{`#(stopped==true).type`},
			Failed:  []string{`#(type=="error").type`},
			Answer:  []string{`#(type=="text").text`},
			Asks:    []string{`#(type=="ask").text`}, Answered: []string{`#(type=="reply").type`},
			Retries: []string{`#(type=="retry").type`}, Until: []string{`0.until`}, Continues: []string{`#(type=="step").type`},
			// Its screen lags, and may still show a turn as working after the transcript has ended it.
			EndIsFinal: true,
			Usage: transcript.UsageRules{
				Marker: `"tokens"`,
				Input:  []string{`0.tokens.[input,cache.read,cache.write]`}, Output: []string{`0.tokens.[output,reasoning]`},
			},
		},
		Settings: Settings{
			File:   "${XDG_CONFIG_HOME:-~/.config}/opencode/plugins/iw.js",
			Plugin: opencodePlugin, PluginVariable: "OPENCODE_CONFIG_CONTENT",
		},
	}
}
