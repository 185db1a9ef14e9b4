package main

import (
	"fmt"
	"testing"

	mock "github.com/iterative-works/iw/internal/apiclient/apitest"
	"github.com/tidwall/gjson"
)

func TestStartAndIssueTellOfABlocker(t *testing.T) {
	t.Parallel()
	service := startMock(t, mock.Gitea()).(mockService)
	service.With(func(w *mock.World) {
		w.AddIssue(mock.Issue{Title: "Rates"})
		w.AddIssue(mock.Issue{Title: "Done", Closed: true})
		w.Issues[0].BlockedBy = []int{2, 3}
		w.Issues[0].Labels = []string{"bug"}
	})
	newJourney(t, "gitea", service).seeBlockers()
}

func TestForgeBlockersOnGitea(t *testing.T) {
	if !mock.Real(t) {
		t.Skip("'make test-forge' runs this")
	}
	t.Parallel()
	g := startGitea(t).(giteaService)
	for n, title := range []string{"Rates", "Done"} {
		g.Call(mock.Me, "POST", giteaRepo+"/issues", object{"title": title, "closed": title == "Done"})
		g.Call(mock.Me, "POST", giteaRepo+"/issues/1/dependencies", object{"owner": "acme", "repo": "shop", "index": n + 2})
	}
	label := g.Call(mock.Me, "POST", giteaRepo+"/labels", object{"name": "bug", "color": "#ff0000"})
	g.Call(mock.Me, "POST", giteaRepo+"/issues/1/labels", object{"labels": []int64{label.Get("id").Int()}})
	j := newJourney(t, "gitea", g)
	j.seeBlockers()

	g.Call(mock.Stranger, "POST", giteaRepo+"/issues", object{"title": strangersRemark})
	g.Call(mock.Me, "PATCH", giteaRepo+"/issues/5", object{"assignees": []string{mock.Me}})
	j.expectListed(`#.[key,by_member]`, `[["SHOP-5",false],["SHOP-4",true],["SHOP-1",true]]`)

	settings := object{"has_issues": true, "internal_tracker": object{"enable_issue_dependencies": false}}
	g.Call(mock.Me, "PATCH", giteaRepo, settings)
	j.expectListed(`#.blockers`, `[[],[],[]]`)
}

// seeBlockers needs SHOP-1 to have the label bug, the open blocker SHOP-2 and the closed one SHOP-3.
func (j journey) seeBlockers() {
	j.iw("trust", "--yes")
	j.expect(0, "Blocked by: SHOP-2: Rates\n\n", "issue", "1")
	j.expect(0, "#4", "issue", "create", "--title", "Mine", "--assign")
	j.expect(0, fmt.Sprintf("\t%s\tblocked by SHOP-2\n", issueTitle), "issue", "list")
	j.expectListed(`#(key=="SHOP-4").title`, `"Mine"`)
	j.expectListed(`#.key`, `["SHOP-1"]`, "--label", "BUG")
	j.expect(0, "Warning: SHOP-1 is blocked by SHOP-2, which is still open: Rates", "start", "SHOP-1", "--no-focus")
}

func (j journey) expectListed(path, want string, flags ...string) {
	j.t.Helper()
	listed := j.iw(append([]string{"issue", "list", "--json"}, flags...)...)
	if got := gjson.Get(listed, path+"|@ugly").Raw; got != want {
		j.t.Errorf("%s is %s, want %s, in:\n%s", path, got, want, listed)
	}
}
