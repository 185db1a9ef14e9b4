package work

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/iterative-works/iw/internal/config"
	"github.com/iterative-works/iw/internal/consent"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/ui"
)

const codeUntrusted fault.Code = "untrusted"

// consented returns the whole configuration if the user has agreed to it.
// Otherwise, if the project sets a key that starts with one of needed, it asks
// on a terminal and fails elsewhere; and if it sets none, it returns p.Config.
func (p *Project) consented(ctx context.Context, needed ...string) (config.Config, error) {
	given, err := consent.Given(p.Repo.Common, p.loaded.Guarded)
	if err != nil || given {
		return p.loaded.Full, err
	}
	if !slices.ContainsFunc(p.loaded.Guarded, func(s config.Setting) bool {
		return slices.ContainsFunc(needed, func(prefix string) bool { return strings.HasPrefix(s.Key, prefix) })
	}) {
		return p.Config, nil
	}
	refusal := fault.New(codeUntrusted, "This project's settings need your consent:\n%s", describe(p.loaded.Guarded)).
		WithHint("Run 'iw trust' to allow them, or add --no-hooks to go without")
	if !p.UI.Interactive() {
		return p.Config, refusal
	}
	if agreed, err := p.askConsent(ctx); err != nil && !errors.Is(err, ui.ErrNoAnswer) {
		return p.Config, err
	} else if !agreed {
		refusal.Message = "The project's settings were not allowed, and nothing was changed"
		return p.Config, refusal
	}
	return p.loaded.Full, consent.Give(ctx, p.Repo.Common, p.loaded.Guarded)
}

func (p *Project) askConsent(ctx context.Context) (bool, error) {
	p.UI.Say("%s's .iw/config.conf wants to run or set:\n%s", p.Name, describe(p.loaded.Guarded))
	return p.UI.Confirm(ctx, "Allow this?")
}

// describe shows settings in full. A value that could hide part of itself, or
// pass for several, is quoted.
func describe(settings []config.Setting) string {
	var lines []string
	for _, s := range settings {
		for _, value := range s.Values {
			if strings.ContainsFunc(value, func(r rune) bool { return !strconv.IsPrint(r) }) {
				value = strconv.Quote(value)
			}
			lines = append(lines, "  "+s.Key+": "+value)
		}
		if len(s.Values) == 0 {
			lines = append(lines, "  "+s.Key+": (empty)")
		}
	}
	return strings.Join(lines, "\n")
}

// TrustOptions are the flags of iw trust.
type TrustOptions struct{ Yes, Revoke bool }

// Trusted is the result of iw trust.
type Trusted struct {
	Trusted  bool             `json:"trusted"`
	Settings []config.Setting `json:"settings"`
}

// Trust shows what the project wants to run, and records the user's answer.
func Trust(ctx context.Context, p *Project, opts TrustOptions) (Trusted, error) {
	result := Trusted{Settings: append([]config.Setting{}, p.loaded.Guarded...)}
	if opts.Revoke {
		err := consent.Revoke(ctx, p.Repo.Common)
		if err == nil {
			p.UI.Say("Consent for %s revoked", p.Name)
		}
		return result, err
	}
	given, err := consent.Given(p.Repo.Common, result.Settings)
	switch {
	case err != nil:
		return result, err
	case len(result.Settings) == 0:
		p.UI.Say("Nothing in %s needs consent", p.Name)
		result.Trusted = true
		return result, nil
	case given || opts.Yes:
		p.UI.Say("%s", describe(result.Settings))
	default:
		switch agreed, err := p.askConsent(ctx); {
		case errors.Is(err, ui.ErrNoAnswer):
			return result, fault.New(codeUntrusted, "No answer, so nothing was allowed").WithHint("Run 'iw trust --yes' to allow it without a question")
		case err != nil:
			return result, err
		case !agreed:
			p.UI.Say("Not trusted")
			return result, nil
		}
	}
	if err := consent.Give(ctx, p.Repo.Common, result.Settings); err != nil {
		return result, err
	}
	p.UI.Say("Trusted for %s, until any of this text changes", p.Name)
	result.Trusted = true
	return result, nil
}
