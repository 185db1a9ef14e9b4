package hocon

import (
	"fmt"
	"strings"
	"unicode"

	xunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode turns a file's bytes into text for Parse. It obeys a byte order mark, and turns \r\n into \n so
// that no configured command ends in a stray \r.
func Decode(data []byte) (string, error) {
	data, _, err := transform.Bytes(xunicode.BOMOverride(transform.Nop), data)
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data)), err
}

// Quote writes s as a value that reads back as s: bare when it is one plain word.
func Quote(s string) string {
	special := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '-' && r != '_' }
	if s != "" && s != "null" && !strings.ContainsFunc(s, special) {
		return s
	}
	return Quoted(s)
}

// Quoted writes s in double quotes.
func Quoted(s string) string {
	out := []byte{'"'}
	for _, r := range s {
		switch {
		case r == '"' || r == '\\':
			out = append(out, '\\', byte(r))
		case unicode.IsControl(r):
			out = fmt.Appendf(out, `\u%04x`, r)
		default:
			out = append(out, string(r)...)
		}
	}
	return string(append(out, '"'))
}
