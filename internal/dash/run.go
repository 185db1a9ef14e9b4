package dash

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"

	tea "charm.land/bubbletea/v2"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/ui"
	"github.com/iterative-works/iw/internal/work/list"
)

// CodeNoTerminal is a full screen that there is nobody to show to.
const CodeNoTerminal fault.Code = "no_terminal"

// frameRate is low because Bubble Tea goes on ticking for half a second after every message.
const frameRate = 20

// Possible reports whether console can show a full screen to a person.
func Possible(console *ui.Console) bool { return console.Interactive() && os.Getenv("TERM") != "dumb" }

// Run shows the dashboard until the user leaves it. It gives the row that was selected then,
// or nil if there was none.
func Run(ctx context.Context, console *ui.Console, o *list.Overview) (*list.Row, error) {
	if !Possible(console) {
		return nil, fault.New(CodeNoTerminal, "The dashboard needs a terminal, and does not work with --json").WithHint("Use 'iw list' instead")
	}
	o.Refresh(ctx)
	var d *dashboard
	err := show(ctx, console, o, func(ctx context.Context, f *feed) tea.Model {
		f.running.Go(func() { f.followForge(ctx) })
		d = newDashboard(ctx, console, f)
		return d
	})
	if row, found := d.list.selected(); found {
		return &row, err
	}
	return nil, err
}

// Pick lets the user choose one of the overview's issues, which has been refreshed.
// The row is nil if they chose none.
func Pick(ctx context.Context, console *ui.Console, o *list.Overview) (*list.Row, error) {
	rows := newList(o)
	p := newPicker("open", &rows)
	err := show(ctx, console, o, func(context.Context, *feed) tea.Model { return p })
	if row, found := rows.selected(); found && p.picked {
		return &row, err
	}
	return nil, err
}

// show runs a model beside its feed. When it returns, the terminal is as it was
// and the feed has ended.
func show(ctx context.Context, console *ui.Console, o *list.Overview, model func(context.Context, *feed) tea.Model) error {
	ctx, stop := untilHangUp(ctx)
	f := newFeed(o)
	defer f.running.Wait()
	defer stop()
	program := newProgram(ctx, console, model(ctx, f))
	f.send = program.Send
	f.running.Go(func() { f.followBackend(ctx) })
	f.running.Go(func() { f.followGit(ctx) })
	return runProgram(program)
}

func untilHangUp(ctx context.Context) (context.Context, context.CancelFunc) {
	return signal.NotifyContext(ctx, syscall.SIGHUP, syscall.SIGQUIT)
}

func newProgram(ctx context.Context, console *ui.Console, model tea.Model) *tea.Program {
	return tea.NewProgram(model, tea.WithContext(ctx), tea.WithoutSignalHandler(), tea.WithFPS(frameRate),
		tea.WithInput(console.Files.In), tea.WithOutput(console.Files.Out))
}

func runProgram(program *tea.Program) error {
	_, err := program.Run()
	if errors.Is(err, context.Canceled) {
		return context.Canceled
	}
	return err
}
