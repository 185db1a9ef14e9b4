package warm

import (
	"context"
	"errors"
	"os"
	"strconv"
	"time"

	"golang.org/x/sys/unix"

	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/spare"
	"github.com/iterative-works/iw/internal/ui"
	"github.com/iterative-works/iw/internal/work/driver"
)

// RefillCommand is the hidden command that calls Refill.
const RefillCommand = "__refill"

// refillLater starts a refill that outlives this command.
// A failure is not this command's: the next start tries again.
func refillLater(ctx context.Context, p *project.Project) {
	if poolOf(p).RequestRefill() != nil {
		return
	}
	run.WithholdInherited()
	_ = p.RunInBackground(ctx, RefillCommand)
}

// LowerPriority is for the refill's own process, which leads a session. Where it
// fails, the refill merely competes with the user.
func LowerPriority() {
	const niceness = 10
	if session, _ := unix.Getsid(0); session != os.Getpid() {
		return
	}
	// On Linux each thread has its own niceness, and the group covers them all.
	_ = unix.Setpriority(unix.PRIO_PGRP, 0, niceness)
	// Linux may also share the processor out by session, whatever the niceness within.
	// It takes ten such writes a second.
	for errors.Is(os.WriteFile("/proc/self/autogroup", []byte(strconv.Itoa(niceness)), 0o600), unix.EAGAIN) {
		time.Sleep(100 * time.Millisecond)
	}
}

// Refill replaces the spares that were taken, and those that no start could take. It
// loads the project for each round, so that it acts on the settings and consent of the moment.
func Refill(ctx context.Context, load func(context.Context) (*project.Project, error)) error {
	p, err := load(ctx)
	if err != nil {
		return err
	}
	pool := poolOf(p)
	return pool.Serve(ctx, func(ctx context.Context) {
		p, err := load(ctx)
		if err == nil {
			f := &filler{project: p, pool: poolOf(p), caller: op.Unattended(), wanted: p.Config.Worktree.Spares, background: true}
			_, err = driver.Run(ctx, p, f.caller, driver.Operation{Command: "warm", Plan: f.plan})
		}
		if ctx.Err() == nil {
			noteFailure(ctx, pool, err)
		}
	})
}

// noteFailure keeps the outcome of a round for the next start to tell.
func noteFailure(ctx context.Context, pool spare.Pool, failure error) {
	_ = pool.Notes().Update(ctx, func(notes *spare.Notes) error {
		notes.Failure = ""
		if failure != nil {
			notes.Failure = ui.FirstLine(failure)
		}
		return nil
	})
}
