package wording

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/iterative-works/iw/internal/backlog"
	"github.com/iterative-works/iw/internal/event"
	"github.com/iterative-works/iw/internal/history"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/ui"
	"github.com/iterative-works/iw/internal/work/runner"
)

// RunView shows iw run. A terminal gets a table that is redrawn in place, below the
// lines that need the user. A pipe gets a line for each event. It is safe for concurrent use.
type RunView struct {
	console Console
	live    bool

	mu     sync.Mutex
	issues []backlog.Issue
	// drawn is how many lines the table takes up on the screen.
	drawn int
}

// NewRunView begins with no table.
func NewRunView(console *ui.Console) *RunView {
	live := !console.JSON && ui.IsTerminal(console.Out) && os.Getenv("TERM") != "dumb"
	return &RunView{console: Console{console}, live: live}
}

// Tell shows an event.
func (v *RunView) Tell(e event.Event) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.erase()
	switch e := e.(type) {
	case runner.Standings:
		v.issues = e.Issues
	case event.Warning:
		v.console.Warn("%s", e.Message)
	case runner.AgentAsks:
		v.line(e.Key, "asks", fmt.Sprintf("%s (answer with: iw answer %s)", e.Question, run.Quote(e.Key)))
		if v.live {
			fmt.Fprint(v.console.Out, "\a")
		}
	case runner.Advanced:
		if !v.live {
			v.line(e.Key, string(e.Stage), e.Reason)
		}
	default:
		if entry := history.Describe(e); !v.live || entry.Event == history.Committed {
			v.line(entry.Key, string(entry.Event), detailOf(entry))
		}
	}
	v.draw()
}

// line goes to stderr under --json, which keeps stdout for the result.
func (v *RunView) line(key, what, detail string) {
	say := v.console.Say
	if v.console.JSON {
		say = v.console.Note
	}
	entry := history.Entry{Key: key, Event: history.Kind(what), Detail: joinLines(detail)}
	say("%s  %s", time.Now().Format(time.TimeOnly), logLine(entry, 0))
}

// joinLines makes one line of a question or an error.
func joinLines(text string) string { return ui.OneLine(strings.Join(strings.Fields(text), " ")) }

func (v *RunView) erase() {
	if v.drawn > 0 {
		fmt.Fprintf(v.console.Out, "\x1b[%dF\x1b[J", v.drawn)
		v.drawn = 0
	}
}

// stageOrder puts first what needs the user, then what moves, so that a short screen loses least.
var stageOrder = []backlog.Stage{backlog.Parked, backlog.Working, backlog.Checking, backlog.Review, backlog.Ready, backlog.Queued, backlog.Merged}

var stageStyles = map[backlog.Stage]ui.Style{backlog.Parked: ui.Red, backlog.Ready: ui.Green, backlog.Merged: ui.Green, backlog.Queued: ui.Dim}

func (v *RunView) draw() {
	shown := slices.DeleteFunc(slices.Clone(v.issues), func(i backlog.Issue) bool { return i.Withdrawn })
	if !v.live || len(shown) == 0 {
		return
	}
	hidden := max(0, len(shown)-max(1, ui.Height(v.console.Files.Out)-3))
	if hidden > 0 {
		slices.SortStableFunc(shown, func(a, b backlog.Issue) int {
			return slices.Index(stageOrder, a.Stage) - slices.Index(stageOrder, b.Stage)
		})
	}
	columns := []ui.Column{{Title: "KEY", Worth: 4}, {Title: "STAGE", Worth: 3}, {Title: "ROUNDS", Worth: 1}, {Title: "WHY", Worth: 2, Narrowest: 20}}
	for _, i := range shown[:len(shown)-hidden] {
		cells := []ui.Line{ui.Text("", i.Key), ui.Text(stageStyles[i.Stage], string(i.Stage)), ui.Text("", strconv.Itoa(i.Rounds)), ui.Text("", joinLines(i.Reason))}
		for n, cell := range cells {
			columns[n].Cells = append(columns[n].Cells, cell)
		}
	}
	lines := ui.Table(columns, ui.Width(v.console.Files.Out)-1)
	if hidden > 0 {
		lines = append(lines, ui.Text(ui.Dim, fmt.Sprintf("and %d more", hidden)))
	}
	var text strings.Builder
	for _, line := range lines {
		text.WriteString(line.Render(ui.Colourful(v.console.Out)) + "\n")
	}
	fmt.Fprint(v.console.Out, text.String())
	v.drawn = len(lines)
}

// Summarise takes the table's place once the run is over.
func (v *RunView) Summarise(reports []project.Report) {
	v.erase()
	if len(reports) == 0 {
		v.console.Say("There is no issue to work on")
	}
	keysAt := map[backlog.Stage][]string{}
	for _, report := range reports {
		if report.Run != nil {
			keysAt[report.Run.Stage] = append(keysAt[report.Run.Stage], report.Key)
		}
	}
	for _, stage := range slices.Backward(stageOrder) {
		if keys := keysAt[stage]; len(keys) > 0 {
			v.console.Say("%d %s: %s", len(keys), stage, strings.Join(keys, ", "))
		}
	}
	for _, report := range reports {
		switch {
		case report.Run.Parked():
			v.console.Say("\n%s: %s\n%s", report.Key, *report.Run.Reason, *report.Run.Hint)
		case report.Run != nil && report.Run.Stage == backlog.Merged && report.Run.Reason != nil:
			v.console.Say("\n%s is merged. %s", report.Key, *report.Run.Reason)
		}
	}
}

// RunPlan prints the result of iw run --dry-run.
func (c Console) RunPlan(reports []project.Report) {
	if len(reports) == 0 {
		c.Say("There is no issue to work on")
		return
	}
	c.Say("In this order, iw would:")
	for _, report := range reports {
		c.Say("  %s: %s", report.Key, strings.Join(report.Plan, "; "))
	}
}
