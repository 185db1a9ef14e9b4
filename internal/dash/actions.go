package dash

import (
	"context"
	"io"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/iterative-works/iw/internal/history"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/wording"
	"github.com/iterative-works/iw/internal/work/group"
	"github.com/iterative-works/iw/internal/work/leave"
	"github.com/iterative-works/iw/internal/work/list"
	"github.com/iterative-works/iw/internal/work/remove"
	"github.com/iterative-works/iw/internal/work/start"
	"github.com/iterative-works/iw/internal/work/talk"
	"github.com/iterative-works/iw/internal/work/undo"
)

// action is a command's own operation. It has the terminal while it runs, so its
// questions, its hooks and attaching work as they do for the command.
type action func(ctx context.Context, p *project.Project, caller *op.Caller, row list.Row) outcome

// outcome is what the dashboard says of an action.
type outcome struct {
	done string
	err  error
	// leave ends the dashboard.
	leave bool
}

// act suspends the dashboard and runs an action. It does nothing while another action is running.
func (d *dashboard) act(row list.Row, do action) tea.Cmd {
	if d.acting {
		return nil
	}
	d.acting = true
	var result outcome
	return tea.Exec(released(func() error {
		p, err := d.feed.overview.Project(d.ctx, row)
		if err == nil {
			result = do(d.ctx, p, history.Of(p.Repo).Recording(wording.Caller(d.console)), row)
		}
		return err
	}), func(err error) tea.Msg {
		if err != nil {
			return outcome{err: err}
		}
		return result
	})
}

// released is a function as a tea.ExecCommand. Operations use the caller.
type released func() error

func (r released) Run() error        { return r() }
func (released) SetStdin(io.Reader)  {}
func (released) SetStdout(io.Writer) {}
func (released) SetStderr(io.Writer) {}

// outcomeOf says verb and the key, unless the operation failed.
func outcomeOf(report project.Report, err error, verb string) outcome {
	if err == nil && report.Error != nil {
		err = report.Error
	}
	return outcome{done: verb + " " + report.Key, err: err}
}

// jump opens the issue's workspace. If the dashboard runs in a popup, it then quits, since the popup would
// cover that workspace. A popup is inside the backend, but in none of its panes.
func jump(ctx context.Context, p *project.Project, caller *op.Caller, row list.Row) outcome {
	c, err := start.Find(ctx, p, row.Key)
	if err != nil {
		return outcome{err: err}
	}
	report, err := start.Open(ctx, p, caller, c, start.Options{})
	result := outcomeOf(report, err, "Opened")
	if result.err == nil && p.Backend.Describe().Inside {
		_, _, err := p.Backend.Current(ctx)
		result.leave = err != nil
	}
	return result
}

func startIssue(text string) action {
	return func(ctx context.Context, p *project.Project, caller *op.Caller, _ list.Row) outcome {
		name, opts := readStart(p, text)
		issue, err := start.Resolve(ctx, p, caller, name, opts)
		if err != nil {
			return outcome{err: err}
		}
		report, err := start.Start(ctx, p, caller, issue, opts)
		return outcomeOf(report, err, "Started")
	}
}

// readStart takes a key with or without a prompt, or else a sentence. A single word is
// never a sentence, so that a mistyped key makes nothing.
func readStart(p *project.Project, text string) (name string, opts start.Options) {
	opts.NoFocus = true
	name = strings.Fields(text)[0]
	_, rest, _ := strings.Cut(text, name)
	rest = strings.TrimSpace(rest)
	if rest == "" {
		return name, opts
	}
	if _, err := p.ParseKey(name); err == nil || strings.Contains(name, "://") {
		opts.Prompt = []byte(rest)
		return name, opts
	}
	opts.Title = strings.TrimSpace(text)
	opts.Agent = p.Config.Agent
	return "", opts
}

// send sends the text to the row's agent. It forces the text on a blocked agent only if the row showed it
// as blocked.
func send(text string) action {
	return func(ctx context.Context, p *project.Project, caller *op.Caller, row list.Row) outcome {
		issue, err := p.FindPresent(ctx, row.Key)
		if err == nil {
			_, err = talk.Send(ctx, p, caller, issue, talk.SendRequest{Target: talk.Target{Agent: valueOf(row.Agent).Name}, Text: text, Force: row.Blocked()})
		}
		return outcome{done: "Sent to " + row.Key, err: err}
	}
}

func closeWorkspace(ctx context.Context, p *project.Project, caller *op.Caller, row list.Row) outcome {
	var task remove.Deferred
	issue, err := p.Find(ctx, row.Key)
	if err != nil {
		return outcome{err: err}
	}
	report, err := remove.Close(ctx, p, caller, issue, remove.CloseOptions{Leave: &task})
	if err != nil {
		return outcome{err: err}
	}
	if report.Leaving {
		return depart(ctx, p, caller, task)
	}
	if valueOf(valueOf(report.Workspace).Open) {
		return outcomeOf(report, nil, "Kept")
	}
	return outcomeOf(report, nil, "Closed")
}

func removeIssue(ctx context.Context, p *project.Project, caller *op.Caller, row list.Row) outcome {
	defer remove.SweepLater(ctx, p)
	var task remove.Deferred
	target, err := remove.Find(ctx, p, row.Key)
	if err != nil {
		return outcome{err: err}
	}
	report, err := remove.Remove(ctx, p, caller, target, remove.Options{Leave: &task})
	if err != nil {
		return outcome{err: err}
	}
	if report.Leaving {
		return depart(ctx, p, caller, task)
	}
	if !valueOf(report.Removal).Removed {
		return outcomeOf(report, nil, "Kept")
	}
	result := outcomeOf(report, nil, "Removed")
	if report.Removal.Trash != nil {
		result.done += "; u brings it back"
	}
	return result
}

// depart ends a dashboard whose own workspace is about to go.
func depart(ctx context.Context, p *project.Project, caller *op.Caller, task remove.Deferred) outcome {
	err := leave.Depart(ctx, p, caller, task)
	return outcome{err: err, leave: err == nil}
}

func undoRemoval(ctx context.Context, p *project.Project, caller *op.Caller, _ list.Row) outcome {
	report, err := group.Undo(ctx, p, caller, "", undo.Options{})
	return outcomeOf(report, err, "Restored")
}
