package agent

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/iterative-works/iw/port"
)

// traceLine is a line that tools/trace has written.
type traceLine struct {
	At          time.Time
	Launched    bool
	Sent        *Sent
	Observation *Observation
}

// The traces are of the real agents and a scripted model, through the messages that are listed here.
func TestWaitsOnRecordedTraces(t *testing.T) {
	want := []string{
		"blocked, reached: You said: hi",      // a launch prompt behind a trust dialog
		"blocked, reached: ",                  // a command that is refused
		"blocked, reached: The tool is done.", // one that is allowed
		"failed",
		"reached: ",                  // Esc during a turn
		"reached: The tool is done.", // a sub-agent that outlasts its turn
		"interrupted",                // a kill of the tmux server, and a resume
		"reached: You said: again",
	}
	for _, kind := range []string{"claude", "codex"} {
		// Whichever moments iw happens to look at, the outcome is the same.
		for _, interval := range []time.Duration{10 * time.Millisecond, 100 * time.Millisecond, 130 * time.Millisecond} {
			if got := replayTrace(readTrace(t, kind), interval); !slices.Equal(got, want) {
				t.Errorf("%s, every %s:\n%s", kind, interval, strings.Join(got, "\n"))
			}
		}
	}
}

func readTrace(t *testing.T, kind string) (lines []traceLine) {
	text, err := os.ReadFile("testdata/traces/" + kind + ".jsonl")
	if err != nil {
		t.Fatal(err)
	}
	for row := range strings.Lines(string(text)) {
		var line traceLine
		if err := json.Unmarshal([]byte(row), &line); err != nil {
			t.Fatal(err)
		}
		lines = append(lines, line)
	}
	return lines
}

// replayTrace gives, for each message, every verdict with which a wait would have ended before the next.
func replayTrace(lines []traceLine, interval time.Duration) (outcomes []string) {
	s := &story{}
	var verdicts [][]string
	last := Pending
	end := lines[len(lines)-1].At.Add(settleTime)
	for now := lines[0].At; now.Before(end); now = now.Add(interval) {
		for ; len(lines) > 0 && !lines[0].At.After(now); lines = lines[1:] {
			s.now = lines[0].At
			switch line := lines[0]; {
			case line.Launched:
				s.launch(len(lines))
				s.seen = Observation{}
			case line.Sent != nil:
				s.run().apply(*line.Sent, line.At)
				verdicts = append(verdicts, nil)
				last = Pending
			default:
				s.seen = *line.Observation
			}
		}
		s.now = now
		s.look()
		verdict := s.view.Judge(nil, now, time.Minute)
		if verdict != last && verdict != Pending {
			words := string(verdict)
			if verdict == Reached {
				words += ": " + s.seen.Conversation.Turn.Answer
			}
			verdicts[len(verdicts)-1] = append(verdicts[len(verdicts)-1], words)
		}
		// The same verdict counts twice if the agent has worked in between.
		if verdict != Pending || s.view.State == port.Working {
			last = verdict
		}
	}
	for _, ofMessage := range verdicts {
		outcomes = append(outcomes, strings.Join(ofMessage, ", "))
	}
	return outcomes
}
