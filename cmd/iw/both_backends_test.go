package main

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/testenv"
)

const bothConfig = `agents.robot { kind = claude, run = standin }
panes.dev { run = "echo ran >>$HOME/dev-$IW_KEY; sleep 600", auto = true }
`

// bothBackends is a project whose user runs tmux and herdr. Its own Server is herdr.
type bothBackends struct {
	*project
	servers map[string]*testenv.Server
}

func newBothBackends(t *testing.T) bothBackends {
	t.Helper()
	testenv.Need(t, testenv.Herdr)
	p := newProject(t, testenv.Herdr, bothConfig)
	p.Write(".config/iw/config.conf", mayAnswer)
	p.Run(p.dir, "sh", "-c", "git add -A && git commit -qm config")
	return bothBackends{p, map[string]*testenv.Server{testenv.Herdr: p.Server, testenv.Tmux: testenv.StartIn(t, p.Env, testenv.Tmux)}}
}

// shell is a terminal in the main checkout, in which no variable names a backend or a server.
type shell struct {
	t *testing.T
	// inside is the backend whose pane it is, or empty.
	inside string
	press  func(keys string)
	screen func() string
	home   *testenv.Home
}

func (b bothBackends) shellIn(backend string) shell {
	s := shell{t: b.t, inside: backend, home: b.Home}
	if server := b.servers[backend]; server != nil {
		_, pane := server.Open("by-hand", b.dir)
		s.press = func(keys string) { server.Type(pane, keys) }
		s.screen = func() string { return server.Screen(pane) }
	} else {
		terminal := b.screenOf(100, 30, "bash", "-i")
		s.press = terminal.press
		s.screen = terminal.text
	}
	s.run("unset IW_BACKEND IW_TMUX_SOCKET")
	return s
}

func (s shell) run(line string) string { return s.home.OutputOfTyped(line, s.press) }

func (s shell) expectOnDashboard(pattern string) {
	s.t.Helper()
	s.press("iw dash; echo left $?\n")
	testenv.Eventually(s.t, "the dashboard in "+s.inside, func() bool { return regexp.MustCompile(pattern).MatchString(s.screen()) })
	s.press("q")
	testenv.Eventually(s.t, "the dashboard to end", func() bool { return strings.Contains(s.screen(), "left 0") })
}

// expect runs iw with --json, and checks its exit code and pairs of a gjson path and a value.
func (s shell) expect(command string, exit int, pairs ...string) {
	s.t.Helper()
	out := s.run("iw " + command + " --json; echo exit $?")
	printed, code, _ := strings.Cut("\n"+out, "\nexit ")
	if code != strconv.Itoa(exit) {
		s.t.Fatalf("in %q, iw %s exited with %s:%s", s.inside, command, code, printed)
	}
	for pair := range slices.Chunk(pairs, 2) {
		if got := gjson.Get(printed, pair[0]).String(); got != pair[1] {
			s.t.Errorf("in %q, iw %s has %s = %q, want %q:%s", s.inside, command, pair[0], got, pair[1], printed)
		}
	}
}

func (b bothBackends) openIn(key string) (backends []string) {
	for _, backend := range []string{testenv.Herdr, testenv.Tmux} {
		if _, open := workspaceNamed(b.servers[backend], "app-"+key); open {
			backends = append(backends, backend)
		}
	}
	return backends
}

func TestEveryTerminalFindsTheIssuesOfBothBackends(t *testing.T) {
	t.Parallel()
	b := newBothBackends(t)
	backends := []string{testenv.Tmux, testenv.Herdr}
	keyOf := func(backend string, n int) string { return fmt.Sprintf("%s-%d", strings.ToUpper(backend), n+1) }
	var keys []string
	for _, backend := range backends {
		own := []string{keyOf(backend, 0), keyOf(backend, 1), keyOf(backend, 2)}
		b.iw(append([]string{"start", "--backend", backend, "--agent", "robot", "--no-focus"}, own...)...)
		keys = append(keys, own...)
	}
	shells := []shell{b.shellIn(testenv.Tmux), b.shellIn(testenv.Herdr), b.shellIn("")}
	for _, s := range shells {
		s.expect("wait "+strings.Join(keys, " "), 0)
		s.expect("list", 0, "#.workspace.backend", `["herdr","herdr","herdr","tmux","tmux","tmux"]`,
			"#.agent.state", `["idle","idle","idle","idle","idle","idle"]`)
	}
	for _, s := range shells {
		s.expectOnDashboard(`HERDR-3 +idle(?s:.*)TMUX-3 +idle`)
	}
	for n, s := range shells {
		for _, backend := range backends {
			key := keyOf(backend, n)
			s.expect("send "+key+" ask --wait", 3)
			b.checkGuards(s, key, backend)
			b.checkOpenAndClose(s, key, backend)
		}
	}
}

