package work

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/seed"
	"github.com/iterative-works/iw/internal/ui"
	"github.com/iterative-works/iw/port"
)

// complete does all of a start that follows the checkout. Each step may be done
// again, so it also finishes a start that was killed.
func (l launcher) complete(ctx context.Context, key string, src source) (arrival, error) {
	w, ok := l.Repo.WorktreeAt(ctx, git.AdminOf(src.Dir))
	if !ok {
		return arrival{}, fmt.Errorf("%s is no longer a worktree", src.Dir)
	}
	issue := &Issue{Key: key, Worktree: w, Ref: l.ref(key, w.Dir)}
	err := issue.amend(func(r *record) {
		r.Made, r.Open, r.Base, r.BaseCommit, r.Stranger = true, true, src.Base, src.BaseCommit, src.Stranger
	})
	if err == nil && !src.Stranger {
		err = l.furnish(ctx, issue, src.Commit)
	}
	if err == nil {
		err = l.ready(ctx, issue)
	}
	if err != nil {
		return arrival{}, err
	}

	info := l.Backend.Describe()
	l.UI.Say("Creating %s %s '%s'...", info.Name, info.Noun, issue.Ref.Name)
	// A Ctrl-C must not leave it unknown whether there is a workspace to take back.
	workspace, err := l.Backend.Create(context.WithoutCancel(ctx), issue.Ref)
	fresh := err == nil
	if errors.Is(err, port.ErrExists) { // by the start that was killed
		workspace, err = l.workspaceOf(ctx, issue)
	} else if fresh && ctx.Err() != nil {
		err = errors.Join(ctx.Err(), l.Backend.Close(context.WithoutCancel(ctx), issue.Ref))
	}
	if err != nil {
		return arrival{}, err
	}
	l.UI.Say("%s %s created", capitalised(info.Name), info.Noun)

	a := arrival{issue: issue, workspace: &workspace, started: true}
	a.launched, err = l.launch(context.WithoutCancel(ctx), issue, workspace, fresh)
	return a, errors.Join(err, l.journal(key).Remove())
}

// furnish adds what a checkout lacks. Only a failure to copy fails the start;
// as under plain git, the worktree stands when its hook or a submodule fails.
func (l launcher) furnish(ctx context.Context, issue *Issue, commit string) error {
	warn := func(err error) {
		if err != nil && ctx.Err() == nil {
			l.UI.Warn("%s", err)
		}
	}
	warn(l.Repo.PostCheckout(ctx, git.Addition{Dir: issue.Dir, Commit: commit}, l.UI.Err))
	warn(git.CopySubmodules(ctx, l.Repo.Main, issue.Dir, func(path string) { l.UI.Say("Initialising submodule %s...", path) }))
	if l.Repo.Main == "" {
		return ctx.Err()
	}
	options := l.seedOptions(issue.Dir)
	next := time.Now().Add(time.Second)
	options.Progress = func(done int) {
		if time.Now().After(next) {
			l.UI.Note("Copying files: %d so far...", done)
			next = time.Now().Add(time.Second)
		}
	}
	result, err := seed.Apply(ctx, options)
	for _, warning := range result.Warnings {
		l.UI.Warn("%s", warning)
	}
	if len(result.Copied) > 0 {
		l.UI.Say("Copied %s", some(result.Copied))
	}
	if len(result.Linked) > 0 {
		l.UI.Say("Linked %s", some(result.Linked))
	}
	return errors.Join(err, ctx.Err())
}

func (l launcher) seedOptions(dir string) seed.Options {
	return seed.Options{From: l.Repo.Main, To: dir, Copy: l.cfg.Worktree.Copy, Link: l.cfg.Worktree.Link}
}

// some names the first few of a list.
func some(names []string) string {
	const shown = 5
	if len(names) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
	}
	return strings.Join(names, ", ")
}

// progress is where git may draw its own progress, or nil.
func (p *Project) progress() io.Writer {
	if ui.IsTerminal(p.UI.Err) {
		return p.UI.Err
	}
	return nil
}
