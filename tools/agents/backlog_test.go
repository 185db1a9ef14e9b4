//go:build agents && linux

package agents

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	mock "github.com/iterative-works/iw/internal/apiclient/apitest"
	"github.com/iterative-works/iw/internal/forge"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/testenv"
	"github.com/iterative-works/iw/internal/testenv/fakemodel"
	"github.com/iterative-works/iw/internal/testenv/realgitea"
)

// task is an issue, with what the model does about it.
type task struct {
	title     string
	blockedBy int
	// script is its reply to the task, and mend to a message that has the complaint.
	script, complaint, mend string
	rounds                  int
}

// adds is a script that adds a function to the project.
func adds(name, body string) string {
	return fmt.Sprintf(`printf 'package match\n\nfunc %s(s string) bool { return %s }\n' >%s.go`, name, body, strings.ToLower(name))
}

const (
	reviewComment = "Call it IsGoFile"
	// keepsBoth resolves the conflict, whether iw has begun a merge or the agent has to rebase.
	keepsBoth = `grep -q '<<<<<<<' README.md || git rebase origin/main
sed -i '/^<<<<<<<\|^=======\|^>>>>>>>/d' README.md
git add README.md && GIT_EDITOR=true git rebase --continue`
)

// The numbers of the issues to which something special happens.
const (
	reviewed    = 8
	firstRival  = 9
	secondRival = 10
	asking      = 11
	hopeless    = 12
)

// tasks are the issues by number. One that is blocked does not compile without its blocker's work.
var tasks = map[int]task{
	1: {title: "Add HasDot", script: adds("HasDot", `Match(s, "*.*")`)},
	2: {title: "Add IsFile", blockedBy: 1, script: adds("IsFile", "HasDot(s)")},
	3: {title: "Add IsFolder", blockedBy: 2, script: adds("IsFolder", "!IsFile(s)")},
	4: {title: "Add IsRelative", blockedBy: 5, script: adds("IsRelative", "!IsAbsolute(s)")},
	5: {title: "Add IsAbsolute", script: adds("IsAbsolute", `Match(s, "/*")`)},
	6: {title: "Add IsHidden", script: adds("IsHidden", `Matches(s, ".*")`), rounds: 1, complaint: "undefined: Matches", mend: adds("IsHidden", `Match(s, ".*")`)},
	7: {title: "Add IsBackup", script: adds("IsBackup", `Match(s,"*~")`), rounds: 1, complaint: "gofmt would change isbackup.go", mend: "gofmt -w isbackup.go"},

	reviewed:    {title: "Add IsGo", script: adds("IsGo", `Match(s, "*.go")`), rounds: 1, complaint: reviewComment, mend: "sed -i s/IsGo/IsGoFile/ isgo.go"},
	firstRival:  {title: "Explain the star", script: "echo 'A star is any text.' >>README.md", complaint: "conflicts with its base", mend: keepsBoth},
	secondRival: {title: "Explain the question mark", script: "echo 'A question mark is one character.' >>README.md", complaint: "conflicts with its base", mend: keepsBoth},
	asking:      {title: "Make a file " + fakemodel.Run},
	hopeless:    {title: "Add Halts", script: adds("Halts", "oracle(s)"), rounds: 2, complaint: "undefined: oracle", mend: "echo '// Try again.' >>halts.go"},
}

const (
	backlogCheck  = "go test -run ^TestMatch$"
	backlogConfig = `tracker { type = gitea, teamPrefix = SHOP }
hooks.check = %q
run.rounds = 2
agent = %s
`
	commitRequest = "Your work is not all committed"
)

func keyOf(number int) string { return "SHOP-" + strconv.Itoa(number) }

// TestBacklog has one iw run see twelve issues through. The user has begun two of them with the other kind of agent.
func TestBacklog(t *testing.T) {
	for kind, otherKind := range map[string]string{"claude": "codex", "codex": "claude"} {
		for _, backend := range []string{testenv.Tmux, testenv.Herdr} {
			t.Run(kind+"/"+backend, func(t *testing.T) {
				results.mark(t, "a backlog of twelve issues", kind, backend[:1])
				testenv.Need(t, backend)
				w := newHostedWorld(t, pinnedRelease(kind), backend)
				repo := w.fileBacklog()
				for _, rival := range []int{firstRival, secondRival} {
					w.iw(0, "start", keyOf(rival), "--from-issue", "--agent", otherKind, "--no-focus")
				}

				var asked []string
				question := regexp.MustCompile(`(SHOP-\d+) +asks`)
				issues, code, _ := w.runBacklog(func(event string) {
					if found := question.FindStringSubmatch(event); found != nil {
						asked = append(asked, found[1])
						w.contains(event, fakemodel.RanFile)
						w.iw(0, "answer", found[1], "yes")
					}
				}, "--assigned", "--merge")

				w.expect("the exit code", code, 3)
				w.expect("who asked", asked, []string{keyOf(asking)})
				w.expectOutcomes(issues)
				w.expectLanded(repo)
			})
		}
	}
}

// fileBacklog makes the project and its issues, and sets the model, CI and the reviewer to work.
func (w hostedWorld) fileBacklog() realgitea.Repo {
	w.copyModule("github.com/tidwall/match", w.repo)
	w.commit(".iw/config.conf", fmt.Sprintf(backlogConfig, backlogCheck, w.kind))
	repo := w.host("shop", w.repo)
	w.iw(0, "trust", "--yes")
	for number := 1; number <= len(tasks); number++ {
		repo.Call(mock.Colleague, "POST", repo.API+"/issues", realgitea.Object{"title": tasks[number].title + ".", "assignees": []string{mock.Me}})
	}
	for number, task := range tasks {
		if task.blockedBy != 0 {
			blocker := realgitea.Object{"owner": "acme", "repo": "shop", "index": task.blockedBy}
			repo.Call(mock.Me, "POST", fmt.Sprintf("%s/issues/%d/dependencies", repo.API, number), blocker)
		}
	}
	w.work(scriptFor)
	w.onPush(repo, func(pull, commit string) error { return w.reviewAndRunCI(repo, pull, commit) })
	return repo
}

