// Package diff is iw diff: all that an issue has changed since its base.
package diff

import (
	"context"
	"strings"

	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/run"
)

// DiffReport is the result of iw diff.
type DiffReport struct {
	Key string `json:"key"`
	// Base is null if there is none, and the diff is then from HEAD.
	Base *string `json:"base"`
	// Patch is what git printed. It is kept only for JSON.
	Patch string `json:"patch"`
	// ExitCode is git's, which has said why if it failed.
	ExitCode int `json:"exit_code"`
}

// Diff runs git diff, with the user's args, over all that the checkout has changed
// since its base. The empty name is the current worktree.
func Diff(ctx context.Context, p *project.Project, caller *op.Caller, name string, args []string) (DiffReport, error) {
	c, err := p.FindPresent(ctx, name)
	if err != nil {
		return DiffReport{}, err
	}
	head, err := git.Commit(ctx, c.Dir, "HEAD")
	if err != nil {
		return DiffReport{}, err
	}
	base, err := p.Bases().EffectiveBase(ctx, c, head)
	if err != nil {
		return DiffReport{}, err
	}
	diff, err := p.Repo.History().DiffSince(ctx, c.Worktree, base.Commit, base.Cut)
	if err != nil {
		return DiffReport{}, err
	}
	defer diff.Close()

	cmd := diff.Command(args...)
	if paths.Within(c.Dir, p.Dir) { // so that paths are relative as they are for git
		cmd.Dir = p.Dir
	}
	var patch strings.Builder
	cmd.Stdin = caller.Terminal.In
	cmd.Stdout = caller.Console.Out
	cmd.Stderr = caller.Console.Err
	if caller.Console.JSON {
		cmd.Stdout = &patch
	}
	// Ctrl-C reaches the pager from the terminal, and the pager decides what it means.
	err = cmd.Run(context.WithoutCancel(ctx))
	report := DiffReport{Key: c.Key, Patch: patch.String(), ExitCode: run.ExitCode(err)}
	if report.ExitCode < 0 {
		return DiffReport{}, err
	}
	if base.Commit != "" {
		report.Base = new(base.Name())
	}
	return report, nil
}
