// Package fakemodel is a scripted model server for real coding agents. It speaks
// Anthropic's Messages, OpenAI's Responses and Chat Completions, and Gemini's
// generateContent. The newest message picks the reply: see Script.
package fakemodel

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/tidwall/gjson"
)

// Server is an http.Handler. The zero value is ready.
type Server struct {
	// Work, if set, may give a shell command to reply to a message with, in place of its Script.
	// The model asks for no permission beyond what the agent's settings and sandbox allow.
	Work func(Request) (command string)
	// Direct may name any tool for the model to call next, also after a tool. Set it before the first request.
	Direct func(Request) (tool string, arguments map[string]any)

	ids, waiting atomic.Int64

	mu       sync.Mutex
	requests []Request
	// gate is closed by Release. It is nil while no reply is held.
	gate chan struct{}
}

// Requests are those of the agents' turns so far, oldest first.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Holding reports whether a reply has been held since the last Release.
func (s *Server) Holding() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.gate != nil
}

// Waiting counts the agents that still wait for a held reply.
func (s *Server) Waiting() int { return int(s.waiting.Load()) }

// Release lets the held replies go on.
func (s *Server) Release() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.gate != nil {
		close(s.gate)
		s.gate = nil
	}
}

func (s *Server) hold() <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.gate == nil {
		s.gate = make(chan struct{})
	}
	return s.gate
}

// awaitRelease returns false if the agent has given up first.
func (s *Server) awaitRelease(ctx context.Context) bool {
	s.waiting.Add(1)
	defer s.waiting.Add(-1)
	select {
	case <-s.hold():
		return true
	case <-ctx.Done():
		return false
	}
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	data, err := io.ReadAll(r.Body)
	if err != nil || r.Method != http.MethodPost {
		http.NotFound(w, r)
		return
	}
	body := gjson.ParseBytes(data)
	if whole := unstreamed(r.URL.Path, body); whole != nil {
		respond(w, http.StatusOK, whole)
		return
	}
	request := parseRequest(body)
	if !request.isAside() {
		s.mu.Lock()
		s.requests = append(s.requests, request)
		s.mu.Unlock()
	}
	reply := s.replyTo(request)
	if reply.held && !s.awaitRelease(r.Context()) {
		return
	}
	if reply.failure != 0 {
		kind := map[int]string{http.StatusBadRequest: "invalid_request_error", http.StatusTooManyRequests: "rate_limit_error"}[reply.failure]
		respond(w, reply.failure, object{"type": "error", "error": object{"type": kind, "code": reply.failure, "message": Refusal}})
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	start, end := dialectOf(r.URL.Path)(reply, fmt.Sprint(s.ids.Add(1)))
	stream(w, start)
	if reply.stalled && !s.awaitRelease(r.Context()) {
		return
	}
	stream(w, end)
	if strings.Contains(r.URL.Path, "/chat/") {
		fmt.Fprint(w, "data: [DONE]\n\n")
	}
}

func (s *Server) replyTo(request Request) reply {
	if s.Direct != nil && !request.isAside() {
		if tool, arguments := s.Direct(request); tool != "" {
			return reply{tool: tool, arguments: arguments}
		}
	}
	if s.Work != nil && !request.isAside() && !request.AfterTool {
		if command := s.Work(request); command != "" {
			sandboxed := commands(command)
			sandboxed["exec_command"] = object{"cmd": command, "yield_time_ms": 30000}
			return request.call(sandboxed)
		}
	}
	return request.reply()
}

func stream(w http.ResponseWriter, events []object) {
	for _, event := range events {
		if name, named := event["type"]; named {
			fmt.Fprintf(w, "event: %s\n", name)
		}
		fmt.Fprintf(w, "data: %s\n\n", encode(event))
	}
	_ = http.NewResponseController(w).Flush() // an agent that has gone needs no reply
}

type object = map[string]any

func encode(value any) string {
	data, _ := json.Marshal(value) // maps of strings and numbers cannot fail
	return string(data)
}

func respond(w http.ResponseWriter, status int, value object) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	fmt.Fprint(w, encode(value))
}
