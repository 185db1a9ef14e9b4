package project

import (
	"slices"
	"sync"

	"github.com/iterative-works/iw/internal/agent"
	"github.com/iterative-works/iw/internal/agent/profile"
	"github.com/iterative-works/iw/port"
)

// Backends says how the caller's backend was chosen, and leads to the others.
type Backends struct {
	port.Choice
	// Named is set when the user has named the backend for this command.
	Named bool
	// At is the backend of a recorded server, or nil if this iw has no such backend.
	// It touches no server. Without it, the caller's backend is the only one.
	At func(port.Server) port.Backend
	// OfPane is port.ServerOfPane. It may be nil.
	OfPane func(port.PaneID) (port.Server, bool)
}

// callersServer is the zero Server. In a record, it stands for a workspace that was opened before iw
// recorded servers. Each command looks for such a workspace on its own server.
var callersServer port.Server

// server is a backend with the id of its server, which takes system calls to work out.
type server struct {
	port.Backend
	id port.Server
}

// servers makes each server's backend once.
type servers struct {
	Backends
	caller port.Backend

	mu    sync.Mutex
	known map[port.Server]server
	// observers outlast a snapshot, so that the next one finds what they have read.
	observers map[port.Server]*agent.Observer
}

func (s *servers) observerOf(at server, kinds profile.Catalog) *agent.Observer {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.observers == nil {
		s.observers = map[port.Server]*agent.Observer{}
	}
	if s.observers[at.id] == nil {
		s.observers[at.id] = &agent.Observer{Backend: at.Backend, Kinds: kinds}
	}
	return s.observers[at.id]
}

func (s *servers) at(id port.Server) (server, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.known == nil {
		own := server{s.caller, port.ServerOf(s.caller)}
		s.known = map[port.Server]server{callersServer: own, own.id: own}
	}
	found, ok := s.known[id]
	if !ok && s.At != nil {
		if found.Backend = s.At(id); found.Backend != nil {
			found.id = port.ServerOf(found.Backend)
		}
		s.known[id] = found
	}
	return found, found.Backend != nil
}

func (s *servers) callers() server {
	own, _ := s.at(callersServer)
	return own
}

// of lists the servers that may have a workspace of the checkout. There is at least one.
func (s *servers) of(c *Checkout) []server {
	var all []server
	for _, id := range s.idsOf(c) {
		if found, ok := s.at(id); ok && !includes(all, found.id) {
			all = append(all, found)
		}
	}
	if len(all) == 0 {
		return []server{s.callers()}
	}
	return all
}

// idsOf gives the servers on the checkout's record. There are none if an earlier iw opened the workspace,
// or the user made it by hand. It then gives the caller's server, and those of any agents that still run
// on another backend.
func (s *servers) idsOf(c *Checkout) []port.Server {
	if len(c.Record.Servers) > 0 || s.OfPane == nil || c.Admin == "" {
		return c.Record.Servers
	}
	ids := []port.Server{callersServer}
	record, _ := c.AgentDir().Read()
	for _, run := range record.Runs {
		id, known := s.OfPane(run.Pane)
		if known && id.Backend != s.callers().id.Backend && run.Owner.Alive() {
			ids = append(ids, id)
		}
	}
	return ids
}

func includes(all []server, id port.Server) bool {
	return slices.ContainsFunc(all, func(s server) bool { return s.id == id })
}

// BackendOf is the backend that has the checkout's workspace: where that was last
// found, or else where it is recorded. c.Ref goes with it.
func (p *Project) BackendOf(c *Checkout) port.Backend {
	if c.backend != nil {
		return c.backend
	}
	return p.servers.of(c)[0].Backend
}

// BackendAt is the backend of a recorded server, or nil. The zero value is the caller's.
func (p *Project) BackendAt(id port.Server) port.Backend {
	found, _ := p.servers.at(id)
	return found.Backend
}

// On is the project with another Backend, for an operation that works only there.
func (p *Project) On(backend port.Backend) *Project {
	bound := *p
	bound.Backend = backend
	return &bound
}

// bind makes backend the checkout's.
func (p *Project) bind(c *Checkout, backend port.Backend) {
	c.backend = backend
	c.Ref = p.refIn(backend, c)
}

// refIn is c.Ref as backend spells it. The main checkout's has the project's own name.
func (p *Project) refIn(backend port.Backend, c *Checkout) port.Ref {
	name := p.Name() + "-" + c.Key
	if c.IsMain && c.Admin == p.Repo.Common {
		name = p.Name()
	}
	ref := c.Ref
	ref.Name = backend.Spell(name)
	return ref
}
