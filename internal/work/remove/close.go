package remove

import (
	"context"
	"errors"
	"fmt"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/ui"
	"github.com/iterative-works/iw/port"
)

// CloseOptions are the flags of iw close.
type CloseOptions struct{ Yes, DryRun bool }

// Close closes each name's workspace, and keeps its worktree.
func Close(ctx context.Context, p *project.Project, console *ui.Console, names []string, opts CloseOptions) []project.Report {
	reports := make([]project.Report, len(names))
	for _, n := range ownLast(ctx, p, names) {
		c := closing{project: p, console: console, opts: opts, report: p.Failure(names[n], nil)}
		err := plan.Failure(c.close(ctx, names[n]))
		reports[n] = c.report
		reports[n].Error = fault.From(err)
	}
	return reports
}

// ownLast orders the names' positions, since closing the caller's own workspace may end iw.
func ownLast(ctx context.Context, p *project.Project, names []string) []int {
	var others, own []int
	for n, name := range names {
		if len(names) > 1 && isCurrent(ctx, p, name) {
			own = append(own, n)
		} else {
			others = append(others, n)
		}
	}
	return slices.Concat(others, own)
}

func isCurrent(ctx context.Context, p *project.Project, name string) bool {
	c, err := p.Find(ctx, name)
	if err != nil {
		return false
	}
	workspace, err := p.WorkspaceOf(ctx, c)
	return err == nil && workspace.Current
}

// closing is the close of one name.
type closing struct {
	project  *project.Project
	console  *ui.Console
	opts     CloseOptions
	checkout *project.Checkout
	// workspace is nil if none is open.
	workspace *port.Workspace
	report    project.Report
}

func (c *closing) close(ctx context.Context, name string) (err error) {
	if c.checkout, err = c.project.Find(ctx, name); err != nil {
		return err
	}
	if c.workspace, err = c.project.WorkspaceIfOpen(ctx, c.checkout); err != nil {
		return err
	}
	c.report = c.project.Report(c.checkout, c.workspace)
	if c.workspace == nil {
		c.console.Say("%s has no open %s", c.checkout.Key, c.project.Backend.Describe().Noun)
	}
	steps := c.plan(name)
	if !c.opts.DryRun {
		return steps.Run(ctx)
	}
	c.report.Plan = steps.Lines()
	if len(c.report.Plan) > 0 {
		c.console.Say("To close %s, iw would:\n%s", c.checkout.Key, steps)
	}
	return nil
}

func (c *closing) plan(name string) plan.Plan {
	var steps plan.Plan
	var lines []string
	if c.workspace != nil {
		busy := strings.Join(c.checkout.BusyAgents(c.workspace), " and ")
		if busy != "" && !c.opts.Yes {
			steps.Add(func(ctx context.Context) error { return c.confirm(ctx, busy) }, "ask first, because %s", busy)
		}
		lines = append(lines, closeLine(c.project.Backend, c.workspace))
	}
	steps.AddLines(func(ctx context.Context) error { return c.closeWorkspace(ctx, name) }, lines...)
	return steps
}

func closeLine(backend port.Backend, workspace *port.Workspace) string {
	info := backend.Describe()
	return fmt.Sprintf("close the %s %s '%s'", info.Name, info.Noun, workspace.Name)
}

func (c *closing) confirm(ctx context.Context, busy string) error {
	key := c.checkout.Key
	agreed, err := c.console.Confirm(ctx, fmt.Sprintf("In %s, %s. Close its %s anyway?", key, busy, c.project.Backend.Describe().Noun))
	if errors.Is(err, ui.ErrNoAnswer) {
		return fault.New(project.CodeWorkAtRisk, "%s was not closed, because %s", key, busy).WithHint("Add --yes to close it without a question")
	}
	if err == nil && !agreed {
		c.console.Say("%s stays open", key)
		return plan.ErrCalledOff
	}
	return err
}

// closeWorkspace takes the checkout off the list for iw open --all, and then closes
// the workspace, if there is one.
func (c *closing) closeWorkspace(ctx context.Context, name string) error {
	backend := c.project.Backend
	checkout, lock, err := c.project.Hold(ctx, name)
	if err != nil {
		return err
	}
	defer lock.Release()
	wasOpen := checkout.Record.Open
	if wasOpen {
		err = checkout.Amend(func(record *project.Record) { record.Open = false })
	}
	if err != nil || c.workspace == nil {
		return err
	}
	if c.workspace.Current {
		signal.Ignore(syscall.SIGHUP)
	}
	sessions := sessionsIn(ctx, backend, c.workspace)
	if err := backend.Close(ctx, checkout.Ref); err != nil && !errors.Is(err, port.ErrNotFound) {
		// From inside, success too cuts the call off.
		if wasOpen && !c.workspace.Current {
			err = errors.Join(err, checkout.Amend(func(record *project.Record) { record.Open = true }))
		}
		return err
	}
	sessions.End()
	c.console.Say("Closed %s '%s'. Its worktree stays; 'iw open %s' brings it back", backend.Describe().Noun, c.workspace.Name, checkout.Key)
	c.report = c.project.Report(checkout, nil)
	return nil
}
