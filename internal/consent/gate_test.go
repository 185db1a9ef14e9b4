package consent_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/iterative-works/iw/internal/config"
	"github.com/iterative-works/iw/internal/consent"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/project/projecttest"
)

const withSetup = `hooks.setup = ["make"]`

func TestSettle(t *testing.T) {
	type outcome struct {
		refused, inForce, stored bool
		asked, planned           int
	}
	for name, c := range map[string]struct {
		scope           config.Scope
		present, dryRun bool
		answers         []string
		want            outcome
	}{
		"another scope":      {scope: config.ScopePanes, present: true},
		"a sibling key":      {scope: config.ScopeCleanup, present: true},
		"a script":           {scope: config.ScopeSetup, answers: []string{"y"}, want: outcome{refused: true}},
		"a script's dry run": {scope: config.ScopeHooks, dryRun: true, want: outcome{refused: true}},
		"a yes":              {scope: config.ScopeHooks, present: true, answers: []string{"y"}, want: outcome{inForce: true, stored: true, asked: 1}},
		"a no":               {scope: config.ScopeSetup, present: true, answers: []string{""}, want: outcome{refused: true, asked: 1}},
		"the end of input":   {scope: config.ScopeSetup, present: true, want: outcome{refused: true, asked: 1}},
		"a person's dry run": {scope: config.ScopeSetup, present: true, dryRun: true, want: outcome{inForce: true, planned: 1}},
	} {
		t.Run(name, func(t *testing.T) {
			f := projecttest.New(t, withSetup)
			f.User.Present = c.present
			f.User.Answers = c.answers
			p := f.Project()
			question, err := p.Consent(f.Console()).Settle(t.Context(), c.dryRun, c.scope)
			got := outcome{
				refused: fault.Is(err, consent.CodeUntrusted), inForce: len(p.Config.Hooks.Setup) > 0, stored: f.Project().Config.Allowed(),
				asked: len(f.User.Questions), planned: len(question),
			}
			if got != c.want {
				t.Errorf("got %+v, want %+v (%v)", got, c.want, err)
			}
		})
	}
}

func TestConsentEndsWithAChangeOrARevocation(t *testing.T) {
	f := projecttest.New(t, withSetup)
	trust := func(opts consent.TrustOptions) {
		if _, err := f.Project().Consent(f.Console()).Trust(t.Context(), opts); err != nil {
			t.Fatal(err)
		}
	}
	trust(consent.TrustOptions{Yes: true})
	if !f.Project().Config.Allowed() {
		t.Error("consent was not kept")
	}
	f.Write(filepath.Join(f.Main, config.ProjectFile), `hooks.setup = ["make\u001b[2K"]`)
	if f.Project().Config.Allowed() {
		t.Error("consent covers a changed command")
	}
	trust(consent.TrustOptions{Yes: true})
	if shown := f.User.Stdout.String(); !strings.Contains(shown, `hooks.setup: "make\x1b[2K"`) {
		t.Errorf("the escape sequence was not shown:\n%s", shown)
	}
	trust(consent.TrustOptions{Revoke: true})
	if f.Project().Config.Allowed() {
		t.Error("consent outlived its revocation")
	}
}
