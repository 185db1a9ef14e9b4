package main

import (
	"bufio"
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	mock "github.com/iterative-works/iw/internal/apiclient/apitest"
	"github.com/iterative-works/iw/internal/forge"
	"github.com/iterative-works/iw/internal/proc"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/testenv"
	"github.com/tidwall/gjson"
)

// worker is what the scripted agent does in a turn. The issue's key says how it behaves.
const worker = `
printf '%s\0' "$1" >>"$HOME/heard-$IW_KEY"
turn=$(tr -cd '\0' <"$HOME/heard-$IW_KEY" | wc -c | tr -d ' ')
save() { git add -A && git commit -qm "$IW_KEY, turn $turn"; }
case $IW_KEY,$turn in
BROKEN-*,1) touch broken; save ;;
BROKEN-*) rm broken; echo mended >"$IW_KEY"; save ;;
HOPELESS-*) echo "$turn" >broken; save ;;
IDLE-*) ;;
SANDBOXED-*,1) echo work >"$IW_KEY" ;;
SANDBOXED-*) ;;
WALLED-*,1) echo mine >shared ;;
WALLED-*,4) echo both >shared ;;
WALLED-*) ;;
RIVAL-*,1) echo "$IW_KEY" >shared; save ;;
RIVAL-*) git rebase -X theirs main ;;
BRANCHING-*) git switch -qc "$IW_KEY-mine"; echo work >"$IW_KEY"; save ;;
DETACHING-*) git switch -q --detach; echo work >"$IW_KEY"; save ;;
WAITING-*)
	until [ -e "$HOME/go-on" ]; do sleep 0.05; done
	echo work >"$IW_KEY"; save ;;
CRASHING-*,1) kill -9 $PPID ;;
ASKING-*)
	iw agent report blocked
	until [ -e "$HOME/answered" ]; do sleep 0.05; done
	iw agent report working
	echo work >"$IW_KEY"; save ;;
*) echo "turn $turn" >>"$IW_KEY"; save ;;
esac >/dev/null 2>&1
`

const runConfig = standinConfig + `
hooks.check = "if [ -e broken ]; then echo it is broken; exit 1; fi; git rev-parse HEAD >>~/passed"
run.rounds = 2
`

func newRunProject(t *testing.T, backend, config string, env ...string) *project {
	script := filepath.Join(t.TempDir(), "worker")
	p := newProject(t, backend, runConfig+config, append(env, "STANDIN_WORK="+script, "IW_AGENT_TIMEOUT=30s")...)
	p.Write(script, worker)
	return p
}

// heard is the messages that an issue's agent has had.
func (p *project) heard(key string) []string {
	messages := strings.Split(read(p.Dir, "heard-"+key), "\x00")
	return messages[:len(messages)-1]
}

// requireHeard checks that there were as many messages as words, and that each had its own.
func (p *project) requireHeard(key string, words ...string) {
	p.t.Helper()
	if heard := p.heard(key); !slices.EqualFunc(heard, words, strings.Contains) {
		p.t.Errorf("%s has heard %q, want %q", key, heard, words)
	}
}

// runInBackground gives the command's output so far, and a function that waits for its exit code.
func (p *project) runInBackground(ctx context.Context, args ...string) (output func() string, wait func() int) {
	log, err := os.CreateTemp(p.t.TempDir(), "run")
	if err != nil {
		p.t.Fatal(err)
	}
	defer log.Close()
	cmd := p.command(append([]string{"run"}, args...)...)
	cmd.Stdout = log
	cmd.Stderr = log
	process, err := cmd.Start(ctx)
	if err != nil {
		p.t.Fatal(err)
	}
	return func() string { return read(log.Name()) }, func() int { return run.ExitCode(process.Wait()) }
}

