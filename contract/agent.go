package contract

import (
	"context"
	"strings"
	"testing"

	"github.com/iterative-works/iw/internal/testenv"
	"github.com/iterative-works/iw/port"
)

func (w *world) agent() *port.Agent { return w.find(w.ref).Panes[0].Agent }

// occupy runs a program in the pane, since a backend may drop an agent that is reported for an idle shell.
func (w *world) occupy(pane port.PaneID) { w.record(pane, false) }

func pasted(text string) string { return "\x1b[200~" + text + "\x1b[201~\r" }

func agentStateAndSeq(t *testing.T, w *world) {
	agents := need[port.Agents](w)
	w.server.Open("main", w.repo) // with focus elsewhere, herdr says done for idle
	_, pane := w.create(w.ref)
	second := w.server.Split(string(pane), w.ref.Dir)
	w.occupy(pane)
	equal(t, "the agent", w.agent(), nil)
	seen := map[uint64]bool{}
	var last port.Agent
	for _, state := range []port.AgentState{port.Working, port.Working, port.Blocked, port.Working, port.Idle, port.Idle, port.Unknown} {
		w.ok(agents.ReportAgent(t.Context(), pane, "robot", state))
		now := *w.agent()
		equal(t, "the agent", now.Kind+" "+string(now.State), "robot "+string(state))
		if state == last.State {
			equal(t, "the agent after the same report", now, last)
		} else {
			equal(t, "whether Seq is an old one", seen[now.Seq], false)
		}
		last = now
		seen[now.Seq] = true
	}
	equal(t, "the agent of "+second, w.find(w.ref).Panes[1].Agent, nil)
	if agents.ReportAgent(t.Context(), pane, "robot", port.Exited) == nil {
		t.Error("a backend kept the state exited")
	}

	w.ok(agents.ReleaseAgent(t.Context(), pane, "another"))
	equal(t, "the agent after another's release", *w.agent(), last)
	for range 2 {
		w.ok(agents.ReleaseAgent(t.Context(), pane, "robot"))
		equal(t, "the released agent", w.agent(), nil)
	}
}

func lookingAtAnAgentIsNoChange(t *testing.T, w *world) {
	agents := need[port.Agents](w)
	w.server.Open("main", w.repo)
	made, pane := w.create(w.ref)
	w.occupy(pane)
	w.ok(agents.ReportAgent(t.Context(), pane, "robot", port.Working))
	w.ok(agents.ReportAgent(t.Context(), pane, "robot", port.Idle))
	before := *w.agent()
	w.server.Show(made.ID)
	equal(t, "the agent", *w.agent(), before)
}

func promptIsOneMessage(kind string) func(*testing.T, *world) {
	return func(t *testing.T, w *world) {
		agents := need[port.Agents](w)
		_, pane := w.create(w.ref)
		got := w.record(pane, true, agents.AgentEnv(kind)...)
		w.ok(agents.ReportAgent(t.Context(), pane, kind, port.Idle))
		var want string
		for _, text := range []string{"two\nlines;", "--help", strings.Join(oddTexts, "\n\t")} {
			w.ok(agents.Prompt(t.Context(), w.ref, pane, text, false))
			want += pasted(text)
		}
		testenv.Eventually(t, "three messages", func() bool { return strings.Count(got.all(), "\r") >= 3 })
		got.expect(want)

		// More than an argument or a request holds may come in several pastes.
		huge := strings.Repeat("<ž日>\n", 150_000) + "end"
		w.ok(agents.Prompt(t.Context(), w.ref, "", huge, false))
		if joined := strings.ReplaceAll(got.until("\r"), "\x1b[201~\x1b[200~", ""); joined != pasted(huge) {
			t.Errorf("got %d bytes, want %d", len(joined), len(pasted(huge)))
		}
	}
}

func promptRefusesABlockedAgent(t *testing.T, w *world) {
	agents := need[port.Agents](w)
	_, pane := w.create(w.ref)
	got := w.record(pane, true, agents.AgentEnv("claude")...)
	w.ok(agents.ReportAgent(t.Context(), pane, "claude", port.Blocked))
	w.fails(agents.Prompt(t.Context(), w.ref, pane, "refused", false), port.ErrBlocked)
	w.fails(agents.Prompt(t.Context(), w.ref, pane, "-refused", false), port.ErrBlocked)
	w.ok(agents.Prompt(t.Context(), w.ref, pane, "forced\nthrough", true))
	got.expect(pasted("forced\nthrough"))
}

// The adapters' own tests show that a change signals without the slow tick.
func watchOutlastsARestartAndEnds(t *testing.T, w *world) {
	watcher := need[port.Watcher](w)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	signals := watcher.Watch(ctx)
	w.server.Restart()
	for len(signals) > 0 {
		<-signals
	}
	_, pane := w.create(w.ref)
	if agents, ok := optional[port.Agents](w); ok {
		w.ok(agents.ReportAgent(ctx, pane, "robot", port.Blocked))
	}
	testenv.Eventually(t, "a signal", func() bool { return len(signals) > 0 })
	cancel()
	testenv.Eventually(t, "the channel to close", func() bool {
		select {
		case _, open := <-signals:
			return !open
		default:
			return false
		}
	})
}
