package apiclient

import (
	"encoding/hex"
	"regexp"
	"strings"
	"sync"
	"unicode"

	"github.com/charmbracelet/x/ansi"
	"github.com/tidwall/gjson"

	"github.com/iterative-works/iw/internal/ui"
)

// Text makes a stranger's text safe to show, and to give to an agent: it has
// plain line ends, no escape sequences, and no characters that a reader cannot see.
func Text(text string) string {
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.ToValidUTF8(text, "?"))
	return ui.Clean(strings.Map(visible, ansi.Strip(text)))
}

// visible drops the invisible format characters, except the joiners that emoji and several scripts need.
func visible(r rune) rune {
	if unicode.Is(unicode.Cf, r) && !unicode.Is(unicode.Join_Control, r) {
		return -1
	}
	return r
}

// Line is Text for a title or a name: one line, of a length that can be stored and shown.
func Line(text string) string {
	const longest = 500
	return ansi.Truncate(strings.Join(strings.Fields(Text(text)), " "), longest, "…")
}

// LineAt is the Line at path in a reply.
func LineAt(reply gjson.Result, path string) string { return Line(reply.Get(path).String()) }

// LinesAt is the Line of each item of the list at path in a reply.
func LinesAt(reply gjson.Result, path string) []string {
	return Map(reply.Get(path).Array(), func(item gjson.Result) string { return Line(item.String()) })
}

// TextAt is the Text at path in a reply.
func TextAt(reply gjson.Result, path string) string { return Text(reply.Get(path).String()) }

// CommitAt is the commit id at path in a reply, or empty. Nothing else is fit to be given to git.
func CommitAt(reply gjson.Result, path string) string {
	id := reply.Get(path).String()
	if _, err := hex.DecodeString(id); err != nil {
		return ""
	}
	return id
}

var codeOrComment = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile("(?s)```.*?```|`[^`\n]*`|<!--.*?-->")
})

// AsRendered drops the HTML comments of Markdown, which nobody saw who read it in a browser.
func AsRendered(markdown string) string {
	return codeOrComment().ReplaceAllStringFunc(markdown, func(match string) string {
		if strings.HasPrefix(match, "<!--") {
			return ""
		}
		return match
	})
}

// Quote marks every line of text, so that nothing in it can pass for the end of the quotation.
func Quote(text string) string {
	text = strings.NewReplacer("\u2028", "\n", "\u2029", "\n").Replace(text)
	lines := strings.Split(strings.Trim(text, "\n"), "\n")
	for i, line := range lines {
		lines[i] = strings.TrimRight("> "+line, " ")
	}
	return strings.Join(lines, "\n")
}

// QuoteAtMost is Quote, cut to about limit bytes. It says so if it cuts.
func QuoteAtMost(text string, limit int) string {
	quoted := Quote(text)
	if len(quoted) <= limit {
		return quoted
	}
	return strings.ToValidUTF8(quoted[:limit], "") + "\n[the rest is left out]"
}

// redact hides tokens that a server or a program repeats. No service makes tokens
// so short that they could also be ordinary words.
func redact(text string, tokens []string) string {
	const shortest = 8
	for _, token := range tokens {
		if len(token) >= shortest {
			text = strings.ReplaceAll(text, token, "[token]")
		}
	}
	return text
}
