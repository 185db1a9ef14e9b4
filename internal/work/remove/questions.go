package remove

import (
	"context"

	"github.com/iterative-works/iw/internal/config"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/trash"
	"github.com/iterative-works/iw/internal/work/driver"
)

// requireConsent comes before any other question, so that none is asked in vain. It
// lets go of the key's lock to ask, and reports whether it did.
func (r *removal) requireConsent(ctx context.Context) (unlocked bool, err error) {
	var scopes []config.Scope
	if r.runsHooks() {
		scopes = append(scopes, config.ScopeCleanup)
	}
	if r.caller.Interactive() && !r.opts.NoHooks {
		scopes = append(scopes, config.ScopeTrash)
	}
	if unlocked = r.project.Config.Withholds(scopes...); unlocked {
		err = driver.Unlocked(ctx, func() error { return r.project.Consent(r.caller).Require(ctx, scopes...) })
	}
	if err == nil && r.project.Config.Withholds(config.ScopeTrash) {
		r.caller.Warn("The project's trash settings do not apply until you allow them with 'iw trust'")
	}
	for _, m := range r.removable() {
		if err == nil {
			asked, refused := m.removal.requireConsent(ctx)
			unlocked, err = unlocked || asked, m.Explain(refused)
		}
	}
	return unlocked, err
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
	question := TrashDespiteWork{Key: r.checkout.Key, Work: items, Purge: r.opts.Purge}
	reason := "it holds work: " + SummariseWork(items)
	if question.OnlyAgents() {
		reason = "the " + SummariseWork(items)
	}
	unanswered := fault.New(project.CodeWorkAtRisk, "%s was not removed, because %s", r.checkout.Key, reason).
		WithHint("Add --force to remove it without a question")
	return r.whileUnlocked(ctx, func() error { return r.caller.Require(ctx, question, unanswered) })
}
