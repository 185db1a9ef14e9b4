package bridge

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net"
	"sync"
	"time"

	"github.com/iterative-works/iw/port"
)

// Limits on the memory and time that the far side can take up.
const (
	maxMessage     = 64 << 10
	maxConnections = 64
	idleLimit      = 3 * time.Second
	// sinkLimit is how long the backend gets for one report.
	sinkLimit = 15 * time.Second
)

// relay answers one request on each connection, as herdr does.
type relay struct {
	pane port.PaneID
	sink Sink
	idle time.Duration

	cancel  context.CancelFunc
	running sync.WaitGroup

	// mu lets one report through at a time, and guards last.
	mu   sync.Mutex
	last params
}

func newRelay(pane port.PaneID, sink Sink) *relay {
	return &relay{pane: pane, sink: sink, idle: idleLimit, cancel: func() {}}
}

func (r *relay) start(ctx context.Context, listener net.Listener) {
	ctx, r.cancel = context.WithCancel(ctx)
	context.AfterFunc(ctx, func() { _ = listener.Close() })
	slots := make(chan struct{}, maxConnections)
	r.running.Go(func() {
		for ctx.Err() == nil {
			slots <- struct{}{}
			conn, err := listener.Accept()
			if err != nil {
				<-slots
				if !errors.Is(err, net.ErrClosed) {
					time.Sleep(100 * time.Millisecond) // out of descriptors, most likely
				}
				continue
			}
			r.running.Go(func() {
				r.answer(ctx, conn)
				<-slots
			})
		}
	})
}

func (r *relay) answer(ctx context.Context, conn net.Conn) {
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	// One deadline for the whole line, so that a trickle cannot extend it.
	_ = conn.SetReadDeadline(time.Now().Add(r.idle))
	line, err := bufio.NewReader(io.LimitReader(conn, maxMessage+1)).ReadBytes('\n')
	var out reply
	switch {
	case len(line) > maxMessage:
		out.Error = refuse("message_too_large", "a message is at most %d bytes", maxMessage)
	case len(line) == 0 || (err != nil && !errors.Is(err, io.EOF)):
		return
	default:
		var req request
		req, out.Error = checkRequest(line, r.pane)
		if out.Error == nil {
			out.Error = r.forward(ctx, req.Params)
		}
		out.ID = req.ID
	}
	if out.Error == nil {
		out.Result = map[string]string{"type": "ok"}
	}
	_ = conn.SetWriteDeadline(time.Now().Add(r.idle))
	_ = json.NewEncoder(conn).Encode(out) // a hook need not wait for the answer
}

// forward passes a report to the sink, unless a later one from the same source has arrived first.
func (r *relay) forward(ctx context.Context, p params) *refusal {
	r.mu.Lock()
	defer r.mu.Unlock()
	if p.State == "" || ctx.Err() != nil || (p.Seq != 0 && p.Source == r.last.Source && p.Seq <= r.last.Seq) {
		return nil
	}
	r.last = p
	if r.callSink(ctx, p.Agent, p.State) != nil {
		// The cause would tell the far side about this host.
		return refuse("backend_unavailable", "the workspace manager did not take the report")
	}
	return nil
}

// callSink runs the sink to its end even while the relay stops. Otherwise a state
// could reach the backend after stop has withdrawn it.
func (r *relay) callSink(ctx context.Context, kind string, state port.AgentState) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), sinkLimit)
	defer cancel()
	return r.sink(ctx, kind, state)
}

func (r *relay) stop(ctx context.Context) {
	r.cancel()
	r.running.Wait()
	if r.last.State != "" && r.last.State != port.Exited {
		_ = r.callSink(ctx, "", port.Exited) // the pane may have closed
	}
}
