package dash

import (
	"fmt"
	"strings"
	"time"

	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/ui"
	"github.com/iterative-works/iw/internal/work/list"
	"github.com/iterative-works/iw/port"
)

// Page is what iw status prints. What there is nothing to say about is left out.
func Page(d list.Detail, now time.Time) []ui.Line {
	lines := []ui.Line{ui.Join("  ", ui.Text(ui.Bold, d.Key), ui.Text(ui.Cyan, valueOf(d.URL)))}
	field := func(name string, parts ...ui.Line) { lines = appendField(lines, name, ui.Join(" ", parts...)) }
	field("Title", titleCell(d.Row))
	field("Path", ui.Text("", *d.Path))
	field("Size", sizeWords(d.Size))
	field("Branch", branchCell(d.Row))
	field("Base", ui.Text("", baseWords(d.Row)))
	field("Children", ui.Text("", strings.Join(d.Children, ", ")))
	for _, conflict := range d.Conflicts {
		field("Conflict", ui.Text(ui.Red, "with "+conflict.With+":"), ui.Text("", strings.Join(conflict.Files, ", ")))
	}
	field("PR", pullField(d.Row, now))
	if d.Run != nil {
		field("Run", ui.Join(": ", stageCell(d.Row), ui.Text("", flat(valueOf(d.Run.Reason)))))
		field("Next", ui.Text("", flat(valueOf(d.Run.Hint))))
	}
	field("Workspace", ui.Text("", workspaceWords(d.Workspace)))
	field("Agent", kindCell(d.Row), agentCell(d.Row, now))
	label := "Question"
	for _, line := range questionLines(questionOf(d.Row)) {
		field(label, line)
		label = ""
	}
	field("Setup", ui.Join(": ", setupCell(d.Row), ui.Text("", valueOf(d.SetupFailure))))
	field("Ports", portsCell(d.Row))
	if c := d.Commit; c != nil {
		field("Commit", ui.Text(ui.Yellow, c.ID[:8]), subjectCell(d.Row), ui.Text(ui.Dim, "("+ui.Age(now.Sub(c.Time))+" ago)"))
	}
	if d.Changes != nil {
		field("Changes", changeWords(*d.Changes))
	}
	field("Problem", problemWords(d.Row))
	lines = append(lines, partLines(d.Row, now)...)
	if len(d.Files) > 0 {
		lines = append(lines, nil, ui.Text(ui.Bold, "Changed files"))
	}
	for _, file := range d.Files {
		lines = append(lines, ui.Join(" ", ui.Text(ui.Yellow, "  "+file.Status), ui.Join(": ", ui.Text(ui.Dim, file.Repo), ui.Text("", file.Path))))
	}
	if d.Answer != nil && (d.Agent == nil || d.Agent.State == port.Exited) {
		lines = append(lines, quotation("The agent's last answer", strings.Split(*d.Answer, "\n"))...)
	}
	return append(lines, quotation("The agent's last lines", d.Lines)...)
}

// appendField adds a line with a name and its value, unless the value is empty.
func appendField(lines []ui.Line, name string, value ui.Line) []ui.Line {
	if len(value) == 0 {
		return lines
	}
	return append(lines, ui.Join("", ui.Text(ui.Dim, "  "+name).Fit(13), value))
}

func problemWords(r list.Row) ui.Line {
	if r.Problem == nil {
		return nil
	}
	return ui.Join(". ", ui.Text(ui.Red, flat(r.Problem.Message)), ui.Text("", flat(r.Problem.Hint)))
}

// quotation is the text, indented under a heading. Without text there is no heading either.
func quotation(heading string, text []string) (lines []ui.Line) {
	if len(text) > 0 {
		lines = append(lines, nil, ui.Text(ui.Bold, heading))
	}
	for _, line := range text {
		lines = append(lines, ui.Text("", "  "+untabbed(line)))
	}
	return lines
}

func sizeWords(size *list.Size) ui.Line {
	switch {
	case size == nil:
		return nil
	case !size.Complete:
		return ui.Text("", "more than "+ui.Bytes(size.Bytes))
	}
	return ui.Text("", ui.Bytes(size.Bytes))
}

func workspaceWords(w *project.WorkspaceReport) string {
	state := "open"
	switch {
	case w.Open == nil:
		state = "not answering"
	case !*w.Open:
		state = "closed"
	case !*w.Owned:
		state = "open, not iw's"
	case *w.Current:
		state = "you are here"
	}
	return fmt.Sprintf("%s (%s, %s)", w.Name, w.Backend, state)
}

func changeWords(c list.Changes) ui.Line {
	var operation ui.Line
	if c.Operation != nil {
		operation = ui.Text(ui.Magenta, *c.Operation+" in progress")
	}
	words := ui.Join(", ", operation, counted(ui.Red, "%d conflicted", c.Conflicted), counted(ui.Green, "%d staged", c.Staged),
		counted(ui.Yellow, "%d modified", c.Modified), counted(ui.Cyan, "%d untracked", c.Untracked))
	if len(words) == 0 {
		return ui.Text("", "none")
	}
	return words
}

// flat puts a message of several lines on one.
func flat(message string) string { return strings.Join(strings.Fields(message), " ") }

func untabbed(line string) string { return strings.ReplaceAll(line, "\t", "    ") }
