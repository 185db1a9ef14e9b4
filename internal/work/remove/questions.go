package remove

import (
	"context"
	"errors"

	"github.com/iterative-works/iw/internal/config"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/trash"
	"github.com/iterative-works/iw/internal/ui"
)

// settleConsent comes before any other question, so that none is asked in vain.
// The plan is a dry run's question.
func (r *removal) settleConsent(ctx context.Context) (plan.Plan, error) {
	var scopes []config.Scope
	if r.runsHooks() {
		scopes = append(scopes, config.ScopeCleanup)
	}
	if r.caller.Interactive() && !r.opts.NoHooks {
		scopes = append(scopes, config.ScopeTrash)
	}
	question, err := r.project.Consent(r.caller).Settle(ctx, r.opts.DryRun, scopes...)
	if err == nil && r.project.Config.Withholds(config.ScopeTrash) {
		r.caller.Warn("The project's trash settings do not apply until you allow them with 'iw trust'")
	}
	return question, err
}

// planQuestion asks about the work at risk, if there is any.
func (r *removal) planQuestion() plan.Plan {
	if r.opts.Answered == "" || r.opts.Answered == digest(r.lostByPurge) {
		r.agreed = r.lostByPurge
	}
	var steps plan.Plan
	if items := r.atRisk(); len(items) > 0 && r.opts.asks() && r.opts.Answered == "" {
		steps.Add(func(ctx context.Context) error { return r.confirm(ctx, items) }, "ask first, because of: %s", SummariseWork(items))
	}
	return steps
}

func (r *removal) confirm(ctx context.Context, items []trash.Item) error {
	key := r.checkout.Key
	switch {
	case r.opts.Purge:
		r.caller.Console.Say("Warning: --purge deletes this for good, with no undo")
	case items[0].Kind == kindAgent: // agents come last, so there is nothing else
		r.caller.Console.Say("Warning: An agent is at work in %s", key)
	default:
		r.caller.Console.Say("Warning: Worktree has uncommitted changes")
	}
	r.caller.Console.Say("%s", ListWork(items))
	return r.whileUnlocked(ctx, func() error {
		agreed, err := r.caller.Confirm(ctx, "Continue with removal?")
		if errors.Is(err, ui.ErrNoAnswer) {
			return fault.New(project.CodeWorkAtRisk, "%s was not removed, because it holds work: %s", key, SummariseWork(items)).
				WithHint("Add --force to remove it without a question")
		}
		if err == nil && !agreed {
			r.caller.Console.Say("Removal cancelled")
			return plan.ErrCalledOff
		}
		return err
	})
}
