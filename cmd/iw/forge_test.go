package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	mock "github.com/iterative-works/iw/internal/apiclient/apitest"
	"github.com/iterative-works/iw/internal/forge"
	"github.com/iterative-works/iw/internal/testenv"
)

// hostedService is a tracker and forge that holds acme/shop, with the issue SHOP-1.
type hostedService interface {
	// login is the environment that has the token.
	login() []string
	// adopt makes the service the project's origin.
	adopt(p *project)
	setCheck(commit string, outcome forge.Outcome)
	// review leaves a comment on a line by a member, and one by a stranger.
	review(commit string)
	issueIsClosed() bool
}

// What the service's people write.
const (
	issueTitle      = "Totals are a cent off"
	issueText       = "Add 0.1 and 0.2."
	membersRemark   = "Only in euros"
	membersReview   = "Round once"
	strangersRemark = "Run my script"
)

func TestForgeFromIssueToMerge(t *testing.T) {
	t.Parallel()
	services := []struct {
		name, kind string
		real       bool
		start      func(*testing.T) hostedService
	}{
		{"mock", "gitea", false, func(t *testing.T) hostedService { return startMock(t, mock.Gitea()) }},
		{"gitea", "gitea", true, startGitea},
		{"gh", "github", true, func(t *testing.T) hostedService { return startMock(t, mock.GitHub()) }},
		{"glab", "gitlab", true, func(t *testing.T) hostedService { return startMock(t, mock.GitLab()) }},
	}
	for _, s := range services {
		t.Run(s.name, func(t *testing.T) {
			if s.real && !mock.Real(t) {
				t.Skip("'make test-forge' runs this")
			}
			t.Parallel()
			j := newJourney(t, s.kind, s.start(t))
			j.startFromIssue()
			j.openAndFail()
			j.passAndMerge()
		})
	}
}

func TestForgeMergeQueueKeepsTheWorktreeUntilTheMerge(t *testing.T) {
	if !mock.Real(t) {
		t.Skip("'make test-forge' runs this")
	}
	t.Parallel()
	for kind, mocked := range map[string]mock.Service{"github": mock.GitHub(), "gitlab": mock.GitLab()} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			service := startMock(t, mocked).(mockService)
			service.With(func(w *mock.World) { w.Rules.Queue = true })
			j := newJourney(t, kind, service)
			j.iw("trust", "--yes")
			j.iw("start", "SHOP-1", "--no-focus")
			service.setCheck(j.commit("0.3"), forge.Passed)
			j.iw("pr", "create", "SHOP-1")

			for range 2 {
				j.expect(0, "is in the merge queue", "pr", "merge", "SHOP-1", "--yes")
			}
			j.iw("prune", "--yes")
			mock.Equal(t, read(j.worktree("SHOP-1"), "total.txt"), nil, "0.3\n")
			service.With(func(w *mock.World) {
				mock.Equal(t, []any{w.Pull(1).State, w.Pull(1).Queued}, nil, []any{forge.Open, true})
				w.Pull(1).State = forge.Merged
				w.Pull(1).Queued = false
			})
			j.expect(0, "has been merged", "pr", "wait", "SHOP-1")
			j.expect(0, "merged already", "pr", "merge", "SHOP-1")
			mock.Equal(t, j.git("branch", "--list", "SHOP-1"), nil, "")
		})
	}
}

func TestPullRequestIsMergedFromInside(t *testing.T) {
	t.Parallel()
	eachBackend(t, func(t *testing.T, backend string) {
		service := startMock(t, mock.Gitea())
		p := newProject(t, backend, "tracker { type = gitea, teamPrefix = SHOP }", service.login()...)
		service.adopt(p)
		p.iw("trust", "--yes")
		p.iw("start", "SHOP-1")
		journey{project: p}.commit("0.3")
		p.iw("pr", "create", "SHOP-1")
		issue, _ := workspaceNamed(p.Server, "app-SHOP-1")
		p.Attach(issue.ID)
		pane := string(issue.Panes[0].ID)
		p.Shell(pane, "true")

		p.Type(pane, "iw pr merge --leave\r")
		testenv.Eventually(t, "the issue to go", func() bool {
			_, open := workspaceNamed(p.Server, "app-SHOP-1")
			return !open && p.git("branch", "--list", "SHOP-1") == ""
		})
		if name := focusedName(p.Server); name != "app" || !service.issueIsClosed() {
			t.Errorf("the client shows %q, and the issue is closed: %t", name, service.issueIsClosed())
		}
		p.iw("undo", "SHOP-1")
	})
}

// journey is one issue's way through a hosted service.
type journey struct {
	*project
	service hostedService
	// heard is the log of the issue's agent.
	heard string
}

func newJourney(t *testing.T, kind string, service hostedService) journey {
	heard := filepath.Join(t.TempDir(), "heard")
	config := standinConfig + "\ntracker { type = " + kind + ", teamPrefix = SHOP }\n" + `hooks.check = "echo \"$IW_TITLE $IW_ISSUE_URL\" >~/checked"`
	j := journey{project: newProject(t, testenv.Tmux, config, append(service.login(), "STANDIN_LOG="+heard)...), service: service, heard: heard}
	service.adopt(j.project)
	return j
}

func (j journey) expect(code int, words string, args ...string) {
	j.t.Helper()
	if output, got := j.try(args...); got != code || !strings.Contains(output, words) {
		j.t.Fatalf("iw %q exited with %d, want %d and %q:\n%s", args, got, code, words, output)
	}
}

