package main

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/iterative-works/iw/internal/testenv"
)

// Each command is planned and then run, in the state that those before it have left.
func TestADryRunPrintsTheStepsOfTheRealRunAndWritesNothing(t *testing.T) {
	t.Parallel()
	eachBackend(t, func(t *testing.T, backend string) {
		p := newProject(t, backend, `
			worktree.copy = [.env]
			ports = [web]
			hooks { setup = ["true"], action = "true", cleanup = ["true"] }
			panes.dev { run = "true", auto = true }`)
		const commit = `commit() { (cd "$1" && echo x >"$2" && git add "$2" && git commit -qm "$2"); }; `
		p.Run(p.dir, "sh", "-ec", `echo .env >.gitignore; touch .env; git add .; git commit -qm config
			git clone -q --bare . ../remote.git; git remote add origin ../remote.git; git fetch -q
			git push -q origin HEAD:refs/pull/9/head`)
		for _, c := range []struct{ before, command, expect string }{
			{"", "start IW-1 --base origin/main --wait --prompt hello", "run the action: true"},
			{"", "start IW-2 --base origin/main --no-fetch --no-hooks", "copy .env"},
			{"", "start --pr 9", "fetch refs/pull/9/head"},
			{"", "close IW-2", "close the"},
			{"mv ../app-IW-2 ../moved; touch ../moved/notes", "rm IW-2 --force --delete-branch", "tell git that the worktree has moved"},
			{"", "undo IW-2 --wait", "open the pane 'dev'"},
			{"commit ../app-IW-1 a; commit . b", "merge IW-1 --squash", "squash 'IW-1' onto main"},
			{"commit ../moved notes; git merge -q --no-edit IW-2", "prune --yes", "delete the branch 'IW-2'"},
			{"touch begun", "start IW-3 --carry --wait", "carry the uncommitted files"},
			{"", "rm IW-3", "ask first, because of"},
		} {
			p.Run(p.dir, "sh", "-ec", commit+c.before)
			args := strings.Fields(c.command)
			before := p.storedFiles()
			planned := plannedSteps(t, p.Run(p.dir, iwPath(), append(args, "--dry-run", "--json")...))
			if after := p.storedFiles(); !maps.Equal(before, after) {
				maps.DeleteFunc(after, func(path, state string) bool { return before[path] == state })
				t.Errorf("%s: the dry run deleted files, or wrote %v", c.command, after)
			}
			var ran []string
			agreeing := []string{"-c", `echo y | iw "$@" --verbose 2>&1`, "sh"}
			for line := range strings.Lines(p.Run(p.dir, "sh", append(agreeing, args...)...)) {
				if _, step, ok := strings.Cut(strings.TrimSuffix(line, "\n"), "step: "); ok {
					ran = append(ran, step)
				}
			}
			if !slices.Equal(planned, ran) || !strings.Contains(strings.Join(ran, "\n"), c.expect) {
				t.Errorf("%s:\nplanned %q\nran     %q", c.command, planned, ran)
			}
		}
	})
}

func TestADryRunRefusesWhatTheRealRunRefuses(t *testing.T) {
	t.Parallel()
	p := newProject(t, testenv.Tmux, "")
	p.iw("start", "IW-1")
	for _, command := range []string{
		"start IW-1", "start IW-2 --base nowhere", "start IW-2 --branch main", "start IW-2 --agent nobody",
		"rm main", "rm IW-2", "undo IW-2", "merge IW-1", "merge IW-2", "close IW-2",
	} {
		args := append(strings.Fields(command), "--json")
		planned, plannedCode := p.try(append(args, "--dry-run")...)
		ran, code := p.try(args...)
		if planned != ran || plannedCode != code || code == 0 {
			t.Errorf("%s:\ndry run, exit %d: %s\nreal run, exit %d: %s", command, plannedCode, planned, code, ran)
		}
	}
}

// plannedSteps reads one report, or a list of them.
func plannedSteps(t *testing.T, output string) (steps []string) {
	t.Helper()
	if !strings.HasPrefix(output, "[") {
		output = "[" + output + "]"
	}
	var reports []struct{ Plan []string }
	if err := json.Unmarshal([]byte(output), &reports); err != nil {
		t.Fatal(err)
	}
	for _, report := range reports {
		steps = append(steps, report.Plan...)
	}
	return steps
}

// storedFiles has the size of each file of the repository and of the user's state.
// It leaves out the worktrees' jobs, which earlier commands' launchers may still write.
func (p *project) storedFiles() map[string]string {
	files := map[string]string{}
	for _, top := range []string{p.dir, p.Getenv("XDG_STATE_HOME") + "/iw"} {
		_ = filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
			if err != nil {
				return nil
			}
			if ofLauncher, _ := filepath.Match(p.dir+"/.git/worktrees/*/iw", path); ofLauncher {
				return filepath.SkipDir
			}
			if info, err := entry.Info(); err == nil && !entry.IsDir() {
				files[path] = fmt.Sprint(info.Size(), " bytes")
				if !strings.Contains(path, "/objects/") { // git touches an object that it would have written
					files[path] += " at " + info.ModTime().String()
				}
			}
			return nil
		})
	}
	return files
}
