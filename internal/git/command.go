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

// Command is a git that searches for its repository from dir. Use it only to read refs and objects, and
// otherwise Worktree.Command or Repo.Command. It takes no optional locks, so it never blocks the user's
// own git.
func Command(dir string, args ...string) run.Cmd {
	return run.Cmd{Name: "git", Args: args, Dir: dir, Env: run.With(run.Environ(), "GIT_OPTIONAL_LOCKS=0")}
}

// Text runs git in dir, and returns its output without the final newline.
func Text(ctx context.Context, dir string, args ...string) (string, error) {
	return textOf(ctx, Command(dir, args...))
}

func textOf(ctx context.Context, cmd run.Cmd) (string, error) {
	out, err := cmd.Output(ctx)
	if failed, ok := errors.AsType[*run.Error](err); ok && failed.Missing {
		err = fault.New(codeMissing, "%w", err).WithHint("Install git: apt install git, or brew install git")
	}
	return strings.TrimSuffix(string(out), "\n"), err
}

// Fields runs git in dir, and splits its output at the NUL bytes that -z asks for.
func Fields(ctx context.Context, dir string, args ...string) ([]string, error) {
	return fieldsOf(ctx, Command(dir, args...))
}

func fieldsOf(ctx context.Context, cmd run.Cmd) ([]string, error) {
	out, err := cmd.Output(ctx)
	return splitNUL(string(out)), err
}

// succeeds runs a git command that answers no with the exit code 1.
func succeeds(ctx context.Context, cmd run.Cmd) (bool, error) {
	_, err := textOf(ctx, cmd)
	if run.ExitCode(err) == 1 {
		return false, nil
	}
	return err == nil, err
}

// textOrNone runs a git command that says with the exit code 1 that it has found nothing.
func textOrNone(ctx context.Context, cmd run.Cmd) (string, error) {
	text, err := textOf(ctx, cmd)
	if run.ExitCode(err) == 1 {
		return "", nil
	}
	return text, err
}

func splitNUL(out string) []string {
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 })
}

// withLines is cmd with the lines as its input.
func withLines(cmd run.Cmd, lines []string) run.Cmd {
	cmd.Stdin = strings.NewReader(strings.Join(lines, "\n") + "\n")
	return cmd
}

// QuotePath puts a path in the C-style quotes that git reads on a line of input, and in a list of folders.
func QuotePath(path string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\r", `\r`).Replace(path) + `"`
}
