package launch

import (
	"context"
	"errors"
	"time"

	"github.com/iterative-works/iw/internal/copyfiles"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/ui"
)

// populator gives a new worktree the files that git does not, and says what it still lacks.
type populator struct {
	Project *project.Project
	Caller  *op.Caller
	Options Options
	DryRun  bool
}

func (l *Launcher) populator() populator {
	return populator{Project: l.Project, Caller: l.Caller, Options: l.Options, DryRun: l.DryRun}
}

// planPopulate adds what a plain checkout lacks.
func (f populator) planPopulate(ctx context.Context, c *project.Checkout) (plan.Plan, error) {
	var steps plan.Plan
	steps.AddLines(func(ctx context.Context) error { return f.finishCheckout(ctx, c) })
	if f.Project.Repo.Main == "" {
		return steps, nil
	}
	files, err := copyfiles.Plan(ctx, f.seedOptions(c))
	if err != nil {
		return nil, err
	}
	if f.DryRun {
		f.warnAll(files.Warnings)
	}
	steps.AddLines(func(ctx context.Context) error { return f.copyFiles(ctx, c) }, describeFiles(files, "copy", "link")...)
	steps.AddLines(func(ctx context.Context) error {
		f.warnOfGitSettings(ctx, c)
		return nil
	})
	return steps, nil
}

// finishCheckout runs git's hook, and initialises submodules. As under plain git,
// the worktree stands when either fails.
func (f populator) finishCheckout(ctx context.Context, c *project.Checkout) error {
	repo := f.Project.Repo
	warn := func(err error) {
		if err != nil && ctx.Err() == nil {
			f.Caller.Warn("%s", err)
		}
	}
	warn(repo.Hooks().PostCheckout(ctx, c.Dir, f.Caller.Console.Err))
	warn(git.CopySubmodules(ctx, repo.Main, c.Dir, func(path string) { f.Caller.Console.Say("Initialising submodule %s...", path) }))
	return ctx.Err()
}

func (f populator) seedOptions(c *project.Checkout) copyfiles.Options {
	worktree := f.Project.Config.Worktree
	return copyfiles.Options{From: f.Project.Repo.Main, To: c.Dir, Copy: worktree.Copy, Link: worktree.Link}
}

func (f populator) copyFiles(ctx context.Context, c *project.Checkout) error {
	options := f.seedOptions(c)
	nextNote := time.Now().Add(time.Second)
	options.Progress = func(done int) {
		if time.Now().After(nextNote) {
			f.Caller.Console.Note("Copying files: %d so far...", done)
			nextNote = time.Now().Add(time.Second)
		}
	}
	files, err := copyfiles.Apply(ctx, options)
	f.warnAll(files.Warnings)
	for _, line := range describeFiles(files, "Copied", "Linked") {
		f.Caller.Console.Say("%s", line)
	}
	return errors.Join(err, ctx.Err())
}

func describeFiles(files copyfiles.Result, copyVerb, linkVerb string) []string {
	var lines []string
	if len(files.Copied) > 0 {
		lines = append(lines, copyVerb+" "+ui.FirstFew(files.Copied))
	}
	if len(files.Linked) > 0 {
		lines = append(lines, linkVerb+" "+ui.FirstFew(files.Linked))
	}
	return lines
}

func (f populator) warnAll(warnings []string) {
	for _, warning := range warnings {
		f.Caller.Warn("%s", warning)
	}
}
