// Package contract is the suite that says what each operation of package port
// must do. An adapter passes it by calling Run from a test of its own.
package contract

import (
	"testing"

	"github.com/iterative-works/iw/port"
)

// Subject is an adapter under test.
type Subject struct {
	// Name is the value of --backend.
	Name string
	// New is the backend for a process with this environment. It must be a
	// port.Required.
	New func(env []string) port.Backend
	// Start makes a private server without workspaces, which ends with the test.
	// env is a scratch user's whole environment, for the server and its panes:
	// the cases wait for the prompt that bash shows in that HOME.
	Start func(t *testing.T, env []string) Server
	// StartsOnDemand is whether the server runs only once it has a workspace.
	StartsOnDemand bool
	// DetachKeys ends an attached client.
	DetachKeys string
	// Lacks names the optional interfaces of package port that the backend does
	// not have, such as "Splitter". What needs one of them is skipped. The list
	// must be exact, so that no ability is lost unnoticed.
	Lacks []string
}

// Server is what a user does and sees by hand, without the adapter. Workspaces
// and panes go by the backend's own ids. A method that fails ends the test.
type Server interface {
	// Environ is the environment of a user outside the server who has selected it.
	Environ() []string
	// Open makes a workspace with one shell in dir, and waits for its prompt.
	Open(name, dir string) (workspace, pane string)
	// Split adds a pane in dir beside another, and returns its id.
	Split(pane, dir string) string
	Rename(workspace, name string)
	// Type types text into a pane. A newline is Enter.
	Type(pane, text string)
	// Screen is a pane's last 200 rows, with wrapped lines joined.
	Screen(pane string) string
	// Show attaches a client to the workspace until the test ends.
	Show(workspace string)
	// Focused is what that client shows.
	Focused() (workspace, pane string)
	// Annotation is what Annotate has set. It is called only for a port.Annotator.
	Annotation(workspace, name string) string
	// Restart does what a reboot does. It is called only for a port.Watcher.
	Restart()
}

// Run runs every case as a parallel subtest, each on a server of its own. It
// needs git and bash.
func Run(t *testing.T, subject Subject) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			c.test(t, newWorld(t, subject))
		})
	}
}
