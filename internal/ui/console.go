// Package ui is how iw talks to the person or script that runs it.
package ui

import (
	"fmt"
	"io"
	"os"

	"golang.org/x/term"
)

// Console is where an operation prints and asks. Everything that it prints is
// cleaned first.
type Console struct {
	Out, Err io.Writer
	Prompter Prompter
	// Files are for a program that iw hands its streams to, such as a hook or tmux.
	Files Files
	// JSON keeps stdout for one JSON value, and asks nothing.
	JSON bool
	// Prefix starts each message of Say and Note.
	Prefix string
}

// Files are a process's standard streams.
type Files struct{ In, Out, Err *os.File }

// Standard is the console of this process's own streams.
func Standard() *Console {
	return &Console{
		Out:      os.Stdout,
		Err:      os.Stderr,
		Prompter: linePrompter{in: os.Stdin, out: os.Stdout},
		Files:    Files{In: os.Stdin, Out: os.Stdout, Err: os.Stderr},
	}
}

// Say writes a line of a result to stdout. With JSON it writes nothing.
func (c *Console) Say(format string, args ...any) {
	if !c.JSON {
		fmt.Fprintln(c.Out, Clean(c.Prefix+fmt.Sprintf(format, args...)))
	}
}

// Narrate is Say for a pipe or a file only. Scripts read these lines, most of which
// are the Scala tool's, so their words must stay.
func (c *Console) Narrate(format string, args ...any) {
	if !IsTerminal(c.Out) {
		c.Say(format, args...)
	}
}

// Brief is Say for a terminal only, where one such line stands for several of Narrate.
func (c *Console) Brief(format string, args ...any) {
	if IsTerminal(c.Out) {
		c.Say(format, args...)
	}
}

// Note writes a line of progress to stderr.
func (c *Console) Note(format string, args ...any) {
	fmt.Fprintln(c.Err, Clean(c.Prefix+fmt.Sprintf(format, args...)))
}

// Warn writes a warning to stderr.
func (c *Console) Warn(format string, args ...any) {
	fmt.Fprintln(c.Err, Paint(c.Err, Yellow, "Warning:"), Clean(fmt.Sprintf(format, args...)))
}

// HookFiles are the streams for a project's command. With JSON, its output goes to stderr.
func (c *Console) HookFiles() Files {
	files := c.Files
	if c.JSON {
		files.Out = files.Err
	}
	return files
}

// IsTerminal reports whether a reader or a writer is a terminal.
func IsTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}
