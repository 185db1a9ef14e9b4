package hosting

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/iterative-works/iw/internal/apiclient"
	mock "github.com/iterative-works/iw/internal/apiclient/apitest"
	"github.com/iterative-works/iw/internal/apiclient/cache"
	"github.com/iterative-works/iw/internal/config"
	"github.com/iterative-works/iw/internal/consent"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/forge"
	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/internal/project/projecttest"
)

func describe(location Location, err error) string {
	if err != nil {
		return string(fault.From(err).Code)
	}
	return strings.TrimSuffix(fmt.Sprint(location.Type, " ", location.URL()), "/")
}

func TestWhereServicesAreAndWhichNeedTrust(t *testing.T) {
	const hub, own = "git@github.com:acme/shop.git", "git@git.example.com:acme/shop.git"
	const onHub = "github https://github.com/acme/shop"
	youtrack := config.Tracker{Type: config.YouTrack, BaseURL: "https://yt.example.com"}
	for name, c := range map[string]struct {
		remote                  string
		clues                   clues
		tracker, forge, foreign string
	}{
		"no configuration": {remote: hub, tracker: onHub, forge: onHub},
		"subgroups": {
			remote: "https://me:secret@gitlab.com/a/b/c.git", tracker: "gitlab https://gitlab.com/a/b/c", forge: "gitlab https://gitlab.com/a/b/c",
		},
		"unknown host": {remote: own, tracker: "tracker_not_configured", forge: "forge_unknown"},
		"Linear has one address": {
			remote: hub, clues: clues{tracker: config.Tracker{Type: config.Linear, BaseURL: "https://other.example.com"}},
			tracker: "linear https://api.linear.app", forge: onHub,
		},
		"the public host is always https": {
			remote: hub, clues: clues{tracker: config.Tracker{Type: config.GitHub, BaseURL: "http://github.com"}}, tracker: onHub, forge: onHub,
		},
		"another service's public host": {
			remote: hub, clues: clues{tracker: config.Tracker{Type: config.Jira, BaseURL: "https://github.com"}},
			tracker: "jira https://github.com", forge: onHub, foreign: "{send-token-to.jira [https://github.com]}",
		},
		"the tracker says what the forge is": {
			remote: own, clues: clues{tracker: config.Tracker{Type: config.Gitea, BaseURL: "https://git.example.com:3000/code"}},
			tracker: "gitea https://git.example.com:3000/code/acme/shop", forge: "gitea https://git.example.com:3000/code/acme/shop",
			foreign: "{send-token-to.gitea [https://git.example.com:3000]}",
		},
		"two servers": {
			remote: own, clues: clues{tracker: youtrack, forge: config.Forge{Type: config.GitLab}},
			tracker: "youtrack https://yt.example.com", forge: "gitlab https://git.example.com/acme/shop",
			foreign: "{send-token-to.youtrack [https://yt.example.com]} {send-token-to.gitlab [https://git.example.com]}",
		},
		"both are the user's own": {
			remote: own, clues: clues{tracker: youtrack, userTracker: youtrack, forge: config.Forge{Type: config.GitLab}, env: []string{"GITLAB_HOST=git.example.com"}},
			tracker: "youtrack https://yt.example.com", forge: "gitlab https://git.example.com/acme/shop",
		},
		"the user's server, and another token": {
			remote: hub, clues: clues{tracker: config.Tracker{Type: config.Jira, BaseURL: youtrack.BaseURL}, userTracker: youtrack},
			tracker: "jira https://yt.example.com", forge: onHub, foreign: "{send-token-to.jira [https://yt.example.com]}",
		},
		"a fork": {remote: "git@github.com:me/shop", clues: clues{upstream: apiclient.ParseRemote(hub)}, tracker: onHub, forge: onHub},
	} {
		t.Run(name, func(t *testing.T) {
			c.clues.origin = apiclient.ParseRemote(c.remote)
			forge, _, err := c.clues.locateForge()
			got := []string{describe(c.clues.locateTracker()), describe(forge, err), fmt.Sprint(c.clues.foreignServers())}
			mock.Equal(t, got, nil, []string{c.tracker, c.forge, "[" + c.foreign + "]"})
		})
	}
}

func onGitea(t *testing.T, config string) (*projecttest.Fixture, *mock.Host, func() int) {
	f := projecttest.New(t, "tracker.type = gitea\n"+config)
	h := mock.Start(t, mock.Gitea())
	t.Setenv("GITEA_TOKEN", mock.Token)
	h.Adopt(f.Home, f.Main)
	f.AddCheckout("SHOP-1")
	return f, h, func() (count int) {
		h.With(func(w *mock.World) { count = len(w.Requests) })
		return count
	}
}

