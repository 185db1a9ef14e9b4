package testenv

import "slices"

// Monitor is a client's whole screen, with its status line or sidebar, as a user sees it.
// A second tmux, of 120 by 40, is its terminal.
type Monitor struct{ terminal *Server }

// Monitor attaches a client that shows the workspace with this id.
func (s *Server) Monitor(workspace string) Monitor {
	client := []string{s.program}
	if s.Backend == Tmux {
		client = append(client, s.args("attach-session", "-t", workspace)...)
	} else {
		s.CLI("workspace", "focus", workspace)
	}
	m := Monitor{Start(s.t, Tmux)}
	m.terminal.CLI(slices.Concat([]string{"new-session", "-d", "-x", "120", "-y", "40", "env", "-i"}, s.Env, client)...)
	return m
}

// Screen is the text that the client shows now.
func (m Monitor) Screen() string { return m.terminal.CLI("-u", "capture-pane", "-p") }

// Type sends keys, or the escape sequences of a mouse, to the client.
func (m Monitor) Type(keys string) { m.terminal.CLI("send-keys", "-l", "--", keys) }
