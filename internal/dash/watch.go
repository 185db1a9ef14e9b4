package dash

import (
	"context"
	"slices"
	"time"

	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/port"
)

// watch follows the servers that the overview's issues are on, and no others.
type watch struct {
	servers []port.Server
	signals <-chan struct{}
	// tick stands in when there is no server to follow, or one cannot be watched.
	tick <-chan time.Time
	stop context.CancelFunc
}

// follow starts anew if the servers have changed, and reports whether they have.
func (w *watch) follow(ctx context.Context, backends []port.Backend) (changed bool) {
	var servers []port.Server
	for _, backend := range backends {
		servers = append(servers, port.ServerOf(backend))
	}
	if w.stop != nil {
		if slices.Equal(servers, w.servers) {
			return false
		}
		w.stop()
	}
	ctx, stop := context.WithCancel(ctx)
	signals, err := project.Watch(ctx, backends...)
	*w = watch{servers: servers, signals: signals, stop: stop}
	if err != nil || len(backends) == 0 {
		w.tick = time.Tick(time.Second)
	}
	return true
}