func TestRunMergesABacklogWithoutAForge(t *testing.T) {
	t.Parallel()
	eachBackend(t, func(t *testing.T, backend string) {
		p := newRunProject(t, backend, "")
		args := []string{"run", "RIVAL-1", "RIVAL-2", "BROKEN-1", "SANDBOXED-1", "HOPELESS-1", "IDLE-1", "--prompt", "Do it", "--merge"}
		output, code := p.try(args...)
		if code != 3 || !strings.Contains(output, "4 merged") || !strings.Contains(output, "iw run HOPELESS-1 --retry") {
			t.Fatalf("it exited with %d:\n%s", code, output)
		}
		p.requireHeard("BROKEN-1", "Do it\n\nWhen you have finished, commit", "> it is broken")
		p.requireHeard("SANDBOXED-1", "Do it", "not all committed")
		p.requireHeard("HOPELESS-1", "Do it", "it is broken", "it is broken")
		p.requireHeard("IDLE-1", "Do it")
		if rounds := slices.Concat(p.heard("RIVAL-1")[1:], p.heard("RIVAL-2")[1:]); len(rounds) != 1 || !strings.Contains(rounds[0], "> shared") {
			t.Errorf("the rivals have heard %q", rounds)
		}
		if tip := p.git("rev-parse", "main"); !strings.Contains(read(p.Dir, "passed"), tip) || p.git("log", "--merges", "main") != "" {
			t.Errorf("main is at %s, which no check has passed", tip)
		}
		if stages := gjson.Get(p.iw("list", "--json"), "#.[key,run.stage,run.rounds]").Raw; stages != `[["HOPELESS-1","parked",2],["IDLE-1","parked",0]]` {
			t.Errorf("the list has %s", stages)
		}

		// The same command begins nothing again, and --retry gives more rounds.
		if _, code := p.try(args...); code != 3 || len(p.heard("HOPELESS-1")) != 3 || len(p.heard("BROKEN-1")) != 2 {
			t.Errorf("a second run exited with %d, and has sent more", code)
		}
		if _, code := p.try("run", "HOPELESS-1", "--retry"); code != 3 || len(p.heard("HOPELESS-1")) != 5 {
			t.Errorf("after --retry it exited with %d, and the agent has heard %q", code, p.heard("HOPELESS-1"))
		}

		// The agent's supervisor logs the end of a turn, and may notice it a moment after iw run has acted on it.
		events := gjson.Get(p.iw("log", "SANDBOXED-1", "--json"), "#.event").Raw
		actions := strings.ReplaceAll(events, `,"turn_ended"`, "")
		if actions == events || !regexp.MustCompile(`^\["started","prompted","prompted","committed","checked",.*"merged","removed"]$`).MatchString(actions) {
			t.Errorf("the log has %s", events)
		}
		if output, _ := p.try("status", "SANDBOXED-1"); !strings.Contains(output, "merged into main") || strings.Contains(output, "iw start") {
			t.Errorf("status says:\n%s", output)
		}

		p.iw("rm", "HOPELESS-1", "--purge", "--force")
		p.iw("rm", "IDLE-1", "--force")
		p.iw("trash", "empty", "--yes")
		if left := p.Run(p.dir, "find", ".git/iw", "-name", "HOPELESS-1*", "-o", "-name", "IDLE-1*"); left != "" {
			t.Errorf("these files are left:\n%s", left)
		}
		p.iw("run", "BROKEN-1", "--prompt", "Do it")
		p.requireHeard("BROKEN-1", "Do it", "it is broken")
	})
}

func TestRunBeginsTheMergeForAnAgentThatCannotCommit(t *testing.T) {
	t.Parallel()
	p := newRunProject(t, testenv.Tmux, "")
	p.iw("run", "WALLED-1", "--prompt", "Do it")
	p.Run(p.dir, "sh", "-c", "echo theirs >shared; git add shared; git commit -qm Rival")
	if output, code := p.try("run", "WALLED-1", "--merge", "--prompt", "Do more"); code != 0 || !strings.Contains(output, "does not get this --prompt") {
		t.Errorf("it exited with %d:\n%s", code, output)
	}
	p.requireHeard("WALLED-1", "Do it", "not all committed", "I have begun to merge", "still have conflicts")
	if shared := p.git("show", "main:shared"); shared != "both" {
		t.Errorf("main has %q", shared)
	}
}

func TestRunLeavesQuestionsToTheUserAndGoesOn(t *testing.T) {
	t.Parallel()
	p := newRunProject(t, testenv.Tmux, "")
	output, wait := p.runInBackground(t.Context(), "ASKING-1", "ASKING-2", "CRASHING-1", "--jobs", "1", "--prompt", "Do it")
	testenv.Eventually(t, "the third issue to be ready", func() bool { return strings.Contains(output(), "CRASHING-1  ready") })
	if refusal, code := p.try("run", "ASKING-1"); code != 1 || !strings.Contains(refusal, "Another iw run") {
		t.Errorf("a second run exited with %d:\n%s", code, refusal)
	}
	p.iw("rm", "ASKING-2", "--force")
	p.Write(filepath.Join(p.Dir, "answered"), "")
	if code := wait(); code != 0 || !strings.Contains(output(), "ASKING-1  asks") || !strings.Contains(output(), "2 ready: ASKING-1, CRASHING-1") {
		t.Errorf("it exited with %d:\n%s", code, output())
	}
	p.requireHeard("ASKING-1", "Do it")
	p.requireHeard("CRASHING-1", "Do it", "before it was finished")
	p.requireHeard("CRASHING-1", "Do it", "Do it") // this agent cannot resume its conversation
	if p.git("log", "--oneline", "main", "--grep", "turn") != "" {
		t.Error("it has merged without --merge")
	}
}

