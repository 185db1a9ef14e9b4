package port

import (
	"context"
	"slices"
	"strings"
)

// Screen is what a pane shows at one moment.
type Screen struct {
	// Text is the visible rows, with the escape sequences that colour them.
	Text string
	// Title is what the pane's program last called its window.
	Title string
	// Watched is whether the pane is in front of a user.
	Watched bool
}

// Viewer shows panes as they are drawn. It sends their programs nothing.
type Viewer interface {
	// Screens leaves out a pane that has closed.
	Screens(ctx context.Context, panes ...PaneID) (map[PaneID]Screen, error)
}

// Keyboard types into a pane, whatever runs there.
type Keyboard interface {
	// Paste presses no Enter. The text is in brackets if the program asked for them.
	Paste(ctx context.Context, pane PaneID, text string) error
	// Press presses valid keys in order, without a pause between them.
	Press(ctx context.Context, pane PaneID, keys ...Key) error
}

// Key is one of KeyNames.
type Key string

// The keys that iw presses by itself.
const (
	KeyEnter     Key = "enter"
	KeyEsc       Key = "esc"
	KeyBackspace Key = "backspace"
	KeyUp        Key = "up"
	KeyDown      Key = "down"
	KeyLeft      Key = "left"
	KeyRight     Key = "right"
)

const namedKeys = "enter, alt+enter, esc, tab, shift+tab, space, backspace, up, down, left, right"

// KeyNames tells a user which keys there are.
const KeyNames = namedKeys + ", ctrl+LETTER, or one character"

// Valid reports whether every Keyboard can press the key.
func (k Key) Valid() bool {
	if letter, control := strings.CutPrefix(string(k), "ctrl+"); control {
		return len(letter) == 1 && 'a' <= letter[0] && letter[0] <= 'z'
	}
	return (len(k) == 1 && ' ' < k[0] && k[0] <= '~') || slices.Contains(strings.Split(namedKeys, ", "), string(k))
}
