//go:build agents && linux

package agents

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	mock "github.com/iterative-works/iw/internal/apiclient/apitest"
	"github.com/iterative-works/iw/internal/forge"
	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/testenv"
	"github.com/iterative-works/iw/internal/testenv/fakemodel"
	"github.com/iterative-works/iw/internal/testenv/realgitea"
	"github.com/iterative-works/iw/port"
)

const (
	ticket          = "Add IsHidden, and use it in pretty"
	leadsRule       = "Patterns are globs."
	membersRule     = "Indent with tabs."
	membersFailure  = "gofmt would change hidden.go"
	twoReposConfig  = "tracker { type = gitea, teamPrefix = SHOP }\nrepos.pretty.path = \"../the pretty\"\nhooks.check = %q\nagent = %s\n"
	membersConfig   = "forge.type = gitea\nworktree.branch = \"feature/{key}\"\nhooks.setup = \"touch ~/set-up\"\n"
	commitInBoth    = "\nfor dir in . \"$IW_REPO_PRETTY\"; do git -C \"$dir\" add -A && git -C \"$dir\" commit -qm Work; done"
	writeInMember   = `printf 'package pretty\nfunc  hidden() {}\n' >"$IW_REPO_PRETTY/hidden.go"`
	formatTheMember = `gofmt -w "$IW_REPO_PRETTY/hidden.go"`
)

// twoRepos is a ticket of one real project that needs a change in another too.
type twoRepos struct {
	hostedWorld
	lead, member realgitea.Repo
	memberDir    string
}

// TestRepositories takes an issue over two repositories to its end: once command by command, and once with iw run.
func TestRepositories(t *testing.T) {
	ways := map[string]func(twoRepos){"by hand": twoRepos.byHand, "iw run": twoRepos.unattended}
	for way, drive := range ways {
		for _, kind := range []string{"claude", "codex"} {
			for _, backend := range []string{testenv.Tmux, testenv.Herdr} {
				t.Run(way+"/"+kind+"/"+backend, func(t *testing.T) {
					results.mark(t, "two repositories, "+way, kind, backend[:1])
					testenv.Need(t, backend)
					w := newTwoRepos(newHostedWorld(t, pinnedRelease(kind), backend))
					drive(w)
					w.expectInstructions()
					w.expectMergedInOrder()
				})
			}
		}
	}
}

func newTwoRepos(hosted hostedWorld) twoRepos {
	w := twoRepos{hostedWorld: hosted, memberDir: hosted.Repo("the pretty")}
	for _, file := range []string{"AGENTS.md", "CLAUDE.md"} {
		w.Write(filepath.Join(w.repo, file), leadsRule)
		w.Write(filepath.Join(w.memberDir, file), membersRule)
	}
	w.Write(filepath.Join(w.repo, ".iw/config.conf"), fmt.Sprintf(twoReposConfig, backlogCheck, w.kind))
	w.Write(filepath.Join(w.memberDir, ".iw/config.conf"), membersConfig)
	w.copyModule("github.com/tidwall/match", w.repo)
	w.copyModule("github.com/tidwall/pretty", w.memberDir)
	w.lead, w.member = w.host("shop", w.repo), w.host("pretty", w.memberDir)
	w.lead.Call(mock.Colleague, "POST", w.lead.API+"/issues", realgitea.Object{"title": ticket})
	settings, _ := os.ReadFile(filepath.Join(w.Dir, ".claude.json"))
	trusted := fmt.Sprintf(`"projects": {%q: {"hasTrustDialogAccepted": true}, `, w.memberDir)
	w.Write(".claude.json", strings.Replace(string(settings), `"projects": {`, trusted, 1))
	w.iw(0, "trust", "--yes")
	w.iw(0, "-C", w.memberDir, "trust", "--yes")
	w.work(func(request fakemodel.Request) string {
		switch message := request.Newest(); {
		case strings.Contains(message, commitRequest):
			return commitInBoth
		case strings.Contains(message, membersFailure):
			return formatTheMember + commitInBoth
		case strings.Contains(message, ticket):
			return adds("IsHidden", `Match(s, ".*")`) + "\n" + writeInMember + commitInBoth
		}
		return ""
	})
	w.onPush(w.lead, func(_, commit string) error { return w.lead.SetCheck(commit, forge.Passed, "") })
	w.onPush(w.member, func(_, commit string) error {
		gofmt := run.Cmd{Name: "sh", Args: []string{"-c", `git show "$0:hidden.go" | gofmt -l`, commit}, Dir: w.member.Dir, Env: w.Env}
		if unformatted, err := gofmt.Output(w.life); err != nil || len(unformatted) > 0 {
			return w.member.SetCheck(commit, forge.Failed, membersFailure)
		}
		return w.member.SetCheck(commit, forge.Passed, "")
	})
	return w
}

