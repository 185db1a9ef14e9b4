//go:build agents && linux

package agents

import (
	"slices"
	"testing"

	"github.com/iterative-works/iw/internal/testenv/fakemodel"
	"github.com/iterative-works/iw/port"
)

// basics are the ten checks that every release must pass. Each goes on where the last has ended.
var basics = []step{
	{"launch and wait", func(w *world) {
		w.openAttached(first)
		w.iw(0, "open", first, "--agent", w.kind, "--prompt", "I am "+first)
		w.passDialogs(first)
		w.expect("how often the prompt arrived", w.arrivals("I am "+first), 1)
	}},
	{"idle", func(w *world) {
		w.expect("the state", w.agent(first).Get("state"), port.Idle)
	}},
	{"read --answer", func(w *world) {
		w.expect("the answer", w.iw(0, "read", first, "--answer"), fakemodel.Echo("I am "+first))
		w.until("the tokens", func() bool { return w.agent(first).Get("tokens.input").Int() > 0 })
		w.expect("the tokens", w.agent(first).Get("tokens.[input,output]").Value(), []int{fakemodel.InputTokens, fakemodel.OutputTokens})
	}},
	{"a two-line send", func(w *world) {
		text := "two lines\n" + fakemodel.Stall
		w.iw(0, "send", first, text)
		w.until("the model to be asked", w.model.Holding)
		w.expect("the message", w.newest().Newest(), text)
	}},
	{"working", func(w *world) {
		w.iw(124, "wait", first, "--timeout", "3s")
		w.expect("the state", w.agent(first).Get("state"), port.Working)
	}},
	{"wait ends with the turn", func(w *world) {
		w.model.Release()
		w.iw(0, "wait", first)
		w.contains(w.iw(0, "read", first, "--answer"), "of an answer")
	}},
	{"blocked, with the command", func(w *world) {
		w.iw(3, "send", first, fakemodel.Run, "--wait")
		w.until("the command to show", func() bool { return w.asks(first, fakemodel.RanFile) })
	}},
	{"answer no", func(w *world) {
		w.iw(0, "answer", first, "no")
		w.iw(0, "wait", first)
		w.expect("whether it ran", w.ran(first), false)
	}},
	{"send --force declines", func(w *world) {
		w.iw(3, "send", first, fakemodel.Run, "--wait")
		w.iw(0, "send", first, "--force", "do not", "--wait")
		w.expect("the message", w.newest().Newest(), "do not")
		w.expect("whether it ran", w.ran(first), false)
	}},
	{"answer yes", func(w *world) {
		w.iw(3, "send", first, fakemodel.Run, "--wait")
		w.iw(0, "answer", first, w.yes())
		w.iw(0, "wait", first)
		w.expect("whether it ran", w.ran(first), true)
	}},
}

func TestBasics(t *testing.T) {
	t.Parallel()
	eachWorld(t, slices.Concat(pinned, older), func(w *world) { w.follow("the ten basic checks", basics) })
}
