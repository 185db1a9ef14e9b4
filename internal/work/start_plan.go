package work

import (
	"context"
	"fmt"
	"strings"

	"github.com/iterative-works/iw/internal/consent"
	"github.com/iterative-works/iw/internal/seed"
)

// planStart prints what make would do with src.
func (l launcher) planStart(ctx context.Context, key string, src source, stale []*Issue) (arrival, error) {
	var plan []string
	add := func(format string, args ...any) { plan = append(plan, fmt.Sprintf(format, args...)) }
	for _, issue := range stale {
		add("clear the registration of %s, whose folder is gone", issue.Dir)
	}
	switch {
	case !src.NewBranch:
		add("use the existing branch '%s'", src.Branch)
	case src.Track.Remote != "":
		add("fetch %s from %s as branch '%s', and track it", src.Track.Ref, src.Track.Remote, src.Branch)
	case strings.HasPrefix(src.Base, "refs/remotes/"):
		add("fetch %s, and create branch '%s' from it", strings.TrimPrefix(src.Base, "refs/remotes/"), src.Branch)
	default:
		add("create branch '%s' at %.12s", src.Branch, src.Commit)
	}
	add("create the worktree %s", src.Dir)
	if len(l.cfg.Ports) > 0 {
		add("reserve ports for %s", strings.Join(l.cfg.Ports, ", "))
	}
	info := l.Backend.Describe()
	add("create the %s %s '%s'", info.Name, info.Noun, l.ref(key, src.Dir).Name)
	if src.Stranger && !l.opts.Yes {
		add("ask before the rest, since this is a pull request")
	}
	if l.Repo.Main != "" {
		files, err := seed.Plan(ctx, l.seedOptions(src.Dir))
		if err != nil {
			return arrival{}, err
		}
		for _, warning := range files.Warnings {
			l.UI.Warn("%s", warning)
		}
		if len(files.Copied) > 0 {
			add("copy %s", some(files.Copied))
		}
		if len(files.Linked) > 0 {
			add("link %s", some(files.Linked))
		}
	}
	if !l.opts.NoHooks {
		if given, _ := consent.Given(l.Repo.Common, l.loaded.Guarded); !given {
			add("ask for consent to the project's commands")
		}
		for _, step := range l.cfg.Hooks.Setup {
			add("run setup: %s", step)
		}
		for _, pane := range l.cfg.Panes {
			if pane.Auto {
				add("open the pane '%s': %s", pane.Name, pane.Run)
			}
		}
	}
	if action, err := l.chooseAction(ctx); err != nil {
		return arrival{}, err
	} else if action != nil {
		add("run the action: %s", action.Command)
	}
	l.UI.Say("To start %s, iw would:\n  %s", key, strings.Join(plan, "\n  "))
	return arrival{planned: &Report{Key: key, Project: l.Name, Path: &src.Dir, Branch: &src.Branch, Plan: plan}}, nil
}
