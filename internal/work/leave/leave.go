// Package leave is --leave: it takes the user out of a workspace that is to be closed
// or removed, and has another process finish the job from outside.
package leave

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/work/remove"
	"github.com/iterative-works/iw/internal/work/start"
	"github.com/iterative-works/iw/port"
)

// Command is the hidden command that calls Finish. Its argument is a DeferredRemoval as JSON.
const Command = "__leave"

// DeferredRemoval is what the process outside is to do.
type DeferredRemoval struct {
	Task remove.Deferred
	// UserIn is the folder of the checkout whose workspace the user is in by then.
	UserIn string
}

// Depart follows an operation that was given task. It does nothing if that put nothing off.
func Depart(ctx context.Context, p *project.Project, caller *op.Caller, task remove.Deferred) error {
	if task.Dir == "" {
		return nil
	}
	deferred := DeferredRemoval{Task: task, UserIn: task.Dir}
	if owner, dir := destination(ctx, p, task.Dir); dir != "" {
		c, err := owner.Find(ctx, dir)
		if err == nil {
			_, err = start.Open(ctx, owner, caller, c, start.Options{NoHooks: true})
		}
		if failed := fault.From(err); failed != nil {
			return fault.New(failed.Code, "%s stays, since there is nowhere to take you: %w", task.Key, failed).
				WithHint("Go to another workspace, and finish there")
		}
		deferred.UserIn = dir
	}
	argument, err := json.Marshal(deferred)
	if err != nil {
		return err
	}
	caller.Emit(Departed{Key: task.Key})
	return p.RunInBackground(ctx, Command, string(argument))
}

// destination is the last checkout before leaving that is still open on the caller's
// server, in any repository, or else the main checkout. The folder is empty if there is neither.
func destination(ctx context.Context, p *project.Project, leaving string) (owner *project.Project, dir string) {
	here := port.ServerOf(p.Backend)
	isHere := func(w project.Located) bool { return w.Server == here }
	for owner, c := range project.Visited(ctx, p.Connect()) {
		if c.Dir != leaving && slices.ContainsFunc(owner.Locate(ctx, c).Open, isHere) {
			return owner, c.Dir
		}
	}
	if p.Repo.Main == leaving {
		return p, ""
	}
	return p, p.Repo.Main
}
