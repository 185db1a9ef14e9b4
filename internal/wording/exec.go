package wording

import (
	"fmt"
	"io"
	"strings"

	"github.com/iterative-works/iw/internal/work/exec"
)

// LabelledStreams are the stdout and stderr for a program of iw exec --all. They start
// each line with the key, padded to width. Call flush when the program has ended.
func (c Console) LabelledStreams(key string, width int) (stdout, stderr io.Writer, flush func()) {
	label := fmt.Sprintf("%-*s | ", width, key)
	errors := &labelWriter{to: c.Err, label: label}
	if c.JSON {
		return errors, errors, errors.endLine
	}
	output := &labelWriter{to: c.Out, label: label}
	return output, errors, func() {
		errors.endLine()
		output.endLine()
	}
}

// ExecSummary prints a line of counts, and one for each issue in which the program did not succeed.
func (c Console) ExecSummary(reports []exec.Report) {
	var exceptions []string
	places := "issues"
	for _, r := range reports {
		if r.Repo != "" {
			r.Key, places = r.Repo, "repositories"
		}
		switch {
		case r.Skipped != "":
			exceptions = append(exceptions, fmt.Sprintf("\n  %s: skipped (%s)", r.Key, r.Skipped))
		case r.Error != nil:
			exceptions = append(exceptions, fmt.Sprintf("\n  %s: %s", r.Key, r.Error.Message))
		case r.Failed():
			exceptions = append(exceptions, fmt.Sprintf("\n  %s: exit code %d", r.Key, *r.ExitCode))
		}
	}
	c.Note("Succeeded in %d of %d %s%s", len(reports)-len(exceptions), len(reports), places, strings.Join(exceptions, ""))
}
