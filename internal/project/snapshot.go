package project

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/iterative-works/iw/internal/agent"
	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/port"
)

// Snapshot is the workspaces and agents of some checkouts, fetched with one request to each server. Call
// Add for each checkout, then Ask, then Locate. The zero value covers no checkout.
type Snapshot struct{ listings []*listing }

// listing is one server's answer.
type listing struct {
	server
	all []port.Workspace
	err error
	// stopped is set if err comes from a server that does not run.
	stopped bool

	// covered are the checkouts that may be there, and subjects those that are.
	covered      []coveredCheckout
	subjects     []agent.Subject
	observer     *agent.Observer
	observations map[agent.StateDir]agent.Observations
}

func newListing(p *Project, at server) *listing {
	return &listing{server: at, observer: p.servers.observerOf(at, p.Config.Kinds)}
}

// coveredCheckout is what it takes to find a checkout's agents on one server.
type coveredCheckout struct {
	ref      port.Ref
	stateDir agent.StateDir
	isMain   bool
}

// Add has the snapshot cover a checkout.
func (s *Snapshot) Add(p *Project, c *Checkout) {
	for _, server := range p.servers.of(c) {
		if s.of(server.id) == nil {
			s.listings = append(s.listings, newListing(p, server))
		}
		l := s.of(server.id)
		l.covered = append(l.covered, coveredCheckout{ref: p.refIn(server.Backend, c), stateDir: c.AgentDir(), isMain: c.IsMain})
	}
}

func (s *Snapshot) of(id port.Server) *listing {
	for _, l := range s.listings {
		if l.id == id {
			return l
		}
	}
	return nil
}

// Backends has one backend for each server that the snapshot covers.
func (s *Snapshot) Backends() []port.Backend {
	backends := make([]port.Backend, len(s.listings))
	for n, l := range s.listings {
		backends[n] = l.Backend
	}
	return backends
}

// Ask asks all servers at the same time. It may be called again.
func (s *Snapshot) Ask(ctx context.Context) {
	var wg sync.WaitGroup
	for _, l := range s.listings {
		wg.Go(func() { l.ask(ctx) })
	}
	wg.Wait()
}

func (l *listing) ask(ctx context.Context) {
	l.all, l.err = Workspaces(ctx, l.Backend)
	l.stopped = errors.Is(l.err, port.ErrUnavailable) && port.Stopped(l.Backend)
	l.subjects = nil
	for _, c := range l.covered {
		workspace, _ := port.Resolve(l.all, c.ref) // Locate tells why there is none
		subject := agent.Subject{StateDir: c.stateDir, Dir: c.ref.Dir, Panes: workspace.Panes}
		if !c.isMain { // the main checkout's folder may contain other worktrees
			subject.Guests = l.guestsOf(subject)
		}
		if len(subject.Panes)+len(subject.Guests) > 0 {
			l.subjects = append(l.subjects, subject)
		}
	}
	l.observations = l.observer.Look(ctx, l.subjects...)
}

// guestsOf finds the panes of other workspaces whose folder is in the subject's worktree.
func (l *listing) guestsOf(subject agent.Subject) (guests []port.Pane) {
	for _, workspace := range l.all {
		for _, pane := range workspace.Panes {
			same := func(other port.Pane) bool { return other.ID == pane.ID }
			if paths.Within(subject.Dir, pane.Dir) && !slices.ContainsFunc(subject.Panes, same) && !slices.ContainsFunc(guests, same) {
				guests = append(guests, pane)
			}
		}
	}
	return guests
}

// guestAgents are those of a checkout's guest panes in which an agent was seen.
func (l *listing) guestAgents(c *Checkout) (panes []port.Pane) {
	for _, subject := range l.subjects {
		if subject.StateDir != c.AgentDir() {
			continue
		}
		for _, pane := range subject.Guests {
			if _, seen := l.observations[subject.StateDir][pane.ID]; seen {
				panes = append(panes, pane)
			}
		}
	}
	return panes
}

// readsScreens reports whether iw has rules for the screen of any agent on the server.
func (l *listing) readsScreens() bool {
	for _, observations := range l.observations {
		for _, observation := range observations {
			if observation.HasRules {
				return true
			}
		}
	}
	return false
}

// LookAgain reads the agents' screens again, since no backend reports when those change. It does not list
// the workspaces again, and skips a server that has no screen that iw can read.
func (s *Snapshot) LookAgain(ctx context.Context) {
	for _, l := range s.listings {
		if l.readsScreens() {
			l.observations = l.observer.Look(ctx, l.subjects...)
		}
	}
}

