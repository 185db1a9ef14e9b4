package tmux

import (
	"encoding/hex"
	"strings"
)

// A mark is a tmux option that iw keeps on a session or a pane. Its value is VERSION/HOLDER/FIELD..., where HOLDER
// is the id of that session or pane. A pane without the option inherits the value of its window or session, and
// HOLDER shows that such a value is not its own. Free text is in hex, which no version of tmux alters.
const (
	markVersion = "1"

	ownerMark = "@iw-owner" // Ref.Tag, Ref.RepoTag, Ref.Dir
	labelMark = "@iw-label" // the label
	kindMark  = "@iw-kind"  // the agent's kind
	stateMark = "@iw-state" // its state, and since when in nanoseconds

	sessionID = "#{session_id}"
	paneID    = "#{pane_id}"
)

func mark(holder string, fields ...string) string {
	return markVersion + "/" + holder + "/" + strings.Join(fields, "/")
}

// marked is a format that is true if the option's fields match the patterns.
func marked(option, holder string, patterns ...string) string {
	return "#{m:" + mark(holder, patterns...) + ",#{" + option + "}}"
}

// readMark gives the n fields of a mark, or nil if value is not the holder's own.
func readMark(value, holder string, n int) []string {
	rest, ok := strings.CutPrefix(value, mark(holder))
	if fields := strings.Split(rest, "/"); ok && len(fields) == n {
		return fields
	}
	return nil
}

func toHex(text string) string { return hex.EncodeToString([]byte(text)) }

func fromHex(field string) string {
	text, _ := hex.DecodeString(field)
	return string(text)
}
