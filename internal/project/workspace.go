package project

import (
	"context"
	"errors"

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

// WorkspaceOf is the checkout's workspace as it is now, or port.ErrNotFound.
func (p *Project) WorkspaceOf(ctx context.Context, c *Checkout) (port.Workspace, error) {
	all, err := Workspaces(ctx, p.Backend)
	if err != nil {
		return port.Workspace{}, err
	}
	return port.Resolve(all, c.Ref)
}

// WorkspaceIfOpen is WorkspaceOf, with nil for one that is closed.
func (p *Project) WorkspaceIfOpen(ctx context.Context, c *Checkout) (*port.Workspace, error) {
	workspace, err := p.WorkspaceOf(ctx, c)
	if errors.Is(err, port.ErrNotFound) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return &workspace, nil
}
