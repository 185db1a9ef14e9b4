package main

import (
	"strings"
	"testing"

	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/testenv"
)

// bindPopup has Ctrl-B and then g open the dashboard over the workspace.
func (p *project) bindPopup() {
	if p.Backend == testenv.Tmux {
		p.CLI("bind-key", "g", "display-popup", "-E", "-w", "90%", "-h", "80%", "-d", "#{pane_current_path}", "iw dash")
		return
	}
	const config = ".config/herdr/config.toml"
	p.Write(config, read(p.Dir, config)+"\n[[keys.command]]\nkey = \"prefix+g\"\ntype = \"popup\"\ncommand = \"iw dash\"\nwidth = \"90%\"\nheight = \"80%\"\n")
	p.CLI("server", "reload-config")
}

func TestPopupRemovesTheIssueBelowIt(t *testing.T) {
	t.Parallel()
	eachBackend(t, func(t *testing.T, backend string) {
		p := newProject(t, backend, "")
		p.iw("start", "IW-1")
		p.bindPopup()
		issue, _ := workspaceNamed(p.Server, "app-IW-1")
		client := p.Attach(issue.ID)
		p.Shell(string(issue.Panes[0].ID), "true")
		client.Type("\x02g")
		testenv.Eventually(t, "the popup", func() bool { return strings.Contains(client.Output(), "WORKSPACE") })
		client.Type("X")
		testenv.Eventually(t, "the issue to go", func() bool {
			_, open := workspaceNamed(p.Server, "app-IW-1")
			return !open && !paths.Exists(p.worktree("IW-1"))
		})
		if name := focusedName(p.Server); name != "app" {
			t.Errorf("the client shows %q", name)
		}
		p.iw("undo", "IW-1")
	})
}
