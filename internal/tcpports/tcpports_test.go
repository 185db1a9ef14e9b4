package tcpports

import (
	"context"
	"fmt"
	"maps"
	"net"
	"os"
	"path/filepath"
	"testing"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/store"
)

// With PORTS_TEST_OWNER the test binary is one of many processes that want one port.
func TestMain(m *testing.M) {
	owner := os.Getenv("PORTS_TEST_OWNER")
	if owner == "" {
		os.Exit(m.Run())
	}
	if _, err := Reserve(context.Background(), owner, []string{"web", "db"}, map[string]int{"web": first}); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// scratch returns the registry's path in a new state folder.
func scratch(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	t.Setenv("XDG_STATE_HOME", dir)
	return filepath.Join(dir, "iw/ports.json")
}

func reserve(t *testing.T, owner string, prefer map[string]int, names ...string) map[string]int {
	t.Helper()
	got, err := Reserve(t.Context(), owner, names, prefer)
	must(t, err)
	return got
}

func TestStableUntilReleased(t *testing.T) {
	scratch(t)
	owner := t.TempDir()
	web := reserve(t, owner, nil, "web")["web"]
	both := reserve(t, owner, map[string]int{"web": web + 7}, "db", "web")
	if web < first || web >= first+count || both["web"] != web || both["db"] == web || both["db"] == 0 {
		t.Fatalf("web was %d, then %v", web, both)
	}
	if got := reserve(t, t.TempDir(), both, "web"); got["web"] == web {
		t.Error("another owner got a reserved port")
	}
	released, err := Release(t.Context(), owner)
	must(t, err)
	if !maps.Equal(released, both) {
		t.Errorf("released %v, want %v", released, both)
	}
	if got := reserve(t, t.TempDir(), released, "web", "db"); !maps.Equal(got, both) {
		t.Errorf("got %v back, want %v", got, both)
	}
}

func TestReclaimsFromOwnersThatAreGone(t *testing.T) {
	scratch(t)
	owner := t.TempDir()
	held := reserve(t, owner, nil, "web")
	must(t, os.Remove(owner))
	if got := reserve(t, t.TempDir(), held, "web"); !maps.Equal(got, held) {
		t.Errorf("got %v, want %v", got, held)
	}
}

func TestPassesOverListeningPorts(t *testing.T) {
	scratch(t)
	for _, address := range []string{"127.0.0.1:0", "[::1]:0"} {
		t.Run(address, func(t *testing.T) {
			server, err := net.Listen("tcp", address)
			if err != nil {
				t.Skipf("this machine lacks the address: %v", err)
			}
			defer server.Close()
			busy := server.Addr().(*net.TCPAddr).Port
			if got := reserve(t, t.TempDir(), map[string]int{"web": busy}, "web"); got["web"] == busy {
				t.Errorf("got the busy port %d", busy)
			}
		})
	}
}

func TestWishesComeFirstAndTheRangeCanRunOut(t *testing.T) {
	var r registry
	lastTwo := func(port int) bool { return port >= first+count-2 }
	must(t, r.assign("a", []string{"db", "web"}, map[string]int{"web": first + count - 2}, lastTwo))
	if want := map[string]int{"web": first + count - 2, "db": first + count - 1}; !maps.Equal(r.Owners["a"], want) {
		t.Errorf("got %v, want %v", r.Owners["a"], want)
	}
	if err := r.assign("b", []string{"web"}, nil, lastTwo); !fault.Is(err, codeExhausted) {
		t.Errorf("got %v", err)
	}
}

func TestUniqueAcrossProcesses(t *testing.T) {
	scratch(t)
	const processes = 12
	var started []*run.Process
	for range processes {
		p, err := run.Cmd{Name: os.Args[0], Env: run.With(run.Environ(), "PORTS_TEST_OWNER="+t.TempDir(), "GORACE=atexit_sleep_ms=0")}.Start(t.Context())
		must(t, err)
		started = append(started, p)
	}
	for _, p := range started {
		must(t, p.Wait())
	}
	all, err := All()
	must(t, err)
	distinct := map[int]bool{}
	for _, held := range all {
		distinct[held["web"]], distinct[held["db"]] = true, true
	}
	if len(distinct) != 2*processes {
		t.Errorf("ports are shared or lost: %v", all)
	}
}

func TestWithoutPortsNothingIsCreated(t *testing.T) {
	path := scratch(t)
	reserve(t, "/owner", nil)
	_, err := Release(t.Context(), "/owner")
	must(t, err)
	if !gone(filepath.Dir(path)) {
		t.Error("the state folder was made")
	}
}

func TestStoredFormat(t *testing.T) {
	path := scratch(t)
	data, err := os.ReadFile("testdata/ports-v1.json")
	must(t, err)
	must(t, store.WriteAtomic(path, data, 0o600))
	if got := reserve(t, "/home/dev/src/shop/.git/worktrees/shop-SHOP-12", nil, "web"); !maps.Equal(got, map[string]int{"web": 20412}) {
		t.Errorf("got %v", got)
	}
	must(t, store.WriteAtomic(path, []byte(`{"version":2}`), 0o600))
	if _, err := Reserve(t.Context(), t.TempDir(), []string{"web"}, nil); !fault.Is(err, store.CodeNewer) {
		t.Errorf("got %v", err)
	}
}
