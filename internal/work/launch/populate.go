package launch

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/iterative-works/iw/internal/copyfiles"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/ui"
)

// planPopulate gives a new worktree the files that git does not, and says what it still lacks.
func (l *Launch) planPopulate(ctx context.Context) (plan.Plan, error) {
	var steps plan.Plan
	steps.AddLines(l.finishCheckout)
	if l.project.Repo.Main == "" {
		return steps, nil
	}
	files, err := l.planFiles(ctx)
	steps.Append(files)
	steps.AddLines(func(ctx context.Context) error {
		l.warnOfGitSettings(ctx)
		return nil
	})
	return steps, err
}

// isToBeAdopted reports whether somebody else has made the worktree, and iw has yet to give it the copied files.
func (l *Launch) isToBeAdopted() bool {
	c := l.Checkout
	return !c.IsMain && !c.Record.MadeByStart && !c.Record.Adopted && l.project.Repo.Main != ""
}

// planAdoption adds the files only once, so that those which the user deletes stay away.
func (l *Launch) planAdoption(ctx context.Context) (plan.Plan, error) {
	steps, err := l.planFiles(ctx)
	steps.AddLines(func(context.Context) error {
		return l.Checkout.Amend(func(record *project.Record) { record.Adopted = true })
	})
	return steps, err
}

// planFiles copies and links those of the main checkout's files that the worktree lacks.
func (l *Launch) planFiles(ctx context.Context) (steps plan.Plan, err error) {
	planned, err := copyfiles.Plan(ctx, l.copyOptions())
	if err != nil {
		return nil, err
	}
	l.warnAll(planned.Warnings)
	var lines []string
	if len(planned.Copied) > 0 {
		lines = append(lines, "copy "+ui.FirstFew(planned.Copied))
	}
	if len(planned.Linked) > 0 {
		lines = append(lines, "link "+ui.FirstFew(planned.Linked))
	}
	steps.AddLines(func(ctx context.Context) error { return l.copyFiles(ctx, planned.Warnings) }, lines...)
	return steps, nil
}

// finishCheckout runs git's hook, and initialises submodules. As under plain git,
// the worktree stands when either fails.
func (l *Launch) finishCheckout(ctx context.Context) error {
	repo := l.project.Repo
	warn := func(err error) {
		if err != nil && ctx.Err() == nil {
			l.caller.Warn("%s", err)
		}
	}
	warn(repo.Hooks().PostCheckout(ctx, l.Checkout.Dir, l.caller.Progress))
	warn(git.CopySubmodules(ctx, repo.Main, l.Checkout.Dir, func(path string) { l.caller.Emit(InitialisingSubmodule{Path: path}) }))
	return ctx.Err()
}

func (l *Launch) copyOptions() copyfiles.Options {
	worktree := l.project.Config.Worktree
	return copyfiles.Options{From: l.project.Repo.Main, To: l.Checkout.Dir, Copy: worktree.Copy, Link: worktree.Link}
}

// copyFiles does not repeat the warnings that were given while planning.
func (l *Launch) copyFiles(ctx context.Context, warned []string) error {
	options := l.copyOptions()
	options.Latest = l.CheckedOut
	nextEvent := time.Now().Add(time.Second)
	options.Progress = func(done int) {
		if time.Now().After(nextEvent) {
			l.caller.Emit(CopyingFiles{Done: done})
			nextEvent = time.Now().Add(time.Second)
		}
	}
	files, err := copyfiles.Apply(ctx, options)
	l.warnAll(slices.DeleteFunc(files.Warnings, func(warning string) bool { return slices.Contains(warned, warning) }))
	if len(files.Copied)+len(files.Linked) > 0 {
		l.caller.Emit(FilesAdded{Copied: files.Copied, Linked: files.Linked})
	}
	return errors.Join(err, ctx.Err())
}

func (l *Launch) warnAll(warnings []string) {
	for _, warning := range warnings {
		l.caller.Warn("%s", warning)
	}
}
