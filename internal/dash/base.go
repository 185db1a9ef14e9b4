package dash

import (
	"fmt"

	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/ui"
	"github.com/iterative-works/iw/internal/work/list"
)

func baseCell(r list.Row) ui.Line {
	var parent ui.Line
	if r.Parent != nil {
		parent = ui.Text(ui.Cyan, "on "+*r.Parent)
	}
	if r.Problem != nil && r.Problem.Code == project.CodeBadBase {
		return ui.Text(ui.Red, "unknown")
	}
	if r.Merged() {
		return ui.Join(" ", ui.Text(ui.Magenta, "merged"), parent)
	}
	cell := []ui.Line{counted(ui.Green, "↑%d", valueOf(r.Git.Ahead)), counted(ui.Dim, "↓%d", valueOf(r.Git.Behind))}
	// Of a branch that was never pushed, the first count says it all.
	if r.Pushed() {
		cell = append(cell, counted(ui.Yellow, "⇡%d", valueOf(r.Unpushed)))
	}
	return ui.Join(" ", append(cell, conflictMark(r), parent)...)
}

// conflictMark names the first conflict, and counts the rest.
func conflictMark(r list.Row) ui.Line {
	if len(r.Conflicts) == 0 {
		return nil
	}
	first := ui.Text(ui.Yellow, "✗"+r.Conflicts[0].With)
	if r.ConflictsWithBase() {
		first = ui.Text(ui.Red, "conflict")
	}
	return ui.Join("", first, counted(ui.Yellow, "+%d", len(r.Conflicts)-1))
}

func baseWords(r list.Row) string {
	if r.Base == nil || r.Git.Ahead == nil {
		return valueOf(r.Base)
	}
	words := *r.Base
	if r.Parent != nil {
		words += " (stacked on " + *r.Parent + ")"
	}
	if r.BaseGuessed {
		words += " (a guess)"
	}
	words += fmt.Sprintf(": %d ahead, %d behind", *r.Git.Ahead, *r.Git.Behind)
	if r.Merged() {
		return words + ", merged"
	}
	if unpushed := valueOf(r.Unpushed); unpushed > 0 {
		words += fmt.Sprintf(", %d unpushed", unpushed)
	}
	return words
}
