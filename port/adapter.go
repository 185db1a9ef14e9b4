package port

import (
	"context"
	"slices"
)

// Adapter is how a backend presents itself to the program that wires it in.
type Adapter struct {
	// Name is the value of --backend.
	Name string
	// New makes the backend for this process, and does no I/O.
	New func() Required
	// InsideVariable names the variable that says that iw runs inside this
	// backend, or is empty when none does. That outranks the user's config.
	// It may be nil.
	InsideVariable func(getenv func(string) string) string
	// OwnsTerminal reports whether iw's terminal is a pane of this backend. If
	// it is, another adapter's InsideVariable was only inherited and does not
	// count. It may run a program, so it is called only to settle that. It may be nil.
	OwnsTerminal func(ctx context.Context) bool
	// IsPaneID reports whether an id has the form of this backend's. It may be nil.
	IsPaneID func(PaneID) bool
}

// Names gives the adapters' names, sorted.
func Names(adapters []Adapter) []string {
	names := make([]string, len(adapters))
	for i, adapter := range adapters {
		names[i] = adapter.Name
	}
	slices.Sort(names)
	return names
}

// ServerOfPane is the usual server of the backend whose ids look like this one.
func ServerOfPane(pane PaneID, adapters []Adapter) (Server, bool) {
	for _, adapter := range adapters {
		if adapter.IsPaneID != nil && adapter.IsPaneID(pane) {
			return Server{Backend: adapter.Name}, true
		}
	}
	return Server{}, false
}
