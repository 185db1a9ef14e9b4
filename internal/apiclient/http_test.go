package apiclient

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/run"
)

func TestTokenFollowsNoRedirectToAnotherServer(t *testing.T) {
	const token = "made-up-token"
	other := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("the other server got %s", r.URL) }))
	defer other.Close()
	routes := http.NewServeMux()
	routes.Handle("/away", http.RedirectHandler(other.URL, http.StatusTemporaryRedirect))
	routes.Handle("/renamed", http.RedirectHandler("/here", http.StatusMovedPermanently))
	routes.HandleFunc("/here", func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.Header.Get("Authorization") == token) })
	own := httptest.NewServer(routes)
	defer own.Close()

	var trace strings.Builder
	ctx := run.WithTrace(t.Context(), &trace)
	client, err := WithToken("Mock", own.URL, []string{"TOKEN=" + token + "\n"}, "TOKEN", "")
	if err != nil {
		t.Fatal(err)
	}
	if reply, err := client.Get(ctx, "renamed"); err != nil || !reply.Bool() {
		t.Errorf("on the same server: got %s, %v", reply, err)
	}
	if _, err := client.Get(ctx, "away"); !fault.Is(err, CodeRefused) {
		t.Errorf("to another server: got %v", err)
	}
	if !strings.Contains(trace.String(), "/away") || strings.Contains(trace.String(), token) {
		t.Errorf("the trace is %q", trace.String())
	}
}
