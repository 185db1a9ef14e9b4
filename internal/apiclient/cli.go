package apiclient

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"net/textproto"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/run"
)

// CLI is the Transport of a service whose own program holds the login: gh or glab.
type CLI struct {
	Program string
	// Host is the server that Env points the program at.
	Host string
	Env  []string
	// Variables are those from which the program takes a token.
	Variables []string
	// Homepage says how to install the program.
	Homepage string
	// Run runs a command. Tests put a stand-in here.
	Run func(run.Cmd, context.Context) error
}

// Send implements Transport. The body travels on stdin, so no part of it is an argument.
func (c *CLI) Send(ctx context.Context, request Request, body io.Writer) (Head, error) {
	args := []string{"api", "--include", "--method", request.Method, request.Path}
	if request.Body != nil {
		args = append(args, "--header", "Content-Type: application/json", "--input", "-")
	}
	reply := &headSplitter{body: body}
	err := c.run(ctx, args, request.Body, reply)
	// Newer versions of gh hold back a coloured log without this flag, and older ones lack it.
	const allowEscapes = "--allow-escape-sequences"
	if err != nil && request.Method == http.MethodGet && strings.Contains(err.Error(), allowEscapes) {
		reply = &headSplitter{body: body}
		err = c.run(ctx, append(args, allowEscapes), request.Body, reply)
	}
	head := reply.parse()
	// The program fails with the server, and the reply then says more than it does.
	if head.Status != 0 && !fault.Is(err, CodeUnreachable) {
		return head, nil
	}
	if err == nil {
		err = fault.New(CodeFailed, "%s printed no reply", c.Program).WithHint("Upgrade it: %s", c.Homepage)
	}
	return Head{}, err
}

func (c *CLI) run(ctx context.Context, args []string, stdin []byte, stdout io.Writer) error {
	// Its own buffer keeps the program's words out of the trace until they are redacted.
	var stderr bytes.Buffer
	// Without a terminal, a question fails instead of outlasting the deadline.
	cmd := run.Cmd{Name: c.Program, Args: args, Env: c.Env, Stdin: bytes.NewReader(stdin), Stdout: stdout, Stderr: &stderr, Session: true}
	err := c.Run(cmd, ctx)
	failed, ok := errors.AsType[*run.Error](err)
	if !ok {
		return err
	}
	if failed.Missing {
		return c.notInstalled()
	}
	return c.explain(failed.Code, redact(stderr.String(), c.Secrets()))
}

// Installed fails if the program is not on PATH.
func (c *CLI) Installed() error {
	if _, found := run.LookPath(c.Program); !found {
		return c.notInstalled()
	}
	return nil
}

func (c *CLI) notInstalled() error {
	return fault.New(CodeNoCLI, "%s CLI is not installed", c.Program).
		WithHint("Install it from %s, then run '%s auth login'", c.Homepage, c.Program)
}

// explain classifies a failure by the program's error output, which is all that gh and glab tell of it.
func (c *CLI) explain(exit int, stderr string) error {
	const exitNeedsLogin = 4
	words := Line(strings.TrimPrefix(strings.TrimSpace(stderr), "ERROR"))
	says := func(phrases ...string) bool {
		return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(strings.ToLower(words), phrase) })
	}
	switch {
	case says("dial tcp", "error connecting", "connection re", "could not resolve host", "no such host", "network is", "network error", "timeout", "tls:", ": eof", "unexpected eof"):
		return unreachable(words)
	case says("rate limit", "http 429", ": 429", "too many requests"):
		return RateLimited(c.Host, time.Minute)
	case exit == exitNeedsLogin, says("http 401", ": 401", "unauthorized", "unauthenticated", "not authenticated", "not logged in", "access token is required"):
		return c.LoggedOut()
	case says("not found", "could not resolve to"):
		return fault.New(CodeNotFound, "%s", words).WithHint("Check the name, and that your login on %s may see it", c.Host)
	case words == "":
		words = c.Program + " exited with " + strconv.Itoa(exit)
	}
	return fault.New(CodeFailed, "%s", words).WithHint("Check '%s auth status', and try again", c.Program)
}

// LoggedOut implements Transport.
func (c *CLI) LoggedOut() error {
	return fault.New(CodeLoggedOut, "%s is not authenticated", c.Program).WithHint("Run '%s auth login --hostname %s'", c.Program, c.Host)
}

// Secrets implements Transport.
func (c *CLI) Secrets() []string {
	var tokens []string
	for _, variable := range c.Variables {
		tokens = append(tokens, run.Getenv(c.Env, variable))
	}
	return tokens
}

// CLIClient is a Client that can also run the other commands of its program.
type CLIClient struct {
	Client
	CLI *CLI
}

// Command runs the program within the limits of a request, and returns its output.
func (c *CLIClient) Command(ctx context.Context, args ...string) (string, error) {
	out := &sink{limit: MaxReply, keep: MaxReply}
	return c.bounded(ctx, Deadline, out, func(ctx context.Context) error { return c.CLI.run(ctx, args, nil, out) })
}

// CheckLogin runs 'auth status', and asks the API itself if that fails. The command also fails because of another
// host's login, and blames the token when the network is down.
func (c *CLIClient) CheckLogin(ctx context.Context) error {
	_, err := c.Command(ctx, "auth", "status")
	if err == nil || fault.Is(err, CodeNoCLI) || fault.Is(err, CodeTimedOut) {
		return err
	}
	_, probed := c.Get(ctx, "user")
	if probed != nil && fault.Is(err, CodeLoggedOut) && !fault.Is(probed, CodeUnreachable) {
		return err
	}
	return probed
}

// headSplitter takes the status line and headers off what 'api --include' prints.
type headSplitter struct {
	body  io.Writer
	head  []byte
	ended bool
}

func (s *headSplitter) Write(p []byte) (int, error) {
	const longest = 1 << 20
	if s.ended {
		return s.body.Write(p)
	}
	s.head = append(s.head, p...)
	_, rest, found := bytes.Cut(s.head, []byte("\n\r\n"))
	s.ended = found || len(s.head) > longest
	_, err := s.body.Write(rest)
	return len(p), err
}

// parse has a Status of zero if no reply was printed.
func (s *headSplitter) parse() Head {
	lines := textproto.NewReader(bufio.NewReader(bytes.NewReader(s.head)))
	first, _ := lines.ReadLine()
	words := strings.Fields(first)
	if len(words) < 2 || !strings.HasPrefix(first, "HTTP/") {
		return Head{}
	}
	status, _ := strconv.Atoi(words[1])
	header, _ := lines.ReadMIMEHeader()
	return Head{Status: status, Header: http.Header(header)}
}