func TestRunFollowsWhatOthersDoToItsIssues(t *testing.T) {
	t.Parallel()
	p := newRunProject(t, testenv.Tmux, "")
	output, wait := p.runInBackground(t.Context(), "IDLE-1", "WAITING-1", "DROPPED-1", "BRANCHING-1", "DETACHING-1", "--jobs", "1", "--prompt", "Do it", "--merge")
	testenv.Eventually(t, "one issue to be parked, and one at work", func() bool {
		return strings.Contains(output(), "IDLE-1  parked") && len(p.heard("WAITING-1")) > 0
	})
	p.iw("rm", "IDLE-1", "DROPPED-1", "--force")
	p.iw("start", "BRANCHING-1", "--no-focus")
	p.Write("go-on", "")
	if code := wait(); code != 3 || !strings.Contains(output(), "2 merged: WAITING-1, BRANCHING-1\n1 parked: DETACHING-1") || !strings.Contains(output(), "on no branch") {
		t.Errorf("it exited with %d:\n%s", code, output())
	}
	p.requireHeard("DROPPED-1")
}

func TestRunEndsAllOfACheckThatItStops(t *testing.T) {
	t.Parallel()
	p := newRunProject(t, testenv.Tmux, `hooks.check = "sleep 600 & echo $! >~/child; wait"`)
	ctx, interrupt := context.WithCancel(t.Context())
	_, wait := p.runInBackground(ctx, "SLOW-1", "--prompt", "Do it")
	var child proc.ID
	testenv.Eventually(t, "the check to begin", func() (began bool) {
		pid, _ := strconv.Atoi(strings.TrimSpace(read(p.Dir, "child")))
		child, began = proc.Identify(pid)
		return began
	})
	interrupt()
	wait()
	testenv.Eventually(t, "the check's child to end", func() bool { return !child.Alive() })
}

// hostedBacklog has a mock Gitea whose CI passes every commit, but for the first of SHOP-1.
// A member comments on the first commit of SHOP-2, which SHOP-1 blocks. A stranger has written SHOP-3.
func hostedBacklog(t *testing.T) (*project, *mock.Host) {
	host := mock.Start(t, mock.Gitea())
	p := newRunProject(t, testenv.Tmux, "tracker { type = gitea, teamPrefix = SHOP }", append(host.Env, "IW_CHECKS_GRACE=300ms")...)
	host.Adopt(p.Home, p.dir)
	// git runs this hook for every push, even for one that has nothing to send.
	hook := p.Write(filepath.Join(p.dir, ".git/hooks/pre-push"), "#!/bin/sh\necho >>~/pushes\n")
	if err := os.Chmod(hook, 0o700); err != nil {
		t.Fatal(err)
	}
	p.iw("trust", "--yes")
	host.With(func(w *mock.World) {
		w.AddIssue(mock.Issue{Title: "First", Mine: true})
		w.AddIssue(mock.Issue{Title: "Second", Mine: true, BlockedBy: []int{1}})
		w.AddIssue(mock.Issue{Title: "Third", Mine: true, ByStranger: true})
		w.Checks = map[string][]mock.Check{}
		seen := map[string]bool{}
		w.BeforeRequest = func() {
			for _, pull := range w.Pulls {
				if w.Checks[pull.Head] != nil {
					continue
				}
				check := mock.Check{ID: len(w.Checks) + 1, Name: "unit", Outcome: forge.Passed}
				if !seen[pull.Branch] && pull.Branch == "SHOP-1" {
					check.Outcome = forge.Failed
				} else if !seen[pull.Branch] {
					pull.Threads = []mock.Thread{{Path: "SHOP-2", Line: 1, Comments: []mock.Comment{{Author: mock.Colleague, Body: membersReview}}}}
				}
				seen[pull.Branch] = true
				w.Checks[pull.Head] = []mock.Check{check}
			}
		}
	})
	return p, host
}

func requireBacklogMerged(p *project, host *mock.Host) {
	p.t.Helper()
	p.requireHeard("SHOP-1", "> First", "> unit")
	p.requireHeard("SHOP-2", "> Second", membersReview)
	p.requireHeard("SHOP-3")
	if pushes := strings.Count(read(p.Dir, "pushes"), "\n"); pushes != 4 {
		p.t.Errorf("there were %d pushes of four commits", pushes)
	}
	host.With(func(w *mock.World) {
		merges := slices.DeleteFunc(slices.Clone(w.Requests), func(r mock.Request) bool { return r.Method != "POST" || !strings.HasSuffix(r.URL, "/merge") })
		if len(w.Pulls) != 2 || len(merges) != 2 {
			p.t.Errorf("there were %d pull requests and %d merges", len(w.Pulls), len(merges))
		}
	})
	p.git("fetch", "-q")
	if landed := p.git("show", "origin/main:SHOP-1", "origin/main:SHOP-2"); landed != "turn 1\nturn 2\nturn 1\nturn 2" || p.iw("list", "--json") != "[]\n" {
		p.t.Errorf("main has %q, and the list is %s", landed, p.iw("list"))
	}
}