// All is every workspace on a server of the snapshot.
func (s *Snapshot) All(id port.Server) []port.Workspace { return s.of(id).all }

// Located is a workspace together with the backend that has it.
type Located struct {
	port.Workspace
	Backend port.Backend
	Server  port.Server
	Ref     port.Ref
}

// Whereabouts is where a checkout's workspaces are. As a rule it has one at most.
type Whereabouts struct {
	// Open starts with the workspace that has the agent, or else with the oldest.
	Open []Located
	// Server is that of the first, or else where the checkout was.
	Server port.Server
	// Err is why there may be others: a server gave no answer, or an ambiguous one.
	Err error
	// Stopped is set when none of the checkout's servers runs. Nothing is open then.
	Stopped error

	// empty are the servers that are known to have none.
	empty []port.Server
}

// Locate finds the workspaces of a checkout that the snapshot covers, and makes the
// first one's backend that of the checkout.
func (s *Snapshot) Locate(p *Project, c *Checkout) Whereabouts {
	var where Whereabouts
	var running []server
	all := p.servers.of(c)
	for _, server := range all {
		l := s.of(server.id)
		if !l.stopped {
			running = append(running, server)
		}
		if !l.stopped || reliesOn(p, c, l.id) {
			where.add(l, p.refIn(l.Backend, c))
		}
	}
	if len(running) == 0 {
		where.Stopped = s.of(all[0].id).err
	}
	c.observed = observedAgents{byWorkspace: map[string]agent.Observations{}}
	for _, w := range where.Open {
		c.observed.byWorkspace[w.ID] = s.of(w.Server).observations[c.AgentDir()]
	}
	if len(where.Open) > 1 {
		slices.SortStableFunc(where.Open, func(a, b Located) int { return activity(c, b) - activity(c, a) })
	}
	main := slices.Concat(running, all)[0]
	if len(where.Open) > 0 {
		main = server{where.Open[0].Backend, where.Open[0].Server}
	}
	where.Server = main.id
	c.observed.guests = s.of(where.Server).guestAgents(c)
	c.observed.ofGuests = s.of(where.Server).observations[c.AgentDir()]
	p.bind(c, main.Backend)
	return where
}

// reliesOn reports whether the server is both the caller's and the checkout's only one.
// That server is expected to run, so it is an error if it does not.
func reliesOn(p *Project, c *Checkout, id port.Server) bool {
	return id == p.servers.callers().id && len(p.servers.of(c)) == 1
}

func (w *Whereabouts) add(l *listing, ref port.Ref) {
	workspace, err := port.Resolve(l.all, ref)
	switch {
	case l.err != nil || errors.Is(err, port.ErrAmbiguous):
		w.Err = cmp.Or(w.Err, l.err, err)
	case err != nil:
		w.empty = append(w.empty, l.id)
	default:
		w.Open = append(w.Open, Located{Workspace: workspace, Backend: l.Backend, Server: l.id, Ref: ref})
	}
}

// activity ranks a workspace with a busy agent above one with an idle agent, and that above one with none.
func activity(c *Checkout, w Located) (rank int) {
	for _, view := range c.Agents(&w.Workspace) {
		switch {
		case view.Pane == "":
		case agent.Busy(view.State):
			return 2
		case view.State != port.Exited:
			rank = 1
		}
	}
	return rank
}

// Main is the workspace that commands talk to, or nil if none is open. A server
// without an answer is an error, unless the agent has been found on another.
func (w Whereabouts) Main(c *Checkout) (*port.Workspace, error) {
	if len(w.Open) == 0 || (w.Err != nil && activity(c, w.Open[0]) == 0) {
		return nil, w.Err
	}
	return w.First(), nil
}

// First is the first of Open, or nil.
func (w Whereabouts) First() *port.Workspace {
	if len(w.Open) == 0 {
		return nil
	}
	return &w.Open[0].Workspace
}

// Current is the workspace that the caller runs in, or nil.
func (w Whereabouts) Current() *Located {
	for n := range w.Open {
		if w.Open[n].Current {
			return &w.Open[n]
		}
	}
	return nil
}

// Watch is port.Watcher for several backends at once. Its channel is never closed.
func Watch(ctx context.Context, backends ...port.Backend) (<-chan struct{}, error) {
	merged := make(chan struct{}, 1)
	for _, backend := range backends {
		watcher, err := port.Need[port.Watcher](backend, "watch agents")
		if err != nil {
			return nil, err
		}
		signals := watcher.Watch(ctx)
		go func() {
			for range signals {
				select {
				case merged <- struct{}{}:
				default:
				}
			}
		}()
	}
	return merged, nil
}
