package port

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/iterative-works/iw/internal/fault"
)

const codeUnknownBackend fault.Code = "unknown_backend"

// Preferences is what the user and the environment say about the backend.
type Preferences struct {
	// Flag is --backend, and Config is the key of that name in the user's file.
	Flag, Config string
	Getenv       func(string) string
}

// Named reports whether the flag or IW_BACKEND names a backend.
func (p Preferences) Named() bool { return p.Flag != "" || p.Getenv("IW_BACKEND") != "" }

// Choice is a backend's name, and why it was chosen.
type Choice struct{ Name, Reason string }

// Select picks one of the adapters, of which there must be at least one. In
// order of precedence: the flag, IW_BACKEND, the backend that iw runs inside,
// the config, and the first adapter.
func Select(ctx context.Context, prefs Preferences, adapters []Adapter) (Adapter, Choice, error) {
	choice := preferred(ctx, prefs, adapters)
	choice.Name = strings.ToLower(strings.TrimSpace(choice.Name))
	i := slices.IndexFunc(adapters, func(a Adapter) bool { return a.Name == choice.Name })
	if i < 0 {
		return Adapter{}, choice, fault.New(codeUnknownBackend, "Unknown backend '%s' (from %s)", choice.Name, choice.Reason).
			WithHint("Use one of: %s", strings.Join(Names(adapters), ", "))
	}
	return adapters[i], choice, nil
}

func preferred(ctx context.Context, prefs Preferences, adapters []Adapter) Choice {
	if prefs.Flag != "" {
		return Choice{prefs.Flag, "--backend"}
	}
	if name := prefs.Getenv("IW_BACKEND"); name != "" {
		return Choice{name, "IW_BACKEND"}
	}
	fallback := Choice{adapters[0].Name, "the default"}
	for _, adapter := range adapters {
		if adapter.InsideVariable == nil {
			continue
		}
		variable := adapter.InsideVariable(prefs.Getenv)
		if variable == "" {
			continue
		}
		owner := terminalOwner(ctx, adapters, adapter.Name)
		if owner == "" {
			return Choice{adapter.Name, variable + "=" + prefs.Getenv(variable)}
		}
		fallback = Choice{owner, fmt.Sprintf("this is a %s pane, which only inherited %s", owner, variable)}
	}
	if prefs.Config != "" {
		return Choice{prefs.Config, "backend in your config"}
	}
	return fallback
}

// Reach is the backend for a server, or nil if no adapter has that backend's name. If the caller has merely
// inherited the backend's variables, the result treats it as outside the backend.
func Reach(ctx context.Context, server Server, getenv func(string) string, adapters []Adapter) Backend {
	i := slices.IndexFunc(adapters, func(a Adapter) bool { return a.Name == server.Backend })
	if i < 0 {
		return nil
	}
	adapter := adapters[i]
	backend := adapter.New()
	claimsInside := adapter.InsideVariable != nil && adapter.InsideVariable(getenv) != ""
	if locator, ok := backend.(Locator); ok && claimsInside && terminalOwner(ctx, adapters, adapter.Name) != "" {
		return locator.At(server.Address)
	}
	return At(backend, server.Address)
}

// terminalOwner names the adapter, other than except, whose pane is iw's terminal.
func terminalOwner(ctx context.Context, adapters []Adapter, except string) string {
	for _, adapter := range adapters {
		if adapter.Name != except && adapter.OwnsTerminal != nil && adapter.OwnsTerminal(ctx) {
			return adapter.Name
		}
	}
	return ""
}
