package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/iterative-works/iw/internal/testenv"
)

// example is a fenced block of the manual, with the comment on the line above it.
type example struct{ place, mark, language, text string }

var fenced = regexp.MustCompile("(?ms)^(?:<!-- ([^\n]*) -->\n)?```(\\w*)\n(.*?)^```$")

func manualExamples(t *testing.T) (all []example) {
	t.Helper()
	pages, _ := filepath.Glob("../../docs/*.md")
	for _, page := range append(pages, "../../README.md") {
		if filepath.Base(page) == "commands.md" { // generated; internal/cli checks its examples
			continue
		}
		for n, block := range fenced.FindAllStringSubmatch(read(page), -1) {
			e := example{fmt.Sprintf("%s-%d", filepath.Base(page), n+1), block[1], block[2], block[3]}
			if e.language == "console" {
				e.language = "sh"
				e.text = typedIn(e.text)
			}
			all = append(all, e)
		}
	}
	if len(all) == 0 {
		t.Fatal("the manual has no examples")
	}
	return all
}

// typedIn is the commands of a session, without their output.
func typedIn(session string) string {
	var commands strings.Builder
	for line := range strings.Lines(session) {
		if command, typed := strings.CutPrefix(line, "$ "); typed {
			commands.WriteString(command)
		}
	}
	return commands.String()
}

func TestManualConfigurationsLoad(t *testing.T) {
	t.Parallel()
	for _, e := range manualExamples(t) {
		if e.language != "hocon" {
			continue
		}
		t.Run(e.place, func(t *testing.T) {
			t.Parallel()
			if report, _ := newProject(t, testenv.Tmux, e.text).try("doctor"); !strings.Contains(report, "✓ Configuration") {
				t.Error(report)
			}
		})
	}
}

// A shell example runs only if its comment asks for that, since some of them
// reach other hosts. The comment is "tested", "tested after: COMMANDS",
// "tested by TEST" or "not run: REASON".
func TestManualCommandsRun(t *testing.T) {
	t.Parallel()
	for _, e := range manualExamples(t) {
		if e.language != "sh" || strings.HasPrefix(e.mark, "not run: ") || strings.HasPrefix(e.mark, "tested by ") {
			continue
		}
		before, prepared := strings.CutPrefix(e.mark, "tested after: ")
		if e.mark == "tested" {
			before = ""
		} else if !prepared {
			t.Errorf("%s needs a comment above it: tested, tested after: COMMANDS, or not run: REASON", e.place)
			continue
		}
		t.Run(e.place, func(t *testing.T) {
			t.Parallel()
			agents := t.TempDir()
			if err := os.WriteFile(filepath.Join(agents, "claude"), []byte("#!/bin/sh\nexec standin\n"), 0o755); err != nil {
				t.Fatal(err)
			}
			p := newProject(t, testenv.Tmux, "", "PATH="+agents+":"+strings.TrimPrefix(pathWithIW(), "PATH="))
			p.Run(p.dir, "sh", "-ec", before+"\n"+e.text)
		})
	}
}
