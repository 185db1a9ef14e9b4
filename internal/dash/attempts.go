package dash

import (
	"fmt"
	"time"

	"github.com/iterative-works/iw/internal/ui"
	"github.com/iterative-works/iw/internal/work/list"
)

// AttemptsTable is what iw status prints for a set of attempts: a line of titles, then a line for each.
func AttemptsTable(attempts []list.Attempt, width int, now time.Time) []ui.Line {
	column := func(title string, worth, narrowest int, cell func(list.Attempt) ui.Line) ui.Column {
		c := ui.Column{Title: title, Worth: worth, Narrowest: narrowest}
		for _, attempt := range attempts {
			c.Cells = append(c.Cells, cell(attempt))
		}
		return c
	}
	return ui.Table([]ui.Column{
		column("KEY", 6, 16, func(a list.Attempt) ui.Line { return ui.Text(ui.Bold, a.Key) }),
		column("AGENT", 5, 7, func(a list.Attempt) ui.Line { return agentCell(a.Row, now) }),
		column("DIFF", 4, 0, diffCell),
		column("CHECK", 3, 0, checkCell),
		column("TOKENS", 2, 0, tokensCell),
		column("ANSWER", 1, 10, func(a list.Attempt) ui.Line { return ui.Text("", flat(valueOf(a.Answer))) }),
	}, width)
}

func diffCell(a list.Attempt) ui.Line {
	switch {
	case a.Diff == nil:
		return ui.Text(ui.Red, unknown)
	case a.Diff.Files == 0:
		return ui.Text(ui.Dim, "none")
	}
	return ui.Join(" ", ui.Text("", ui.Count(a.Diff.Files, "file")), counted(ui.Green, "+%d", a.Diff.Insertions), counted(ui.Red, "-%d", a.Diff.Deletions))
}

func checkCell(a list.Attempt) ui.Line {
	switch {
	case a.CheckPassed == nil:
		return ui.Text(ui.Dim, "not run")
	case !*a.CheckPassed:
		return ui.Text(ui.Red, "failed")
	case valueOf(a.Git.Dirty):
		return ui.Text(ui.Yellow, "outdated")
	}
	return ui.Text(ui.Green, "passed")
}

// tokensCell has the input, and then the output.
func tokensCell(a list.Attempt) ui.Line {
	tokens := valueOf(a.Agent).Tokens
	if tokens == nil {
		return nil
	}
	return ui.Text("", roughCount(tokens.Input)+"/"+roughCount(tokens.Output))
}

func roughCount(n int64) string {
	switch {
	case n >= 999_500:
		return fmt.Sprintf("%.1fM", float64(n)/1e6)
	case n >= 1000:
		return fmt.Sprintf("%.0fk", float64(n)/1e3)
	}
	return fmt.Sprint(n)
}
