package project

import (
	"context"
	"slices"
	"time"

	"github.com/iterative-works/iw/internal/agent"
	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/port"
)

// PlanInterrupt interrupts the busy agents that closing their workspaces would not stop, because they may
// be working in a shared daemon. Even an agent that iw launched may use its daemon, if a wrapper script
// dropped iw's flags. Call Locate first.
func (p *Project) PlanInterrupt(c *Checkout, workspaces []Located) plan.Plan {
	var steps plan.Plan
	for _, w := range workspaces {
		keyboard, able := w.Backend.(port.Keyboard)
		for _, view := range c.Agents(&w.Workspace) {
			kind := p.Config.Kinds.Of(view.Kind)
			inWorkspace := slices.ContainsFunc(w.Panes, func(pane port.Pane) bool { return pane.ID == view.Pane })
			if !able || !inWorkspace || !kind.Daemon || !view.MayBeInTurn(time.Now(), agent.Patience()) || !view.ByScreen {
				continue
			}
			steps.Add(func(ctx context.Context) error {
				p.interrupt(ctx, c, view.Pane, func() error { return keyboard.Press(ctx, view.Pane, kind.DeclineKeys()...) })
				return nil
			}, "interrupt %s, which may go on working in its daemon", view.Kind)
		}
	}
	return steps
}

// interrupt presses the keys while the agent may be in a turn, a few times at most: the first
// press may only close a dialog, or come before the turn shows.
// An agent that does not stop is no reason to keep its workspace.
func (p *Project) interrupt(ctx context.Context, c *Checkout, pane port.PaneID, press func() error) {
	const (
		looks        = 40
		looksPerKeys = 10
	)
	for n := range looks {
		located := *c
		views := located.Agents(p.Locate(ctx, &located).First())
		busy := slices.ContainsFunc(views, func(v agent.View) bool { return v.Pane == pane && v.MayBeInTurn(time.Now(), agent.Patience()) })
		if !busy || (n%looksPerKeys == 0 && press() != nil) {
			return
		}
		time.Sleep(100 * time.Millisecond)
	}
}
