// Trace records what iw observes of the agent in a worktree's tmux session, a JSON object a
// line, until it is interrupted. The tests of package agent replay such traces. It takes
// every message for a plain one, so send no slash command meanwhile.
//
//	go run ./tools/trace WORKTREE >internal/agent/testdata/traces/NAME.jsonl
package main

import (
	"context"
	"encoding/json"
	"errors"
	"log"
	"maps"
	"os"
	"os/signal"
	"path/filepath"
	"reflect"
	"slices"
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
		var fields map[string]any
		text, err := json.Marshal(l)
		if err := errors.Join(err, json.Unmarshal(text, &fields), out.Encode(withoutZeros(fields))); err != nil {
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
			write(line{At: now.Turn.Sent, Sent: &agent.Sent{}})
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

// withoutZeros keeps a trace short. An empty Sent or Question says something, and stays.
func withoutZeros(fields map[string]any) map[string]any {
	zeros := []any{nil, false, "", 0.0, time.Time{}.Format(time.RFC3339)}
	maps.DeleteFunc(fields, func(name string, value any) bool {
		if inner, isObject := value.(map[string]any); isObject {
			return len(withoutZeros(inner)) == 0 && name != "Sent" && name != "Question"
		}
		return slices.Contains(zeros, value)
	})
	return fields
}

// evidenceIn leaves out what does not bear on the state, such as the screen's text and paths.
func evidenceIn(o agent.Observation) agent.Observation {
	o.Screen.Input = ""
	o.Screen.LastRow = ""
	if q := o.Screen.Question; q != nil {
		o.Screen.Question = &screen.Question{Trust: q.Trust, FromTitle: q.FromTitle}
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
