package launch

import (
	"context"

	"github.com/iterative-works/iw/hooks"
	"github.com/iterative-works/iw/internal/config"
	"github.com/iterative-works/iw/port"
)

// lostInRestore reports whether the pane was open in a workspace that a plugin has
// since brought back, without iw's marks and without the pane's command.
func (l *Launcher) lostInRestore(r *Result, pane config.Pane) bool {
	_, reclaims := l.Project.Backend.(port.Reclaimer)
	if !reclaims || r.Workspace == nil || r.Workspace.Bound != "" || labelled(*r.Workspace, pane.Name) != "" {
		return false
	}
	if pane.Run == "" {
		return r.Checkout.Record.MadeByStart
	}
	return r.Checkout.Hooks().Progress(paneSlot(pane.Name)) == hooks.Orphaned
}

// existingPane is the open pane that has the name, or the idle shell that a plugin has
// put in its place. It is empty if there is neither.
func (l *Launcher) existingPane(ctx context.Context, r *Result, pane config.Pane) (port.PaneID, error) {
	if !l.lostInRestore(r, pane) {
		return labelled(*r.Workspace, pane.Name), nil
	}
	backend := l.Project.Backend
	reclaimer := backend.(port.Reclaimer)
	candidates, err := reclaimer.Unclaimed(ctx, r.Checkout.Ref, pane.Name, pane.Split)
	for _, id := range candidates {
		if !hooks.Occupied(ctx, backend, id) {
			return id, reclaimer.Reclaim(ctx, r.Checkout.Ref, id, pane.Name)
		}
	}
	return "", err
}
