package cli

import (
	"fmt"
	"io"
	"strings"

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

// emit prints, under --json, the result of an operation that has done its own talking.
func (a *app) emit(result any, err error) error {
	if err != nil || !a.ui.JSON {
		return err
	}
	return a.ui.Emit(result)
}