func TestRunTakesAssignedIssuesThroughPullRequests(t *testing.T) {
	t.Parallel()
	p, host := hostedBacklog(t)
	if order := p.iw("run", "--assigned", "--dry-run"); !strings.Contains(order, "SHOP-2: wait for SHOP-1") || !strings.Contains(order, "SHOP-3 is left out") {
		t.Errorf("the dry run says:\n%s", order)
	}
	p.iw("run", "--assigned", "--merge")
	requireBacklogMerged(p, host)
	if started := p.git("log", "--format=%s", "--first-parent", "-1", "origin/main^2~2^2"); started != "SHOP-1, turn 2" {
		t.Errorf("SHOP-2 began after %q", started)
	}
}

func TestRunTakesUpAReadyIssueAndStopsAtAnObjection(t *testing.T) {
	t.Parallel()
	p, host := hostedBacklog(t)
	p.iw("run", "SHOP-1")
	host.With(func(w *mock.World) {
		w.Pull(1).Conversation = []mock.Comment{{Author: mock.Colleague, Body: "Do not merge this before the release"}}
	})
	// The agent commits whatever it is told, so the comment is older than the last push.
	p.iw("run", "SHOP-1")
	p.requireHeard("SHOP-1", "> First", "> unit", "before the release")
	if output, code := p.try("run", "SHOP-1", "--merge", "--retry"); code != 3 || !strings.Contains(output, "maria has asked to hold it back") {
		t.Errorf("it exited with %d:\n%s", code, output)
	}
}

func TestRunGivesTheAgentACommentThatComesJustBeforeTheMerge(t *testing.T) {
	t.Parallel()
	p, host := hostedBacklog(t)
	p.iw("run", "SHOP-1")
	host.With(func(w *mock.World) {
		w.Requests = nil
		runCI := w.BeforeRequest
		w.BeforeRequest = func() {
			runCI()
			hasRead := slices.ContainsFunc(w.Requests[:len(w.Requests)-1], func(r mock.Request) bool { return strings.HasSuffix(r.URL, "/issues/1/comments") })
			if hasRead && w.Pull(1).Conversation == nil {
				w.Pull(1).Conversation = []mock.Comment{{Author: mock.Colleague, Body: membersReview, At: time.Now().Truncate(time.Second)}}
			}
		}
	})
	p.iw("run", "SHOP-1", "--merge")
	p.requireHeard("SHOP-1", "> First", "> unit", membersReview)
}

// Each kill comes a seeded moment after a seeded number of lines of output, so
// that the kills spread over all the steps however busy the machine is.
func TestKilledRunsRepeatNothingAndLoseNothing(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(24, 0))
	for kills := testenv.Rounds(10) * testenv.Rounds(10); kills > 0 && !t.Failed(); {
		p, host := hostedBacklog(t)
		for kills > 0 && p.killRun(1+random.IntN(4), time.Duration(random.IntN(150))*time.Millisecond) {
			kills--
		}
		p.iw("run", "SHOP-1", "SHOP-2", "--merge")
		requireBacklogMerged(p, host)
	}
}

// killRun reports whether the run was still going.
func (p *project) killRun(lines int, delay time.Duration) bool {
	cmd := p.command("run", "SHOP-1", "SHOP-2", "--merge")
	reader, writer, err := os.Pipe()
	if err != nil {
		p.t.Fatal(err)
	}
	defer reader.Close()
	cmd.Stdout = writer
	cmd.Stderr = writer
	process, err := cmd.Start(context.Background())
	if err = errors.Join(err, writer.Close()); err != nil {
		p.t.Fatal(err)
	}
	output := bufio.NewScanner(reader)
	for ; lines > 0 && output.Scan(); lines-- {
		p.t.Log(output.Text())
	}
	kill := time.AfterFunc(delay, func() { _ = process.Signal(syscall.SIGKILL) })
	defer kill.Stop()
	code := run.ExitCode(process.Wait())
	if code != 0 && code != 128+int(syscall.SIGKILL) {
		rest, _ := io.ReadAll(reader)
		p.t.Fatalf("the run exited with %d:\n%s", code, rest)
	}
	return code != 0
}
