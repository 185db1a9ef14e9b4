package dash

import (
	"time"

	"github.com/iterative-works/iw/internal/ui"
	"github.com/iterative-works/iw/internal/work/list"
)

// reposCell names the repositories of an issue that has several, and marks those that cannot be read.
func reposCell(r list.Row) ui.Line {
	var names []ui.Line
	for _, part := range r.Parts {
		if part.Problem != nil {
			names = append(names, ui.Text(ui.Red, part.Name+unknown))
		} else {
			names = append(names, ui.Text("", part.Name))
		}
	}
	return ui.Join(",", names...)
}

// partLines are what iw status says of each repository.
func partLines(r list.Row, now time.Time) (lines []ui.Line) {
	field := func(name string, value ui.Line) { lines = appendField(lines, name, value) }
	for _, part := range r.Parts {
		lines = append(lines, nil, ui.Text(ui.Bold, "Repository "+part.Name))
		field("Path", ui.Text("", valueOf(part.Path)))
		field("Branch", branchCell(part.Row))
		field("Base", ui.Text("", baseWords(part.Row)))
		field("PR", pullField(part.Row, now))
		if part.Setup != nil {
			field("Setup", setupCell(part.Row))
		}
		field("Ports", portsCell(part.Row))
		if part.Changes != nil {
			field("Changes", changeWords(*part.Changes))
		}
		field("Problem", problemWords(part.Row))
	}
	return lines
}
