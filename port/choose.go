package port

import (
	"cmp"
	"slices"
	"strings"

	"github.com/iterative-works/iw/internal/fault"
)

const codeUnknownBackend fault.Code = "unknown_backend"

// Clues is everything that the choice of a backend depends on.
type Clues struct {
	// Flag is --backend, and Config is the key of that name in the user's file.
	Flag, Config string
	Getenv       func(string) string
	// InTmuxPane reports whether iw's terminal is that of $TMUX_PANE. It is
	// called only when the environment names both backends.
	InTmuxPane func() bool
}

// Choice is a backend's name, and why it was chosen.
type Choice struct{ Name, Reason string }

// Choose picks one of the known backends.
func Choose(c Clues, known []string) (Choice, error) {
	choice := firstClue(c)
	choice.Name = strings.ToLower(strings.TrimSpace(choice.Name))
	if !slices.Contains(known, choice.Name) {
		return choice, fault.New(codeUnknownBackend, "Unknown backend '%s' (from %s)", choice.Name, choice.Reason).
			WithHint("Use one of: %s", strings.Join(known, ", "))
	}
	return choice, nil
}

func firstClue(c Clues) Choice {
	if c.Flag != "" {
		return Choice{c.Flag, "--backend"}
	}
	if name := c.Getenv("IW_BACKEND"); name != "" {
		return Choice{name, "IW_BACKEND"}
	}
	var passedOver string
	if c.Getenv("HERDR_ENV") == "1" {
		if c.Getenv("TMUX") == "" || !c.InTmuxPane() {
			return Choice{"herdr", "HERDR_ENV=1"}
		}
		passedOver = "this is a tmux pane, which only inherited HERDR_ENV"
	}
	if c.Config != "" {
		return Choice{c.Config, "backend in your config"}
	}
	return Choice{"tmux", cmp.Or(passedOver, "the default")}
}
