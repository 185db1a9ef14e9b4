// Package port is what iw needs of a terminal workspace manager, whichever
// that is. Package contract holds the suite that says what each
// operation must do.
package port

import (
	"context"
	"os"
)

// Ref names an issue's workspace. An adapter resolves it to an id afresh on
// every call. Paths are absolute, with links resolved.
type Ref struct {
	// Name is the workspace's usual name, such as shop-SHOP-12.
	Name string `json:"name"`
	// Dir is the worktree's folder. It may be gone already.
	Dir string `json:"dir"`
	// Repo is the repository's common git folder.
	Repo string `json:"repo"`
}

// PaneID is a backend's own id for a pane.
type PaneID string

// Terminal is the caller's terminal, for attaching.
type Terminal struct{ In, Out, Err *os.File }

// Backend is the basic operations of a workspace manager; Required is all that
// iw needs of one. Its methods are safe for concurrent use.
type Backend interface {
	// Describe does no I/O.
	Describe() Info
	// Probe asks the backend about itself. With ErrUnavailable it still
	// returns what it learnt.
	Probe(ctx context.Context) (Status, error)
	// Spell is the name that a workspace gets when wanted is asked for.
	Spell(wanted string) string

	Exists(ctx context.Context, ref Ref) (bool, error)
	// Create makes the workspace with one shell in ref.Dir, and never focuses.
	// When another repository holds ref.Name, it takes ref.AltName.
	Create(ctx context.Context, ref Ref) (Workspace, error)
	// Send types literal text, then Enter, into a pane of the workspace; the
	// empty PaneID is its first.
	Send(ctx context.Context, ref Ref, pane PaneID, text string) error
	Close(ctx context.Context, ref Ref) error
	// Focus shows the workspace. With a nil terminal it moves the client that
	// the caller runs in, and gives ErrDetached if there is none. With a
	// terminal it attaches, and returns when the user detaches.
	Focus(ctx context.Context, ref Ref, attach *Terminal) error
	// Current is the workspace and pane that the caller runs in, whatever has
	// focus. Outside the backend it gives ErrNotFound.
	Current(ctx context.Context) (Workspace, PaneID, error)
}

// Info is what a backend knows without asking its server.
type Info struct {
	// Name is the value of --backend.
	Name string
	// Noun is the backend's word for a workspace.
	Noun string
	// Inside is whether the environment puts the caller in a pane of this backend.
	Inside bool
	// Leave tells a user how to get out of the current workspace.
	Leave string
	// Reach is a command line that takes a user to the workspace.
	Reach func(Workspace) string
}

// Status is what doctor reports of a backend.
type Status struct {
	Version string
	// Oldest is the oldest supported version. It is set only if Version is older, and works in part.
	Oldest string
	// Socket and Protocol are zero where they do not apply.
	Socket   string
	Protocol int
	// Capabilities names, in snake_case, what this version can do.
	Capabilities []string
}
