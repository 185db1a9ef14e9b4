package port

import "context"

// Clues is everything that Choose depends on.
//
// Deprecated: use Preferences.
type Clues struct {
	// Flag is --backend, and Config is the key of that name in the user's file.
	Flag, Config string
	Getenv       func(string) string
	// InTmuxPane reports whether iw's terminal is that of $TMUX_PANE. It is
	// called only when the environment names both backends.
	InTmuxPane func() bool
}

// Choose picks one of the known backends.
//
// Deprecated: it detects only tmux and herdr. Use Select, which asks the adapters.
func Choose(c Clues, known []string) (Choice, error) {
	tmux := Adapter{Name: "tmux", OwnsTerminal: func(context.Context) bool {
		return c.Getenv("TMUX") != "" && c.InTmuxPane()
	}}
	herdr := Adapter{Name: "herdr", InsideVariable: func(getenv func(string) string) string {
		if getenv("HERDR_ENV") == "1" {
			return "HERDR_ENV"
		}
		return ""
	}}
	prefs := Preferences{Flag: c.Flag, Config: c.Config, Getenv: c.Getenv}
	return validate(preferred(context.Background(), prefs, []Adapter{tmux, herdr}), known)
}
