// Package notify picks the events that need the user, and gives them to hooks.notify.
package notify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/iterative-works/iw/hooks"
	"github.com/iterative-works/iw/internal/config"
	"github.com/iterative-works/iw/internal/event"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/ui"
)

// Kind is the value of IW_EVENT.
type Kind string

// The kinds of notice.
const (
	Blocked  Kind = "blocked"
	Finished Kind = "finished"
	Failed   Kind = "failed"
	Exited   Kind = "exited"
	Ready    Kind = "ready"
	Parked   Kind = "parked"
	Merged   Kind = "merged"
)

// Notice is an event as the user is told of it.
type Notice struct {
	Key  string
	Kind Kind
	// Message is one short line without control characters.
	Message string
}

// Of gives the notice for an event, and reports whether the event needs the user.
func Of(e event.Event) (notice Notice, needed bool) {
	switch e := e.(type) {
	case event.Asked:
		return noticeOf(e.Key, Blocked, "%s is waiting for an answer: %s", e.Agent, e.Question), true
	case event.TurnEnded:
		needed = !e.UnderRun && !e.Interrupted && !e.Exited // an exit has an event of its own
		if e.Failed {
			return noticeOf(e.Key, Failed, "%s has stopped with an error", e.Agent), needed
		}
		return noticeOf(e.Key, Finished, "%s has finished", e.Agent), needed
	case event.Exited:
		return noticeOf(e.Key, Exited, "%s has exited", e.Agent), !e.UnderRun
	case event.Ready:
		return noticeOf(e.Key, Ready, "Ready for you to review and merge"), true
	case event.Parked:
		return noticeOf(e.Key, Parked, "Parked: %s", e.Reason), true
	case event.AllMerged:
		return noticeOf(e.Key, Merged, "Merged in %s", strings.Join(e.Repos, ", ")), true
	case event.Merged:
		return noticeOf(e.Key, Merged, "Merged into %s", e.Base), !e.Already
	}
	return Notice{}, false
}

func noticeOf(key string, kind Kind, format string, args ...any) Notice {
	const longest = 300
	line := ui.Clean(strings.Join(strings.Fields(fmt.Sprintf(format, args...)), " "))
	return Notice{Key: key, Kind: kind, Message: ansi.Truncate(strings.TrimSuffix(line, ":"), longest, "…")}
}

// RunHooks starts each command of hooks.notify if the event needs the user, and waits for none.
func RunHooks(repo *git.Repo, e event.Event) error {
	notice, needed := Of(e)
	if !needed {
		return nil
	}
	own, err := config.Load("") // without the project's file, which could switch the hook off
	if err != nil || len(own.Hooks.Notify) == 0 {
		return nil // every command names the fault of a bad file
	}
	env := hooks.WithVariables(run.Environ(), []string{
		"IW_KEY=" + notice.Key, "IW_EVENT=" + string(notice.Kind), "IW_MESSAGE=" + notice.Message,
		"IW_PROJECT=" + projectName(repo), "IW_MAIN=" + repo.Root(),
	})
	for _, command := range own.Hooks.Notify {
		hook := run.Cmd{Name: "/bin/sh", Args: []string{"-c", "--", command}, Env: env}
		err = errors.Join(err, hook.Detach(context.Background()))
	}
	return err
}

func projectName(repo *git.Repo) string {
	cfg, err := config.Load(repo.Main)
	if err != nil {
		return repo.Name()
	}
	return cmp.Or(cfg.Project, repo.Name())
}
