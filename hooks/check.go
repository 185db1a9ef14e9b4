package hooks

import (
	"context"
	"io"
	"os"

	"github.com/iterative-works/iw/port"
)

// Check runs one command as Cleanup does, and gives record a copy of all that it prints.
func Check(ctx context.Context, dir, command string, env []string, streams port.Terminal, record io.Writer) error {
	cmd := attended(ctx, dir, command, env, streams)
	cmd.Session = streams.In == nil // no Ctrl-C reaches its children then, so a cancellation has to
	cmd.Stdout = recorded{streams.Out, record}
	cmd.Stderr = recorded{streams.Err, record}
	return cmd.Run(ctx)
}

// recorded writes to a stream and to a record. The record is written even if the stream is closed or nil.
type recorded struct {
	stream *os.File
	record io.Writer
}

func (r recorded) Write(data []byte) (int, error) {
	_, _ = r.stream.Write(data)
	return r.record.Write(data)
}
