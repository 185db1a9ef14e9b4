package leave

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/iterative-works/iw/internal/op/optest"
	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/project/projecttest"
	"github.com/iterative-works/iw/internal/work/remove"
	"github.com/iterative-works/iw/port"
)

// notifying is a backend that keeps the titles of its notifications.
type notifying struct {
	*projecttest.Backend
	titles []string
}

func (n *notifying) Notify(_ context.Context, title, _ string) error {
	n.titles = append(n.titles, title)
	return nil
}

func TestFinishTellsWhatBecameOfTheIssue(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		config string
		task   remove.Deferred
		title  string
		stays  bool
	}{
		"removed":         {title: "Removed IW-1"},
		"purged":          {task: remove.Deferred{Options: remove.Options{Purge: true}}, title: "Deleted IW-1"},
		"closed":          {task: remove.Deferred{CloseOnly: true}, title: "Closed IW-1", stays: true},
		"a hook fails":    {config: `hooks.cleanup = "false"`, title: "iw could not finish IW-1", stays: true},
		"has moved since": {task: remove.Deferred{MergedAt: strings.Repeat("1", 40)}, title: "iw could not finish IW-1", stays: true},
		"a purge finds new work": {
			config: `hooks.cleanup = "touch notes"`, task: remove.Deferred{Options: remove.Options{Purge: true}},
			title: "iw has finished IW-1, with a warning",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := projecttest.New(t, c.config)
			f.Trust()
			c.task.Key = "IW-1"
			c.task.Dir = f.AddCheckout("IW-1")
			backend := &notifying{Backend: f.Backend}
			err := Finish(t.Context(), f.Project().On(backend), DeferredRemoval{Task: c.task, UserIn: f.Main})
			if !slices.Equal(backend.titles, []string{c.title}) || paths.Exists(c.task.Dir) != c.stays {
				t.Errorf("it told %q, and the worktree stays: %t (%v)", backend.titles, paths.Exists(c.task.Dir), err)
			}
		})
	}
}

// These tests depend on the user's list of visits, and so do not run in parallel.

func TestDepartOpensTheMainCheckoutFirst(t *testing.T) {
	f := projecttest.New(t, "")
	task := remove.Deferred{Key: "IW-1", Dir: f.AddCheckout("IW-1")}
	err := Depart(t.Context(), f.Project(), f.Caller(), task)
	if err != nil || !slices.Contains(f.Backend.Names(), "app") || len(optest.Events[Departed](f.User)) != 1 {
		t.Errorf("%v, with %q open", err, f.Backend.Names())
	}
}

func TestNobodyDepartsWithoutATaskOrADestination(t *testing.T) {
	f := projecttest.New(t, "")
	dir := f.AddCheckout("IW-1")
	if err := Depart(t.Context(), f.Project(), f.Caller(), remove.Deferred{}); err != nil {
		t.Error(err)
	}
	f.Backend.Down = port.Fail(port.ErrUnavailable, "", "down")
	err := Depart(t.Context(), f.Project(), f.Caller(), remove.Deferred{Key: "IW-1", Dir: dir})
	if err == nil || !strings.Contains(err.Error(), "IW-1 stays, since there is nowhere to take you") {
		t.Errorf("got %v", err)
	}
	if departed := optest.Events[Departed](f.User); len(departed) > 0 {
		t.Errorf("got %+v", departed)
	}
}
