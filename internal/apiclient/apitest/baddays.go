package apitest

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/iterative-works/iw/internal/apiclient"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/run"
)

// Call is a request to a Host that would find SHOP-1 there, made with this deadline.
type Call func(t *testing.T, h *Host, deadline time.Duration) error

// BadDays checks that each way in which a service fails ends a call with its own
// code and a next step, and without the token.
func BadDays(t *testing.T, s Service, call Call) {
	answer := func(trouble http.HandlerFunc) func(*Host) {
		return func(h *Host) { h.With(func(w *World) { w.Trouble = trouble }) }
	}
	days := []struct {
		name     string
		prepare  func(*Host)
		deadline time.Duration
		code     fault.Code
		hint     string
	}{
		{name: "offline", code: apiclient.CodeUnreachable, hint: "network", prepare: (*Host).Stop},
		{name: "wrong token", code: apiclient.CodeLoggedOut, prepare: func(h *Host) {
			h.Env = run.With(h.Env, s.login[len(s.login)-1]+"-expired")
		}},
		{name: "rate-limited", code: apiclient.CodeRateLimited, hint: "in 5m", prepare: answer(func(w http.ResponseWriter, _ *http.Request) { s.limit(w) })},
		{name: "hangs", code: apiclient.CodeTimedOut, deadline: 100 * time.Millisecond, prepare: answer(func(_ http.ResponseWriter, r *http.Request) {
			<-r.Context().Done()
		})},
		{name: "too large", code: apiclient.CodeTooLarge, prepare: func(h *Host) {
			title := strings.Repeat("x", apiclient.MaxReply)
			h.With(func(w *World) {
				w.open(w.AddIssue(Issue{Title: title, Mine: true}).key(), "main", title, "", false)
			})
		}},
		{name: "a proxy's page", code: apiclient.CodeFailed, prepare: answer(func(w http.ResponseWriter, _ *http.Request) {
			write(w, plain("<html>Sign in to the guest network</html>"))
		})},
		{name: "repeats the token", code: apiclient.CodeFailed, prepare: answer(func(w http.ResponseWriter, _ *http.Request) {
			write(w, failure{http.StatusInternalServerError, "\x1b]0;title\a cannot read " + s.value})
		})},
	}
	t.Run("redirects", func(t *testing.T) {
		t.Parallel()
		keepsTokenOnRedirect(t, s, call)
	})
	for _, day := range days {
		t.Run(day.name, func(t *testing.T) {
			t.Parallel()
			h := Start(t, s)
			day.prepare(h)
			failed := fault.From(call(t, h, day.deadline))
			if failed == nil {
				t.Fatal("no error")
			}
			if failed.Code != day.code || failed.Hint == "" || !strings.Contains(failed.Hint, day.hint) {
				t.Errorf("got %s: %q with the hint %q, want %s and %q", failed.Code, failed.Message, failed.Hint, day.code, day.hint)
			}
			if strings.Contains(failed.Message, s.secret()) || strings.Contains(failed.Message, "\x1b") {
				t.Errorf("the message holds the token or an escape: %q", failed.Message)
			}
		})
	}
}

func keepsTokenOnRedirect(t *testing.T, s Service, call Call) {
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.Contains(fmt.Sprint(r.Header), s.secret()) {
			t.Errorf("another host got the token: %v", r.Header)
		}
		http.NotFound(w, r)
	}))
	defer other.Close()
	h := Start(t, s)
	elsewhere := strings.Replace(other.URL, "127.0.0.1", "localhost", 1)
	h.With(func(w *World) { w.Trouble = http.RedirectHandler(elsewhere, http.StatusFound).ServeHTTP })
	if call(t, h, 0) == nil {
		t.Error("no error")
	}
}

// secret is the token as it travels.
func (s Service) secret() string { return s.value[strings.LastIndex(s.value, " ")+1:] }

// OnlyAsVariable fails the test if text was part of a GraphQL query or of a search.
func (h *Host) OnlyAsVariable(t *testing.T, text string) {
	t.Helper()
	h.With(func(w *World) {
		for _, request := range w.Requests {
			if strings.Contains(request.query(), text) {
				t.Errorf("%q stands inside the query of %+v", text, request)
			}
		}
	})
}
