package project

import (
	"context"

	"github.com/iterative-works/iw/port"
)

// Ref names the workspace of the checkout with this key and folder.
func (p *Project) Ref(key, dir string) port.Ref {
	return port.Ref{Name: p.Backend.Spell(p.Name() + "-" + key), Dir: dir, Repo: p.Repo.Common}
}

// Workspaces asks a backend for all that it has.
func Workspaces(ctx context.Context, backend port.Backend) ([]port.Workspace, error) {
	lister, err := port.Need[port.Lister](backend, "list workspaces")
	if err != nil {
		return nil, err
	}
	return lister.List(ctx)
}

// Locate asks the checkout's servers for its workspaces, as Snapshot.Locate does.
func (p *Project) Locate(ctx context.Context, c *Checkout) Whereabouts {
	var snapshot Snapshot
	snapshot.Add(p, c)
	snapshot.Ask(ctx)
	return snapshot.Locate(p, c)
}

// WorkspaceOf is the checkout's main workspace as it is now, or port.ErrNotFound.
// BackendOf then gives the backend that has it.
func (p *Project) WorkspaceOf(ctx context.Context, c *Checkout) (port.Workspace, error) {
	workspace, err := p.WorkspaceIfOpen(ctx, c)
	switch {
	case err != nil:
		return port.Workspace{}, err
	case workspace == nil:
		return port.Workspace{}, port.Fail(port.ErrNotFound, "", "No workspace '%s' is open", c.Ref.Name)
	}
	return *workspace, nil
}

// WorkspaceIfOpen is WorkspaceOf, with nil for one that is closed.
func (p *Project) WorkspaceIfOpen(ctx context.Context, c *Checkout) (*port.Workspace, error) {
	return p.Locate(ctx, c).Main(c)
}
