package check

import (
	"fmt"
	"strings"
	"sync"
)

// A result has this many bytes of the output's start, where a compiler puts the first
// error, and of its end, where a test runner puts the summary.
const (
	headBytes = 16 << 10
	tailBytes = 48 << 10
)

// output keeps both ends of what is written to it, from any goroutine.
type output struct {
	mu         sync.Mutex
	head, tail []byte
	leftOut    int
}

func (o *output) Write(data []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	room := min(headBytes-len(o.head), len(data))
	o.head = append(o.head, data[:room]...)
	o.tail = append(o.tail, data[room:]...)
	if excess := len(o.tail) - tailBytes; excess > 0 {
		o.tail = o.tail[excess:]
		o.leftOut += excess
	}
	return len(data), nil
}

func (o *output) text() (text string, truncated bool) {
	var gap string
	if o.leftOut > 0 {
		gap = fmt.Sprintf("\n[%d bytes left out]\n", o.leftOut)
	}
	return strings.ToValidUTF8(string(o.head)+gap+string(o.tail), "?"), o.leftOut > 0
}
