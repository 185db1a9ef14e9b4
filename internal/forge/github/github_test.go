package github

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/iterative-works/iw/internal/apiclient"
	"github.com/iterative-works/iw/internal/apiclient/apitest"
	"github.com/iterative-works/iw/internal/forge"
	"github.com/iterative-works/iw/internal/forge/forgetest"
)

func TestMergeStates(t *testing.T) {
	for fields, want := range map[string]forge.Kind{
		`"mergeStateStatus": "BLOCKED"`:                             forge.OtherRule,
		`"mergeStateStatus": "BEHIND"`:                              forge.Behind,
		`"mergeStateStatus": "DIRTY"`:                               forge.Conflict,
		`"mergeStateStatus": "DRAFT", "mergeable": "CONFLICTING"`:   forge.Conflict,
		`"mergeStateStatus": "UNKNOWN"`:                             forge.Settling,
		`"mergeStateStatus": null`:                                  forge.Settling,
		`"mergeStateStatus": "CLEAN"`:                               "",
		`"mergeStateStatus": "UNSTABLE"`:                            "",
		`"mergeStateStatus": "HAS_HOOKS"`:                           "",
		`"mergeStateStatus": "BEHIND", "isMergeQueueEnabled": true`: "",
	} {
		pr := forge.PullRequest{State: forge.Open}
		readRules(&pr, gjson.Parse("{"+fields+"}"))
		if got := forge.Judge(pr, forge.Circumstances{}).First().Kind; got != want {
			t.Errorf("%s gives %q, want %q", fields, got, want)
		}
	}
}

func TestChecksAreThoseOfEachWorkflowsLatestRun(t *testing.T) {
	suite := func(id int, event, status, conclusion string) string {
		return fmt.Sprintf(`{"databaseId": %d, "status": %q, "conclusion": %q, "workflowRun": {"event": %q, "workflow": {"databaseId": 1, "name": "CI"}}}`, id, status, conclusion, event)
	}
	ended := func(id int, conclusion string) string { return suite(id, "pull_request", "COMPLETED", conclusion) }
	job := func(id, suite int, conclusion string) string {
		return fmt.Sprintf(`{"databaseId": %d, "name": "test", "conclusion": %q, "checkSuite": {"databaseId": %d}}`, id, conclusion, suite)
	}
	const bot, idleApp = `{"context": "cla", "state": "SUCCESS"}`, `{"databaseId": 9, "status": "QUEUED", "workflowRun": null}`
	for name, c := range map[string]struct {
		suites, contexts []string
		want             string
	}{
		"a queued workflow has no job yet": {[]string{suite(1, "pull_request", "QUEUED", "")}, []string{bot}, "CI pending, cla passed"},
		"another app's suite never starts": {[]string{idleApp}, []string{bot}, "cla passed"},
		"a run that was started by hand":   {[]string{suite(1, "workflow_dispatch", "COMPLETED", "FAILURE")}, []string{bot}, "cla passed"},
		"a failure at start-up":            {[]string{ended(1, "STARTUP_FAILURE")}, nil, "CI failed"},
		"between two jobs":                 {[]string{suite(1, "pull_request", "IN_PROGRESS", "")}, []string{job(1, 1, "SUCCESS")}, "test passed, CI pending"},
		"two jobs of one name":             {[]string{ended(1, "FAILURE")}, []string{job(1, 1, "FAILURE"), job(2, 1, "SUCCESS")}, "test failed, test passed"},
		"a second attempt that passed":     {[]string{ended(1, "SUCCESS")}, []string{job(1, 1, "FAILURE"), job(2, 1, "SUCCESS")}, "test passed"},
		"a cancelled run and its repeat":   {[]string{ended(1, "CANCELLED"), ended(2, "SUCCESS")}, []string{job(1, 1, "CANCELLED"), job(2, 2, "SUCCESS")}, "test passed"},
		"a skipped run hides no failure":   {[]string{ended(1, "FAILURE"), ended(2, "SKIPPED")}, []string{job(1, 1, "FAILURE")}, "test failed"},
		"two events":                       {[]string{suite(1, "push", "COMPLETED", "FAILURE"), ended(2, "SUCCESS")}, []string{job(1, 1, "FAILURE"), job(2, 2, "SUCCESS")}, "test failed, test passed"},
		"another app repeats its check":    {[]string{idleApp}, []string{job(1, 9, "FAILURE"), job(2, 9, "SUCCESS")}, "test passed"},
	} {
		list := func(items []string) []gjson.Result { return gjson.Parse("[" + strings.Join(items, ",") + "]").Array() }
		var got []string
		for _, check := range checksOf(forge.PullRequest{}, list(c.contexts), list(c.suites)) {
			got = append(got, check.Name+" "+string(check.Outcome))
		}
		if strings.Join(got, ", ") != c.want {
			t.Errorf("%s: got %q, want %s", name, got, c.want)
		}
	}
}

func TestWhoMayPushIsAMember(t *testing.T) {
	node := gjson.Parse(`{"author": {"__typename": "User", "login": "ann"}, "authorAssociation": "CONTRIBUTOR"}`)
	if commentOf(node, []string{"ann"}).Role != forge.Member || commentOf(node, nil).Role != forge.Stranger {
		t.Error("a private membership is known only by the right to push")
	}
}

func TestSuite(t *testing.T) {
	forgetest.Run(t, forgetest.Subject{
		Service:   apitest.GitHub(),
		Client:    func(h *apitest.Host) (*apiclient.Client, error) { return &h.CLI(apiclient.GitHub).Client, nil },
		New:       New,
		ReviewBot: "coderabbitai",
		Batches:   true,
	})
}
