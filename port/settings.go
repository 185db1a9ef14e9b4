package port

import "context"

// Reclaimer is a backend whose plugins may restore a workspace's layout after a restart, but not its tie to the
// worktree or its panes' labels.
type Reclaimer interface {
	// Unclaimed lists the unlabelled panes that are where OpenPane would have put
	// this one, the likeliest first. The workspace's first pane is never among them.
	Unclaimed(ctx context.Context, ref Ref, label string, split Split) ([]PaneID, error)
	// Reclaim labels a pane as OpenPane does, and ties its workspace to the worktree.
	Reclaim(ctx context.Context, ref Ref, pane PaneID, label string) error
}

// Setting is a part of the user's configuration of a backend that bears on workspaces.
type Setting struct {
	Name, Effect string
	// Remedy is empty if iw copes with the setting.
	Remedy string
}

// Reviewer shows such settings to doctor.
type Reviewer interface {
	// Review starts no server, and changes nothing.
	Review(ctx context.Context) ([]Setting, error)
}
