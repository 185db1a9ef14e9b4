package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	mock "github.com/iterative-works/iw/internal/apiclient/apitest"
	"github.com/iterative-works/iw/internal/forge"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/testenv"
)

// guideClaude asks for permission in SHOP-13, and works in the other issues.
const guideClaude = `#!/bin/sh
[ "$IW_KEY" != SHOP-13 ] || [ -z "$IW_PROMPT" ] || export IW_PROMPT=ask
STANDIN_REPORT=act exec standin
`

// guideAct commits in each turn. In SHOP-13 it also draws Claude's dialog and input box.
// It has no transcript, so it draws no box before its first turn: from then on the screen
// would outrank its reports, and a short turn could go unseen.
const guideAct = `#!/bin/sh
rule='────────────────────────'
case $IW_KEY/$1 in
*/working)
	iw agent report working
	printf '\033[H\033[2J'
	echo turn >>"$IW_KEY.txt"
	git add . && git commit -qm "Work on $IW_KEY"
	exit ;;
SHOP-13/blocked) printf '%s\n' "$rule" ' Bash command' '' ' Do you want to proceed?' ' ❯ 1. Yes' '   2. No' '' ' Esc to cancel' ;;
SHOP-13/idle) [ ! -e "$IW_KEY.txt" ] || printf '%s\n' "$rule" '❯ ' "$rule" '  ? for shortcuts' ;;
esac
exec iw agent report "$1"
`

const guideNPM = `#!/bin/sh
echo "$IW_KEY npm $*" >>~/npm.log
`

// guideStep is what surrounds a command of the guide.
type guideStep struct {
	// before is what others do meanwhile.
	before func()
	// typed answers the command's questions.
	typed string
	// prints is a pattern for its output.
	prints string
	after  func()
}

// guideReader types the guide into a project whose tracker and forge are a mock.
type guideReader struct {
	*project
	service mockService
}

func TestGuide(t *testing.T) {
	t.Parallel()
	r := newGuideReader(t)
	steps := r.steps()
	for _, e := range manualExamples(t) {
		if !strings.HasPrefix(e.place, "guide.md") {
			continue
		}
		if e.language == "hocon" {
			file := filepath.Join(r.dir, ".iw/config.conf")
			r.Write(file, read(file)+e.text)
			continue
		}
		for line := range strings.Lines(e.text) {
			command, _, _ := strings.Cut(line, " # ")
			command = strings.TrimSpace(command)
			r.follow(command, steps[command])
			delete(steps, command)
		}
	}
	for command := range steps {
		t.Errorf("the guide no longer has %q", command)
	}
}

func newGuideReader(t *testing.T) guideReader {
	host := mock.Start(t, mock.Gitea())
	host.With(func(w *mock.World) {
		w.Issues = []mock.Issue{{Number: 12, Title: issueTitle, Body: issueText, Mine: true}, {Number: 13, Title: "Export orders", Mine: true}}
	})
	programs := t.TempDir()
	path := "PATH=" + programs + ":" + strings.TrimPrefix(pathWithIW(), "PATH=")
	p := newProject(t, testenv.Tmux, "", append(host.Env, path, "STANDIN_LOG="+filepath.Join(programs, "heard"))...)
	p.Write(".config/iw/config.conf", mayAnswer)
	for name, text := range map[string]string{"claude": guideClaude, "act": guideAct, "npm": guideNPM} {
		p.Write(filepath.Join(programs, name), text)
	}
	p.Run(p.dir, "sh", "-ec", "echo '.env*' >.gitignore; echo KEY=1 >.env; git add .; git commit -qm Ignore")
	host.Adopt(p.Home, p.dir)
	return guideReader{project: p, service: mockService{host}}
}

func (r guideReader) follow(command string, step guideStep) {
	if step.before != nil {
		step.before()
	}
	var output strings.Builder
	shell := run.Cmd{Name: "sh", Args: []string{"-c", command}, Dir: r.dir, Env: r.Env, Stdin: strings.NewReader(step.typed), Stdout: &output, Stderr: &output}
	err := shell.Run(r.t.Context())
	r.t.Logf("$ %s\n%s", command, &output)
	if err != nil || !regexp.MustCompile("(?s)"+step.prints).MatchString(output.String()) {
		r.t.Fatalf("%s: %v, want success and %q", command, err, step.prints)
	}
	if step.after != nil {
		step.after()
	}
}

