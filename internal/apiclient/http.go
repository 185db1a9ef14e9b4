package apiclient

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/run"
)

// HTTP is the Transport of a service that takes a token from the environment.
type HTTP struct {
	// Root is the address that paths are relative to.
	Root string
	// Authorization is that header's value, made of Token, which was read from Variable.
	Authorization, Token, Variable string
}

// Token reads a variable that a login needs.
func Token(env []string, variable string) (string, error) {
	token := strings.TrimSpace(run.Getenv(env, variable))
	if token == "" {
		return "", fault.New(CodeLoggedOut, "%s environment variable is not set", variable).
			WithHint("Set it from your account's settings, as in: export %s=...", variable)
	}
	if strings.ContainsFunc(token, func(r rune) bool { return r < ' ' || r > '~' }) {
		return "", fault.New(CodeLoggedOut, "%s holds a line break or another character that cannot be sent", variable).
			WithHint("Set it to the value alone")
	}
	return token, nil
}

// Send implements Transport.
func (h HTTP) Send(ctx context.Context, request Request, body io.Writer) (Head, error) {
	call, err := http.NewRequestWithContext(ctx, request.Method, h.Root+"/"+request.Path, bytes.NewReader(request.Body))
	if err != nil {
		return Head{}, err
	}
	if h.Authorization != "" {
		call.Header.Set("Authorization", h.Authorization)
	}
	call.Header.Set("Accept", "application/json")
	call.Header.Set("User-Agent", "iw")
	if request.Body != nil {
		call.Header.Set("Content-Type", "application/json")
	}
	began := time.Now()
	reply, err := (&http.Client{CheckRedirect: stayOnServer}).Do(call)
	run.Trace(ctx, request.Method+" "+call.URL.String(), time.Since(began))
	if err == nil {
		defer reply.Body.Close()
		_, err = io.Copy(body, reply.Body)
	}
	if refusal, ok := errors.AsType[*fault.Error](err); ok {
		return Head{}, refusal
	}
	if err != nil {
		return Head{}, unreachable(redact(err.Error(), h.Secrets()))
	}
	return Head{Status: reply.StatusCode, Header: reply.Header}, nil
}

// stayOnServer is stricter than net/http, which sends the token on to subdomains
// and other ports, and makes a GET of a POST.
func stayOnServer(next *http.Request, earlier []*http.Request) error {
	const most = 5
	first := earlier[0]
	if next.URL.Scheme == first.URL.Scheme && next.URL.Host == first.URL.Host && next.Method == first.Method && len(earlier) <= most {
		return nil
	}
	return fault.New(CodeRefused, "%s redirects to %s://%s, and iw does not send your token to another address", first.URL.Host, next.URL.Scheme, Line(next.URL.Host)).
		WithHint("If it has moved, put the new address in tracker.baseUrl and in the git remote")
}

// LoggedOut implements Transport.
func (h HTTP) LoggedOut() error {
	return fault.New(CodeLoggedOut, "API token is invalid or expired").WithHint("Make a new one, and set %s to it", h.Variable)
}

// Secrets implements Transport.
func (h HTTP) Secrets() []string {
	_, encoded, _ := strings.Cut(h.Authorization, " ")
	return []string{h.Token, encoded}
}
