package merge

import (
	"context"
	"errors"
	"strings"

	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/internal/project"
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
	trashAll := func(ctx context.Context) error {
		agreed, err := agreesToTrash(ctx, caller, keys, opts)
		if err != nil {
			return err
		}
		if !agreed {
			caller.Emit(AttemptsStay{Keys: keys})
			return nil
		}
		removal := opts.removal()
		removal.Yes = true
		for _, other := range others {
			if _, err := remove.Remove(ctx, p, caller, remove.TargetOf(other), removal); err != nil {
				caller.Warn("%s stays: %s", other.Key, err)
			}
		}
		return ctx.Err()
	}
	var steps plan.Plan
	steps.Add(unlocked(trashAll), "%s the other attempts to the trash: %s", verb, strings.Join(keys, ", "))
	return steps, nil
}

func agreesToTrash(ctx context.Context, caller *op.Caller, keys []string, opts Options) (bool, error) {
	if opts.Yes || !caller.Interactive() {
		return opts.Yes, nil
	}
	agreed, err := caller.Confirm(ctx, TrashAttempts{Keys: keys})
	if errors.Is(err, ui.ErrNoAnswer) {
		return false, nil
	}
	return agreed, err
}