func TestTokenWaitsForTrustAndEarlierConsentHolds(t *testing.T) {
	f, _, requests := onGitea(t, `hooks.setup = "make"`)
	f.Trust()
	refresh := func() error { return Refresh(t.Context(), f.Project(), f.Caller()) }
	mock.Equal(t, []any{fault.Is(refresh(), consent.CodeUntrusted), requests(), !f.Project().Config.Withholds(config.ScopeSetup)}, nil, []any{true, 0, true})

	f.User.Present = true
	f.User.Answers = []string{"y"}
	err := refresh()
	mock.Equal(t, []bool{requests() > 0, !f.Project().Config.Withholds(config.ScopeSetup)}, err, []bool{true, true})
	mock.Equal(t, refresh(), nil, nil)
	mock.Equal(t, len(f.User.Questions), nil, 1)

	other := mock.Start(t, mock.Gitea())
	f.Sh("git remote set-url origin " + other.Repo().URL())
	mock.Equal(t, fault.Is(refresh(), consent.CodeUntrusted), nil, true)
	other.With(func(w *mock.World) { mock.Equal(t, len(w.Requests), nil, 0) })
}

func TestFailedRefreshCountsAgainstTheInterval(t *testing.T) {
	f, h, requests := onGitea(t, "")
	f.Write(".config/iw/config.conf", fmt.Sprintf("tracker.baseUrl = %q", h.Site))
	h.With(func(w *mock.World) {
		w.Trouble = func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusTooManyRequests) }
	})
	for range 3 {
		err := RefreshInPassing(t.Context(), f.Project(), time.Minute)
		mock.Equal(t, requests(), err, 1)
	}
}

func TestWebAddressOfARemote(t *testing.T) {
	sshConfig := map[string]string{"hub": "github.com", "work": "git.example.com", "git.example.com": "10.0.0.5"}
	gitea := config.Tracker{Type: config.Gitea, BaseURL: "http://git.example.com:3000"}
	gitlab := config.Forge{Type: config.GitLab}
	for _, c := range []struct {
		remote string
		clues  clues
		want   string
	}{
		{"https://www.github.com/acme/shop", clues{}, "github https://github.com/acme/shop"},
		{"git@hub:acme/shop.git", clues{}, "github https://github.com/acme/shop"},
		{"git@work:acme/shop.git", clues{forge: gitlab}, "gitlab https://git.example.com/acme/shop"},
		{"git@git.example.com:acme/shop.git", clues{forge: gitlab}, "gitlab https://git.example.com/acme/shop"},
		{"git@work:acme/shop.git", clues{tracker: gitea}, "gitea http://git.example.com:3000/acme/shop"},
		{"git@ssh.example.com:acme/shop.git", clues{tracker: gitea, forge: config.Forge{Type: config.Gitea}}, "gitea http://git.example.com:3000/acme/shop"},
		{"git@ssh.example.com:acme/shop.git", clues{forge: config.Forge{Type: config.GitLab, BaseURL: "https://example.com/code"}}, "gitlab https://example.com/code/acme/shop"},
	} {
		c.clues.origin = c.clues.repoAt(c.remote, c.remote, func(alias string) string { return cmp.Or(sshConfig[alias], alias) })
		forge, _, err := c.clues.locateForge()
		mock.Equal(t, describe(forge, err), nil, c.want)
	}
}

func TestADryRunSendsNoTokenWithoutConsent(t *testing.T) {
	f, _, requests := onGitea(t, "")
	f.User.Present = true
	err := Refresh(plan.DryRun(t.Context()), f.Project(), f.Caller())
	mock.Equal(t, []any{fault.Is(err, consent.CodeUntrusted), requests()}, nil, []any{true, 0})
}

func TestTheGraceRunsFromTheLastEventThatMayStartCI(t *testing.T) {
	now := time.Now()
	ago := func(seconds time.Duration) time.Time { return now.Add(-seconds * time.Second) }
	green := forge.PullRequest{Number: 1, State: forge.Open, Head: "a", Base: "main", Checks: []forge.Check{{Outcome: forge.Passed}}}
	seenBefore := Pull{PullRequest: green}.judgedAt(ago(60), cache.Push{}, forge.DefaultGrace).stored
	retargeted := seenBefore
	retargeted.Base = "parent"
	for name, c := range map[string]struct {
		stored  cache.Pull
		updated time.Time
		push    cache.Push
		want    forge.Outcome
	}{
		"never seen, and long unchanged":   {updated: ago(60), want: forge.Passed},
		"never seen, and just changed":     {updated: ago(1), want: forge.Pending},
		"the forge's clock is behind":      {updated: ago(60), push: cache.Push{At: ago(1)}, want: forge.Pending},
		"seen before, and just commented":  {stored: seenBefore, updated: ago(1), want: forge.Passed},
		"seen before with another base":    {stored: retargeted, updated: ago(1), want: forge.Pending},
		"the forge's time lags its change": {stored: retargeted, updated: ago(600), want: forge.Pending},
		"the forge has not seen the push":  {stored: seenBefore, push: cache.Push{Previous: "a", PushedAt: ago(30)}, want: forge.Pending},
		"somebody has taken the push back": {stored: seenBefore, push: cache.Push{Previous: "a", PushedAt: ago(600)}, want: forge.Passed},
	} {
		green.Updated = c.updated
		if got := (Pull{PullRequest: green, stored: c.stored}).judgedAt(now, c.push, forge.DefaultGrace).Summary().Checks; got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}
