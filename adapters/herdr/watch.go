package herdr

import (
	"context"
	"slices"
	"time"

	"github.com/iterative-works/iw/internal/adapterkit"
)

// Watch follows two subscriptions: a lasting one for workspaces, panes and
// agents coming and going, and one for the states of the present agents, which
// must name their panes. Before 0.9, herdr replays past events to a new subscriber,
// so an event is only a reason to look, and a signal follows if something differs.
func (b *backend) Watch(ctx context.Context) <-chan struct{} {
	signals := make(chan struct{}, 1)
	go func() {
		defer close(signals)
		w := watcher{backend: b, wake: make(chan struct{}, 1)}
		tick := time.NewTicker(b.tick)
		defer tick.Stop()
		for {
			if w.refresh(ctx) {
				adapterkit.Signal(signals)
			}
			var retry <-chan time.Time
			if !w.layout.live() || (len(w.agents) > 0 && !w.states.live()) {
				retry = time.After(250 * time.Millisecond)
			}
			select {
			case <-ctx.Done():
				return
			case <-tick.C:
				adapterkit.Signal(signals)
			case <-w.wake:
			case <-retry:
			}
		}
	}()
	return signals
}

type watcher struct {
	*backend
	wake           chan struct{}
	layout, states subscription
	// agents are the panes that states is about.
	agents []string
	seen   string
}

// refresh renews the subscriptions, and reports whether the server has changed.
func (w *watcher) refresh(ctx context.Context) bool {
	if !w.layout.live() {
		var topics []object
		for _, topic := range []string{"workspace.created", "workspace.closed", "pane.created", "pane.closed", "pane.exited", "pane.moved", "pane.agent_detected"} {
			topics = append(topics, object{"type": topic})
		}
		w.layout = w.subscribe(ctx, topics)
	}
	// A server that is down looks empty.
	reply, _ := w.client.request(ctx, "session.snapshot", object{})
	var agents []string
	var topics []object
	for _, pane := range reply.Get("snapshot.agents.#.pane_id").Array() {
		agents = append(agents, pane.String())
		topics = append(topics, object{"type": "pane.agent_status_changed", "pane_id": pane.String()})
	}
	if !slices.Equal(agents, w.agents) || !w.states.live() {
		w.states.end()
		w.agents = agents
		if len(agents) > 0 {
			w.states = w.subscribe(ctx, topics)
			if w.states.live() {
				adapterkit.Signal(w.wake) // a state may have changed before it began
			}
		}
	}
	before := w.seen
	w.seen = reply.Get("snapshot.[workspaces.#.workspace_id,panes.#.pane_id,agents.#.[pane_id,agent,agent_status,state_change_seq]]").Raw
	return w.seen != before
}

type subscription struct {
	done   <-chan struct{}
	cancel context.CancelFunc
}

func (s subscription) live() bool {
	select {
	case <-s.done:
		return false
	default:
		return s.done != nil
	}
}

func (s subscription) end() {
	if s.cancel != nil {
		s.cancel()
	}
}

// subscribe wakes the watcher at every event, and when the connection ends.
func (w *watcher) subscribe(ctx context.Context, topics []object) subscription {
	ctx, cancel := context.WithCancel(ctx)
	giveUp := time.AfterFunc(laterPingTimeout, cancel)
	_, events, err := w.client.open(ctx, "events.subscribe", object{"subscriptions": topics})
	giveUp.Stop()
	if err != nil {
		cancel()
		return subscription{}
	}
	go func() {
		for err == nil {
			if _, err = events.ReadBytes('\n'); err != nil {
				cancel()
			}
			adapterkit.Signal(w.wake)
		}
	}()
	return subscription{ctx.Done(), cancel}
}
