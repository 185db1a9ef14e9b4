// Package apitest is a mock of each tracker and forge, on loopback. All keep
// the same World, and answer in the shapes that their API descriptions give, two
// items to a page.
package apitest

import (
	"bytes"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/iterative-works/iw/internal/apiclient"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/testenv"
)

// What every mock knows.
const (
	Token  = "made-up-token-0123456789"
	Repo   = "acme/shop"
	Prefix = "SHOP"
	// Me is whose Token it is. Colleague is another member, and Stranger is not one.
	Me        = "dev"
	Colleague = "maria"
	Stranger  = "passerby"

	pageSize = 2
)

// Service is the API that a Host plays.
type Service struct {
	routes func(*Host)
	// value is the Authorization that carries the Token, and login is where a client takes it from.
	value string
	login []string
	tls   bool
	// limit answers as the service does when a rate limit is reached.
	limit func(http.ResponseWriter)
}

// T is the part of *testing.T that a Host needs.
type T interface {
	testenv.T
	TempDir() string
}

// Real reports whether the tests were started by 'make test-forge', and are to run
// the real gh, glab and Gitea. Those call home, so they get no network to do it on.
func Real(t T) bool {
	if !run.Enabled("IW_TEST_FORGE") {
		return false
	}
	interfaces, err := net.Interfaces()
	outward := func(i net.Interface) bool { return i.Flags&net.FlagUp != 0 && i.Flags&net.FlagLoopback == 0 }
	if err != nil || slices.ContainsFunc(interfaces, outward) {
		t.Fatal("IW_TEST_FORGE needs a network that has only loopback; run 'make test-forge'")
	}
	return true
}

// Host is a running mock.
type Host struct {
	Site apiclient.Site
	// Env is a whole environment that is logged in.
	Env []string

	service Service
	realCLI bool
	server  *httptest.Server
	routes  *http.ServeMux
	mu      sync.Mutex
	world   World
}

// Start serves an empty World until the test ends.
func Start(t T, s Service) *Host {
	h := &Host{service: s, realCLI: Real(t), routes: http.NewServeMux()}
	s.routes(h)
	h.server = httptest.NewUnstartedServer(http.HandlerFunc(h.serve))
	h.server.Config.ErrorLog = log.New(io.Discard, "", 0)
	home := t.TempDir()
	h.Env = append([]string{"IW_CHECKS_GRACE=0", "GLAB_SEND_TELEMETRY=false", "GH_TELEMETRY=false", "GH_CONFIG_DIR=" + home, "GLAB_CONFIG_DIR=" + home}, s.login...)
	if s.tls {
		h.server.StartTLS()
		certificate := filepath.Join(home, "certificate.pem")
		if err := os.WriteFile(certificate, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: h.server.Certificate().Raw}), 0o600); err != nil {
			t.Fatal(err)
		}
		h.Env = append(h.Env, "SSL_CERT_FILE="+certificate)
	} else {
		h.server.Start()
	}
	t.Cleanup(h.Stop)
	h.Site = apiclient.ParseSite(h.server.URL)
	return h
}

// Stop leaves nothing listening at Site.
func (h *Host) Stop() {
	h.server.CloseClientConnections()
	h.server.Close()
}

// Repo is the one repository.
func (h *Host) Repo() apiclient.Repo { return apiclient.Repo{Site: h.Site, Path: Repo} }

// With lets a test read or change the World.
func (h *Host) With(use func(*World)) {
	h.mu.Lock()
	defer h.mu.Unlock()
	use(&h.world)
}

func (h *Host) serve(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	r.Body = io.NopCloser(bytes.NewReader(body))
	var trouble http.HandlerFunc
	h.With(func(world *World) {
		world.Requests = append(world.Requests, Request{Method: r.Method, URL: r.URL.RequestURI(), Body: string(body)})
		trouble = world.Trouble
		if world.BeforeRequest != nil {
			world.followGit()
			world.BeforeRequest()
		}
	})
	switch {
	case trouble != nil:
		trouble(w, r)
	case r.Header.Get("Authorization") != h.service.value:
		write(w, failure{http.StatusUnauthorized, "401 Unauthorized"})
	default:
		h.routes.ServeHTTP(w, r)
	}
}

// Equal fails the test if got, which came with err, is not want.
func Equal(t *testing.T, got any, err error, want any) {
	t.Helper()
	if err != nil || fmt.Sprintf("%+v", got) != fmt.Sprintf("%+v", want) {
		t.Errorf("got  %+v, %v\nwant %+v", got, err, want)
	}
}

// call is a request, as a route sees it.
type call struct {
	*http.Request
	*World
	// in is the JSON body, or a GraphQL operation's variables.
	in gjson.Result
}

func (c call) text(name string) string { return c.in.Get(name).String() }

func (c call) param(name string) string { return c.URL.Query().Get(name) }

type (
	object = map[string]any
	// failure and plain are the replies that are not JSON with the status 200.
	failure struct {
		status  int
		message string
	}
	plain string
)

func notFound() failure { return failure{http.StatusNotFound, "404 Not Found"} }

func (h *Host) route(pattern string, answer func(call) any) {
	h.routes.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		h.With(func(world *World) {
			world.followGit()
			reply := answer(call{Request: r, World: world, in: gjson.ParseBytes(body)})
			if world.LosesReplies && r.Method != http.MethodGet && !strings.HasSuffix(r.URL.Path, "/graphql") {
				reply = failure{http.StatusBadGateway, "Bad Gateway"}
			}
			write(w, reply)
		})
	})
}

// graphql routes by the operation's name. An answer is the data, or a whole reply with errors.
func (h *Host) graphql(path string, operations map[string]func(call) object) {
	h.route("POST "+path, func(c call) any {
		words := strings.FieldsFunc(c.text("query"), func(r rune) bool { return strings.ContainsRune(" \t\n({", r) })
		answer, known := operations[words[1]]
		if !known {
			return failure{http.StatusBadRequest, "the mock lacks the operation " + c.text("query")}
		}
		c.in = c.in.Get("variables")
		data := answer(c)
		if data["errors"] != nil {
			return data
		}
		return object{"data": data}
	})
}

func write(w http.ResponseWriter, reply any) {
	if text, ok := reply.(plain); ok {
		w.Header().Set("Content-Type", "text/plain")
		_, _ = io.WriteString(w, string(text))
		return
	}
	w.Header().Set("Content-Type", "application/json")
	if failed, ok := reply.(failure); ok {
		w.WriteHeader(failed.status)
		reply = object{"message": failed.message}
	}
	_ = json.NewEncoder(w).Encode(reply)
}

func each[T any](items []T, render func(T) object) []object {
	rendered := []object{}
	for _, item := range items {
		rendered = append(rendered, render(item))
	}
	return rendered
}

// pageAt is the page that starts at an index.
func pageAt(items []object, start int) []object {
	return items[min(start, len(items)):min(start+pageSize, len(items))]
}

// connection is a GraphQL connection's page after a cursor.
func connection(items []object, after string) object {
	start := number(after)
	end := start + pageSize
	return object{"nodes": pageAt(items, start), "pageInfo": object{"hasNextPage": end < len(items), "endCursor": strconv.Itoa(end)}}
}

// number reads 12 and SHOP-12.
func number(text string) int {
	n, _ := strconv.Atoi(strings.TrimPrefix(text, Prefix+"-"))
	return n
}

func choose[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}

func tooManyRequests(w http.ResponseWriter) {
	w.Header().Set("Retry-After", "300")
	http.Error(w, "Retry later", http.StatusTooManyRequests)
}
