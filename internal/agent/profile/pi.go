package profile

import (
	"github.com/iterative-works/iw/internal/agent/screen"
	"github.com/iterative-works/iw/internal/agent/transcript"
)

func pi() Profile {
	const (
		// Only pi's own rules begin in the first column. The box and a dialog each lie between two.
		unruled = `(?:\n(?:[^─\n].*)?)*`
		// The lower rule of a tall dialog may be cut off.
		end = `(?:\n─{8}.*` + unruled + `)?\z`
	)
	return Profile{
		Tested: [2]string{"1.11.0", "1.11.0"},
		Prompt: `-- "$IW_PROMPT"`, Resume: `--session "$IW_SESSION"`, ResumeLast: "--continue",
		Trust: Trust{File: "${PI_CODING_AGENT_DIR:-~/.pi/agent}/trust.json", Yes: "true", Flag: "--approve"},
		Queue: []string{"alt+enter"},
		Screen: screen.Rules{
			Input:  []string{`^──.*\n(?P<text>|[^─\n].*` + unruled + `)\n──.*\n.+` + unruled + `\z`},
			Pasted: []string{`\[paste #\d+[^\]]*\]`},
			Question: []string{
				`^─{8}.*\n(?P<text>` + unruled + `)\n\n(?P<list>(?:   \S.*\n)* → .*\n(?:   \S.*\n)*)\n .*cancel` + unruled + end,
				`^─{8}.*\n(?P<text>\n[^─\n].*` + unruled + `\n(?: ?→ |.*\bcancel\b).*` + unruled + `)` + end,
			},
			Working:  []string{`^── [⠁-⣿] `},
			Retrying: []string{`^── [⠁-⣿] Retrying`},
			Trust:    []string{`Trust project folder`},
			// pi asks no permission, and an extension's labels may be anybody's.
			Yes: []string{`^Trust \(this session only\)$`},
			No:  []string{`^Do not trust \(this session only\)$`},
		},
		Transcript: transcript.Rules{
			Files:     []string{"${PI_CODING_AGENT_DIR:-~/.pi/agent}/sessions/*/*.jsonl"},
			Folder:    []string{`#(type=="session").cwd`},
			Session:   []string{`0.id`},
			Begins:    []string{`#(message.role=="user").type`},
			Continues: []string{`#(message.stopReason=="toolUse").type`},
			Failed:    []string{`#(message.stopReason=="error").type`},
			Ends:      []string{`0.message.stopReason`},
			Stopped:   []string{`#(message.stopReason=="aborted").type`},
			Answer:    []string{`#(message.role=="assistant").message.content.#(type=="text").text`},
			Usage: transcript.UsageRules{
				Marker: `"usage"`,
				Input:  []string{`0.message.usage.[input,cacheRead,cacheWrite]`}, Output: []string{`0.message.usage.output`},
			},
		},
	}
}
