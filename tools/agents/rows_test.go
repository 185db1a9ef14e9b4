//go:build agents && linux

package agents

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/iterative-works/iw/internal/agent/profile"
	"github.com/iterative-works/iw/internal/testenv"
	"github.com/iterative-works/iw/internal/testenv/fakemodel"
	"github.com/iterative-works/iw/port"
)

// The issues: most rows use the first, whose agent is idle between them.
const (
	first  = "A-1"
	second = "B-2"
	byHand = "C-3"
)

// whatsNew heads a dialog that opencode 2 shows at its second start.
const whatsNew = "What's new in"

// rows are in the order in which they run.
var rows = []step{
	{"03 a trust dialog blocks, and is never accepted", (*world).trustDialog},
	{"08 send --wait into a question exits 3", (*world).waitIntoAQuestion},
	{"02 send --force declines", (*world).forceDeclines},
	{"05 idle after a denial or Esc", (*world).idleAfterEsc},
	{"07 HTTP 400 is a failed turn", (*world).failedTurn},
	{"09 a sub-agent works and asks", (*world).subAgent},
	{"10 a picker blocks", (*world).picker},
	{"11 a long answer is read whole", (*world).longAnswer},
	{"12 a 20 KB message is submitted", (*world).longMessage},
	{"01 each issue has its own state", (*world).twoIssues},
	{"04 each resumes its own conversation", (*world).reboot},
	{"13 clear exits 0; a resumed agent is idle", (*world).clearAndResume},
	{"06 one typed by hand is seen, and guards rm", (*world).typedByHand},
}

func TestRows(t *testing.T) {
	t.Parallel()
	for _, r := range pinned {
		for _, backend := range []string{testenv.Tmux, testenv.Herdr} {
			for setup, mark := range map[string]string{"plain": "", "installed": "+"} {
				if setup == "installed" && !slices.Contains(profile.KindsWithHooks(), r.kind) {
					continue
				}
				t.Run(r.name+"/"+backend+"/"+setup, func(t *testing.T) {
					t.Parallel()
					w := newWorld(t, r, backend)
					if setup == "installed" {
						w.iw(0, "agent", "install", r.kind)
					}
					for _, row := range rows {
						t.Run(row.name[:2], func(t *testing.T) {
							results.mark(t, row.name, r.name, backend[:1]+mark)
							if w.t.Failed() {
								t.Skip("an earlier row failed")
							}
							row.test(w.in(t))
						})
					}
				})
			}
		}
	}
}

func (w *world) trustDialog() {
	w.iw(0, "start", first, "--agent", w.kind, "--prompt", "I am "+first)
	if w.asksForTrust() {
		w.contains(w.iw(3, "wait", first), "trust dialog")
		w.expect("trust", w.agent(first).Get("question.trust"), true)
		w.contains(w.iw(1, "send", first, "hello"), "trust dialog")
		w.contains(w.iw(1, "send", first, "--force", "yes"), "trust dialog")
		w.contains(strings.ToLower(w.iw(0, "answer", first)), "trust")
		w.expect("trust", w.agent(first).Get("question.trust"), true)
		w.expect("whether a message got through", w.remembers("hello") || w.remembers("yes"), false)
	}
	w.passDialogs(first)
	w.expect("seen", w.agent(first).Get("seen"), w.screen(w.pane(first)).Watched)
	w.expect("the answer", w.iw(0, "read", first, "--answer"), fakemodel.Echo("I am "+first))
	w.expect("seen", w.agent(first).Get("seen"), true)
}

// asksForTrust is false for those that ask only about a folder with settings for them, or never.
func (w *world) asksForTrust() bool {
	return !slices.Contains([]string{"opencode", "pi", "qwen"}, w.kind)
}

// interrupt ends a turn, as a user would.
func (w *world) interrupt(pane port.PaneID) {
	switch w.kind {
	case "opencode":
		w.press(pane, port.KeyEsc, port.KeyEsc)
	case "copilot":
		w.press(pane, "ctrl+c")
	default:
		w.press(pane, port.KeyEsc)
	}
}

func (w *world) waitIntoAQuestion() {
	w.have(first)
	w.contains(w.iw(3, "send", first, fakemodel.Run, "--wait"), fakemodel.RanFile)
	w.contains(w.agent(first).Get("question.text").Str, fakemodel.RanFile)
	w.iw(0, "answer", first, w.yes())
	w.iw(0, "wait", first)
	w.expect("whether it ran", w.ran(first), true)
	_ = os.Remove(filepath.Join(w.repo+"-"+first, fakemodel.RanFile))
	// A yes is for once.
	w.iw(3, "send", first, fakemodel.Run, "--wait")
	w.iw(0, "answer", first, "no")
	w.iw(0, "wait", first)
	w.expect("whether it ran", w.ran(first), false)
	w.converse(first, "a short turn")
}

