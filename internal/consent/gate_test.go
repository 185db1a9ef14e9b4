package consent_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/iterative-works/iw/internal/config"
	"github.com/iterative-works/iw/internal/consent"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/op/optest"
	"github.com/iterative-works/iw/internal/plan"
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
			ctx := t.Context()
			if c.dryRun {
				ctx = plan.DryRun(ctx)
			}
			err := p.Consent(f.Caller()).Require(ctx, c.scope)
			question := plan.TakeListed(ctx)
			got := outcome{
				refused: fault.Is(err, consent.CodeUntrusted), inForce: len(p.Config.Hooks.Setup) > 0, stored: !f.Project().Config.Withholds(config.ScopeSetup),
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
		if _, err := f.Project().Consent(f.Caller()).Trust(t.Context(), opts); err != nil {
			t.Fatal(err)
		}
	}
	trust(consent.TrustOptions{Yes: true})
	if f.Project().Config.Withholds(config.ScopeSetup) {
		t.Error("consent was not kept")
	}
	f.Write(filepath.Join(f.Main, config.ProjectFile), `hooks.setup = ["make\u001b[2K"]`)
	if !f.Project().Config.Withholds(config.ScopeSetup) {
		t.Error("consent covers a changed command")
	}
	trust(consent.TrustOptions{Yes: true})
	if shown := consent.Describe(optest.Events[consent.SettingsShown](f.User)[1].Settings); !strings.Contains(shown, `hooks.setup: "make\x1b[2K"`) {
		t.Errorf("the escape sequence was not shown:\n%s", shown)
	}
	trust(consent.TrustOptions{Revoke: true})
	if !f.Project().Config.Withholds(config.ScopeSetup) {
		t.Error("consent outlived its revocation")
	}
}

func TestConsentOfTheFirstReleaseCoversWhatItShowed(t *testing.T) {
	// That release's digest of hooks.setup = make. It let the name and the path pass unseen.
	const shown = "7e682d5149d8803a718f572be451d7bb765d1979d5b8f03ad3a1c31292813c47"
	f := projecttest.New(t, withSetup+`, project.name = ".x", worktree.path = ".git/worktrees/{key}"`)
	f.Write(".local/state/iw/consent.json", fmt.Sprintf(`{"version":1,"repositories":{%q:%q}}`, f.Project().Repo.Common, shown))
	p := f.Project()
	if err := p.Consent(f.Caller()).Require(t.Context(), config.ScopeHooks); err != nil || len(p.Config.Hooks.Setup) == 0 {
		t.Errorf("the setup is no longer allowed: %v", err)
	}
	err := p.Consent(f.Caller()).Require(t.Context(), config.ScopeWorktreePath)
	if !fault.Is(err, consent.CodeUntrusted) || p.DirFor("K-1") != f.Main+"-K-1" {
		t.Errorf("a worktree would go to %s: %v", p.DirFor("K-1"), err)
	}
	f.Write(filepath.Join(f.Main, config.ProjectFile), withSetup+`, hooks.action = x`)
	if len(f.Project().Config.Hooks.Setup) > 0 {
		t.Error("consent outlived a new command")
	}
}

func TestADerivedSettingIsAgreedByItself(t *testing.T) {
	f := projecttest.New(t, withSetup)
	gate := func(host string) consent.Gate {
		g := f.Project().Consent(f.Caller())
		g.Derived = []config.Setting{{Key: "token.host", Values: []string{host}}}
		return g
	}
	expect := func(host string, scope config.Scope, allowed bool) {
		t.Helper()
		if err := gate(host).Require(t.Context(), scope); (err == nil) != allowed {
			t.Errorf("%s with %s: %v", scope, host, err)
		}
	}
	expect("a.example", "token", false)
	f.User.Present = true
	f.User.Answers = []string{"y"}
	expect("a.example", "token", true)
	f.User.Present = false
	expect("a.example", config.ScopeHooks, false)
	f.Trust()
	expect("a.example", "token", true)
	expect("b.example", "token", false)
	expect("b.example", config.ScopeHooks, true)
	for _, revoke := range []bool{false, true} {
		if _, err := gate("b.example").Trust(t.Context(), consent.TrustOptions{Yes: true, Revoke: revoke}); err != nil {
			t.Fatal(err)
		}
		expect("b.example", "token", !revoke)
	}
}