// steps are by command, for its first use. Any other command only has to succeed.
func (r guideReader) steps() map[string]guideStep {
	return map[string]guideStep{
		"iw undo":       {prints: "Restored TRY-1"},
		"iw init":       {typed: "gitea\n"},
		"iw trust":      {typed: "y\n", prints: "npm ci.*Trusted"},
		"iw issue list": {prints: "SHOP-12.*" + issueTitle},
		"iw list": {
			before: func() { r.iw("wait", "13", "--until", "blocked") },
			prints: "^SHOP-13.*blocked.*SHOP-12",
		},
		"iw answer 13":            {prints: `proceed\?.*1\. Yes`},
		"iw answer 13 yes":        {prints: "Answered", after: func() { r.iw("wait", "13") }},
		"iw read 12 --answer":     {prints: issueText, after: r.repeatSetup},
		"iw diff 12":              {prints: `\+turn\n\+turn`},
		"iw sync --all":           {before: r.colleaguePushes, prints: "SHOP-12: rebased.*SHOP-13: rebased"},
		"iw pr create 12":         {prints: "npm test.*Opened pull request #1"},
		"iw pr wait 12":           {before: func() { r.checksEnd(forge.Passed) }, prints: "passed"},
		"iw pr merge 12 --squash": {prints: "Merged pull request #1", after: r.issueHasLanded},
		"iw pr wait 12 || iw pr feedback 12 --send": {before: func() { r.checksEnd(forge.Failed) }, prints: "Checks failed.*Sent the feedback"},
		"iw run --assigned --label agent":           {before: r.labelTwoIssues, prints: "2 ready: SHOP-14, SHOP-15"},
		"iw log --since 4h":                         {prints: "SHOP-14 +pushed"},
		"iw pr merge 14 --squash":                   {prints: "Merged pull request"},
		"iw open 13 --resume":                       {prints: "Resuming claude"},
	}
}

// repeatSetup holds the guide to its word that the sample is safe to run twice.
func (r guideReader) repeatSetup() {
	r.iw("start", "TRY-2", "--wait")
	dir := r.worktree("TRY-2")
	first := read(dir, ".env") + read(dir, ".env.local")
	if err := os.Remove(filepath.Join(r.dir, ".git/worktrees/app-TRY-2/iw/setup.json")); err != nil {
		r.t.Fatal(err)
	}
	r.iw("close", "TRY-2")
	r.iw("open", "TRY-2", "--wait")
	second := read(dir, ".env") + read(dir, ".env.local")
	runs := strings.Count(read(r.Dir, "npm.log"), "TRY-2 npm ci")
	if runs != 2 || !strings.HasPrefix(first, "KEY=1\nPORT=2") || second != first {
		r.t.Errorf("setup ran %d times, and left %q and then %q", runs, first, second)
	}
	r.iw("rm", "TRY-2")
}

// labelTwoIssues also has CI pass every commit from now on.
func (r guideReader) labelTwoIssues() {
	r.service.With(func(w *mock.World) {
		for _, number := range []int{14, 15} {
			w.Issues = append(w.Issues, mock.Issue{Number: number, Title: "A small thing", Mine: true, Labels: []string{"agent"}})
		}
		w.BeforeRequest = func() {
			for _, pull := range w.Pulls {
				w.Checks[pull.Head] = []mock.Check{{ID: pull.Number, Name: "unit", Outcome: forge.Passed}}
			}
		}
	})
}

func (r guideReader) colleaguePushes() {
	commit := r.git("commit-tree", "-p", "main", "-m", "Release", "main^{tree}")
	r.git("push", "-q", "origin", commit+":main")
}

func (r guideReader) checksEnd(outcome forge.Outcome) {
	r.service.setCheck(r.git("rev-parse", "SHOP-12"), outcome)
}

// issueHasLanded wants the agent's three turns on main: the issue, the message and the feedback.
func (r guideReader) issueHasLanded() {
	if landed := r.git("show", "origin/main:SHOP-12.txt"); landed != "turn\nturn\nturn" {
		r.t.Errorf("main has %q", landed)
	}
	if listed := r.iw("list"); strings.Contains(listed, "SHOP-12") {
		r.t.Errorf("the issue is still there:\n%s", listed)
	}
}
