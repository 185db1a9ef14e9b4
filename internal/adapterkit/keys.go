package adapterkit

import (
	"strings"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/port"
)

// CheckKeys refuses all the keys if one of them is not valid.
func CheckKeys(keys []port.Key) error {
	for _, key := range keys {
		if !key.Valid() {
			return fault.New(fault.Usage, "Unknown key '%s'", key).WithHint("Use %s", port.KeyNames)
		}
	}
	return nil
}

// KeyBytes is what a terminal sends for a valid key.
func KeyBytes(key port.Key) string {
	if letter, control := strings.CutPrefix(string(key), "ctrl+"); control {
		return string(rune(letter[0] - 'a' + 1))
	}
	if len(key) == 1 {
		return string(key)
	}
	return map[port.Key]string{
		port.KeyEnter: "\r", "alt+enter": "\x1b\r", port.KeyEsc: "\x1b", "tab": "\t", "shift+tab": "\x1b[Z", "space": " ", port.KeyBackspace: "\x7f",
		port.KeyUp: "\x1b[A", port.KeyDown: "\x1b[B", port.KeyRight: "\x1b[C", port.KeyLeft: "\x1b[D",
	}[key]
}
