// Package git finds a repository and its worktrees, and runs git on them.
// Look-ups that files can answer cost no subprocess; every write goes through git.
package git

import (
	"context"
	"errors"
	"strings"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/run"
)

const codeMissing fault.Code = "git_missing"

// Command is git with args, run in dir. It takes no optional locks, so that
// looking never gets in the way of the user's own git.
func Command(dir string, args ...string) run.Cmd {
	return run.Cmd{Name: "git", Args: args, Dir: dir, Env: run.With(run.Environ(), "GIT_OPTIONAL_LOCKS=0")}
}

// Text runs git in dir, and returns its output without the final newline.
func Text(ctx context.Context, dir string, args ...string) (string, error) {
	out, err := Command(dir, args...).Output(ctx)
	if failed, ok := errors.AsType[*run.Error](err); ok && failed.Missing {
		err = fault.New(codeMissing, "%w", err).WithHint("Install git: apt install git, or brew install git")
	}
	return strings.TrimSuffix(string(out), "\n"), err
}

// Fields runs git in dir, and splits its output at the NUL bytes that -z asks for.
func Fields(ctx context.Context, dir string, args ...string) ([]string, error) {
	out, err := Command(dir, args...).Output(ctx)
	return splitNUL(string(out)), err
}

func splitNUL(out string) []string {
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 })
}
