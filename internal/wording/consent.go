package wording

import (
	"github.com/iterative-works/iw/internal/config"
	"github.com/iterative-works/iw/internal/consent"
	"github.com/iterative-works/iw/internal/event"
	"github.com/iterative-works/iw/internal/op"
)

func (c Console) tellConsent(e event.Event) {
	if shown, ok := e.(consent.SettingsShown); ok {
		c.Say("%s", consent.Describe(shown.Settings))
	}
}

func consentQuestion(q op.Question) prompt {
	allow, ok := q.(consent.AllowSettings)
	if !ok {
		return prompt{}
	}
	asker := allow.Project
	if allow.OnlyFromFile {
		asker += "'s " + config.ProjectFile
	}
	return prompt{intro: asker + " wants to run or set:\n" + consent.Describe(allow.Settings), question: "Allow this?"}
}

// Trust prints the result of iw trust.
func (c Console) Trust(project string, opts consent.TrustOptions, report consent.TrustReport) {
	switch {
	case opts.Revoke:
		c.Say("Consent for %s revoked", project)
	case len(report.Settings) == 0:
		c.Say("Nothing in %s needs consent", project)
	case report.Trusted:
		c.Say("Trusted for %s, until any of this text changes", project)
	default:
		c.Say("Not trusted")
	}
}
