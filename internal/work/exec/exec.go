// Package exec is iw exec: it runs a program in an issue's worktree.
package exec

import (
	"context"
	"fmt"
	"strings"

	"github.com/iterative-works/iw/hooks"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/run"
)

// ExecReport is how a command ended in one checkout.
type ExecReport struct {
	Key string `json:"key"`
	// ExitCode is null if the command did not run. Skipped or Error then says why.
	ExitCode *int         `json:"exit_code"`
	Skipped  string       `json:"skipped,omitempty"`
	Error    *fault.Error `json:"error,omitempty"`
}

// Failed is false for a checkout that was skipped.
func (r ExecReport) Failed() bool { return r.Error != nil || r.ExitCode != nil && *r.ExitCode != 0 }

// Exec runs argv in the named checkout, or the current one. Unless there is JSON to
// print afterwards, this process becomes the command, and Exec returns only on failure.
func Exec(ctx context.Context, p *project.Project, caller *op.Caller, name string, argv []string) (ExecReport, error) {
	c, err := p.FindPresent(ctx, name)
	if err != nil {
		return ExecReport{}, err
	}
	cmd, err := commandIn(ctx, p, c, argv)
	if err != nil {
		return ExecReport{}, err
	}
	if !caller.Console.JSON {
		return ExecReport{}, cmd.Replace()
	}
	cmd.Stdin = caller.Terminal.In
	cmd.Stdout = caller.Console.Err
	cmd.Stderr = caller.Console.Err
	return ended(c, cmd.Run(ctx)), ctx.Err()
}

// ExecAll runs argv in each checkout in turn, without input. It labels each line
// of the output, and sums up.
func ExecAll(ctx context.Context, p *project.Project, caller *op.Caller, argv []string) ([]ExecReport, error) {
	all, err := p.Checkouts(ctx)
	if err != nil {
		return nil, err
	}
	width := 0
	for _, c := range all {
		width = max(width, len(c.Key))
	}
	reports := []ExecReport{}
	for _, c := range all {
		reports = append(reports, execLabelled(ctx, p, caller, c, fmt.Sprintf("%-*s | ", width, c.Key), argv))
		if err := ctx.Err(); err != nil {
			return nil, err
		}
	}
	caller.Console.Note("%s", summary(reports))
	return reports, nil
}

func execLabelled(ctx context.Context, p *project.Project, caller *op.Caller, c *project.Checkout, label string, argv []string) ExecReport {
	switch {
	case c.BrokenLink() != nil:
		return ended(c, c.BrokenLink())
	case c.Missing:
		return ExecReport{Key: c.Key, Skipped: "its folder is gone"}
	case c.Record.Untrusted:
		return ExecReport{Key: c.Key, Skipped: "an untrusted pull request"}
	}
	cmd, err := commandIn(ctx, p, c, argv)
	if err != nil {
		return ended(c, err)
	}
	stdout := &labelWriter{to: caller.Console.Out, label: label}
	stderr := &labelWriter{to: caller.Console.Err, label: label}
	if caller.Console.JSON {
		stdout = stderr
	}
	defer stdout.endLine()
	defer stderr.endLine()
	cmd.Stdout = stdout
	cmd.Stderr = stderr
	return ended(c, cmd.Run(ctx))
}

// commandIn starts argv through sh, which finds the program on the worktree's own
// PATH and reads none of the words.
func commandIn(ctx context.Context, p *project.Project, c *project.Checkout, argv []string) (run.Cmd, error) {
	vars, err := p.Variables(ctx, c, nil)
	if err != nil {
		return run.Cmd{}, err
	}
	args := append([]string{"-c", `exec "$@"`, "iw"}, argv...)
	return run.Cmd{Name: "/bin/sh", Args: args, Dir: c.Dir, Env: hooks.Environment(ctx, c.Dir, vars)}, nil
}

func ended(c *project.Checkout, err error) ExecReport {
	if code := run.ExitCode(err); code >= 0 {
		return ExecReport{Key: c.Key, ExitCode: &code}
	}
	return ExecReport{Key: c.Key, Error: fault.From(err)}
}

// summary is a line of counts, and one for each checkout in which the command did not succeed.
func summary(reports []ExecReport) string {
	var exceptions []string
	for _, r := range reports {
		switch {
		case r.Skipped != "":
			exceptions = append(exceptions, fmt.Sprintf("\n  %s: skipped (%s)", r.Key, r.Skipped))
		case r.Error != nil:
			exceptions = append(exceptions, fmt.Sprintf("\n  %s: %s", r.Key, r.Error.Message))
		case r.Failed():
			exceptions = append(exceptions, fmt.Sprintf("\n  %s: exit code %d", r.Key, *r.ExitCode))
		}
	}
	return fmt.Sprintf("Succeeded in %d of %d issues%s", len(reports)-len(exceptions), len(reports), strings.Join(exceptions, ""))
}
