package profile

import (
	"github.com/iterative-works/iw/internal/agent/screen"
	"github.com/iterative-works/iw/internal/agent/transcript"
)

func copilot() Profile {
	const (
		rule   = `^─{8}.*\n`
		dialog = `(?:(?: .*)?\n)*`
		// In a narrow pane, this footer wraps at any of its spaces.
		escape = `(?: \S.*\n)? .*\besc\s+(?:to\s+)?(?:cancel|close).*(?:\n \S.*)?(?:\n─{8}.*)?\z`
	)
	return Profile{
		Tested: [2]string{"1.0.102", "1.0.102"},
		// --continue takes the last conversation of any folder.
		Prompt: `--interactive="$IW_PROMPT"`, Resume: `--resume="$IW_SESSION"`,
		AddDir: "--add-dir",
		Queue:  []string{"ctrl+q"},
		Screen: screen.Rules{
			Input: []string{
				`^╻▄+\n(?P<text>(?:┃.*\n)+)╹▀+(?P<shell>\n .*(?: Shell ·|exit shell mode).*)?` + indented + `\z`,
				rule + `(?:❯|(?P<shell>!))(?P<text>.*` + indented + `)\n─{8}.*` + indented + `\z`,
			},
			Pasted: []string{`\[Paste #\d+[^\]]*\]`, `\[Saved pasted content`},
			Question: []string{
				`(?:^╭─+╮\n)?(?P<text>(?:^│.*\n)+)╰─+╯\z`,
				rule + `(?P<text>` + dialog + `?)(?P<list>(?:   \S.*\n)* ❯ .*\n(?:   \S.*\n)*)\n` + escape,
				// The model picker's footer changes while copilot looks for models, so it is left out of the question.
				rule + `(?P<text>` + dialog + `) .*↑/↓ to navigate.*\n` + escape,
				rule + `(?P<text>` + dialog + `)` + escape,
			},
			Working: []string{`^(?:╹▀+|─{8}.*)\n [●◉◎○] .*` + indented + `\z`},
			Asked:   []string{`needs information|type your answer|enter\s+accept`},
			Cut:     []string{`\A│`},
			Trust:   []string{`Do you trust`},
			// No No: that choice only opens a field for a reason.
			Yes: []string{`^Yes$`},
		},
		Transcript: transcript.Rules{
			Files:     []string{"${COPILOT_HOME:-~/.copilot}/session-state/*/events.jsonl"},
			Folder:    []string{`0.data.context.cwd`},
			Session:   []string{`0.data.sessionId`},
			Aside:     []string{`0.agentId`},
			Begins:    []string{`#(type=="user.message").type`},
			Continues: []string{`#(type=="assistant.turn_start").type`},
			Limited:   []string{`#(type=="session.error").data.[errorType].#(=="rate_limit")`},
			Failed:    []string{`#(type=="session.error").type`},
			Ends:      []string{`#(type=="assistant.message")#|#(data.toolRequests.#==0).type`, `#(type=="abort").type`},
			Stopped:   []string{`#(type=="abort").type`},
			Answer:    []string{`#(type=="assistant.message").data.content`},
			Usage: transcript.UsageRules{
				Marker: `"session.usage_record"`,
				Input:  []string{`0.data.usage.inputTokens`}, Output: []string{`0.data.usage.outputTokens`},
			},
		},
	}
}
