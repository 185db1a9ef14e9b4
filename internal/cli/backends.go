package cli

import (
	"context"
	"os"
	"slices"
	"strings"

	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/port"
)

// Wiring is what only main knows.
type Wiring struct {
	Version string
	// Backends starts with the default.
	Backends []port.Adapter
}

// backendUsage is the help of --backend.
func (w Wiring) backendUsage() string {
	const usage = "the workspace manager to use"
	if len(w.Backends) == 0 {
		return usage
	}
	return usage + ": " + strings.Join(port.Names(w.Backends), " or ")
}

// connect chooses the backend. configured is the key "backend" of the user's config.
func (a *app) connect(ctx context.Context, configured string) (port.Backend, project.Backends, error) {
	prefs := port.Preferences{Flag: a.backendName, Config: configured, Getenv: os.Getenv}
	adapter, choice, err := port.Select(ctx, prefs, a.wiring.Backends)
	others := project.Backends{Choice: choice, Named: prefs.Named()}
	if err != nil {
		return nil, others, err
	}
	others.At = func(server port.Server) port.Backend { return port.Reach(ctx, server, os.Getenv, a.wiring.Backends) }
	others.OfPane = func(pane port.PaneID) (port.Server, bool) { return port.ServerOfPane(pane, a.wiring.Backends) }
	return port.At(adapter.New(), a.server), others, nil
}

// skipTerminalChecks makes connect choose without running any program.
func (a *app) skipTerminalChecks() {
	a.wiring.Backends = slices.Clone(a.wiring.Backends)
	for i := range a.wiring.Backends {
		a.wiring.Backends[i].OwnsTerminal = nil
	}
}