// checkGuards takes an issue whose agent is blocked.
func (b bothBackends) checkGuards(s shell, key, backend string) {
	s.expect("status "+key, 0, "agent.state", "blocked", "workspace.backend", backend, "workspace.open", "true")
	s.expect("wait "+key, 3, "0.error.code", "agent_blocked")
	if text := s.run("iw read " + key); !strings.Contains(text, "May I?") {
		b.t.Errorf("in %q, read %s gives %q", s.inside, key, text)
	}
	s.expect("rm "+key, 1, "0.error.code", "work_at_risk")
	s.expect("close "+key, 1, "0.error.code", "work_at_risk")
	b.Run(b.worktree(key), "sh", "-c", "echo work >"+key+" && git add -A && git commit -qm work")
	b.git("commit", "-q", "--allow-empty", "-m", "The base moves on")
	s.expect("sync "+key, 0, "0.skipped", "busy: claude is blocked")
	s.expect("merge "+key, 1, "error.code", "work_at_risk")
	b.git("merge", "-q", "--no-ff", "--no-edit", key)
	s.expect("prune --yes", 0)
	if !paths.Exists(b.worktree(key)) {
		b.t.Fatalf("in %q, prune removed %s under its blocked agent", s.inside, key)
	}
}

func (b bothBackends) checkOpenAndClose(s shell, key, backend string) {
	want := []string{backend}
	if s.inside != "" && s.inside != backend {
		want = []string{testenv.Herdr, testenv.Tmux}
	}
	said := s.run("iw open " + key + " --no-focus")
	if got := b.openIn(key); !slices.Equal(got, want) || strings.Contains(said, "also open in the "+backend) != (len(want) > 1) {
		b.t.Errorf("in %q, %s is open in %q, want %q; iw said: %s", s.inside, key, got, want, said)
	}
	if said := s.run("iw open " + key + " --no-focus --resume 2>&1"); !strings.Contains(said, "already running") {
		b.t.Errorf("in %q, a resume of %s missed its agent: %s", s.inside, key, said)
	}
	s.expect("send "+key+" y --force --wait", 0, "agent.state", "idle", "workspace.backend", backend)
	if runs := read(b.Dir, "dev-"+key); runs != "ran\n" {
		b.t.Errorf("in %q, the pane of %s has logged %q", s.inside, key, runs)
	}
	// Each of the two meets an issue with two workspaces.
	last := "rm "
	if backend == testenv.Tmux {
		last = "close "
	}
	s.expect(last+key, 0)
	if got := b.openIn(key); got != nil {
		b.t.Errorf("in %q, %s%s left it open in %q", s.inside, last, key, got)
	}
	if backend == testenv.Tmux {
		s.expect("rm "+key, 0)
	}
}

func TestAnAgentLeadsToAWorkspaceThatIsNotOnRecord(t *testing.T) {
	t.Parallel()
	b := newBothBackends(t)
	b.iw("start", "H-1", "--agent", "robot", "--prompt", "ask")
	b.iw("wait", "H-1", "--until", "blocked")
	b.Write(b.dir+"/.git/worktrees/app-H-1/iw/issue.json", `{"version":1,"key":"H-1","made":true,"open":true}`)
	s := b.shellIn("")
	s.expect("rm H-1", 1, "0.error.code", "work_at_risk")
	s.expect("open H-1 --no-focus", 0, "0.workspace.backend", "herdr", "0.agent.state", "blocked")
}

func TestABackendThatIsDownSpoilsOnlyItsOwnIssues(t *testing.T) {
	t.Parallel()
	b := newBothBackends(t)
	s := b.shellIn("")
	b.iw("start", "T-1", "--backend", "tmux", "--no-focus")
	if trace := s.run("iw list --verbose 2>&1"); strings.Contains(trace, "herdr") {
		t.Errorf("a backend that no issue uses was asked:\n%s", trace)
	}
	b.iw("start", "H-1", "H-2", "--no-focus")
	unknown := []string{"#.workspace.open", "[null,null,true]", "#.workspace.backend", `["herdr","herdr","tmux"]`}

	// An agent may be at work behind a server that hangs.
	pid := b.PID()
	if pid <= 1 || syscall.Kill(pid, syscall.SIGSTOP) != nil {
		t.Fatalf("cannot pause the server, %d", pid)
	}
	s.expect("list", 0, unknown...)
	s.expect("rm H-1", 1, "0.error.code", "backend_unavailable")
	if err := syscall.Kill(pid, syscall.SIGCONT); err != nil {
		t.Fatal(err)
	}

	b.Stop() // and tmux with it
	s.expect("open T-1 --no-focus", 0, "0.workspace.backend", "tmux")
	s.expect("list", 0, unknown...)
	s.expect("open --all", 1, "#.error.code", `["backend_unavailable","backend_unavailable"]`)
	if said := s.run("iw doctor"); !strings.Contains(said, "No herdr server is running") {
		t.Errorf("doctor said:\n%s", said)
	}
	s.expect("rm H-1", 0)
	s.expect("open H-2 --no-focus", 0, "0.workspace.backend", "tmux")
	s.expect("close T-1 H-2", 0) // iw has started this tmux server, and it ends with its last session
}
