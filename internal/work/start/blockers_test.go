package start

import (
	"testing"

	"github.com/iterative-works/iw/internal/project/projecttest"
)

func TestAScriptWaitsForBlockersOnlyIfItUsesTheTracker(t *testing.T) {
	t.Parallel()
	guessed, configured := projecttest.New(t, ""), projecttest.New(t, "tracker.type = github")
	for name, c := range map[string]struct {
		fixture       *projecttest.Fixture
		opts          Options
		present, asks bool
	}{
		"a script":                      {fixture: guessed},
		"a person":                      {fixture: guessed, present: true, asks: true},
		"a script with --from-issue":    {fixture: guessed, opts: Options{FromIssue: true}, asks: true},
		"a script, with a tracker set":  {fixture: configured, asks: true},
		"a person who gives --no-fetch": {fixture: configured, opts: Options{NoFetch: true}, present: true},
	} {
		c.fixture.User.Present = c.present
		s := newStarter(c.fixture.Project(), c.fixture.Caller(), Issue{Key: "GH-1"}, c.opts)
		if asks := len(s.planBlockerLookup(nil)) > 0; asks != c.asks {
			t.Errorf("%s: the tracker is asked: %t", name, asks)
		}
	}
}
