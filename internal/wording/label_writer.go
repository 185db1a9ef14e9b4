package wording

import (
	"bytes"
	"io"
)

// labelWriter starts each line with a label. It writes whole lines, so that two
// streams that share a terminal do not run into each other.
type labelWriter struct {
	to    io.Writer
	label string
	// line is what has come since the last newline.
	line []byte
}

func (w *labelWriter) Write(data []byte) (int, error) {
	const longestLine = 1 << 20
	for piece := range bytes.Lines(data) {
		w.line = append(w.line, piece...)
		if bytes.HasSuffix(piece, []byte("\n")) || len(w.line) > longestLine {
			w.endLine()
		}
	}
	return len(data), nil
}

func (w *labelWriter) endLine() {
	if len(w.line) > 0 {
		_, _ = io.WriteString(w.to, w.label+string(bytes.TrimSuffix(w.line, []byte("\n")))+"\n")
		w.line = w.line[:0]
	}
}
