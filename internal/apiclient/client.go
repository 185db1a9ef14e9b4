// Package apiclient is how iw asks a tracker or a forge: over HTTP or through the
// service's own CLI, within a deadline and a size, and with one error for each
// way in which that goes wrong.
package apiclient

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// The limits of one request.
const (
	Deadline = 15 * time.Second
	// writeDeadline is longer, because a server may stop halfway when its client goes. A busy
	// Gitea then merges a pull request, and leaves its issue open.
	writeDeadline = 2 * time.Minute
	MaxReply      = 8 << 20
	// MaxLog is larger than MaxReply because only a log's end is kept.
	MaxLog  = 128 << 20
	logTail = 64 << 10
)

// Request is a call of a service's API.
type Request struct {
	Method string
	// Path is relative to the API's root, and has its query.
	Path string
	// Body is JSON, or nil.
	Body []byte
	// partial accepts a GraphQL reply from which the server has left out what the login may not read.
	partial bool
}

func (r Request) deadline() time.Duration {
	if r.Method == http.MethodGet || r.Path == "graphql" {
		return Deadline
	}
	return writeDeadline
}

// Head is a reply without its body.
type Head struct {
	Status int
	Header http.Header
}

// Transport carries requests to one server, and owns the login.
type Transport interface {
	// Send writes the reply's body to body. Any status counts as a reply.
	Send(ctx context.Context, request Request, body io.Writer) (Head, error)
	// LoggedOut is the error for a login that the server refuses.
	LoggedOut() error
	// Secrets are the tokens that the transport may send.
	Secrets() []string
}

// Client asks one server.
type Client struct {
	// Name is the service's, for messages.
	Name      string
	Transport Transport
	// Deadline, unless it is zero, replaces the usual time limits of a request.
	Deadline time.Duration
}

// Object is a JSON object to send.
type Object = map[string]any

// Get reads a JSON resource.
func (c *Client) Get(ctx context.Context, path string) (gjson.Result, error) {
	return c.Do(ctx, http.MethodGet, path, nil)
}

// Do sends body, unless it is nil, and returns the JSON of a successful reply.
func (c *Client) Do(ctx context.Context, method, path string, body Object) (gjson.Result, error) {
	return c.do(ctx, Request{Method: method, Path: path}, body)
}

func (c *Client) do(ctx context.Context, request Request, body Object) (gjson.Result, error) {
	if body != nil {
		var err error
		if request.Body, err = json.Marshal(body); err != nil {
			return gjson.Result{}, err
		}
	}
	reply, err := c.send(ctx, request, &sink{limit: MaxReply, keep: MaxReply})
	if err != nil {
		return gjson.Result{}, err
	}
	if reply == "" && request.Method != http.MethodGet {
		return gjson.Result{}, nil
	}
	return c.Parse(reply)
}

// Parse reads a reply that has to be JSON.
func (c *Client) Parse(reply string) (gjson.Result, error) {
	if !gjson.Valid(reply) {
		return gjson.Result{}, c.Malformed("it is not JSON")
	}
	return gjson.Parse(reply), nil
}

// Query runs a GraphQL operation, and returns what stands at path in its data.
// Whatever varies belongs in variables.
func (c *Client) Query(ctx context.Context, query string, variables Object, path string) (gjson.Result, error) {
	reply, err := c.Do(ctx, http.MethodPost, "graphql", Object{"query": query, "variables": variables})
	if err != nil {
		return gjson.Result{}, err
	}
	return c.dataAt(reply, path)
}

// QueryPartly is Query for a login that may lack a permission. It returns all the data, in which
// path has to exist, and the paths of the fields that are null because the login may not read them.
func (c *Client) QueryPartly(ctx context.Context, query string, variables Object, path string) (data gjson.Result, denied []string, err error) {
	request := Request{Method: http.MethodPost, Path: "graphql", partial: true}
	reply, err := c.do(ctx, request, Object{"query": query, "variables": variables})
	if err != nil {
		return gjson.Result{}, nil, err
	}
	for _, steps := range reply.Get("errors.#.path").Array() {
		denied = append(denied, strings.Join(Map(steps.Array(), gjson.Result.String), "."))
	}
	if _, err = c.dataAt(reply, path); err != nil && len(denied) > 0 {
		err = c.Denied(Line(denied[0]))
	}
	return reply.Get("data"), denied, err
}

func (c *Client) dataAt(reply gjson.Result, path string) (gjson.Result, error) {
	data := reply.Get("data")
	if !data.IsObject() {
		return gjson.Result{}, c.Malformed("missing 'data' field")
	}
	found := data.Get(path)
	if found.Type == gjson.Null {
		return gjson.Result{}, c.notFound("")
	}
	return found, nil
}

// Log reads a text of any kind, and returns its end.
func (c *Client) Log(ctx context.Context, path string) (string, error) {
	text, err := c.send(ctx, Request{Method: http.MethodGet, Path: path}, &sink{limit: MaxLog, keep: logTail})
	return Text(text), err
}

func (c *Client) send(ctx context.Context, request Request, body *sink) (string, error) {
	var head Head
	reply, err := c.bounded(ctx, request.deadline(), body, func(ctx context.Context) (err error) {
		head, err = c.Transport.Send(ctx, request, body)
		return err
	})
	if err != nil {
		return "", err
	}
	if request.partial && lacksOnlyPermissions(head, reply) {
		return reply, nil
	}
	return reply, c.judge(head, reply, time.Now())
}

// bounded runs call, which writes to body, within the deadline and body's limit.
func (c *Client) bounded(ctx context.Context, deadline time.Duration, body *sink, call func(context.Context) error) (string, error) {
	deadline = cmp.Or(c.Deadline, deadline)
	limited, cancel := context.WithTimeout(ctx, deadline)
	defer cancel()
	body.stop = cancel
	err := call(limited)
	switch {
	case ctx.Err() != nil:
		return "", ctx.Err()
	case body.full():
		return "", c.tooLarge(body.limit)
	case err != nil && errors.Is(limited.Err(), context.DeadlineExceeded):
		return "", c.timedOut(deadline)
	}
	return redact(body.String(), c.Transport.Secrets()), err
}

// sink keeps the end of what is written to it, and stops the writer at a limit.
type sink struct {
	limit, keep int
	stop        func()

	written int
	data    []byte
}

func (s *sink) Write(p []byte) (int, error) {
	s.written += len(p)
	if s.full() {
		s.stop()
		return 0, io.ErrShortWrite
	}
	s.data = append(s.data, p...)
	if len(s.data) > 2*s.keep {
		s.data = []byte(s.String())
	}
	return len(p), nil
}

func (s *sink) full() bool { return s.written > s.limit }

func (s *sink) String() string { return string(s.data[max(0, len(s.data)-s.keep):]) }
