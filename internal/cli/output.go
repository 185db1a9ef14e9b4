package cli

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/ui"
)

// printData writes a line that a script needs byte for byte. Only a terminal gets it cleaned.
func (a *app) printData(line string) error {
	if ui.IsTerminal(a.ui.Out) {
		line = ui.Clean(line)
	}
	_, err := fmt.Fprintln(a.ui.Out, line)
	return err
}

func (a *app) printLines(lines []ui.Line) error {
	var text strings.Builder
	styled := ui.Colourful(a.ui.Out)
	for _, line := range lines {
		text.WriteString(strings.TrimRight(line.Render(styled), " ") + "\n")
	}
	_, err := io.WriteString(a.ui.Out, text.String())
	return err
}

// emitPartial is emit for an operation that may fail after it has done something.
// The JSON is then its report, with the error in it.
func (a *app) emitPartial(report project.Report, err error) error {
	if report.Key == "" {
		return err
	}
	report.Error = fault.From(err)
	return cmp.Or(a.emit(report, nil), failureOf(report.Error))
}

// emit prints an operation's result under --json, unless it has failed.
func (a *app) emit(result any, err error) error {
	if err != nil || !a.ui.JSON {
		return err
	}
	return a.ui.Emit(result)
}
