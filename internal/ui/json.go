package ui

import (
	"bytes"
	"encoding/json"
	"fmt"
	"unicode"
)

// Emit writes value as the command's JSON output.
func (c *Console) Emit(value any) error {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(value); err != nil {
		return err
	}
	_, err := c.Out.Write(escapeControls(text.String()))
	return err
}

// escapeControls escapes what JSON allows in a string, and a terminal would act on:
// DEL, the C1 controls, and the marks that reorder text.
func escapeControls(encoded string) []byte {
	var out bytes.Buffer
	for _, r := range encoded {
		if r > '~' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			fmt.Fprintf(&out, `\u%04x`, r)
		} else {
			out.WriteRune(r)
		}
	}
	return out.Bytes()
}
