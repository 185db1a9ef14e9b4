package profile

import (
	"github.com/iterative-works/iw/internal/agent/screen"
	"github.com/iterative-works/iw/internal/agent/transcript"
)

func qwen() Profile {
	const (
		// An entry of the conversation begins in the third column, and the rest of it further right.
		entry = `(?:(?:   .*)?\n)*`
		// The refusal by a hook of the user's is the exception: all its rows begin in the third column. It repeats
		// the prompt, which may push the first row off the screen. Other entries begin with a symbol, or with ">".
		textRows = `(?:(?:  [ -~\pL].*)?\n)*`
		refusal  = `(?:^  ✕ UserPromptSubmit operation blocked|\A` + textRows + `  [!-=?-~\pL]).*\n` + textRows
		waiting  = `(?:Press ctrl-s .*\n+)?  \S+ +Waiting for user confirmation.*\z`
		// The hint for a command's arguments may run over into the lower rule.
		box = `─{8}.*\n(?:[>*]|(?P<shell>!))(?P<text>.*` + indented + `)\n──.*` + indented + `\z`
	)
	return Profile{
		Tested: [2]string{"0.24.4", "0.24.4"},
		Prompt: `--prompt-interactive="$IW_PROMPT"`, Resume: `--resume "$IW_SESSION"`, ResumeLast: "--continue",
		AddDir: "--include-directories",
		Queue:  []string{"ctrl+q"},
		Screen: screen.Rules{
			Input:  []string{`^` + box},
			Pasted: []string{`\[Pasted Content \d+ chars[^\]]*\]`},
			Hint:   []string{`\AType your message`},
			Question: []string{
				`^  \? (?P<text>.*\n` + entry + `)` + waiting,
				`\A(?P<text>` + entry + `)` + waiting,
				// A frame may be wider than the pane, and so lack its right corners.
				`(?:^ *╭─+╮?\n)?(?P<text>(?:^ *│.*\n)*^ *│ +(?:› |.*\bEsc to ).*\n(?: *│.*\n)*) *╰─+╯?\z`,
			},
			Working:       []string{`^  [.⠁-⣿]+ .*esc to cancel\)` + indented + `\n` + box, `^  (?:Enter to steer|\S.* · \d+ local agent).*` + indented + `\z`},
			WorkingTitle:  []string{`^◐`},
			QuestionTitle: []string{`^✳`},
			// Its transcript has no line for Esc.
			RestingTitle: []string{`^Qwen - `},
			Failed:       []string{`^  ✕ \[API Error.*\n` + entry + box, refusal + box},
			Asked:        []string{`Type something|Enter: (?:Select|Confirm)`},
			Cut:          []string{`\A(?:   |\n)`, `\.\.\. .*\d+ lines hidden`},
			Trust:        []string{`Do you trust`},
			Yes:          []string{`^Yes, allow once$`, `^Trust folder\b`},
			No:           []string{`^No, `, `^No \(esc\)$`, `^Don't trust`},
		},
		Transcript: transcript.Rules{
			Files:   []string{"${QWEN_HOME:-~/.qwen}/projects/*/chats/*.jsonl"},
			Folder:  []string{`0.cwd`},
			Session: []string{`0.sessionId`},
			// A command that stands for a prompt, such as /init, is stored at once, and the prompt may follow seconds later.
			Begins:    []string{`#(type=="user").type`, `#(subtype=="slash_command")#|#(systemPayload.sentToModel==true).type`},
			Continues: []string{`#(type=="assistant").message.parts.#(functionCall).functionCall.name`},
			// The ids of its side requests, as for a suggestion, have another form.
			Failed:  []string{`#(systemPayload.uiEvent.prompt_id%"*########*").systemPayload.uiEvent.error_message`},
			Ends:    []string{`#(type=="assistant").type`, `#(toolCallResult.status=="cancelled").type`},
			Stopped: []string{`#(toolCallResult.status=="cancelled").type`},
			Answer:  []string{`#(type=="assistant").message.parts.#(thought!=~true)#.text|@reverse|0`},
			Usage: transcript.UsageRules{
				Marker: `"usageMetadata"`,
				Input:  []string{`0.usageMetadata.promptTokenCount`}, Output: []string{`0.usageMetadata.candidatesTokenCount`},
			},
		},
	}
}
