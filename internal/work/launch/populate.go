package launch

import (
	"context"
	"errors"
	"time"

	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/seed"
	"github.com/iterative-works/iw/internal/ui"
)

// planPopulate adds what a plain checkout lacks.
func (l *Launcher) planPopulate(ctx context.Context, c *project.Checkout) (plan.Plan, error) {
	var steps plan.Plan
	steps.AddLines(func(ctx context.Context) error { return l.finishCheckout(ctx, c) })
	if l.Project.Repo.Main == "" {
		return steps, nil
	}
	files, err := seed.Plan(ctx, l.seedOptions(c))
	if err != nil {
		return nil, err
	}
	if l.DryRun {
		l.warnAll(files.Warnings)
	}
	steps.AddLines(func(ctx context.Context) error { return l.copyFiles(ctx, c) }, describeFiles(files, "copy", "link")...)
	steps.AddLines(func(ctx context.Context) error {
		l.warnOfGitSettings(ctx, c)
		return nil
	})
	return steps, nil
}

// finishCheckout runs git's hook, and initialises submodules. As under plain git,
// the worktree stands when either fails.
func (l *Launcher) finishCheckout(ctx context.Context, c *project.Checkout) error {
	repo := l.Project.Repo
	warn := func(err error) {
		if err != nil && ctx.Err() == nil {
			l.Console.Warn("%s", err)
		}
	}
	warn(repo.PostCheckout(ctx, c.Dir, l.Console.Err))
	warn(git.CopySubmodules(ctx, repo.Main, c.Dir, func(path string) { l.Console.Say("Initialising submodule %s...", path) }))
	return ctx.Err()
}

func (l *Launcher) seedOptions(c *project.Checkout) seed.Options {
	worktree := l.Project.Config.Worktree
	return seed.Options{From: l.Project.Repo.Main, To: c.Dir, Copy: worktree.Copy, Link: worktree.Link}
}

func (l *Launcher) copyFiles(ctx context.Context, c *project.Checkout) error {
	options := l.seedOptions(c)
	nextNote := time.Now().Add(time.Second)
	options.Progress = func(done int) {
		if time.Now().After(nextNote) {
			l.Console.Note("Copying files: %d so far...", done)
			nextNote = time.Now().Add(time.Second)
		}
	}
	files, err := seed.Apply(ctx, options)
	l.warnAll(files.Warnings)
	for _, line := range describeFiles(files, "Copied", "Linked") {
		l.Console.Say("%s", line)
	}
	return errors.Join(err, ctx.Err())
}

func describeFiles(files seed.Result, copyVerb, linkVerb string) []string {
	var lines []string
	if len(files.Copied) > 0 {
		lines = append(lines, copyVerb+" "+ui.FirstFew(files.Copied))
	}
	if len(files.Linked) > 0 {
		lines = append(lines, linkVerb+" "+ui.FirstFew(files.Linked))
	}
	return lines
}

func (l *Launcher) warnAll(warnings []string) {
	for _, warning := range warnings {
		l.Console.Warn("%s", warning)
	}
}
