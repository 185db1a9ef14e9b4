package launch

import (
	"context"

	"github.com/iterative-works/iw/hooks"
	"github.com/iterative-works/iw/internal/config"
	"github.com/iterative-works/iw/port"
)

// lostInRestore reports whether the pane was open in a workspace that a plugin has
// since brought back, without iw's marks and without the pane's command.
func (l *Launch) lostInRestore(pane config.Pane) bool {
	_, reclaims := l.project.Backend.(port.Reclaimer)
	if !reclaims || l.Workspace == nil || l.Workspace.Bound != "" || labelled(*l.Workspace, pane.Name) != "" {
		return false
	}
	if pane.Run == "" {
		return l.Checkout.Record.MadeByStart
	}
	return l.Checkout.Hooks().Progress(paneSlot(pane.Name)) == hooks.Orphaned
}

// existingPane is the open pane that has the name, or the idle shell that a plugin has
// put in its place. It is empty if there is neither.
func (l *Launch) existingPane(ctx context.Context, pane config.Pane) (port.PaneID, error) {
	if !l.lostInRestore(pane) {
		return labelled(*l.Workspace, pane.Name), nil
	}
	backend := l.project.Backend
	reclaimer := backend.(port.Reclaimer)
	candidates, err := reclaimer.Unclaimed(ctx, l.Checkout.Ref, pane.Name, pane.Split)
	for _, id := range candidates {
		if !hooks.Occupied(ctx, backend, id) {
			return id, reclaimer.Reclaim(ctx, l.Checkout.Ref, id, pane.Name)
		}
	}
	return "", err
}
