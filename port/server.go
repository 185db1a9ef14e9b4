package port

// Server is one server of one backend.
type Server struct {
	// Backend is the value of --backend.
	Backend string `json:"backend"`
	// Address is Locator.Server. It is empty for a backend that is no Locator.
	Address string `json:"server,omitempty"`
}

// Locator is a backend of which a user may run several servers. With it, iw finds
// a workspace again from an environment that selects another server, or none.
type Locator interface {
	// Server is the address of the server, the same from inside and outside it, and
	// across its restarts. It does not ask the server.
	Server() string
	// At is this backend on the server with that address, for a caller that runs in
	// none of its panes. It does not ask the server.
	At(server string) Required
	// Stopped reports whether the server does not run, and Create could not start
	// it. One that hangs is not stopped. It never waits for an answer.
	Stopped() bool
}

// ServerOf is where b makes its workspaces.
func ServerOf(b Backend) Server {
	server := Server{Backend: b.Describe().Name}
	if locator, ok := b.(Locator); ok {
		server.Address = locator.Server()
	}
	return server
}

// At is b on the given server. The empty one is b's own.
func At(b Backend, server string) Backend {
	if locator, ok := b.(Locator); ok && server != "" && server != locator.Server() {
		return locator.At(server)
	}
	return b
}

// Outside is b for a caller that is in none of its panes, whatever its variables say.
func Outside(b Backend) Backend {
	if locator, ok := b.(Locator); ok {
		return locator.At(locator.Server())
	}
	return b
}

// Stopped is Locator.Stopped, and false for a backend that cannot tell.
func Stopped(b Backend) bool {
	locator, ok := b.(Locator)
	return ok && locator.Stopped()
}
