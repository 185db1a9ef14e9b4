package main

import (
	"regexp"
	"strings"
	"testing"

	"github.com/iterative-works/iw/internal/testenv"
)

// onTerminal runs iw there, and fails unless the lines that it prints match these, one for one.
func (p *project) onTerminal(command string, lines ...string) {
	p.t.Helper()
	terminal := p.NewTerminal()
	terminal.Start(p.dir, "sh", "-c", "iw "+command+"; echo exit=$?")
	testenv.Eventually(p.t, "the end of "+command, func() bool { return regexp.MustCompile(`exit=\d+\r\n`).MatchString(terminal.Output()) })
	got := strings.ReplaceAll(terminal.Output(), "\r", "")
	if !regexp.MustCompile(`\A` + strings.Join(lines, `\n`) + `\nexit=0\n\z`).MatchString(got) {
		p.t.Errorf("iw %s printed:\n%s\nwant:\n%s", command, got, strings.Join(lines, "\n"))
	}
}

// The scenarios in testdata/script hold the lines that a pipe gets.
func TestATerminalGetsFewLines(t *testing.T) {
	t.Parallel()
	p := newProject(t, testenv.Tmux, "agents.robot.run = standin")
	p.onTerminal("start IW-1 --no-focus",
		`Creating /.*/app-IW-1 on the new branch 'IW-1', from main\.\.\.`,
		"Session 'app-IW-1' is open. Go there with: iw open IW-1")
	p.onTerminal("open IW-1 --prompt lost",
		"Warning: the prompt was not used, since no agent was launched",
		"(Installed agents|None of).*",
		"Session 'app-IW-1' is open.*")
	p.onTerminal("open IW-1 --agent robot --prompt go", "Session 'app-IW-1' is open.*", "robot is starting in IW-1")
	p.onTerminal("rm IW-1 --yes", `Moved IW-1 \(but not its branch\) to the trash. Undo with: iw undo IW-1`)
	p.onTerminal("undo", "Restored IW-1 to /.*/app-IW-1", "Session 'app-IW-1' is open.*")
	p.onTerminal("rm IW-1 --purge --yes", `Deleted IW-1 \(but not its branch\) for good`)

	p.Write(".config/iw/config.conf", `hooks.setup = "read answer"`)
	p.onTerminal("start IW-1 --agent robot --prompt go",
		`Creating /.*/app-IW-1 on the existing branch 'IW-1'\.\.\.`,
		"Session 'app-IW-1' is open.*",
		"robot starts in IW-1 once setup has succeeded")
	p.onTerminal("rm IW-1 --delete-branch --yes", "(.*prompt.*\n)?Moved IW-1 and its branch to the trash. Undo with: iw undo IW-1")
}
