// Package ui is how iw talks to the person or script that runs it.
package ui

import (
	"encoding/json"
	"fmt"
	"os"

	"golang.org/x/term"
)

// Console is iw's three streams. Everything that it prints is cleaned first.
type Console struct {
	In, Out, Err *os.File
	// JSON keeps stdout for one JSON value, and asks nothing.
	JSON bool
}

// Say writes a line of a result, or of what start, open and rm narrate, to
// stdout. With JSON it writes nothing.
func (c *Console) Say(format string, args ...any) {
	if !c.JSON {
		fmt.Fprintln(c.Out, Clean(fmt.Sprintf(format, args...)))
	}
}

// Note writes a line of progress to stderr.
func (c *Console) Note(format string, args ...any) {
	fmt.Fprintln(c.Err, Clean(fmt.Sprintf(format, args...)))
}

// Warn writes a warning to stderr.
func (c *Console) Warn(format string, args ...any) {
	fmt.Fprintln(c.Err, Paint(c.Err, Yellow, "Warning:"), Clean(fmt.Sprintf(format, args...)))
}

// Emit writes value as the command's JSON output.
func (c *Console) Emit(value any) error {
	encoder := json.NewEncoder(c.Out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

// Passthrough is where a subprocess's own output goes: stdout, unless JSON has it.
func (c *Console) Passthrough() *os.File {
	if c.JSON {
		return c.Err
	}
	return c.Out
}

// Interactive reports whether a person is there to ask, or to attach.
func (c *Console) Interactive() bool { return !c.JSON && IsTerminal(c.In) && IsTerminal(c.Out) }

// IsTerminal reports whether f is a terminal.
func IsTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }
