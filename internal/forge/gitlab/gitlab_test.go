package gitlab

import (
	"fmt"
	"strings"
	"testing"

	"github.com/iterative-works/iw/internal/apiclient"
	"github.com/iterative-works/iw/internal/apiclient/apitest"
	"github.com/iterative-works/iw/internal/forge"
	"github.com/iterative-works/iw/internal/forge/forgetest"
	"github.com/tidwall/gjson"
)

func TestSuite(t *testing.T) {
	forgetest.Run(t, forgetest.Subject{
		Service:   apitest.GitLab(),
		Client:    func(h *apitest.Host) (*apiclient.Client, error) { return &h.CLI(apiclient.GitLab).Client, nil },
		New:       New,
		Lacks:     []string{"required checks", "rebase", "few permissions", "stack"},
		ReviewBot: "GitLabDuo",
		Batches:   true,
	})
}

func TestStatuses(t *testing.T) {
	for _, c := range []struct {
		merge, pipeline string
		checks          forge.Outcome
		kind            forge.Kind
		reason          string
	}{
		{"MERGEABLE", "SUCCESS", forge.Passed, "", ""},
		{"MERGEABLE", "SKIPPED", forge.NoChecks, forge.ChecksStalled, "no checks"},
		{"CI_MUST_PASS", "FAILED", forge.Failed, forge.ChecksFailed, "pipeline"},
		{"CI_STILL_RUNNING", "RUNNING", forge.Pending, forge.ChecksRunning, "pipeline"},
		{"CI_STILL_RUNNING", "SUCCESS", forge.Passed, forge.Settling, ""},
		{"CHECKING", "SUCCESS", forge.Passed, forge.Settling, ""},
		{"APPROVALS_SYNCING", "SUCCESS", forge.Passed, forge.Settling, ""},
		{"NEED_REBASE", "SUCCESS", forge.Passed, forge.Behind, ""},
		{"BLOCKED_STATUS", "SUCCESS", forge.Passed, forge.OtherRule, "depends on another"},
		{"LOCKED_PATHS", "SUCCESS", forge.Passed, forge.OtherRule, "locked paths"},
	} {
		pr := requestOf(gjson.Parse(fmt.Sprintf(`{"detailedMergeStatus": %q, "headPipeline": {"status": %q}}`, c.merge, c.pipeline)))
		got := forge.Judge(pr, forge.Circumstances{HasCI: true})
		if got.Checks != c.checks || got.First().Kind != c.kind || !strings.Contains(got.First().Reason, c.reason) {
			t.Errorf("%+v gives %+v", c, got)
		}
	}
}
