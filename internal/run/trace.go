package run

import (
	"context"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"
)

type traceKey struct{}

// WithTrace makes every Cmd that runs under the context write one line to w.
func WithTrace(ctx context.Context, w io.Writer) context.Context {
	return context.WithValue(ctx, traceKey{}, w)
}

func trace(ctx context.Context, c Cmd, took time.Duration, err error) {
	w, ok := ctx.Value(traceKey{}).(io.Writer)
	if !ok {
		return
	}
	const longest = 200
	words := []string{c.Name}
	for _, arg := range c.Args {
		if len(arg) > longest {
			arg = arg[:longest] + "..."
		}
		if !Plain(arg) {
			arg = strconv.Quote(arg)
		}
		words = append(words, arg)
	}
	outcome := ""
	if err != nil {
		outcome = ", " + err.Error()
	}
	fmt.Fprintf(w, "+ %s  (%.1f ms%s)\n", strings.Join(words, " "), took.Seconds()*1000, outcome)
}

// Trace adds a line to the trace for something that is not a program, such as a request.
func Trace(ctx context.Context, what string, took time.Duration) {
	if w, ok := ctx.Value(traceKey{}).(io.Writer); ok {
		fmt.Fprintf(w, "+ %s  (%.1f ms)\n", what, took.Seconds()*1000)
	}
}
