package contract

import (
	"context"
	"strings"
	"testing"

	"github.com/iterative-works/iw/internal/testenv"
	"github.com/iterative-works/iw/port"
)

func (w *world) agent() *port.Agent { return w.find(w.ref).Panes[0].Agent }

func pasted(text string) string { return "\x1b[200~" + text + "\x1b[201~\r" }

func TestAgentStateAndSeq(t *testing.T) {
	each(t, func(t *testing.T, w *world) {
		w.server.Open("main", w.repo) // with focus elsewhere, herdr says done for idle
		_, pane := w.create(w.ref)
		second := w.server.Split(string(pane), w.ref.Dir)
		equal(t, "the agent", w.agent(), nil)
		seen := map[uint64]bool{}
		var last port.Agent
		for _, state := range []port.AgentState{port.Working, port.Working, port.Blocked, port.Working, port.Idle, port.Idle, port.Unknown} {
			w.ok(w.ReportAgent(t.Context(), pane, "robot", state))
			now := *w.agent()
			equal(t, "the agent", now.Kind+" "+string(now.State), "robot "+string(state))
			if state == last.State {
				equal(t, "the agent after the same report", now, last)
			} else {
				equal(t, "whether Seq is an old one", seen[now.Seq], false)
			}
			last, seen[now.Seq] = now, true
		}
		equal(t, "the agent of "+second, w.find(w.ref).Panes[1].Agent, nil)
		if w.ReportAgent(t.Context(), pane, "robot", port.Exited) == nil {
			t.Error("a backend kept the state exited")
		}

		w.ok(w.ReleaseAgent(t.Context(), pane, "another"))
		equal(t, "the agent after another's release", *w.agent(), last)
		for range 2 {
			w.ok(w.ReleaseAgent(t.Context(), pane, "robot"))
			equal(t, "the released agent", w.agent(), nil)
		}
	})
}

func TestLookingAtAnAgentIsNoChange(t *testing.T) {
	each(t, func(t *testing.T, w *world) {
		w.server.Open("main", w.repo)
		made, pane := w.create(w.ref)
		w.ok(w.ReportAgent(t.Context(), pane, "robot", port.Working))
		w.ok(w.ReportAgent(t.Context(), pane, "robot", port.Idle))
		before := *w.agent()
		w.server.Attach(made.ID)
		equal(t, "the agent", *w.agent(), before)
	})
}

func TestPromptIsOneMessage(t *testing.T) {
	t.Parallel()
	// herdr prompts the first kind itself, and has never heard of the second.
	for _, kind := range []string{"claude", "robot"} {
		t.Run(kind, func(t *testing.T) {
			each(t, func(t *testing.T, w *world) {
				_, pane := w.create(w.ref)
				got := w.record(pane, true, w.AgentEnv(kind)...)
				w.ok(w.ReportAgent(t.Context(), pane, kind, port.Idle))
				var want string
				for _, text := range []string{"two\nlines;", "--help", strings.Join(oddTexts, "\n\t")} {
					w.ok(w.Prompt(t.Context(), w.ref, pane, text, false))
					want += pasted(text)
				}
				testenv.Eventually(t, "three messages", func() bool { return strings.Count(got.all(), "\r") >= 3 })
				got.expect(want)

				// More than an argument or a request holds may come in several pastes.
				huge := strings.Repeat("<ž日>\n", 150_000) + "end"
				w.ok(w.Prompt(t.Context(), w.ref, "", huge, false))
				if joined := strings.ReplaceAll(got.until("\r"), "\x1b[201~\x1b[200~", ""); joined != pasted(huge) {
					t.Errorf("got %d bytes, want %d", len(joined), len(pasted(huge)))
				}
			})
		})
	}
}

func TestPromptRefusesABlockedAgent(t *testing.T) {
	each(t, func(t *testing.T, w *world) {
		_, pane := w.create(w.ref)
		got := w.record(pane, true, w.AgentEnv("claude")...)
		w.ok(w.ReportAgent(t.Context(), pane, "claude", port.Blocked))
		w.fails(w.Prompt(t.Context(), w.ref, pane, "refused", false), port.ErrBlocked)
		w.fails(w.Prompt(t.Context(), w.ref, pane, "-refused", false), port.ErrBlocked)
		w.ok(w.Prompt(t.Context(), w.ref, pane, "forced\nthrough", true))
		got.expect(pasted("forced\nthrough"))
	})
}

// The adapters' own tests show that a change signals without the slow tick.
func TestWatchOutlastsARestartAndEnds(t *testing.T) {
	each(t, func(t *testing.T, w *world) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		signals := w.Watch(ctx)
		w.server.Restart()
		for len(signals) > 0 {
			<-signals
		}
		_, pane := w.create(w.ref)
		w.ok(w.ReportAgent(ctx, pane, "robot", port.Blocked))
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
	})
}
