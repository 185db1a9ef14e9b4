package transcript

import (
	"bufio"
	"bytes"
	"io"

	"github.com/tidwall/gjson"
)

// UsageRules say which lines count tokens. The paths are as for Rules.
type UsageRules struct {
	// Marker is text that each such line has, so that the others need not be parsed.
	Marker string
	// Input and Output each give a number, or a list of numbers to add up.
	Input, Output []string
	// Of names what the line counts. It replaces the line before it, if that has the same name.
	Of []string
}

// Tokens are what a model has read, from its cache or not, and written, its reasoning included.
type Tokens struct {
	Input  int64 `json:"input"`
	Output int64 `json:"output"`
}

// Plus is the sum.
func (t Tokens) Plus(other Tokens) Tokens {
	return Tokens{Input: t.Input + other.Input, Output: t.Output + other.Output}
}

// Tally is how far the count of one transcript has come. The zero value is its start.
type Tally struct {
	Offset int64 `json:"offset"`
	// Last is the count that a later line of the name LastOf would replace. Settled is all before it.
	Settled Tokens `json:"settled"`
	Last    Tokens `json:"last"`
	LastOf  string `json:"lastOf,omitempty"`
}

// Tokens is the total so far.
func (t Tally) Tokens() Tokens { return t.Settled.Plus(t.Last) }

// Count brings an earlier tally of a transcript up to date, and reads only what is new.
func (r Rules) Count(path string, tally Tally) Tally {
	if len(r.Usage.Input) == 0 {
		return tally
	}
	file, err := open(path)
	if err != nil {
		return tally
	}
	defer file.Close()
	size, _ := file.Seek(0, io.SeekEnd)
	if size < tally.Offset { // it has been written anew
		tally = Tally{}
	}
	lines := bufio.NewReaderSize(io.NewSectionReader(file, tally.Offset, size-tally.Offset), 64<<10)
	for {
		text, err := lines.ReadBytes('\n')
		if err != nil {
			return tally // the rest of the line is still to come
		}
		tally.Offset += int64(len(text))
		if bytes.Contains(text, []byte(r.Usage.Marker)) {
			tally.add(r.Usage, newLine(text))
		}
	}
}

func (t *Tally) add(rules UsageRules, entry line) {
	tokens := Tokens{Input: sum(entry.get(rules.Input)), Output: sum(entry.get(rules.Output))}
	if tokens == (Tokens{}) {
		return
	}
	of := entry.get(rules.Of).Str
	if of == "" || of != t.LastOf {
		t.Settled = t.Tokens()
	}
	t.Last = tokens
	t.LastOf = of
}

func sum(numbers gjson.Result) (total int64) {
	for _, number := range numbers.Array() {
		total += number.Int()
	}
	return total
}
