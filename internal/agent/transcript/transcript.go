// Package transcript reads the files in which agents keep their conversations, one
// JSON object a line, and those in which they keep their status. They tell what a screen
// cannot: which conversation it is, whether its turn is over, and an answer in full.
package transcript

import (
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
	// Aside matches a line that is no part of the conversation's own turns, such as a sub-agent's.
	Aside []string

	// Begins matches the line that begins a turn, which needs a timestamp. After that,
	// the last line to match one of Continues, Failed and Ends says how the turn stands.
	Begins, Continues, Failed, Ends []string
	// Stopped matches a line which says that the user has stopped the turn, with Esc or a refusal.
	Stopped []string
	// EndIsFinal is set if no turn goes on after a line that has ended it. Other kinds
	// write what looks like an end before a call of a tool, or a retry.
	EndIsFinal bool
	// Answer is text that the agent said to the user. Plan is a plan that goes with it.
	Answer, Plan []string
	// Asks is the text of a question, which is open until a line matches Answered.
	Asks, Answered []string
	// Retries matches a line after which the agent waits to ask its model again, and
	// Limited one that fails for a usage limit. Until is the end of either wait, in Unix
	// seconds or milliseconds.
	Retries, Limited, Until []string

	Usage  UsageRules
	Status StatusRules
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

func (l line) matches(paths []string) bool { return l.get(paths).Exists() }

// written is zero for a line without a timestamp.
func (l line) written() time.Time { return gjson.Get(string(l), "0.timestamp").Time() }

// unixTime takes seconds or milliseconds, and gives the zero time for no value.
func unixTime(value gjson.Result) time.Time {
	const firstMillisecond = 1e11 // as seconds, that is the year 5138
	switch number := value.Int(); {
	case number <= 0:
		return time.Time{}
	case number < firstMillisecond:
		return time.Unix(number, 0)
	default:
		return time.UnixMilli(number)
	}
}
