// Package diff is iw diff: all that an issue has changed since its base.
package diff

import (
	"context"
	"io"

	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/run"
)

// Request is how to run git diff.
type Request struct {
	// Args are the user's options and paths.
	Args []string
	// Stdout takes the patch, and Stderr what git has to say.
	Stdout, Stderr io.Writer
}

// Result is a diff that git has run.
type Result struct {
	Key string `json:"key"`
	// Base is null if there is none, and the diff is then from HEAD.
	Base *string `json:"base"`
	// ExitCode is git's, which has said why if it failed.
	ExitCode int `json:"exit_code"`
}

// Diff runs git diff over all that the issue has changed since its base.
func Diff(ctx context.Context, p *project.Project, caller *op.Caller, issue *project.Checkout, req Request) (Result, error) {
	base, err := findBase(ctx, p, issue)
	if err != nil {
		return Result{}, err
	}
	if note := base.KeptNote(); note != "" {
		caller.Warn("%s: %s", issue.Key, note)
	}
	diff, err := p.Repo.History().DiffSince(ctx, issue.Worktree, base.Commit, base.ForkPoint)
	if err != nil {
		return Result{}, err
	}
	defer diff.Close()

	cmd := diff.Command(req.Args...)
	if paths.Within(issue.Dir, p.Dir) { // so that paths are relative as they are for git
		cmd.Dir = p.Dir
	}
	cmd.Stdin = caller.Terminal.In
	cmd.Stdout = req.Stdout
	cmd.Stderr = req.Stderr
	// Ctrl-C reaches the pager from the terminal, and the pager decides what it means.
	err = cmd.Run(context.WithoutCancel(ctx))
	result := Result{Key: issue.Key, ExitCode: run.ExitCode(err)}
	if result.ExitCode < 0 {
		return Result{}, err
	}
	if base.Commit != "" {
		result.Base = new(base.Name())
	}
	return result, nil
}

// findBase fails if the issue has no base to compare with. Only the main checkout may have none.
func findBase(ctx context.Context, p *project.Project, issue *project.Checkout) (project.EffectiveBase, error) {
	head, err := git.Commit(ctx, issue.Dir, "HEAD")
	if err != nil {
		return project.EffectiveBase{}, err
	}
	bases := p.Bases()
	base, err := bases.EffectiveBase(ctx, issue, head)
	if err != nil || (issue.IsMain && base.Commit == "") {
		return base, err
	}
	return base, bases.Require(ctx, issue, head, base)
}