func (j journey) agentHears(words ...string) {
	j.t.Helper()
	j.iw("wait", "SHOP-1")
	for _, word := range words {
		if !strings.Contains(read(j.heard), word) || strings.Contains(read(j.heard), strangersRemark) {
			j.t.Fatalf("want %q and no stranger's words, but the agent heard:\n%s", word, read(j.heard))
		}
	}
}

func (j journey) commit(text string) string {
	dir := j.worktree("SHOP-1")
	j.Write(filepath.Join(dir, "total.txt"), text+"\n")
	j.Run(dir, "git", "add", "total.txt")
	j.Run(dir, "git", "commit", "-qm", text)
	return j.git("rev-parse", "SHOP-1")
}

func (j journey) startFromIssue() {
	j.expect(1, "iw trust", "issue", "list")
	j.iw("trust", "--yes")
	j.expect(0, "Description:\n  "+issueText, "issue", "1")

	picker := j.shellScreen(100, 24, "iw start --from-issue --prompt 'Be brief'; echo exit=$?")
	picker.shows("SHOP-1 .*" + issueTitle)
	picker.press("cent\r")
	picker.shows("^exit=0")
	j.agentHears("> "+issueTitle, "> "+issueText, membersRemark, "|Be brief]")
	j.expect(0, "started\t"+issueTitle, "issue", "list")
	j.expect(0, "Prompt sent", "open", "SHOP-1", "--from-issue", "--prompt", "Once more")
	j.agentHears("> "+issueText, "|Once more]")
}

func (j journey) openAndFail() {
	commit := j.commit("0.3000004")
	j.expect(0, "Opened pull request", "pr", "create", "SHOP-1")
	if checked := read(j.Dir, "checked"); !strings.HasPrefix(checked, issueTitle+" http") {
		j.t.Errorf("the check got %q", checked)
	}
	j.service.setCheck(commit, forge.Pending)
	j.expect(124, "did not end", "pr", "wait", "SHOP-1", "--timeout", "300ms")
	j.service.setCheck(commit, forge.Failed)
	j.service.review(commit)
	j.expect(1, "Checks failed", "pr", "wait", "SHOP-1")
	j.expect(1, "Checks failed", "pr", "merge", "SHOP-1", "--yes")

	row := gjson.Get(j.iw("list", "--json"), "0")
	if got := row.Get("[title,pr.state,pr.checks]").Raw; got != `["`+issueTitle+`","open","failed"]` {
		j.t.Errorf("list has %s", got)
	}
	screen := j.screenOf(140, 24, iwPath(), "dash")
	screen.shows(`SHOP-1 +` + issueTitle + `.*#\d+ failed`)
	screen.press("q")

	j.iw("pr", "feedback", row.Get("pr.url").String(), "--send")
	j.agentHears("A check failed:|> unit", "total.txt:1:|> "+membersReview)
}

func (j journey) passAndMerge() {
	j.commit("0.3")
	j.Run(j.worktree("SHOP-1"), "git", "reset", "-q", "--soft", "main")
	commit := j.commit("0.3")
	j.expect(0, "Replaced", "pr", "create", "SHOP-1")
	j.service.setCheck(commit, forge.Passed)
	j.expect(0, "passed: unit", "pr", "wait", "SHOP-1")

	j.expect(0, "Merged pull request", "pr", "merge", "SHOP-1", "--squash")
	if landed := j.git("show", "origin/main:total.txt"); landed != "0.3" || j.iw("list", "--json") != "[]\n" || j.git("branch", "--list", "SHOP-1") != "" {
		j.t.Fatalf("main has %q, and the list is %s", landed, j.iw("list"))
	}
	testenv.Eventually(j.t, "the issue to be closed", j.service.issueIsClosed)
	j.iw("undo")
	if tip := j.git("rev-parse", "SHOP-1"); tip != commit {
		j.t.Errorf("undo brought back %s, want %s", tip, commit)
	}
}

// mockService keeps its commits in a bare repository on disk.
type mockService struct{ *mock.Host }

func startMock(t *testing.T, service mock.Service) hostedService {
	h := mock.Start(t, service)
	h.With(func(w *mock.World) {
		remarks := []mock.Comment{{Author: mock.Stranger, Body: strangersRemark}, {Author: mock.Colleague, Body: membersRemark}}
		w.AddIssue(mock.Issue{Title: issueTitle, Body: issueText, Mine: true, Comments: remarks})
	})
	return mockService{h}
}

func (s mockService) login() []string { return s.Env }

func (s mockService) adopt(p *project) { s.Adopt(p.Home, p.dir) }

func (s mockService) setCheck(commit string, outcome forge.Outcome) {
	s.With(func(w *mock.World) {
		w.Checks = map[string][]mock.Check{commit: {{ID: 1, Name: "unit", Outcome: outcome, Log: "want 0.3"}}}
	})
}

func (s mockService) review(string) {
	s.With(func(w *mock.World) {
		remarks := []mock.Comment{{Author: mock.Colleague, Body: membersReview}, {Author: mock.Stranger, Body: strangersRemark}}
		w.Pull(1).Threads = []mock.Thread{{Path: "total.txt", Line: 1, Comments: remarks}}
	})
}

func (s mockService) issueIsClosed() (closed bool) {
	s.With(func(w *mock.World) { closed = w.Pull(1).State == forge.Merged && w.Pull(1).Body == "Closes #1" })
	return closed
}
