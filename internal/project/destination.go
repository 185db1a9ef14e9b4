package project

import (
	"context"
	"slices"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/port"
)

// Destination is where a checkout is to be opened.
type Destination struct {
	Backend port.Backend
	// Workspace is nil if it has none there yet.
	Workspace *port.Workspace
	// Others are its workspaces on other servers. Unknown is why there may be more.
	Others  []Located
	Unknown error
	// Inherits is set when the workspace that had the checkout's panes is gone, and
	// Workspace, which was opened beside it, takes over.
	Inherits bool

	// servers are what RecordOpen stores in the checkout's record.
	servers []port.Server
}

// Shared reports whether the checkout has, or may have, a workspace elsewhere too.
func (d Destination) Shared() bool { return len(d.Others) > 0 || d.Unknown != nil }

// FirstDestination is that of a worktree that is being made: the caller's backend.
func (p *Project) FirstDestination() Destination {
	own := p.servers.callers()
	return Destination{Backend: own.Backend, servers: []port.Server{own.id}}
}

// DestinationOf chooses the server on which to open the checkout, and makes that the checkout's backend.
// It is the caller's own if they have named a backend, or run inside one and are not restoring. Otherwise
// it is the server that has the workspace, or else the one that had it, if that still runs. Restoring
// never moves a checkout off a stopped server, because that server brings its own workspaces and agents
// back when it starts.
func (p *Project) DestinationOf(ctx context.Context, c *Checkout, restoring bool) (Destination, error) {
	var snapshot Snapshot
	snapshot.Add(p, c)
	snapshot.Ask(ctx)
	where := snapshot.Locate(p, c)

	if restoring && !p.servers.Named && where.Stopped != nil && where.Err == nil {
		return Destination{}, fault.From(where.Stopped).WithHint("Start it and run this again, or move the issue here with: iw open %s", run.Quote(c.Key))
	}
	to := p.servers.callers()
	moves := p.servers.Named || (to.Describe().Inside && !restoring)
	if !moves && (len(where.Open) > 0 || !port.Stopped(c.backend)) {
		to = server{c.backend, where.Server}
	}
	answer := snapshot.of(to.id)
	if answer == nil {
		answer = newListing(p, to)
		answer.ask(ctx)
	}
	p.bind(c, to.Backend)
	var there Whereabouts
	there.add(answer, c.Ref)
	workspace, err := there.Main(c)
	if err != nil {
		return Destination{}, err
	}
	d := Destination{Backend: to.Backend, Workspace: workspace, Unknown: where.Err}
	d.Others = slices.DeleteFunc(slices.Clone(where.Open), func(w Located) bool { return w.Server == to.id })
	d.servers = serversAfter(c.Record, where, to.id)
	d.Inherits = !d.Shared() && slices.Index(c.Record.Servers, to.id) > 0
	return d, nil
}

// serversAfter is what to record once the checkout is open at to. The oldest
// workspace comes first. A server that does not run stays on the list, since it may
// bring its workspace back.
func serversAfter(before Record, where Whereabouts, to port.Server) []port.Server {
	var open []port.Server
	for _, w := range where.Open {
		open = append(open, w.Server)
	}
	recorded := before.Servers
	if before.Open && len(recorded) == 0 {
		recorded = []port.Server{callersServer}
	}
	var first, last []port.Server
	for _, id := range open {
		if !slices.Contains(recorded, id) { // callersServer has turned out to be this one
			first = append(first, id)
		}
	}
	found := len(first) > 0
	for _, id := range recorded {
		switch {
		case slices.Contains(open, id):
			first = append(first, id)
		case id == to, slices.Contains(where.empty, id), id == callersServer && found:
		case where.Err != nil:
			first = append(first, id)
		default:
			last = append(last, id)
		}
	}
	if !slices.Contains(first, to) {
		first = append(first, to)
	}
	return append(first, last...)
}

// RecordOpen notes that the checkout is open at d. It comes before the workspace
// is made, so that no kill leaves one that iw cannot find. The caller holds the key's lock.
func (p *Project) RecordOpen(c *Checkout, d Destination) error {
	p.bind(c, d.Backend)
	if c.Record.Open && slices.Equal(c.Record.Servers, d.servers) {
		return nil
	}
	return c.Amend(func(record *Record) {
		record.Open = true
		record.Servers = d.servers
	})
}

// RecordClosed notes that the checkout is to stay closed, and where it may still
// have workspaces. The caller holds the key's lock.
func (c *Checkout) RecordClosed(remaining []port.Server) error {
	if !c.Record.Open && slices.Equal(c.Record.Servers, remaining) {
		return nil
	}
	return c.Amend(func(record *Record) {
		record.Open = false
		record.Servers = remaining
	})
}
