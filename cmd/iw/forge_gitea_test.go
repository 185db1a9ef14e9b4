package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	mock "github.com/iterative-works/iw/internal/apiclient/apitest"
	"github.com/iterative-works/iw/internal/forge"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/testenv"
)

const giteaSettings = `WORK_PATH = %[1]s
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = %[2]d
ROOT_URL = http://127.0.0.1:%[2]d/
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2_v1
[log]
LEVEL = Warn
`

// giteaService is a real Gitea. Its people are those of the mocks.
type giteaService struct {
	t    *testing.T
	site string
	// token is mock.Me's, who is an administrator and so may act as the others.
	token string
}

type object = map[string]any

func startGitea(t *testing.T) hostedService {
	home := testenv.NewHome(t)
	port := freePort(t)
	settings := home.Write("app.ini", fmt.Sprintf(giteaSettings, home.Dir, port))
	gitea := func(args ...string) string {
		return home.Run(home.Dir, "gitea", append([]string{"--config", settings}, args...)...)
	}
	gitea("migrate")
	gitea("admin", "user", "create", "--admin", "--username", mock.Me, "--email", "dev@example.com", "--random-password", "--must-change-password=false")
	g := giteaService{t: t, site: fmt.Sprintf("http://127.0.0.1:%d", port)}
	g.token = gitea("admin", "user", "generate-access-token", "--username", mock.Me, "--scopes", "all", "--raw")

	ctx, stop := context.WithCancel(context.Background())
	t.Cleanup(stop)
	server, err := run.Cmd{Name: "gitea", Args: []string{"--config", settings, "web"}, Dir: home.Dir, Env: home.Env}.Start(ctx)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		stop()
		_ = server.Wait()
	})
	testenv.Eventually(t, "Gitea to answer", func() bool {
		_, err := g.try(mock.Me, "GET", "version", nil)
		return err == nil
	})
	g.populate()
	return g
}

func freePort(t *testing.T) int {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return listener.Addr().(*net.TCPAddr).Port
}

const giteaRepo = "repos/" + mock.Repo

func (g giteaService) populate() {
	for _, user := range []string{mock.Colleague, mock.Stranger} {
		g.call(mock.Me, "POST", "admin/users", object{"username": user, "email": user + "@example.com", "password": "made-up-password", "must_change_password": false})
	}
	g.call(mock.Me, "POST", "orgs", object{"username": "acme"})
	g.call(mock.Me, "POST", "orgs/acme/repos", object{"name": "shop", "default_branch": "main"})
	g.call(mock.Me, "PUT", giteaRepo+"/collaborators/"+mock.Colleague, object{"permission": "write"})
	g.call(mock.Me, "POST", giteaRepo+"/issues", object{"title": issueTitle, "body": issueText, "assignees": []string{mock.Me}})
	g.call(mock.Stranger, "POST", giteaRepo+"/issues/1/comments", object{"body": strangersRemark})
	g.call(mock.Colleague, "POST", giteaRepo+"/issues/1/comments", object{"body": membersRemark})
}

func (g giteaService) try(user, method, path string, body object) (gjson.Result, error) {
	data, _ := json.Marshal(body)
	request, err := http.NewRequest(method, g.site+"/api/v1/"+path, bytes.NewReader(data))
	if err != nil {
		return gjson.Result{}, err
	}
	request.Header = http.Header{"Authorization": {"token " + g.token}, "Content-Type": {"application/json"}, "Sudo": {user}}
	reply, err := http.DefaultClient.Do(request)
	if err != nil {
		return gjson.Result{}, err
	}
	defer reply.Body.Close()
	data, err = io.ReadAll(reply.Body)
	if reply.StatusCode >= http.StatusBadRequest {
		err = fmt.Errorf("%s %s: %s: %s", method, path, reply.Status, data)
	}
	return gjson.ParseBytes(data), err
}

func (g giteaService) call(user, method, path string, body object) gjson.Result {
	g.t.Helper()
	reply, err := g.try(user, method, path, body)
	if err != nil {
		g.t.Fatal(err)
	}
	return reply
}

func (g giteaService) login() []string {
	return []string{"GITEA_TOKEN=" + g.token, "IW_CHECKS_GRACE=0"}
}

func (g giteaService) adopt(p *project) {
	p.git("config", "http.extraHeader", "Authorization: token "+g.token)
	p.git("remote", "add", "origin", g.site+"/"+mock.Repo+".git")
	p.git("push", "-qu", "origin", "main")
	// Gitea hears of a push through a queue, and a repository that it takes for empty has no pull requests.
	testenv.Eventually(g.t, "Gitea to see the first push", func() bool {
		_, err := g.try(mock.Me, "GET", giteaRepo+"/pulls", nil)
		return err == nil
	})
}

