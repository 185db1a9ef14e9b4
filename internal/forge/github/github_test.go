package github

import (
	"testing"

	"github.com/tidwall/gjson"

	"github.com/iterative-works/iw/internal/apiclient"
	"github.com/iterative-works/iw/internal/apiclient/apitest"
	"github.com/iterative-works/iw/internal/forge/forgetest"
)

func TestMergeStates(t *testing.T) {
	for state, blocked := range map[string]bool{"BLOCKED": true, "BEHIND": true, "DIRTY": true, "UNKNOWN": true, "CLEAN": false, "UNSTABLE": false, "HAS_HOOKS": false} {
		pr := pullOf(gjson.Parse(`{"state": "OPEN", "mergeStateStatus": "` + state + `"}`))
		if (pr.Blocked != "") != blocked {
			t.Errorf("%s gives %q", state, pr.Blocked)
		}
	}
}

func TestSuite(t *testing.T) {
	forgetest.Run(t, forgetest.Subject{
		Service: apitest.GitHub(),
		Client:  func(h *apitest.Host) (*apiclient.Client, error) { return &h.CLI(apiclient.GitHub).Client, nil },
		New:     New,
		Batches: true,
	})
}