// numberOf is the issue that a conversation is about, or zero.
func numberOf(request fakemodel.Request) int {
	for number, task := range tasks {
		if slices.ContainsFunc(request.Messages, func(message string) bool { return strings.Contains(message, task.title+".") }) {
			return number
		}
	}
	return 0
}

// scriptFor mends only what the message has told the model of.
func scriptFor(request fakemodel.Request) string {
	task, message := tasks[numberOf(request)], request.Newest()
	commit := "\ngit add -A && git commit -qm " + run.Quote(task.title)
	switch {
	case strings.Contains(message, commitRequest):
		return commit
	case task.complaint != "" && strings.Contains(message, task.complaint):
		return task.mend + commit
	case task.script != "" && strings.Contains(message, task.title):
		return task.script + commit
	}
	return ""
}

// reviewAndRunCI objects to the name IsGo, and then fails a commit that gofmt would change.
func (w hostedWorld) reviewAndRunCI(repo realgitea.Repo, pull, commit string) error {
	const script = `dir=$(mktemp -d) && git archive "$1" | tar -xC "$dir" && cd "$dir" && grep -ls 'func IsGo(' *.go >&2; gofmt -l is*.go 2>/dev/null; true`
	var misnamed strings.Builder
	unformatted, err := run.Cmd{Name: "sh", Args: []string{"-c", script, "sh", commit}, Dir: repo.Dir, Env: w.Env, Stderr: &misnamed}.Output(w.life)
	if err == nil && misnamed.Len() > 0 {
		comment := realgitea.Object{"path": "isgo.go", "new_position": 3, "body": reviewComment}
		review := realgitea.Object{"event": "COMMENT", "commit_id": commit, "comments": []realgitea.Object{comment}}
		_, err = repo.Try(mock.Colleague, "POST", repo.API+"/pulls/"+pull+"/reviews", review)
	}
	switch {
	case err != nil:
		return err
	case len(unformatted) > 0:
		return repo.SetCheck(commit, forge.Failed, "gofmt would change "+string(unformatted))
	}
	return repo.SetCheck(commit, forge.Passed, "")
}

// expectOutcomes checks each issue's stage, and that its agent has had the task once and one message for each round.
func (w hostedWorld) expectOutcomes(issues gjson.Result) {
	heard := map[int][]string{}
	for _, request := range w.model.Requests() {
		if !request.AfterTool && !strings.Contains(request.Newest(), commitRequest) {
			heard[numberOf(request)] = append(heard[numberOf(request)], request.Newest())
		}
	}
	rounds := func(number int) int { return int(issues.Get(`#(key=="` + keyOf(number) + `").run.rounds`).Int()) }
	w.expect("the rivals' rounds", rounds(firstRival)+rounds(secondRival), 1)
	for number, task := range tasks {
		stage := "merged"
		if number == hopeless {
			stage = "parked"
		}
		w.expect("the stage of "+keyOf(number), issues.Get(`#(key=="`+keyOf(number)+`").run.stage`), stage)
		if number != firstRival && number != secondRival {
			w.expect("the rounds of "+keyOf(number), rounds(number), task.rounds)
		}
		if len(heard[number]) != 1+rounds(number) {
			w.fail("%s has had %d rounds, and has heard %q", keyOf(number), rounds(number), heard[number])
		}
	}
	log := gjson.Parse(w.iw(0, "log", "--since", "1h", "--json"))
	w.expect("who has had an answer", log.Get(`#(event=="answered")#.key`).Value(), []string{keyOf(asking)})
	w.expect("the merges in the log", len(log.Get(`#(event=="merged")#`).Array()), len(tasks)-1)
	w.expect("the worktrees that are left", gjson.Get(w.iw(0, "list", "--json"), "#.key").Value(), []string{keyOf(hopeless)})
}

// expectLanded asks Gitea and git, and takes nothing from iw.
func (w hostedWorld) expectLanded(repo realgitea.Repo) {
	pulls := repo.Call(mock.Me, "GET", repo.API+"/pulls?state=all&limit=50", nil)
	w.expect("which pull requests are merged", pulls.Get("#.merged").Value(), slices.Repeat([]bool{true}, len(tasks)-1))
	w.expect("the open issues", repo.Call(mock.Me, "GET", repo.API+"/issues?type=issues", nil).Get("#.number").Value(), []int{hopeless})
	w.Run(w.repo, "git", "pull", "-q", "--ff-only")
	for _, pull := range pulls.Array() {
		// A merge that changes nothing in the branch's files is the very tree that was checked.
		w.expect("what is unchecked in "+pull.Get("title").Str, w.Run(w.repo, "git", "diff", pull.Get("head.sha").Str, pull.Get("merge_commit_sha").Str), "")
		w.contains(pull.Get("body").Str, fakemodel.AfterTool)
	}
	w.Run(w.repo, "sh", "-c", backlogCheck)
	work := w.Run(w.repo, "sh", "-c", "cat is*.go README.md; ls")
	for _, part := range []string{"IsFolder", "IsRelative", "IsHidden", `Match(s, "*~")`, "IsGoFile", "A star", "A question mark", fakemodel.RanFile} {
		w.expect("whether main has "+part, strings.Contains(work, part), true)
	}
	w.expect("whether main has a conflict marker", strings.Contains(work, "<<<<<<<"), false)
}
