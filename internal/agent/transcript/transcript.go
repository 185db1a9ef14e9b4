// Package transcript reads the files in which agents keep their conversations, one
// JSON object a line. They tell what a screen cannot: which conversation it is, a
// turn too short to be seen, a sub-agent at work, and an answer in full.
package transcript

import (
	"bytes"
	"io"
	"os"
	"slices"
	"time"

	"github.com/tidwall/gjson"
)

// Rules say where a kind's transcripts are, and how to read them. All but Files
// are GJSON paths, each applied to an array that holds one line. The first that
// gives a value counts.
type Rules struct {
	// Files are globs, with ${NAME:-DEFAULT}, ~ and $state, the worktree's folder of state.
	Files []string
	// Folder is the working folder or its SHA-256, and Session the conversation's id.
	// Both are in one of the first lines.
	Folder, Session []string
	// Child matches that line for a sub-agent's transcript.
	Child []string
	// Begins matches the line that begins a turn, Ends one that may end it, and Failed
	// one that ends it in an error. The first needs a timestamp.
	Begins, Ends, Failed []string
	// Answer is text that the agent said to the user.
	Answer []string
}

// Turn is the latest one of a conversation.
type Turn struct {
	// Began is zero if there has been none.
	Began        time.Time
	Over, Failed bool
	// Answer is the last thing said in it.
	Answer string
}

// LastTurn reads a transcript from its end, as far back as the turn goes. One that
// cannot be read has no turn.
func (r Rules) LastTurn(path string) Turn {
	file, err := os.Open(path)
	if err != nil {
		return Turn{}
	}
	defer file.Close()
	size, err := file.Seek(0, io.SeekEnd)
	for length := int64(64 << 10); err == nil; length *= 8 {
		tail := make([]byte, min(length, size))
		_, err = file.ReadAt(tail, size-int64(len(tail)))
		if turn := r.lastTurnIn(tail); !turn.Began.IsZero() || length >= size {
			return turn
		}
	}
	return Turn{}
}

func (r Rules) lastTurnIn(lines []byte) Turn {
	var turn Turn
	for _, text := range slices.Backward(bytes.Split(lines, []byte("\n"))) {
		// The tail may begin inside a line, and the agent may be writing the last.
		if !gjson.ValidBytes(text) {
			continue
		}
		entry := newLine(text)
		if entry.get(r.Begins).Exists() {
			turn.Began = entry.get([]string{"0.timestamp"}).Time()
			break
		}
		// An agent that recovers from an error goes on to say something.
		if turn.Answer == "" {
			turn.Failed = turn.Failed || entry.get(r.Failed).Exists()
			turn.Answer = entry.get(r.Answer).Str
		}
		turn.Over = turn.Over || turn.Failed || entry.get(r.Ends).Exists()
	}
	return turn
}

// line is an array of one object, since GJSON's queries work on arrays.
type line string

func newLine(text []byte) line { return line("[" + string(text) + "]") }

func (l line) get(paths []string) gjson.Result {
	for _, path := range paths {
		if value := gjson.Get(string(l), path); value.String() != "" {
			return value
		}
	}
	return gjson.Result{}
}
