package merge

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/ui"
	"github.com/iterative-works/iw/internal/work/remove"
)

// PlanOtherAttempts follows the landing of an attempt. The others keep their
// branches, since their commits have landed nowhere.
func PlanOtherAttempts(ctx context.Context, p *project.Project, caller *op.Caller, landed *project.Checkout, opts Options) (plan.Plan, error) {
	others, err := project.OtherAttempts(ctx, p, landed)
	if len(others) == 0 {
		return nil, err
	}
	var keys []string
	for _, c := range others {
		keys = append(keys, c.Key)
	}
	verb := "offer to send"
	if opts.Yes {
		verb = "send"
	}
	var steps plan.Plan
	steps.Add(func(ctx context.Context) error { return trashAttempts(ctx, p, caller, keys, opts) }, "%s the other attempts to the trash: %s", verb, strings.Join(keys, ", "))
	return steps, nil
}

func trashAttempts(ctx context.Context, p *project.Project, caller *op.Caller, keys []string, opts Options) (err error) {
	agreed := opts.Yes
	if !agreed && caller.Interactive() {
		agreed, err = caller.Confirm(ctx, fmt.Sprintf("Stop the other attempts (%s), and send them to the trash?", strings.Join(keys, ", ")))
	}
	if err != nil && !errors.Is(err, ui.ErrNoAnswer) {
		return err
	}
	if !agreed {
		caller.Console.Say("The other attempts stay. Remove them with: iw rm %s", run.Quote(keys...))
		return nil
	}
	removal := opts.removal()
	removal.Yes = true
	for _, key := range keys {
		target, err := remove.Find(ctx, p, key)
		if err == nil {
			_, err = remove.Remove(ctx, p, caller, target, removal)
		}
		if err != nil {
			caller.Warn("%s stays: %s", key, err)
		}
	}
	return ctx.Err()
}
