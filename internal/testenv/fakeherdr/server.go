package fakeherdr

import (
	"bufio"
	"encoding/json"
	"io"
	"net"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/tidwall/gjson"
)

// server's exported fields are what outlives a restart.
type server struct {
	Workspaces []*workspace
	Made       int
	Focused    string

	mu     sync.Mutex
	seq    uint64
	events []object
}

// problem is an error reply. A handler panics with it, and handle recovers it.
type problem struct {
	Code    string `json:"code"`
	Message string `json:"message"`
}

func refuse(code, message string) { panic(problem{code, message}) }

func statePath() string { return socketPath() + ".json" }

func serve() error {
	s := &server{}
	if saved, err := os.ReadFile(statePath()); err == nil {
		if err := json.Unmarshal(saved, s); err != nil {
			return err
		}
	}
	for _, w := range s.Workspaces {
		for _, p := range w.Panes {
			p.start(w)
		}
	}
	_ = os.Remove(socketPath())
	listener, err := net.Listen("unix", socketPath())
	for err == nil {
		var conn net.Conn
		if conn, err = listener.Accept(); err == nil {
			go s.answer(conn)
		}
	}
	return err
}

func (s *server) answer(conn net.Conn) {
	const longestRequest = 1 << 20
	defer conn.Close()
	line, err := bufio.NewReader(io.LimitReader(conn, longestRequest)).ReadString('\n')
	if err != nil {
		return
	}
	out := json.NewEncoder(conn)
	method := gjson.Get(line, "method").String()
	params := gjson.Get(line, "params")
	if method == "ping" {
		_ = out.Encode(object{"result": object{"protocol": protocol}})
		return
	}
	reply, from := s.handle(method, params)
	if out.Encode(reply) == nil && method == "events.subscribe" && reply["error"] == nil {
		s.stream(out, params.Get("subscriptions").Array(), from)
	}
}

func (s *server) handle(method string, params gjson.Result) (reply object, events int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	defer func() {
		if cause := recover(); cause != nil {
			refusal, ok := cause.(problem)
			if !ok {
				panic(cause)
			}
			reply = object{"error": refusal}
		}
	}()
	result := object{}
	switch method {
	case "cli":
		result = s.cli(parseCall(params))
	case "session.snapshot":
		result = s.snapshot()
	case "workspace.report_metadata":
		s.workspace(params.Get("workspace_id").String()).setTokens(params.Get("tokens"))
	case "pane.send_input":
		_, p := s.pane(params.Get("pane_id").String())
		p.paste(params.Get("text").String())
	case "pane.send_keys":
		_, p := s.pane(params.Get("pane_id").String())
		for _, key := range params.Get("keys").Array() {
			p.press(key.String())
		}
	case "pane.get":
		w, p := s.pane(params.Get("pane_id").String())
		result = object{"pane": p.describe(w)}
	case "pane.read":
		_, p := s.pane(params.Get("pane_id").String())
		result = object{"read": object{"text": p.written()}}
	case "pane.clear_agent_authority":
		w, p := s.pane(params.Get("pane_id").String())
		s.report(w, p, "", "")
	case "events.subscribe":
		for _, topic := range params.Get("subscriptions").Array() {
			if topic.Get("type").String() == statusChanged {
				s.pane(topic.Get("pane_id").String())
			}
		}
	default:
		refuse("invalid_request", "unknown method "+method)
	}
	return object{"result": result}, len(s.events)
}

const statusChanged = "pane.agent_status_changed"

func (s *server) emit(event, pane string) {
	s.events = append(s.events, object{"event": event, "data": object{"pane_id": pane}})
}

// stream replays every past event but those of agents' states.
func (s *server) stream(out *json.Encoder, topics []gjson.Result, began int) {
	for next := 0; ; time.Sleep(20 * time.Millisecond) {
		s.mu.Lock()
		events := s.events
		s.mu.Unlock()
		for ; next < len(events); next++ {
			wanted := slices.ContainsFunc(topics, func(topic gjson.Result) bool {
				kind := topic.Get("type").String()
				data := events[next]["data"].(object)
				return kind == events[next]["event"] &&
					(kind != statusChanged || (next >= began && topic.Get("pane_id").String() == data["pane_id"]))
			})
			if wanted && out.Encode(events[next]) != nil {
				return
			}
		}
	}
}

func (s *server) stop() {
	for _, w := range s.Workspaces {
		for _, p := range w.Panes {
			p.Dir = p.cwd()
		}
	}
	saved, _ := json.Marshal(s)
	_ = os.WriteFile(statePath(), saved, 0o600)
	_ = os.Remove(socketPath())
	os.Exit(0)
}

func (s *server) snapshot() object {
	workspaces := []object{}
	panes := []object{}
	agents := []object{}
	for _, w := range s.Workspaces {
		workspaces = append(workspaces, s.describe(w))
		for _, p := range w.Panes {
			info := p.describe(w)
			panes = append(panes, info)
			if p.agent != "" {
				agents = append(agents, object{"pane_id": p.ID, "agent": p.agent, "agent_status": info["agent_status"], "state_change_seq": p.seq})
			}
		}
	}
	focusedPane := ""
	if len(s.Workspaces) > 0 {
		focusedPane = s.workspace(s.Focused).Panes[0].ID
	}
	return object{"snapshot": object{
		"version": version, "protocol": protocol, "focused_workspace_id": s.Focused, "focused_pane_id": focusedPane,
		"workspaces": workspaces, "panes": panes, "agents": agents,
	}}
}