func (w *world) forceDeclines() {
	w.have(first)
	for _, text := range []string{"no", "1"} {
		w.iw(3, "send", first, fakemodel.Run, "--wait")
		w.iw(0, "send", first, "--force", text, "--wait")
		w.expect("the message", w.newest().Newest(), text)
		w.expect("whether it ran", w.ran(first), false)
	}
}

func (w *world) idleAfterEsc() {
	w.have(first)
	w.iw(3, "send", first, fakemodel.Run, "--wait")
	w.press(w.pane(first), port.KeyEsc)
	w.reaches(first, port.Idle)
	w.converse(first, "after a denial")

	w.iw(0, "send", first, fakemodel.Hold)
	w.until("the model to be asked", w.model.Holding)
	w.reaches(first, port.Working)
	w.interrupt(w.pane(first))
	w.iw(0, "wait", first)
	w.model.Release()
	w.converse(first, "after Esc")
}

func (w *world) failedTurn() {
	w.have(first)
	w.contains(w.iw(1, "send", first, fakemodel.Fail, "--wait", "--json"), "agent_turn_failed")
	w.iw(1, "wait", first)
	w.expect("the agent", w.agent(first).Get("[state,failed]").Raw, `["idle",true]`)
	w.iw(0, "send", first, "after an error", "--wait")
	w.expect("failed", w.agent(first).Get("failed"), false)
}

func (w *world) subAgent() {
	if w.kind == "pi" {
		w.t.Skip("pi has no sub-agents")
	}
	w.have(first)
	w.iw(0, "send", first, fakemodel.Delegate+" "+fakemodel.Hold+" "+fakemodel.Run)
	w.until("the sub-agent to ask the model", w.model.Holding)
	w.iw(124, "wait", first, "--timeout", "3s")
	w.expect("the state", w.agent(first).Get("state"), port.Working)
	w.model.Release()
	if w.kind == "qwen" { // whose sub-agent works in the background, and asks nothing
		w.iw(0, "wait", first)
		return
	}
	w.iw(3, "wait", first)
	w.iw(0, "answer", first, "no")
	w.iw(0, "wait", first)
	w.expect("whether it ran", w.ran(first), false)
}

func (w *world) picker() {
	w.have(first)
	w.iw(3, "send", first, "/model", "--wait")
	w.iw(1, "send", first, "hello")
	w.expect("the state", w.agent(first).Get("state"), port.Blocked)
	w.iw(0, "answer", first, "no")
	w.converse(first, "after a picker")
}

func (w *world) longAnswer() {
	w.have(first)
	w.iw(0, "send", first, fakemodel.Long, "--wait")
	w.expect("the answer", w.iw(0, "read", first, "--answer"), fakemodel.LongAnswer())
	w.sees(w.pane(first), "line 120 of the long answer") // the screen may be behind the transcript
	pane := w.iw(0, "read", first, "--lines", "200")
	for n := range 120 {
		w.contains(pane, fmt.Sprintf("line %d of the long answer", n+1))
	}
}

