package contract

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/testenv"
	"github.com/iterative-works/iw/port"
)

// recorder is a program in a pane that keeps every byte that it is sent.
type recorder struct {
	*world
	path string
	// taken is how much of the file earlier expectations used.
	taken int
}

// record starts a recorder, which asks for bracketed paste as agents do.
func (w *world) record(pane port.PaneID, bracketed bool, env ...string) *recorder {
	w.t.Helper()
	path := filepath.Join(w.home.Root, "recorded-"+strings.Trim(string(pane), "%"))
	var mode string
	if bracketed {
		mode = `\033[?2004h`
	}
	script := w.home.Write(path+".sh", "stty raw -echo\nprintf '"+mode+"listening'\nexec cat >"+path+"\n")
	w.server.Type(string(pane), "env "+run.Quote(append(env, "sh", script)...)+"\n")
	w.shows(pane, "listening")
	return &recorder{world: w, path: path}
}

func (r *recorder) all() string {
	data, _ := os.ReadFile(r.path)
	return string(data)
}

// until gives what has arrived since the last call, once that ends with end.
func (r *recorder) until(end string) string {
	r.t.Helper()
	var got string
	testenv.Eventually(r.t, "the pane's program to get its input", func() bool {
		got = r.all()[r.taken:]
		return strings.HasSuffix(got, end)
	})
	r.taken += len(got)
	return got
}

func (r *recorder) expect(want string) {
	r.t.Helper()
	if got := r.until(want[max(0, len(want)-8):]); got != want {
		r.t.Fatalf("the program got %d bytes, %.200q; want %d, %.200q", len(got), got, len(want), want)
	}
}
