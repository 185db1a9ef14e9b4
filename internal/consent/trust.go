package consent

import (
	"context"
	"errors"

	"github.com/iterative-works/iw/internal/config"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/ui"
)

// TrustOptions are the flags of iw trust.
type TrustOptions struct{ Yes, Revoke bool }

// TrustReport is the result of iw trust.
type TrustReport struct {
	Trusted  bool             `json:"trusted"`
	Settings []config.Setting `json:"settings"`
}

// Trust shows what the project wants to run, and records the user's answer.
func (g Gate) Trust(ctx context.Context, opts TrustOptions) (TrustReport, error) {
	all := request{guarded: g.Config.Guarded, derived: g.Derived}
	report := TrustReport{Settings: append([]config.Setting{}, all.settings()...)}
	if opts.Revoke {
		return report, Revoke(ctx, g.Repo)
	}
	if len(report.Settings) == 0 {
		report.Trusted = true
		return report, nil
	}
	agreed, err := g.review(ctx, all, opts.Yes)
	if !agreed {
		return report, err
	}
	if err := Give(ctx, g.Repo, all.guarded, all.derived...); err != nil {
		return report, err
	}
	report.Trusted = true
	return report, nil
}

// review shows the settings, and asks unless the answer is known.
func (g Gate) review(ctx context.Context, all request, yes bool) (agreed bool, err error) {
	var scopes []config.Scope
	for _, setting := range all.settings() {
		scopes = append(scopes, config.Scope(setting.Key))
	}
	pending, err := g.pending(scopes)
	if err != nil {
		return false, err
	}
	if yes || len(pending.settings()) == 0 {
		g.Caller.Emit(SettingsShown{Settings: all.settings()})
		return true, nil
	}
	agreed, err = g.ask(ctx, all)
	if errors.Is(err, ui.ErrNoAnswer) {
		return false, fault.New(CodeUntrusted, "No answer, so nothing was allowed").WithHint("Run 'iw trust --yes' to allow it without a question")
	}
	return agreed, err
}