func (w twoRepos) byHand() {
	// codex's sandbox lets it edit both worktrees, and commit in neither.
	endTurn := func() {
		w.iw(0, "wait", "SHOP-1")
		if w.kind == "codex" {
			w.iw(0, "exec", "SHOP-1", "--", "sh", "-c", "git add -A; git diff --cached --quiet || git commit -qm Work")
		}
		w.iw(0, "pr", "create", "SHOP-1")
	}
	w.iw(0, "start", "SHOP-1", "--with", "pretty", "--from-issue")
	endTurn()
	w.contains(w.iw(1, "pr", "wait", "SHOP-1"), "pretty: Checks failed")
	w.contains(w.iw(1, "pr", "merge", "SHOP-1"), "Nothing is merged until")

	// The agent that comes back has to be able to write in the member again.
	w.iw(0, "close", "SHOP-1")
	w.iw(0, "open", "SHOP-1", "--resume", "--no-focus")
	w.iw(0, "-C", w.memberDir, "pr", "feedback", "SHOP-1", "--send")
	endTurn()
	w.iw(0, "pr", "wait", "SHOP-1")
	w.contains(w.iw(0, "pr", "merge", "SHOP-1"), "SHOP-1 has landed in app, pretty")
}

func (w twoRepos) unattended() {
	w.iw(0, "start", "SHOP-1", "--with", "pretty", "--no-focus")
	issues, code, _ := w.runBacklog(func(string) {}, "SHOP-1", "--merge")
	w.expect("the exit code", code, 0)
	w.expect("the stage and the rounds", issues.Get("0.run.[stage,rounds]").Raw, `["merged",1]`)
}

func (w twoRepos) expectInstructions() {
	w.expect("whether the member was set up", paths.Exists(filepath.Join(w.Dir, "set-up")), true)
	first := w.model.Requests()[0]
	w.contains(first.Raw, leadsRule)
	w.contains(first.Newest(), w.memberDir+"-SHOP-1/AGENTS.md")
	if w.kind == "claude" {
		w.contains(first.Raw, membersRule)
	}
}

func (w twoRepos) expectMergedInOrder() {
	lead, member := w.lead.Call(mock.Me, "GET", w.lead.API+"/pulls/2", nil), w.member.Call(mock.Me, "GET", w.member.API+"/pulls/1", nil)
	w.contains(lead.Get("body").Str, "Part of #1")
	w.contains(lead.Get("body").Str, member.Get("html_url").Str)
	w.contains(member.Get("body").Str, "Closes acme/shop#1")
	w.contains(member.Get("body").Str, lead.Get("html_url").Str)
	w.expect("what is merged", []bool{lead.Get("merged").Bool(), member.Get("merged").Bool()}, []bool{true, true})
	merges := gjson.Get(w.iw(0, "log", "SHOP-1", "--json"), `#(event=="merged")#.repo`)
	w.expect("the order", merges.Raw, `["app","pretty"]`)

	var closedAt gjson.Result
	w.until("the ticket to close", func() bool {
		closedAt = w.lead.Call(mock.Me, "GET", w.lead.API+"/issues/1", nil).Get("closed_at")
		return closedAt.Str != ""
	})
	w.expect("whether it closed before the last merge", closedAt.Time().Before(member.Get("merged_at").Time()), false)

	for _, dir := range []string{w.repo, w.memberDir} {
		w.expect("the branches in "+dir, w.Run(dir, "git", "branch", "--format=%(refname:short)"), "main")
		w.expect("whether a worktree is left", paths.Exists(dir+"-SHOP-1"), false)
	}
	open, _ := w.adapter.List(w.life)
	w.expect("whether its workspace is open", slices.ContainsFunc(open, func(o port.Workspace) bool { return o.Name == "app-SHOP-1" }), false)
}

// TestMembersAtLaunch shows that each kind starts with its flag for a member, and gets its prompt.
func TestMembersAtLaunch(t *testing.T) {
	setUps := map[string]func(*world){
		"claude": nil, "codex": nil, "copilot": nil, "gemini": nil, "qwen": nil,
		"codex/read-only": func(w *world) { w.prepend(".codex/config.toml", "sandbox_mode = \"read-only\"\n") },
	}
	for name, prepare := range setUps {
		t.Run(name, func(t *testing.T) {
			kind, _, _ := strings.Cut(name, "/")
			results.mark(t, "starts with a member", name, "t")
			w := newWorld(t, pinnedRelease(kind), testenv.Tmux)
			w.trustRepository()
			w.Write(".config/iw/config.conf", fmt.Sprintf("repos { web.path = %q, docs.path = %q }", w.Repo("the web"), w.Repo("docs")))
			if prepare != nil {
				prepare(w)
			}
			w.iw(0, "start", first, "--with", "web,docs", "--agent", kind, "--prompt", "Say hello")
			for range 3 { // it may ask whether to trust each folder
				if _, code := w.try("wait", first); code == 3 {
					w.iw(0, "answer", first, "yes")
				}
			}
			w.iw(0, "wait", first)
			w.contains(w.model.Requests()[0].Newest(), "the web-"+first)
		})
	}
}