func (g giteaService) setCheck(commit string, outcome forge.Outcome) {
	states := map[forge.Outcome]string{forge.Pending: "pending", forge.Failed: "failure", forge.Passed: "success"}
	g.call(mock.Me, "POST", giteaRepo+"/statuses/"+commit, object{"context": "unit", "state": states[outcome], "description": "want 0.3"})
}

func (g giteaService) review(commit string) {
	for user, text := range map[string]string{mock.Colleague: membersReview, mock.Stranger: strangersRemark} {
		comment := object{"path": "total.txt", "new_position": 1, "body": text}
		g.call(user, "POST", giteaRepo+"/pulls/2/reviews", object{"event": "COMMENT", "commit_id": commit, "comments": []object{comment}})
	}
}

func (g giteaService) issueIsClosed() bool {
	return g.call(mock.Me, "GET", giteaRepo+"/issues/1", nil).Get("state").String() == "closed"
}

func TestForgeRulesOfARealGitea(t *testing.T) {
	if !mock.Real(t) {
		t.Skip("'make test-forge' runs this")
	}
	t.Parallel()
	g := startGitea(t).(giteaService)
	j := newJourney(t, "gitea", g)
	j.iw("trust", "--yes")
	j.iw("start", "SHOP-1", "--no-focus")
	commit := j.commit("0.3")
	j.iw("pr", "create", "SHOP-1", "--draft", "--body", "First", "--reviewer", mock.Colleague)
	j.iw("pr", "create", "SHOP-1", "--title", "Round once", "--body", "Second")
	pull := g.call(mock.Me, "GET", giteaRepo+"/pulls/2", nil).Get("[title,body,requested_reviewers.0.login]").Raw
	mock.Equal(t, pull, nil, `["WIP: Round once","Second\n\nCloses #1","maria"]`)
	j.expect(1, "is a draft", "pr", "merge", "SHOP-1", "--admin")
	g.call(mock.Me, "PATCH", giteaRepo+"/pulls/2", object{"title": "Round once"})

	g.call(mock.Me, "POST", giteaRepo+"/branch_protections", object{
		"rule_name": "main", "required_approvals": 1, "enable_status_check": true, "status_check_contexts": []string{"un*"},
		"enable_push": true, "block_on_outdated_branch": true, "block_on_rejected_reviews": true, "block_on_official_review_requests": true,
	})
	j.expect(1, "have not started: un*", "pr", "wait", "SHOP-1")
	g.setCheck(commit, forge.Passed)
	j.expect(0, "needs an approving review", "pr", "wait", "SHOP-1")
	j.expect(1, "needs an approving review", "pr", "merge", "SHOP-1", "--yes")

	g.call(mock.Me, "PATCH", giteaRepo+"/branch_protections/main", object{"required_approvals": 0})
	j.expect(1, "a review that was requested blocks it", "pr", "merge", "SHOP-1", "--yes")
	g.call(mock.Colleague, "POST", giteaRepo+"/pulls/2/reviews", object{"event": "REQUEST_CHANGES", "body": "No", "commit_id": commit})
	j.expect(1, "cannot be merged, because a reviewer has requested changes", "pr", "merge", "SHOP-1", "--yes")
	g.call(mock.Colleague, "POST", giteaRepo+"/pulls/2/reviews", object{"event": "APPROVED", "commit_id": commit})

	j.git("commit", "-q", "--allow-empty", "-m", "Other work")
	j.git("push", "-q")
	testenv.Eventually(t, "it to be behind", func() bool { return strings.Contains(j.iw("pr", "SHOP-1"), "is behind main") })
	j.iw("sync", "SHOP-1")
	j.iw("pr", "create", "SHOP-1")
	g.setCheck(j.git("rev-parse", "SHOP-1"), forge.Passed)
	testenv.Eventually(t, "it to be ready", func() bool { return strings.Contains(j.iw("pr", "SHOP-1"), "Merge:   ready") })

	g.call(mock.Colleague, "POST", giteaRepo+"/issues/2/comments", object{"body": membersReview})
	g.call(mock.Me, "PATCH", giteaRepo, object{"name": "store", "has_pull_requests": true, "allow_merge_commits": false, "default_merge_style": "squash"})
	j.expect(0, membersReview, "pr", "feedback", "SHOP-1")
	j.expect(1, "has commented since the last push", "pr", "merge", "SHOP-1")
	j.expect(0, "Merged pull request", "pr", "merge", "SHOP-1", "--yes")
}
