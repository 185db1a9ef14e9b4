package run

import (
	"context"
	"time"
)

// Pause waits for d, or returns the error of a context that ends first.
func Pause(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}
