package bridge

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/iterative-works/iw/port"
)

// The relay speaks this much of herdr's protocol: a line of JSON each way.
const (
	methodReport  = "pane.report_agent"
	methodSession = "pane.report_agent_session"
	methodRelease = "pane.release_agent"
)

// ownSource marks the reports of iw agent report.
const ownSource = "custom:iw"

type request struct {
	ID     string `json:"id"`
	Method string `json:"method"`
	Params params `json:"params"`
}

// params has no field for a session's id or path, or for a message. herdr puts
// the first two in a command that it runs on the host after a restart.
type params struct {
	Pane   port.PaneID     `json:"pane_id"`
	Source string          `json:"source"`
	Agent  string          `json:"agent"`
	State  port.AgentState `json:"state,omitempty"`
	Seq    uint64          `json:"seq,omitempty"`
}

type reply struct {
	ID     string            `json:"id"`
	Result map[string]string `json:"result,omitempty"`
	Error  *refusal          `json:"error,omitempty"`
}

type refusal struct {
	Code    string `json:"code"`
	Message string `json:"message"`
}

func (r *refusal) Error() string { return r.Message }

func refuse(code, format string, args ...any) *refusal {
	return &refusal{Code: code, Message: fmt.Sprintf(format, args...)}
}

// checkRequest reads a line from the far side. In the result, the state is port.Exited
// for a release, and empty if there is nothing to pass on.
func checkRequest(line []byte, pane port.PaneID) (request, *refusal) {
	var r request
	err := json.Unmarshal(line, &r)
	p := &r.Params
	p.Agent = strings.ToLower(p.Agent)
	switch {
	case err != nil:
		return r, refuse("invalid_request", "not a request: %s", err)
	case !slices.Contains([]string{methodReport, methodSession, methodRelease}, r.Method):
		return r, refuse("method_not_allowed", "an iw bridge carries only agent reports")
	case p.Pane != pane:
		return r, refuse("pane_not_allowed", "this iw bridge carries reports only for pane %s", pane)
	case !plainKind(p.Agent):
		return r, refuse("invalid_agent", "an agent's name is up to 64 letters, digits, '.', '_' and '-'")
	case r.Method == methodSession:
		p.State = ""
	case r.Method == methodRelease:
		p.State = port.Exited
	case !slices.Contains([]port.AgentState{port.Working, port.Blocked, port.Idle, port.Unknown}, p.State):
		return r, refuse("invalid_state", "the state must be working, blocked, idle or unknown")
	}
	return r, nil
}

func plainKind(kind string) bool {
	const longest = 64
	return len(kind) <= longest && strings.TrimLeft(kind, "-.") == kind && strings.Trim(kind, "abcdefghijklmnopqrstuvwxyz0123456789._-") == ""
}