func (w *world) longMessage() {
	w.have(first)
	for n := range 3 {
		text := fmt.Sprintf("number %d\n%send", n, strings.Repeat("one of the many lines of a long message\n", 512))
		if w.kind == "copilot" {
			w.sendsAsFile(first, text)
		} else {
			w.converse(first, text)
		}
	}
	for _, text := range []string{"two\n\nparagraphs", `a backslash \`, "mention @nothing", strings.Repeat("a wide row ", 30) + "ž日"} {
		w.converse(first, text)
	}
}

// sendsAsFile is for copilot, which saves a very long paste and gives the model the file's name.
func (w *world) sendsAsFile(key, text string) {
	w.iw(0, "send", key, text, "--wait")
	files := regexp.MustCompile(`/[\w/.-]+/paste-\d+\.txt`).FindAllString(w.newest().Raw, -1)
	if len(files) == 0 {
		w.fail("the model was given no file")
	}
	saved, err := os.ReadFile(files[len(files)-1])
	w.expect("the error", err, nil)
	w.expect("the saved message", string(saved), text)
}

func (w *world) twoIssues() {
	w.have(first)
	w.have(second)
	w.iw(3, "send", second, fakemodel.Run, "--wait")
	w.expect("the other's state", w.agent(first).Get("state"), port.Idle)
	w.iw(1, "send", second, "no, do not run that")
	w.contains(w.iw(1, "rm", second), w.kind+" is blocked")
	w.expect("the state", w.agent(second).Get("state"), port.Blocked)
	w.iw(0, "answer", second, "no")
	w.iw(0, "wait", second)
	w.expect("whether it ran", w.ran(second), false)
}

func (w *world) reboot() {
	w.have(first)
	w.have(second)
	w.Restart()
	w.expect("how many resume", strings.Count(w.iw(0, "open", "--all"), "Resuming"), 2)
	for key, other := range map[string]string{first: second, second: first} {
		w.awaitResume(key)
		w.converse(key, "after a reboot")
		w.expect("whether it is the conversation of "+key, w.remembers("I am "+key) && !w.remembers("I am "+other), true)
	}
	w.iw(0, "close", second)
}

func (w *world) clearAndResume() {
	w.have(first)
	w.iw(0, "send", first, map[bool]string{true: "/new", false: "/clear"}[w.kind == "pi"], "--wait")
	w.converse(first, "after a clear")
	w.expect("whether it remembers", w.remembers("I am "+first), false)
	w.iw(0, "close", first)
	w.contains(w.iw(0, "open", first, "--no-focus"), "--resume")
	w.iw(0, "open", first, "--resume", "--no-focus")
	w.awaitResume(first)
	w.expect("the state", w.agent(first).Get("state"), port.Idle)
	w.converse(first, "after a close")
	w.expect("whether it is the latest conversation", w.remembers("after a clear"), true)
	w.iw(0, "close", first)
}

// daemons counts those of opencode 2. Each needs a port of its own, since the tests share one network.
var daemons atomic.Int32

// startByHand types the agent's name into the shell of a new issue.
func (w *world) startByHand(key string) {
	if w.name == "opencode2" {
		const firstPort = 20000 // below those that the system hands out
		w.Run(w.repo, filepath.Join(w.bin(), "opencode"), "service", "set", "port", fmt.Sprint(firstPort+daemons.Add(1)))
	}
	w.iw(0, "start", key, "--no-focus")
	w.sees(w.pane(key), strings.TrimSpace(testenv.Prompt))
	w.Type(string(w.pane(key)), w.kind+"\n")
	w.until("the agent to show", func() bool { return w.agent(key).Get("kind").Str == w.kind })
	w.passDialogs(key)
}

func (w *world) typedByHand() {
	keys := []string{byHand}
	if w.kind == "codex" { // whose second session works in the daemon of the first
		keys = append(keys, "D-4")
	}
	for _, key := range keys {
		w.startByHand(key)
	}
	key := keys[len(keys)-1]
	said, code := w.try("send", key, fakemodel.Run, "--wait")
	if strings.Contains(said, whatsNew) { // on a busy machine, it comes seconds after the box
		w.passDialogs(key)
		_, code = w.try("send", key, fakemodel.Run, "--wait")
	}
	w.expect("the exit status", code, 3)
	w.contains(w.iw(1, "rm", key), w.kind+" is blocked")
	if key != byHand {
		w.expect("the other's state", w.agent(byHand).Get("state"), port.Idle)
		w.expect("the other's reports", strings.Contains(w.record(byHand), "blocked"), false)
	}
	w.iw(0, "answer", key, "no")
	w.iw(0, "wait", key)

	w.iw(0, "send", key, fakemodel.Hold)
	w.until("the model to be asked", w.model.Holding)
	w.iw(0, "rm", key, "--force")
	for began := time.Now(); w.model.Waiting() > 0; time.Sleep(100 * time.Millisecond) {
		if time.Since(began) > 10*time.Second {
			w.fail("its turn has outlived its workspace")
		}
	}
}

// have starts the issue with an agent that has had one turn, unless it is there.
func (w *world) have(key string) {
	if _, code := w.try("path", key); code != 0 {
		w.iw(0, "start", key, "--agent", w.kind, "--prompt", "I am "+key)
		w.passDialogs(key)
	}
}

// passDialogs trusts the folder and the hooks, and waits for the agent.
func (w *world) passDialogs(key string) {
	w.t.Helper()
	for range 2 {
		said, code := w.try("wait", key)
		if code != 3 {
			break
		}
		if strings.Contains(said, whatsNew) {
			w.iw(0, "answer", key, "no")
			continue
		}
		w.contains(said, "trust dialog")
		if strings.Contains(said, "Hooks need review") {
			w.iw(0, "answer", key, "2")
		} else {
			w.iw(0, "answer", key, "yes")
		}
	}
	w.iw(0, "wait", key)
}

// awaitResume waits for a resumed agent. Only copilot asks about trust again, since its yes lasts for one session.
func (w *world) awaitResume(key string) {
	w.t.Helper()
	if w.kind == "copilot" {
		w.passDialogs(key)
	}
	w.iw(0, "wait", key)
}

// converse sends a message, which must reach the model whole and alone, and be answered.
func (w *world) converse(key, text string) {
	w.t.Helper()
	w.iw(0, "send", key, text, "--wait")
	w.expect("the message", w.newest().Newest(), text)
	w.expect("the answer", w.iw(0, "read", key, "--answer"), fakemodel.Echo(text))
}

func (w *world) reaches(key string, state port.AgentState) {
	w.t.Helper()
	w.until(key+" to be "+string(state), func() bool { return w.agent(key).Get("state").Str == string(state) })
}

// remembers reports whether the model's newest request has this message in its history.
func (w *world) remembers(text string) bool {
	return slices.ContainsFunc(w.newest().Messages, func(message string) bool { return strings.Contains(message, text) })
}
