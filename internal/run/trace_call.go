package run

import (
	"context"
	"fmt"
	"io"
	"time"
)

// Trace adds a line to the trace for something that is not a program, such as a request.
func Trace(ctx context.Context, what string, took time.Duration) {
	if w, ok := ctx.Value(traceKey{}).(io.Writer); ok {
		fmt.Fprintf(w, "+ %s  (%.1f ms)\n", what, took.Seconds()*1000)
	}
}
