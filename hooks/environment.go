package hooks

import (
	"context"
	"slices"
	"strings"

	"github.com/iterative-works/iw/internal/run"
)

// Environment is what a command in dir gets: this process's environment as direnv
// would have it there, with a worktree's variables, given as NAME=value, on top.
func Environment(ctx context.Context, dir string, vars []string) []string {
	return run.With(withDirenv(ctx, dir, WithVariables(run.Environ(), vars)), vars...)
}

// WithVariables is env with one worktree's variables in place of any other's.
func WithVariables(env, vars []string) []string {
	own := []string{"IW_KEY", "IW_PROJECT", "IW_BRANCH", "IW_WORKTREE", "IW_MAIN", "IW_WORKSPACE", "IW_ISSUE_URL", "IW_TITLE", "IW_PROMPT", "IW_PROMPT_FILE"}
	others := run.Without(env, func(name string) bool {
		return slices.Contains(own, name) || strings.HasPrefix(name, "IW_PORT_") || strings.HasPrefix(name, "IW_REPO_")
	})
	return run.With(others, vars...)
}
