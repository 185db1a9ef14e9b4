// Package exec is iw exec: it runs a program in an issue's worktree.
package exec

import (
	"context"
	"io"

	"github.com/iterative-works/iw/hooks"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/run"
)

// Request is a program with its arguments, and its streams.
type Request struct {
	Argv           []string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Unnamed is set for an issue that the user has not named, as with --all. It is
	// then skipped if its folder is gone, or if it holds an untrusted pull request.
	Unnamed bool
}

// Report is how the program ended in one issue.
type Report struct {
	Key string `json:"key"`
	// Repo is set where it ran in each repository of one issue.
	Repo string `json:"repo,omitempty"`
	// ExitCode is null if the program did not run. Skipped or Error then says why.
	ExitCode *int         `json:"exit_code"`
	Skipped  string       `json:"skipped,omitempty"`
	Error    *fault.Error `json:"error,omitempty"`
}

// Failed is false for an issue that was skipped.
func (r Report) Failed() bool { return r.Error != nil || (r.ExitCode != nil && *r.ExitCode != 0) }

// Run waits for the program. An exit code other than 0 is a result, and no error.
func Run(ctx context.Context, p *project.Project, issue *project.Checkout, req Request) (Report, error) {
	report := Report{Key: issue.Key}
	switch {
	case issue.BrokenLink() != nil:
		return report, issue.BrokenLink()
	case req.Unnamed && issue.Missing:
		return Report{Key: issue.Key, Skipped: "its folder is gone"}, nil
	case req.Unnamed && p.Untrusted(ctx, issue):
		return Report{Key: issue.Key, Skipped: "an untrusted pull request"}, nil
	}
	cmd, err := command(ctx, p, issue, req.Argv)
	if err != nil {
		return report, err
	}
	cmd.Stdin = req.Stdin
	cmd.Stdout = req.Stdout
	cmd.Stderr = req.Stderr
	err = cmd.Run(ctx)
	if code := run.ExitCode(err); code >= 0 {
		report.ExitCode = &code
		return report, ctx.Err()
	}
	return report, err
}

// Replace makes this process the program, and so returns only on failure.
func Replace(ctx context.Context, p *project.Project, issue *project.Checkout, argv []string) error {
	cmd, err := command(ctx, p, issue, argv)
	if err != nil {
		return err
	}
	return cmd.Replace()
}

// command starts argv through sh, which finds the program on the worktree's own
// PATH and interprets none of the words.
func command(ctx context.Context, p *project.Project, issue *project.Checkout, argv []string) (run.Cmd, error) {
	vars, err := p.Variables(ctx, issue, nil)
	if err != nil {
		return run.Cmd{}, err
	}
	args := append([]string{"-c", `exec "$@"`, "iw"}, argv...)
	return run.Cmd{Name: "/bin/sh", Args: args, Dir: issue.Dir, Env: hooks.Environment(ctx, issue.Dir, vars)}, nil
}
