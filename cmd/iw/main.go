// Command iw gives each issue its own git worktree and its own terminal workspace.
package main

import (
	"os"

	"github.com/iterative-works/iw/adapters/herdr"
	"github.com/iterative-works/iw/adapters/tmux"
	"github.com/iterative-works/iw/internal/cli"
	"github.com/iterative-works/iw/port"
)

// version is set by release builds, with -ldflags "-X main.version=...".
var version string

func main() {
	os.Exit(cli.Main(os.Args[1:], cli.Wiring{
		Version: version,
		Backends: []port.Adapter{
			tmux.Adapter(),
			herdr.Adapter(),
		},
	}))
}
