// Package dash shows issues: as the table of iw list, the page of iw status, the
// live dashboard, and the picker of iw open.
package dash

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/iterative-works/iw/internal/ui"
	"github.com/iterative-works/iw/internal/work/list"
)

// Table is a line of titles, then a line for each row, within width.
func Table(rows []list.Row, withProject bool, width int, now time.Time) []ui.Line {
	return table(rows, withProject, width, now, -1)
}

func table(rows []list.Row, withProject bool, width int, now time.Time, selected int) []ui.Line {
	column := func(title string, worth, narrowest int, cell func(list.Row) ui.Line) ui.Column {
		c := ui.Column{Title: title, Worth: worth, Narrowest: narrowest, Cells: make([]ui.Line, len(rows))}
		for n, r := range rows {
			c.Cells[n] = cell(r)
			switch {
			case n == selected && title == "KEY":
				c.Cells[n] = c.Cells[n].In(ui.Bold + ";" + ui.Cyan + ";" + ui.Reverse)
			case n == selected && title == "COMMIT":
				c.Cells[n] = c.Cells[n].In(ui.Bold + ";" + ui.Cyan)
			case r.Finished():
				c.Cells[n] = c.Cells[n].In(ui.Dim)
			}
		}
		return c
	}
	// On a narrow screen, the branch's column is dropped first if it only repeats the key.
	branchWorth := 0
	if slices.ContainsFunc(rows, func(r list.Row) bool { return valueOf(r.Branch) != r.Key }) {
		branchWorth = 3
	}
	setupWorth := 2
	if slices.ContainsFunc(rows, list.Row.SetupFailed) {
		setupWorth = 9
	}
	reposWorth := 6
	if slices.ContainsFunc(rows, list.Row.LacksMember) {
		reposWorth = 9
	}
	pullWorth := 7
	if slices.ContainsFunc(rows, func(r list.Row) bool { return r.PR.NeedsUser() }) {
		pullWorth = 9
	}
	// A title says more than the last commit does, so the commit's column is dropped first. The title gets
	// half of the width that the status columns leave.
	commitWorth := 5
	if slices.ContainsFunc(rows, func(r list.Row) bool { return r.Title != nil }) {
		commitWorth = 1
	}
	titleRoom := max(16, (width-40)/2)
	columns := []ui.Column{
		column("PROJECT", 8, 10, func(r list.Row) ui.Line { return ui.Text("", r.Project) }),
		column("KEY", 11, 16, func(r list.Row) ui.Line { return ui.Text(ui.Bold, r.Key) }),
		column("REPOS", reposWorth, 12, reposCell),
		column("TITLE", 8, titleRoom, titleCell),
		column("AGENT", 10, 0, func(r list.Row) ui.Line { return agentCell(r, now) }),
		column("RUN", 9, 0, stageCell),
		column("KIND", 1, 8, kindCell),
		column("SETUP", setupWorth, 0, setupCell),
		column("CHANGES", 8, 12, changesCell),
		column("BASE", 7, 0, baseCell),
		column("PR", pullWorth, 0, func(r list.Row) ui.Line { return pullCell(r, now) }),
		column("WORKSPACE", 6, 9, workspaceCell),
		column("BRANCH", branchWorth, 14, branchCell),
		column("PORTS", 2, 10, portsCell),
		column("AGE", 4, 0, func(r list.Row) ui.Line { return ageCell(r, now) }),
		column("COMMIT", commitWorth, 18, subjectCell),
	}
	if !withProject {
		columns = columns[1:]
	}
	const markWidth = 2
	lines := ui.Table(columns, width-markWidth)
	for n := range lines {
		var mark ui.Line
		if n > 0 && rows[n-1].Current {
			mark = ui.Text(ui.Cyan, "*")
		}
		lines[n] = ui.Join("", mark.Fit(markWidth), lines[n]).Cut(width)
	}
	return lines
}

// Plain is a row for a pipe: always the same fields, whole, between tabs.
func Plain(r list.Row, now time.Time) string {
	number := func(n *int) string {
		if n == nil {
			return unknown
		}
		return fmt.Sprint(*n)
	}
	word := func(is bool, word string) string {
		if is {
			return word
		}
		return ""
	}
	workspace := workspaceCell(r).Render(false)
	if w := r.Workspace; w.Open != nil && (!*w.Open || *w.Owned) {
		workspace = word(*w.Open, w.Name)
	}
	agent := valueOf(r.Agent)
	since := ""
	if agent.Since != nil {
		since = ui.Age(now.Sub(*agent.Since))
	}
	fields := []string{
		r.Key, valueOf(r.Branch), workspace, string(agent.State), since, string(*r.Setup),
		changesCell(r).Render(false), number(r.Git.Ahead), number(r.Git.Behind), word(r.Merged(), "merged"),
		portsCell(r).Render(false), ageCell(r, now).Render(false), valueOf(r.Commit).Subject,
		word(r.Current, "current"), r.Project, *r.Path,
	}
	for n, field := range fields {
		fields[n] = ui.OneLine(cmp.Or(field, "-"))
	}
	return strings.Join(fields, "\t")
}
