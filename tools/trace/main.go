// Trace records what iw observes of the agent in a worktree's tmux session, a JSON object a
// line, until it is interrupted. The tests of package agent replay such traces.
//
//	go run ./tools/trace WORKTREE >internal/agent/testdata/traces/NAME.jsonl
package main

import (
	"context"
	"encoding/json"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"reflect"
	"syscall"
	"time"

	"github.com/iterative-works/iw/adapters/tmux"
	"github.com/iterative-works/iw/internal/agent"
	"github.com/iterative-works/iw/internal/agent/screen"
	"github.com/iterative-works/iw/internal/agent/transcript"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/port"
)

// line has one of Launched, Sent and Observation.
type line struct {
	At          time.Time
	Launched    bool               `json:",omitempty"`
	Sent        *agent.Sent        `json:",omitempty"`
	Observation *agent.Observation `json:",omitempty"`
}

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: trace WORKTREE")
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	observer := &agent.Observer{Backend: tmux.NewWithEnv(os.Environ())}
	out := json.NewEncoder(os.Stdout)
	write := func(l line) {
		if err := out.Encode(l); err != nil {
			log.Fatal(err)
		}
	}
	var before agent.Run
	var last agent.Observation
	for run.Pause(ctx, 50*time.Millisecond) == nil {
		dir := agent.StateDir(git.At(os.Args[1]).StateDir())
		record, _ := dir.Read()
		if len(record.Runs) == 0 {
			continue
		}
		now := record.Runs[0]
		if now.Owner != before.Owner {
			write(line{At: now.Started, Launched: true})
		}
		if now.Turn.Sent.After(before.Turn.Sent) {
			write(line{At: now.Turn.Sent, Sent: &agent.Sent{Command: now.Turn.Message == agent.Fingerprint("/model")}})
		}
		before = now
		subject := agent.Subject{StateDir: dir, Dir: os.Args[1], Panes: []port.Pane{{ID: now.Pane}}}
		seen, found := observer.Look(ctx, subject)[dir][now.Pane]
		if evidence := evidenceIn(seen); found && !reflect.DeepEqual(evidence, last) {
			write(line{At: seen.Taken, Observation: &evidence})
			last = evidence
		}
	}
}

// evidenceIn leaves out what does not bear on the state, such as texts and paths.
func evidenceIn(o agent.Observation) agent.Observation {
	o.Screen.Input = ""
	o.Screen.LastRow = ""
	if q := o.Screen.Question; q != nil {
		o.Screen.Question = &screen.Question{Trust: q.Trust}
	}
	conversation := agent.Conversation{Turn: o.Conversation.Turn, SubAgents: o.Conversation.SubAgents}
	if o.Conversation.Path != "" {
		conversation.File = transcript.File{Path: filepath.Ext(o.Conversation.Path), Modified: o.Conversation.Modified}
	}
	return agent.Observation{
		FullScreen: o.FullScreen, HasRules: o.HasRules, ExpectsTranscript: o.ExpectsTranscript, Screen: o.Screen, Conversation: conversation,
		Status: transcript.Status{State: o.Status.State, Jobs: o.Status.Jobs, Changed: o.Status.Changed},
	}
}
