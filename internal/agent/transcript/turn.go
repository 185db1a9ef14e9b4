package transcript

import (
	"bytes"
	"cmp"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// Turn is the latest one of a conversation.
type Turn struct {
	// Began is zero if there has been none.
	Began        time.Time
	Over, Failed bool
	// Stopped is set if the user has ended it before the agent did.
	Stopped bool
	// Final is set if the turn is over whatever the screen still shows, and no question is to follow it.
	Final bool
	// Answer is the last thing said in it.
	Answer string
	// Question is what the agent asks now, or empty. Only some kinds record that.
	Question string
	Delay    Delay
}

// Delay is what keeps an agent from going on. It is zero if nothing does.
type Delay struct {
	Reason Reason
	// Until is zero if the agent does not say.
	Until time.Time
}

// Reason is the cause of a Delay.
type Reason string

// A turn goes on after a retry, and has failed at a usage limit.
const (
	Retry      Reason = "retry"
	UsageLimit Reason = "usage_limit"
)

// LastTurn reads a transcript from its end, as far back as the turn goes. One that
// cannot be read has no turn.
func (r Rules) LastTurn(path string) Turn {
	file, err := open(path)
	if err != nil {
		return Turn{}
	}
	defer file.Close()
	size, err := file.Seek(0, io.SeekEnd)
	for length := int64(64 << 10); err == nil; length *= 8 {
		tail := make([]byte, min(length, size))
		_, err = file.ReadAt(tail, size-int64(len(tail)))
		if began, lines, whole := r.lastTurnIn(tail); whole || length >= size {
			return r.replay(began, lines)
		}
	}
	return Turn{}
}

// lastTurnIn gives the lines of the last turn, oldest first. An agent may write a quick
// answer before the message that it answers, so the timestamps say where a turn begins.
// The turn is whole once the tail reaches back to a line that is older than it.
func (r Rules) lastTurnIn(tail []byte) (began time.Time, lines []line, whole bool) {
	for _, text := range slices.Backward(bytes.Split(tail, []byte("\n"))) {
		// The tail may begin inside a line, and the agent may be writing the last.
		if !gjson.ValidBytes(text) {
			continue
		}
		entry := newLine(text)
		if entry.matches(r.Aside) {
			continue
		}
		if began.IsZero() {
			if entry.matches(r.Begins) {
				began = entry.written()
			} else {
				lines = append(lines, entry)
			}
			continue
		}
		written := entry.written()
		if written.After(began) {
			lines = append(lines, entry)
			continue
		}
		whole = whole || !written.IsZero()
		if entry.matches(r.Begins) {
			break
		}
	}
	slices.Reverse(lines)
	return began, lines, whole
}

// replay follows a turn through its lines.
func (r Rules) replay(began time.Time, lines []line) Turn {
	turn := Turn{Began: began}
	var plan string
	var until time.Time
	// An error also counts as the turn being over, but the agent may recover from it. Only an end line is final.
	hasEndLine := false
	for _, entry := range lines {
		answer := entry.get(r.Answer).Str
		turn.Answer = cmp.Or(answer, turn.Answer)
		plan = cmp.Or(entry.get(r.Plan).Str, plan)
		until = cmp.Or(unixTime(entry.get(r.Until)), until)
		if entry.matches(r.Answered) {
			turn.Question = ""
		}
		turn.Question = cmp.Or(entry.get(r.Asks).String(), turn.Question)

		switch {
		case entry.matches(r.Retries):
			turn.stands(false, false, Delay{Retry, until})
		case entry.matches(r.Continues):
			turn.stands(false, false, Delay{})
		case entry.matches(r.Limited):
			turn.stands(true, true, Delay{UsageLimit, until})
		case entry.matches(r.Failed):
			turn.stands(true, true, Delay{})
		case answer != "": // an agent that recovers from an error goes on to say something
			turn.stands(entry.matches(r.Ends), false, Delay{})
		case entry.matches(r.Ends) && !turn.Failed:
			turn.stands(true, false, Delay{})
		}
		hasEndLine = turn.Over && (hasEndLine || entry.matches(r.Ends))
		goesOn := answer != "" || entry.matches(r.Continues)
		turn.Stopped = entry.matches(r.Stopped) || (turn.Stopped && !goesOn)
	}
	turn.Final = hasEndLine && r.EndIsFinal && plan == "" // the agent goes on to ask whether to carry a plan out
	if plan != "" {
		turn.Answer = strings.TrimSpace(strings.TrimSpace(turn.Answer) + "\n\n" + plan)
	}
	return turn
}

func (t *Turn) stands(over, failed bool, delay Delay) {
	t.Over = over
	t.Failed = failed
	t.Delay = delay
	if over {
		t.Question = ""
	}
}
