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

func opencode() Profile {
	const (
		panel = `(?:^ +┃.*\n)`
		// The completions just above the box are indented by one space less.
		boxRow = `(?:^ +┃(?:  .*)?\n)`
		// A panel at the foot of the screen has at most a row or two of status below it.
		foot = `.*(?:\n.*){0,4}\z`
	)
	return Profile{
		// --continue takes the last conversation of any worktree of the repository.
		Prompt: `--prompt="$IW_PROMPT"`, Resume: `--session "$IW_SESSION"`,
		// In a permission's menu, Left moves from "Allow once" round to "Reject".
		Queue: []string{"left", "enter"},
		Screen: screen.Rules{
			Input:  []string{`(?P<text>` + boxRow + `+)` + panel + ` +(?P<edge>╹▀+)`},
			Pasted: []string{`\[(?:Pasted ~\d+ lines|Image \d+)\]`},
			Question: []string{
				`(?P<text>` + panel + `+) +(?P<edge>┃ +(?P<buttons>\S+(?: {1,4}\S+)*?) {2,}(?:ctrl\+\w \w+ +)?⇆ select +enter c\w*)` + foot,
				`(?P<text>` + panel + `+) +┃ +(?P<buttons>\S+(?: {1,4}\S+)*?)\n` + panel + `? +┃.*⇆ select +enter confirm` + foot,
				`(?P<text>` + panel + `+) +(?P<edge>┃.*enter \w+ +esc (?:dismiss|cancel) *)` + foot,
				`^.*?(?:^|\s{3})(?P<text>[A-Z]\S*(?: \S+)*) {8,}esc(?:$|\s{3})`,
			},
			Working: []string{`╹▀+.*\n.*esc (?:again to )?interrupt`},
			Confirm: []string{`Reject permission`},
			Yes:     []string{`^Allow once$`},
			No:      []string{`^Reject$`},
		},
		Transcript: transcript.Rules{
			Files:   []string{"$state/opencode/*.jsonl"},
			Folder:  []string{`0.folder`},
			Session: []string{`0.session`},
			Child:   []string{`0.parent`},
			Begins:  []string{`#(type=="begin").type`},
			Ends:    []string{`#(type=="end").type`},
			Failed:  []string{`#(type=="error").type`},
			Answer:  []string{`#(type=="text").text`},
		},
		Settings: Settings{
			File:   "${XDG_CONFIG_HOME:-~/.config}/opencode/plugins/iw.js",
			Plugin: opencodePlugin, PluginVariable: "OPENCODE_CONFIG_CONTENT",
		},
	}
}
