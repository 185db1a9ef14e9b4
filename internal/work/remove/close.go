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
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/ui"
	"github.com/iterative-works/iw/port"
)

// CloseOptions are the flags of iw close.
type CloseOptions struct {
	Yes, DryRun bool
	// Leave is as in Options.
	Leave *Deferred
}

// Close closes each name's workspace, and keeps its worktree.
func Close(ctx context.Context, p *project.Project, caller *op.Caller, names []string, opts CloseOptions) []project.Report {
	reports := make([]project.Report, len(names))
	for _, n := range ownLast(ctx, p, names) {
		c := closing{project: p, caller: caller, opts: opts, report: p.Failure(names[n], nil)}
		err := plan.Failure(c.close(ctx, names[n]))
		reports[n] = c.report
		reports[n].Error = fault.From(err)
	}
	return reports
}

// ownLast orders the names' positions, since closing the caller's own workspace may end iw.
func ownLast(ctx context.Context, p *project.Project, names []string) []int {
	if len(names) == 1 {
		return []int{0}
	}
	var snapshot project.Snapshot
	checkouts := make([]*project.Checkout, len(names))
	for n, name := range names {
		if c, err := p.Find(ctx, name); err == nil {
			checkouts[n] = c
			snapshot.Add(p, c)
		}
	}
	snapshot.Ask(ctx)
	var others, own []int
	for n, c := range checkouts {
		if c != nil && snapshot.Locate(p, c).Current() != nil {
			own = append(own, n)
		} else {
			others = append(others, n)
		}
	}
	return slices.Concat(others, own)
}

// closing is the close of one name.
type closing struct {
	project  *project.Project
	caller   *op.Caller
	opts     CloseOptions
	checkout *project.Checkout
	where    project.Whereabouts
	report   project.Report
}

func (c *closing) close(ctx context.Context, name string) (err error) {
	if c.checkout, err = c.project.Find(ctx, name); err != nil {
		return err
	}
	c.where = c.project.Locate(ctx, c.checkout)
	if c.where.Err != nil {
		return c.where.Err
	}
	c.report = c.project.Report(c.checkout, c.where.First())
	if len(c.where.Open) == 0 {
		c.caller.Console.Say("%s has no open %s", c.checkout.Key, c.project.BackendOf(c.checkout).Describe().Noun)
	}
	steps := c.plan(name)
	if !c.opts.DryRun {
		return steps.Run(ctx)
	}
	c.report.Plan = steps.Lines()
	if len(c.report.Plan) > 0 {
		c.caller.Console.Say("To close %s, iw would:\n%s", c.checkout.Key, steps)
	}
	return nil
}

func (c *closing) plan(name string) plan.Plan {
	var steps plan.Plan
	busy := strings.Join(c.checkout.BusyAgents(c.where.First()), " and ")
	if busy != "" && len(c.where.Open) > 0 && !c.opts.Yes {
		steps.Add(func(ctx context.Context) error { return c.confirm(ctx, busy) }, "ask first, because %s", busy)
	}
	steps.Append(c.project.PlanInterrupt(c.checkout, c.where.Open))
	var closing plan.Plan
	closing.AddLines(func(ctx context.Context) error { return c.closeWorkspaces(ctx, name) }, closeLines(c.where.Open)...)
	if c.opts.Leave != nil && c.where.Current() != nil {
		closing = c.opts.Leave.planInstead(closing, Deferred{Dir: c.checkout.Dir, Key: c.checkout.Key, CloseOnly: true}, &c.report)
	}
	return append(steps, closing...)
}

func closeLines(workspaces []project.Located) (lines []string) {
	for _, w := range workspaces {
		info := w.Backend.Describe()
		lines = append(lines, fmt.Sprintf("close the %s %s '%s'", info.Name, info.Noun, w.Name))
	}
	return lines
}

func (c *closing) confirm(ctx context.Context, busy string) error {
	key := c.checkout.Key
	agreed, err := c.caller.Confirm(ctx, fmt.Sprintf("In %s, %s. Close its %s anyway?", key, busy, c.project.BackendOf(c.checkout).Describe().Noun))
	if errors.Is(err, ui.ErrNoAnswer) {
		return fault.New(project.CodeWorkAtRisk, "%s was not closed, because %s", key, busy).WithHint("Add --yes to close it without a question")
	}
	if err == nil && !agreed {
		c.caller.Console.Say("%s stays open", key)
		return plan.ErrCalledOff
	}
	return err
}

// closeWorkspaces takes the checkout off the list for iw open --all, and then closes
// its workspaces, the caller's own last.
func (c *closing) closeWorkspaces(ctx context.Context, name string) error {
	checkout, lock, err := c.project.Hold(ctx, name)
	if err != nil {
		return err
	}
	defer lock.Release()
	before := checkout.Record
	// The places stay until their workspaces are gone, so that a kill hides none.
	if err := checkout.RecordClosed(before.Servers); err != nil {
		return err
	}
	for _, w := range c.where.Open {
		if w.Current {
			continue
		}
		if err := c.closeOne(ctx, w); err != nil {
			return errors.Join(err, checkout.Amend(func(record *project.Record) { record.Open = before.Open }))
		}
	}
	if own := c.where.Current(); own != nil {
		signal.Ignore(syscall.SIGHUP)
		// From inside, success too may cut the call off.
		if err := c.closeOne(ctx, *own); err != nil {
			return err
		}
	}
	c.report = c.project.Report(c.checkout, nil)
	return checkout.RecordClosed(nil)
}

func (c *closing) closeOne(ctx context.Context, w project.Located) error {
	sessions := sessionsIn(ctx, w)
	if err := w.Backend.Close(ctx, w.Ref); err != nil && !errors.Is(err, port.ErrNotFound) {
		return err
	}
	sessions.End()
	c.caller.Console.Say("Closed %s '%s'. Its worktree stays; 'iw open %s' brings it back", w.Backend.Describe().Noun, w.Name, c.checkout.Key)
	return nil
}
