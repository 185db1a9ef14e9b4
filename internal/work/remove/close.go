package remove

import (
	"context"
	"errors"
	"fmt"
	"os/signal"
	"strings"
	"syscall"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/work/driver"
	"github.com/iterative-works/iw/port"
)

// CloseOptions are the flags of iw close.
type CloseOptions struct {
	Yes bool
	// Leave is as in Options.
	Leave *Deferred
}

// closing is one run of Close.
type closing struct {
	project  *project.Project
	caller   *op.Caller
	opts     CloseOptions
	checkout *project.Checkout
	where    project.Whereabouts
	report   project.Report
}

// Close closes the issue's workspaces, and keeps its worktree.
func Close(ctx context.Context, p *project.Project, caller *op.Caller, issue *project.Checkout, opts CloseOptions) (project.Report, error) {
	c := &closing{project: p, caller: caller, opts: opts, checkout: issue, report: p.Failure(issue.Key, nil)}
	planned, err := driver.Run(ctx, p, caller, driver.Operation{Command: "close", Key: issue.Key, Plan: c.plan})
	c.report.Plan = planned
	return c.report, err
}

// inspect finds the checkout and its workspaces afresh.
func (c *closing) inspect(ctx context.Context) (err error) {
	if c.checkout, err = c.project.Reread(ctx, c.checkout); err != nil {
		return err
	}
	c.where = c.project.Locate(ctx, c.checkout)
	return c.where.Err
}

func (c *closing) plan(ctx context.Context) (steps plan.Plan, err error) {
	if err := c.inspect(ctx); err != nil {
		return nil, err
	}
	c.report = c.project.Report(c.checkout, c.where.First())
	busy := strings.Join(c.checkout.BusyAgents(c.where.First()), " and ")
	if len(c.where.Open) == 0 {
		c.caller.Emit(AlreadyClosed{Key: c.checkout.Key, Backend: c.backend()})
	} else if busy != "" && !c.opts.Yes {
		steps.Add(func(ctx context.Context) error { return c.confirm(ctx, busy) }, "ask first, because %s", busy)
	}
	steps.Append(c.project.PlanInterrupt(c.checkout, c.where.Open))
	var closing plan.Plan
	closing.AddLines(c.closeWorkspaces, closeLines(c.where.Open)...)
	if c.opts.Leave != nil && c.where.Current() != nil {
		closing = c.opts.Leave.planInstead(closing, Deferred{Dir: c.checkout.Dir, Key: c.checkout.Key, Root: c.project.Repo.Root(), CloseOnly: true}, &c.report)
	}
	return append(steps, closing...), nil
}

func (c *closing) backend() port.Info { return c.project.BackendOf(c.checkout).Describe() }

func closeLines(workspaces []project.Located) (lines []string) {
	for _, w := range workspaces {
		info := w.Backend.Describe()
		lines = append(lines, fmt.Sprintf("close the %s %s '%s'", info.Name, info.Noun, w.Name))
	}
	return lines
}

func (c *closing) confirm(ctx context.Context, busy string) error {
	question := CloseDespiteAgents{Key: c.checkout.Key, Busy: busy, Backend: c.backend()}
	unanswered := fault.New(project.CodeWorkAtRisk, "%s was not closed, because %s", c.checkout.Key, busy).
		WithHint("Add --yes to close it without a question")
	if err := driver.Unlocked(ctx, func() error { return c.caller.Require(ctx, question, unanswered) }); err != nil {
		return err
	}
	return c.inspect(ctx)
}

// closeWorkspaces takes the checkout off the list for iw open --all, and then closes
// its workspaces, the caller's own last.
func (c *closing) closeWorkspaces(ctx context.Context) error {
	checkout := c.checkout
	if err := c.project.PlanRepair(checkout).Run(ctx); err != nil {
		return err
	}
	before := checkout.Record
	// The servers stay on record until their workspaces are gone, so that a kill hides none.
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
	c.caller.Emit(Closed{Key: c.checkout.Key, Name: w.Name, Backend: w.Backend.Describe()})
	return nil
}
