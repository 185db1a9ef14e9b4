package agent

import (
	"maps"
	"slices"

	"github.com/iterative-works/iw/internal/config"
)

// Kinds are the agents that iw knows without configuration.
func Kinds() []string { return []string{"claude", "codex", "gemini", "opencode"} }

// Names are the values that --agent takes.
func Names(configured map[string]config.Agent) []string {
	names := slices.AppendSeq(Kinds(), maps.Keys(configured))
	slices.Sort(names)
	return slices.Compact(names)
}
