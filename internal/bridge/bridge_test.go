package bridge

import (
	"context"
	"errors"
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/testenv"
	"github.com/iterative-works/iw/port"
)

// fixture is a relay for pane p1, and what it has passed on.
type fixture struct {
	*relay
	socket string
	mu     sync.Mutex
	heard  []string
}

func newFixture(t *testing.T, idle time.Duration) *fixture {
	t.Helper()
	f := &fixture{socket: filepath.Join(testenv.NewHome(t).Root, socketName)}
	f.relay = newRelay("p1", func(_ context.Context, kind string, state port.AgentState) error {
		f.mu.Lock()
		defer f.mu.Unlock()
		if f.heard = append(f.heard, kind+" "+string(state)); kind == "broken" {
			return errors.New("/secret/path")
		}
		return nil
	})
	listener, err := net.Listen("unix", f.socket)
	if err != nil {
		t.Fatal(err)
	}
	f.idle = idle
	f.start(t.Context(), listener)
	return f
}

func (f *fixture) dial(t *testing.T) net.Conn {
	t.Helper()
	conn, err := net.Dial("unix", f.socket)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.Close() })
	_ = conn.SetDeadline(time.Now().Add(30 * time.Second))
	return conn
}

func TestRelayPassesOnlyThisPanesReports(t *testing.T) {
	t.Parallel()
	f := newFixture(t, time.Minute)
	call := func(method, params string) string {
		return `{"id":"7","method":"` + method + `","params":{"source":"herdr:pi",` + params + `}}`
	}
	const own = `"pane_id":"p1","agent":"pi"`
	for _, c := range []struct{ line, code string }{
		{call(methodReport, own+`,"state":"working","seq":5,"message":"hi","agent_session_path":"/x"`), ""},
		{call(methodReport, own+`,"state":"idle","seq":4`), ""},
		{call(methodSession, own+`,"state":"idle","agent_session_id":"--flag"`), ""},
		{call(methodRelease, own), ""},
		{call("pane.send_text", own+`,"text":"ls"`), "method_not_allowed"},
		{call("ping", own), "method_not_allowed"},
		{call(methodReport, `"pane_id":"p2","agent":"pi","state":"idle"`), "pane_not_allowed"},
		{call(methodReport, own+`,"pane_id":"p2","state":"idle"`), "pane_not_allowed"},
		{call(methodRelease, `"agent":"pi"`), "pane_not_allowed"},
		{call(methodReport, own+`,"state":"exited"`), "invalid_state"},
		{call(methodReport, `"pane_id":"p1","agent":"--source","state":"idle"`), "invalid_agent"},
		{call(methodReport, `"pane_id":"p1","agent":"a#(b)\u001bc","state":"idle"`), "invalid_agent"},
		{call(methodReport, own+`,"state":"idle","message":"`+strings.Repeat("x", maxMessage)+`"`), "message_too_large"},
		{`[1`, "invalid_request"},
		{call(methodReport, `"pane_id":"p1","agent":"broken","state":"idle"`), "backend_unavailable"},
	} {
		conn := f.dial(t)
		_, _ = io.WriteString(conn, c.line+"\n") // the relay need not read all of a long line
		answer, _ := io.ReadAll(conn)
		if got := gjson.ParseBytes(answer); got.Get("error.code").String() != c.code || got.Get("result").Exists() != (c.code == "") || strings.Contains(got.Raw, "secret") {
			t.Errorf("%.120s: got %s, want code %q", c.line, answer, c.code)
		}
	}
	f.stop(t.Context())
	if want := []string{"pi working", "pi exited", "broken idle", " exited"}; !slices.Equal(f.heard, want) {
		t.Errorf("heard %q, want %q", f.heard, want)
	}
}

func TestIdleConnectionsAreDropped(t *testing.T) {
	t.Parallel()
	f := newFixture(t, 500*time.Millisecond)
	defer f.stop(t.Context())
	var idlers []net.Conn
	for range maxConnections + 8 {
		idlers = append(idlers, f.dial(t))
	}
	_, _ = io.WriteString(idlers[0], `{"id":`)
	if err := (Client{f.socket, "p1"}).Report(t.Context(), "pi", port.Working); err != nil {
		t.Errorf("a report behind the idlers: %v", err)
	}
	for _, conn := range idlers {
		if text, err := io.ReadAll(conn); err != nil || len(text) > 0 {
			t.Fatalf("an idler got %q, %v", text, err)
		}
	}
}

func TestOnlyAKilledBridgeIsSwept(t *testing.T) {
	t.Setenv("TMPDIR", testenv.NewHome(t).Root)
	open := func() *Bridge {
		b, err := Open(t.Context(), "p1", nil)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { b.Close(t.Context()) })
		return b
	}
	live, killed := open(), open()
	killed.lock.Release()
	open()
	if !paths.Exists(live.dir) || paths.Exists(killed.dir) {
		t.Errorf("live kept: %v; killed kept: %v", paths.Exists(live.dir), paths.Exists(killed.dir))
	}
	self, _ := os.Executable()
	original, _ := os.Stat(self)
	if lent, err := os.Stat(filepath.Join(live.dir, reporterName)); err != nil || os.SameFile(original, lent) {
		t.Errorf("the reporter is no copy: %v", err)
	}
}

func TestParseSSH(t *testing.T) {
	t.Parallel()
	for line, want := range map[string]string{
		"host":                       "-- host|",
		"-tp22 -i key host ls -l":    "-p 22 -i key -- host|ls -l",
		"-oA=b host -tA -- claude x": "-o A=b -A -- host|claude x",
		"-- host -t":                 "-- host|-t",
		"-l -N host":                 "-l -N -- host|",
		"-fN host":                   "refused",
		"host -p":                    "refused",
		"-v":                         "refused",
	} {
		got := "refused"
		if parsed, err := parseSSH(strings.Fields("ssh " + line)); err == nil {
			got = strings.Join(parsed.args(nil, sessionFlags), " ") + "|" + parsed.command
		}
		if got != want {
			t.Errorf("%s: %q, want %q", line, got, want)
		}
	}
}
