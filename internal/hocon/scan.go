package hocon

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// reserved are the characters that HOCON allows only in quotes.
const reserved = "$\"{}[]:=,+#`^?!@*&\\"

const hintQuote = `Put the value in double quotes, or in """ if it holds quotes or backslashes`

// scanner reads the words and the space between them.
type scanner struct {
	text      string
	pos, line int
}

func (s *scanner) rest() string { return s.text[s.pos:] }

func (s *scanner) done() bool { return s.pos == len(s.text) }

func (s *scanner) at(prefix string) bool { return strings.HasPrefix(s.rest(), prefix) }

func (s *scanner) atComment() bool { return s.at("#") || s.at("//") }

func (s *scanner) take(n int) string {
	taken := s.rest()[:n]
	s.pos += n
	s.line += strings.Count(taken, "\n")
	return taken
}

func (s *scanner) accept(prefix string) bool {
	found := s.at(prefix)
	if found {
		s.take(len(prefix))
	}
	return found
}

func isSpace(r rune) bool { return unicode.IsSpace(r) || r == '\uFEFF' }

// spaces consumes the white space that follows on this line.
func (s *scanner) spaces() string {
	after := strings.TrimLeftFunc(s.rest(), func(r rune) bool { return r != '\n' && isSpace(r) })
	return s.take(len(s.rest()) - len(after))
}

// skipBlank skips white space, line ends and comments.
func (s *scanner) skipBlank() {
	for {
		s.spaces()
		if s.atComment() {
			comment, _, _ := strings.Cut(s.rest(), "\n")
			s.take(len(comment))
		}
		if !s.accept("\n") {
			return
		}
	}
}

// word consumes one string, with or without quotes. If none starts here, it consumes nothing and returns
// "" and false.
func (s *scanner) word() (text string, quoted bool, err error) {
	line := s.line
	quoted = s.at(`"`)
	switch {
	case s.at(`"""`):
		text, err = s.tripleQuoted()
	case quoted:
		text, err = s.quoted()
	default:
		text = s.bare()
	}
	if err == nil && !utf8.ValidString(text) {
		err = notUTF8(line)
	}
	return text, quoted, err
}

func notUTF8(line int) error {
	return &Error{line, "the text is not UTF-8, or UTF-16 with a byte order mark", "Save the file as UTF-8"}
}

func (s *scanner) bare() string {
	rest := s.rest()
	for i, r := range rest {
		if r == '+' && isMantissa(rest[:i]) {
			continue
		}
		if isSpace(r) || unicode.IsControl(r) || strings.ContainsRune(reserved, r) || strings.HasPrefix(rest[i:], "//") {
			return s.take(i)
		}
	}
	return s.take(len(rest))
}

// isMantissa reports whether a plus sign after text belongs to a number, as in 1e+3.
func isMantissa(text string) bool {
	_, err := strconv.ParseFloat(text+"+0", 64)
	return err == nil && text != ""
}

func (s *scanner) tripleQuoted() (string, error) {
	body := s.rest()[3:]
	end := strings.Index(body, `"""`)
	if end < 0 {
		return "", &Error{s.line, `a string opened with """ is never closed`, `End it with """`}
	}
	// Quotes beyond the closing three are part of the string.
	for strings.HasPrefix(body[end+3:], `"`) {
		end++
	}
	s.take(end + 6)
	return body[:end], nil
}

func (s *scanner) quoted() (string, error) {
	rest := s.rest()
	for i := 1; i < len(rest) && rest[i] != '\n'; i++ {
		switch rest[i] {
		case '\\':
			i++
		case '"':
			return s.unescape(i + 1)
		}
	}
	return "", &Error{s.line, `a string opened with " is not closed on its line`, `End it with ", or use """ for several lines`}
}

// unescape consumes a quoted string of n bytes. Its syntax is JSON's, except that it may contain tabs.
func (s *scanner) unescape(n int) (text string, err error) {
	line := s.line
	literal := s.take(n)
	if !utf8.ValidString(literal) {
		return "", notUTF8(line)
	}
	if err := json.Unmarshal([]byte(strings.ReplaceAll(literal, "\t", `\u0009`)), &text); err != nil {
		return "", &Error{line, "a string has a bad escape or a control character: " + err.Error(), `Write \\ for a backslash, or put the text in """`}
	}
	return text, nil
}

// unexpected is the error for finding something other than wanted at this position.
func (s *scanner) unexpected(wanted, hint string) error {
	r, _ := utf8.DecodeRuneInString(s.rest())
	found := strconv.Quote(string(r))
	switch {
	case s.at("${"):
		return &Error{s.line, "${...} substitutions are not supported", "Write the value out; in a command, put it in quotes and the shell expands it"}
	case s.at("+="):
		return &Error{s.line, "+= is a substitution, and those are not supported", "Write the whole list with ="}
	case s.done():
		found = "the end of the file"
	case s.at("\n") || s.atComment():
		found = "the end of the line"
	}
	return &Error{s.line, fmt.Sprintf("expected %s, found %s", wanted, found), hint}
}
