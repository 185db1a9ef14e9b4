package projecttest

import (
	"context"
	"slices"
	"sync"

	"github.com/iterative-works/iw/port"
)

// Backend keeps workspaces in memory. Nothing runs in their panes.
type Backend struct {
	mu sync.Mutex
	// Open are the workspaces. A test may edit them between operations.
	Open []port.Workspace
	// Down, if set, is the error of every question. CreateErr is that of Create alone.
	Down, CreateErr error
}

// Describe implements port.Backend.
func (*Backend) Describe() port.Info {
	return port.Info{Name: "memory", Noun: "workspace", Leave: "Leave it first", Reach: func(w port.Workspace) string { return "go " + w.Name }}
}

// Probe implements port.Backend.
func (b *Backend) Probe(context.Context) (port.Status, error) {
	return port.Status{Version: "1"}, b.Down
}

// Spell implements port.Backend.
func (*Backend) Spell(wanted string) string { return wanted }

// List implements port.Lister.
func (b *Backend) List(context.Context) ([]port.Workspace, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.Down != nil {
		return nil, b.Down
	}
	return slices.Clone(b.Open), nil
}

// Exists implements port.Backend.
func (b *Backend) Exists(ctx context.Context, ref port.Ref) (bool, error) {
	all, err := b.List(ctx)
	_, absent := port.Resolve(all, ref)
	return absent == nil, err
}

// Create implements port.Backend.
func (b *Backend) Create(_ context.Context, ref port.Ref) (port.Workspace, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.CreateErr != nil {
		return port.Workspace{}, b.CreateErr
	}
	w := port.Workspace{ID: ref.Name, Name: ref.Name, Bound: ref.Tag(), Repo: ref.RepoTag(), Panes: []port.Pane{{ID: port.PaneID(ref.Name), Dir: ref.Dir}}}
	b.Open = append(b.Open, w)
	return w, nil
}

// Close implements port.Backend.
func (b *Backend) Close(_ context.Context, ref port.Ref) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	w, err := port.Resolve(b.Open, ref)
	b.Open = slices.DeleteFunc(b.Open, func(other port.Workspace) bool { return other.ID == w.ID })
	return err
}

// Send implements port.Backend.
func (*Backend) Send(context.Context, port.Ref, port.PaneID, string) error { return nil }

// Focus implements port.Backend.
func (*Backend) Focus(context.Context, port.Ref, *port.Terminal) error { return nil }

// Current implements port.Backend.
func (*Backend) Current(context.Context) (port.Workspace, port.PaneID, error) {
	return port.Workspace{}, "", port.Fail(port.ErrNotFound, "", "Not in a workspace")
}

// Names are those of the open workspaces.
func (b *Backend) Names() []string {
	var names []string
	for _, w := range b.Open {
		names = append(names, w.Name)
	}
	return names
}

// Rename implements port.Renamer.
func (b *Backend) Rename(_ context.Context, ref port.Ref, name string) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	w, err := port.Resolve(b.Open, ref)
	if err == nil {
		b.Open[slices.IndexFunc(b.Open, func(other port.Workspace) bool { return other.ID == w.ID })].Name = name
	}
	return err
}
