package testenv

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/run"
)

// What a user does and sees by hand, in the same words for both backends.

// Open makes a workspace with one shell in dir, and returns the ids of both.
func (s *Server) Open(name, dir string) (workspace, pane string) {
	if s.Backend == Tmux {
		Eventually(s.t, "a server that is not about to exit", func() bool { // as it does after its last session
			ids, err := s.TryCLI("new-session", "-d", "-s", name, "-c", dir, "-P", "-F", "#{session_id} #{pane_id}")
			if err != nil && strings.Contains(err.Error(), "server exited") {
				return false
			}
			check(s.t, err)
			workspace, pane, _ = strings.Cut(ids, " ")
			return true
		})
	} else {
		reply := gjson.Get(s.CLI("workspace", "create", "--label", name, "--cwd", dir, "--no-focus"), "result")
		workspace = reply.Get("workspace.workspace_id").String()
		pane = reply.Get("root_pane.pane_id").String()
	}
	Eventually(s.t, "a shell in "+name, func() bool { return strings.TrimSpace(s.Screen(pane)) != "" })
	return workspace, pane
}

// Split adds a pane in dir beside another, and returns its id.
func (s *Server) Split(pane, dir string) string {
	if s.Backend == Tmux {
		return s.CLI("split-window", "-t", pane, "-c", dir, "-P", "-F", "#{pane_id}")
	}
	return gjson.Get(s.CLI("pane", "split", pane, "--direction", "down", "--cwd", dir), "result.pane.pane_id").String()
}

// Rename renames the workspace with this id.
func (s *Server) Rename(workspace, name string) {
	if s.Backend == Tmux {
		s.CLI("rename-session", "-t", workspace, name)
	} else {
		s.CLI("workspace", "rename", workspace, name)
	}
}

// Type types text into a pane. A newline is Enter.
func (s *Server) Type(pane, text string) {
	text = strings.ReplaceAll(text, "\n", "\r")
	if s.Backend == Tmux {
		s.CLI("send-keys", "-t", pane, "-l", "--", text)
	} else {
		s.CLI("pane", "send-text", pane, text)
	}
}

// Screen is a pane's recent text.
func (s *Server) Screen(pane string) string {
	if s.Backend == Tmux {
		return s.CLI("capture-pane", "-p", "-J", "-S", "-200", "-t", pane)
	}
	return s.CLI("pane", "read", pane, "--source", "recent-unwrapped", "--lines", "200")
}

// Shell runs a command line in a pane's sh-like shell, and returns its output.
func (s *Server) Shell(pane, line string) string {
	return s.OutputOfTyped(line, func(text string) { s.Type(pane, text) })
}

// OutputOfTyped runs a command line in the sh-like shell that typeText types
// into, and returns its output.
func (h *Home) OutputOfTyped(line string, typeText func(string)) string {
	dir, err := os.MkdirTemp(h.Root, "out")
	check(h.t, err)
	part := filepath.Join(dir, "part")
	whole := filepath.Join(dir, "whole")
	typeText("{ " + line + "; } >" + part + "; mv " + part + " " + whole + "\n")
	Eventually(h.t, "the shell to run "+strconv.Quote(line), func() bool { return paths.Exists(whole) })
	out, err := os.ReadFile(whole)
	check(h.t, err)
	return strings.TrimSuffix(string(out), "\n")
}

// EnvIn is the environment of a program that is started in a pane.
func (s *Server) EnvIn(pane string) []string { return ParseEnv(s.Shell(pane, "env")) }

// ParseEnv reads what the env command prints.
func ParseEnv(output string) []string {
	return run.Without(strings.Split(output, "\n"), func(name string) bool { return name == "" })
}

// Show is Attach for a caller that needs no terminal.
func (s *Server) Show(workspace string) { s.Attach(workspace) }

// Annotation is the value that a status line or a sidebar gets for iw's name.
func (s *Server) Annotation(workspace, name string) string {
	if s.Backend == Tmux {
		return s.CLI("show-options", "-qv", "-t", workspace, "@iw_"+name)
	}
	return s.Snapshot().Get("workspaces.#(workspace_id==" + strconv.Quote(workspace) + ").tokens.iw_" + name).String()
}

// Focused gives the ids of the workspace and pane that have focus. On tmux that
// is what the one attached client shows.
func (s *Server) Focused() (workspace, pane string) {
	if s.Backend == Tmux {
		workspace, pane, _ = strings.Cut(s.CLI("list-clients", "-F", "#{session_id} #{pane_id}"), " ")
		return workspace, pane
	}
	snapshot := s.Snapshot()
	return snapshot.Get("focused_workspace_id").String(), snapshot.Get("focused_pane_id").String()
}

// Snapshot is herdr's own account of its workspaces, panes and agents.
func (s *Server) Snapshot() gjson.Result {
	return gjson.Get(s.CLI("api", "snapshot"), "result.snapshot")
}
