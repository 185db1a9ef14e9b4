package main

import (
	"strings"
	"testing"

	mock "github.com/iterative-works/iw/internal/apiclient/apitest"
	"github.com/iterative-works/iw/internal/forge"
	"github.com/iterative-works/iw/internal/testenv"
	"github.com/iterative-works/iw/internal/testenv/realgitea"
)

// giteaService is a real Gitea.
type giteaService struct {
	realgitea.Repo
	t *testing.T
}

type object = map[string]any

const giteaRepo = "repos/" + mock.Repo

func startGitea(t *testing.T) hostedService {
	g := giteaService{Repo: realgitea.Start(t).NewRepo("shop"), t: t}
	g.Call(mock.Me, "POST", giteaRepo+"/issues", object{"title": issueTitle, "body": issueText, "assignees": []string{mock.Me}})
	g.Call(mock.Stranger, "POST", giteaRepo+"/issues/1/comments", object{"body": strangersRemark})
	g.Call(mock.Colleague, "POST", giteaRepo+"/issues/1/comments", object{"body": membersRemark})
	return g
}

func (g giteaService) login() []string {
	return []string{"GITEA_TOKEN=" + g.Token, "IW_CHECKS_GRACE=0"}
}

func (g giteaService) adopt(p *project) { g.Adopt(p.Home, p.dir) }

func (g giteaService) setCheck(commit string, outcome forge.Outcome) {
	if err := g.SetCheck(commit, outcome, "want 0.3"); err != nil {
		g.t.Fatal(err)
	}
}

func (g giteaService) review(commit string) {
	for user, text := range map[string]string{mock.Colleague: membersReview, mock.Stranger: strangersRemark} {
		comment := object{"path": "total.txt", "new_position": 1, "body": text}
		g.Call(user, "POST", giteaRepo+"/pulls/2/reviews", object{"event": "COMMENT", "commit_id": commit, "comments": []object{comment}})
	}
}

func (g giteaService) issueIsClosed() bool {
	return g.Call(mock.Me, "GET", giteaRepo+"/issues/1", nil).Get("state").String() == "closed"
}

// rulesAllowMerge asks to merge an earlier head, which Gitea refuses only after it has applied its rules.
// Gitea counts how far a branch is behind a moment after a push, and shows that count in no other answer.
// Users do not meet that moment, because iw lets a grace period pass after a push. These tests have none.
func (g giteaService) rulesAllowMerge(earlierHead string) bool {
	refusal, _ := g.Try(mock.Me, "POST", giteaRepo+"/pulls/2/merge", object{"Do": "merge", "head_commit_id": earlierHead})
	return refusal.Get("message").String() == "head out of date"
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
	pull := g.Call(mock.Me, "GET", giteaRepo+"/pulls/2", nil).Get("[title,body,requested_reviewers.0.login]").Raw
	mock.Equal(t, pull, nil, `["WIP: Round once","Second\n\nCloses #1","maria"]`)
	j.expect(1, "is a draft", "pr", "merge", "SHOP-1", "--admin")
	g.Call(mock.Me, "PATCH", giteaRepo+"/pulls/2", object{"title": "Round once"})

	g.Call(mock.Me, "POST", giteaRepo+"/branch_protections", object{
		"rule_name": "main", "required_approvals": 1, "enable_status_check": true, "status_check_contexts": []string{"un*"},
		"enable_push": true, "block_on_outdated_branch": true, "block_on_rejected_reviews": true, "block_on_official_review_requests": true,
	})
	j.expect(1, "have not started: un*", "pr", "wait", "SHOP-1")
	g.setCheck(commit, forge.Passed)
	j.expect(0, "needs an approving review", "pr", "wait", "SHOP-1")
	j.expect(1, "needs an approving review", "pr", "merge", "SHOP-1", "--yes")

	g.Call(mock.Me, "PATCH", giteaRepo+"/branch_protections/main", object{"required_approvals": 0})
	j.expect(1, "a review that was requested blocks it", "pr", "merge", "SHOP-1", "--yes")
	g.Call(mock.Colleague, "POST", giteaRepo+"/pulls/2/reviews", object{"event": "REQUEST_CHANGES", "body": "No", "commit_id": commit})
	j.expect(1, "cannot be merged, because a reviewer has requested changes", "pr", "merge", "SHOP-1", "--yes")
	g.Call(mock.Colleague, "POST", giteaRepo+"/pulls/2/reviews", object{"event": "APPROVED", "commit_id": commit})

	j.git("commit", "-q", "--allow-empty", "-m", "Other work")
	j.git("push", "-q")
	testenv.Eventually(t, "it to be behind", func() bool { return strings.Contains(j.iw("pr", "SHOP-1"), "is behind main") })
	j.iw("sync", "SHOP-1")
	j.iw("pr", "create", "SHOP-1")
	g.setCheck(j.git("rev-parse", "SHOP-1"), forge.Passed)
	testenv.Eventually(t, "it to be ready", func() bool { return strings.Contains(j.iw("pr", "SHOP-1"), "Merge:   ready") })
	testenv.Eventually(t, "Gitea to see that it is up to date", func() bool { return g.rulesAllowMerge(commit) })

	g.Call(mock.Colleague, "POST", giteaRepo+"/issues/2/comments", object{"body": membersReview})
	g.Call(mock.Me, "PATCH", giteaRepo, object{"name": "store", "has_pull_requests": true, "allow_merge_commits": false, "default_merge_style": "squash"})
	j.expect(0, membersReview, "pr", "feedback", "SHOP-1")
	j.expect(1, "has commented since the last push", "pr", "merge", "SHOP-1")
	j.expect(0, "Merged pull request", "pr", "merge", "SHOP-1", "--yes")
}
