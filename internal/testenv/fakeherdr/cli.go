package fakeherdr

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// call is one command line.
type call struct {
	verb   string
	args   []string
	caller string
}

func parseCall(params gjson.Result) call {
	var args []string
	for _, arg := range params.Get("args").Array() {
		args = append(args, arg.String())
	}
	if len(args) < 2 {
		refuse("usage", "usage: herdr COMMAND VERB")
	}
	return call{verb: args[0] + " " + args[1], args: args[2:], caller: params.Get("caller").String()}
}

func (c call) arg(i int) string {
	if i >= len(c.args) {
		refuse("usage", "usage: herdr "+c.verb+" needs more arguments")
	}
	return c.args[i]
}

func (c call) flag(name string) string {
	if i := slices.Index(c.args, name); i >= 0 {
		return c.arg(i + 1)
	}
	return ""
}

func (s *server) cli(c call) object {
	if slices.Contains(c.args, "--help") || slices.Contains(c.args, "-h") {
		return object{"text": "usage: herdr " + c.verb + "\n"}
	}
	switch c.verb {
	case "server stop":
		s.stop()
	case "api snapshot":
		return s.snapshot()
	case "notification show":
		if c.arg(0) == "help" {
			refuse("usage", "usage: herdr notification show <title>")
		}
		return object{"shown": false, "reason": "disabled"}
	case "workspace create":
		return s.opened(s.create(c.flag("--cwd"), c.flag("--label")))
	case "workspace rename":
		s.workspace(c.arg(0)).Label = c.arg(1)
	case "workspace focus":
		s.focus(s.workspace(c.arg(0)))
	case "workspace close":
		s.close(s.workspace(c.arg(0)))
	case "worktree list":
		return s.listWorktrees(c.flag("--cwd"))
	case "worktree open":
		return s.openWorktree(s.workspace(c.flag("--workspace")), c.flag("--path"), c.flag("--label"))
	case "tab create":
		w := s.workspace(c.flag("--workspace"))
		return object{"root_pane": s.addPane(w, c.flag("--cwd")).describe(w)}
	case "pane current":
		if c.caller == "" {
			c.caller = s.workspace(s.Focused).Panes[0].ID
		}
		w, p := s.pane(c.caller)
		return object{"pane": p.describe(w)}
	case "pane process-info":
		_, p := s.pane(c.flag("--pane"))
		return object{"process_info": object{"shell_pid": p.shell.PID()}}
	default:
		return s.paneCommand(c)
	}
	return object{"type": "ok"}
}

func (s *server) paneCommand(c call) object {
	if !strings.HasPrefix(c.verb, "pane ") && c.verb != "agent prompt" {
		refuse("usage", "unknown command: "+c.verb)
	}
	w, p := s.pane(c.arg(0))
	switch c.verb {
	case "pane run":
		p.paste(c.arg(1))
		p.write("\r")
	case "pane send-text":
		p.write(c.arg(1))
	case "pane send-keys":
		for _, key := range c.args[1:] {
			p.press(key)
		}
	case "pane read":
		rows, _ := strconv.Atoi(c.flag("--lines"))
		return object{"text": p.text(min(rows, 1000))}
	case "pane split":
		return object{"pane": s.addPane(w, c.flag("--cwd")).describe(w)}
	case "pane rename":
		p.Label = strings.TrimSpace(c.arg(1))
	case "pane close":
		p.end()
		s.removePane(w, p)
	case "pane move":
		to := s.addWorkspace(c.flag("--label"))
		s.removePane(w, p)
		p.oldIDs = append(p.oldIDs, p.ID)
		to.adopt(p)
	case "pane report-agent":
		s.report(w, p, strings.TrimSpace(c.flag("--agent")), c.flag("--state"))
	case "pane get":
		return object{"pane": p.describe(w)}
	case "agent prompt":
		p.prompt(c.arg(1))
	default:
		refuse("usage", "unknown command: "+c.verb)
	}
	return object{"text": ""}
}

func (s *server) report(w *workspace, p *pane, kind, state string) {
	if kind != p.agent {
		s.emit("pane.agent_detected", p.ID)
	}
	if state != p.state {
		s.seq++
		p.seq = s.seq
		p.unseen = state == "idle" && p.state != "" && w.ID != s.Focused
		s.emit(statusChanged, p.ID)
	}
	p.agent = kind
	p.state = state
}
