package main

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/iterative-works/iw/internal/event"
	"github.com/iterative-works/iw/internal/history"
	"github.com/iterative-works/iw/internal/op/optest"
	core "github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/testenv"
	"github.com/iterative-works/iw/internal/work/check"
	"github.com/iterative-works/iw/internal/work/merge"
	"github.com/iterative-works/iw/internal/work/remove"
	"github.com/iterative-works/iw/internal/work/start"
	"github.com/iterative-works/iw/internal/work/talk"
	"github.com/iterative-works/iw/port"
)

// An operation starts its own executable for a hidden command. In this test that is the test binary.
func init() {
	if len(os.Args) > 1 && strings.HasPrefix(os.Args[1], "__") {
		main()
	}
}

// No command line and no console take part: this is how a program would build on the operations.
func TestOperationsAloneTakeAnIssueFromStartToMerge(t *testing.T) {
	server := newRunProject(t, testenv.Tmux, "")
	for _, entry := range server.Env {
		name, value, _ := strings.Cut(entry, "=")
		t.Setenv(name, value)
	}
	ctx := t.Context()
	must := func(_ any, err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	p, err := core.Load(ctx, server.dir, func(string) (port.Backend, core.Backends, error) {
		return adapterFor(server.Server).(port.Backend), core.Backends{}, nil
	})
	must(p, err)
	var user optest.User
	caller := user.Caller()

	opts := start.Options{Agent: "robot", NoFocus: true}
	toStart, err := start.Resolve(ctx, p, caller, "IW-1", opts)
	must(toStart, err)
	must(start.Start(ctx, p, caller, toStart, opts))
	issue, err := p.Find(ctx, "IW-1")
	must(issue, err)
	sent, err := talk.Send(ctx, p, caller, issue, talk.SendRequest{Text: "Do it"})
	must(sent, err)
	must(talk.Wait(ctx, p, caller, issue, sent.Turn()))
	checked, err := check.Check(ctx, p, caller, issue)
	must(checked, err)
	must(merge.Merge(ctx, p, caller, remove.TargetOf(issue), merge.Request{Options: merge.Options{Checked: checked.Commit}, Method: core.ByMerge}))

	commit := server.git("rev-parse", "main")
	want := []event.Event{
		event.Started{Key: "IW-1", Branch: "IW-1", Base: "main", Dir: server.worktree("IW-1")},
		event.Prompted{Key: "IW-1", Agent: "claude", Text: "Do it"},
		event.TurnEnded{Key: "IW-1", Agent: "claude"},
		event.Checked{Key: "IW-1", Commit: commit, Passed: true},
		event.Merged{Key: "IW-1", Branch: "IW-1", Base: "main", Commit: commit},
		event.Removed{Key: "IW-1", Branch: "IW-1", BranchDeleted: true},
	}
	facts := slices.DeleteFunc(optest.Events[event.Event](&user), func(e event.Event) bool { return history.Describe(e).Key == "" })
	if !slices.Equal(facts, want) || server.git("show", "main:IW-1") != "turn 1" {
		t.Errorf("the events were\n%+v, want\n%+v", facts, want)
	}
}
