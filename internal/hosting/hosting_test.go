package hosting

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/iterative-works/iw/internal/apiclient"
	mock "github.com/iterative-works/iw/internal/apiclient/apitest"
	"github.com/iterative-works/iw/internal/config"
	"github.com/iterative-works/iw/internal/consent"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/project/projecttest"
)

func describe(place Place, err error) string {
	if err != nil {
		return string(fault.From(err).Code)
	}
	return strings.TrimSuffix(fmt.Sprint(place.Type, " ", place.URL()), "/")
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
	mock.Equal(t, []any{fault.Is(refresh(), consent.CodeUntrusted), requests(), f.Project().Config.Allowed()}, nil, []any{true, 0, true})

	f.User.Present = true
	f.User.Answers = []string{"y"}
	err := refresh()
	mock.Equal(t, []bool{requests() > 0, f.Project().Config.Allowed()}, err, []bool{true, true})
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
