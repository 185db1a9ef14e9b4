package tmux

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/testenv"
	"github.com/iterative-works/iw/port"
)

func TestMain(m *testing.M) {
	if len(os.Args) == 2 && os.Args[1] == "in-pane" {
		fmt.Println(inPane(context.Background()))
		return
	}
	testenv.DefaultParallel(6)
	os.Exit(m.Run())
}

func start(t *testing.T, env ...string) (*testenv.Server, *backend, port.Ref) {
	t.Helper()
	t.Parallel()
	s := testenv.Start(t, testenv.Tmux, env...)
	return s, newBackend(s.Env), s.Worktree(s.Repo("shop"), "SHOP-1")
}

func ok(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func create(t *testing.T, s *testenv.Server, b *backend, ref port.Ref) (session, pane string) {
	t.Helper()
	w, err := b.Create(t.Context(), ref)
	ok(t, err)
	pane = string(w.Panes[0].ID)
	shows(t, s, pane, "ready$")
	return w.ID, pane
}

func shows(t *testing.T, s *testenv.Server, pane, text string) {
	t.Helper()
	testenv.Eventually(t, "the pane to show "+text, func() bool { return strings.Contains(s.Screen(pane), text) })
}

func TestNothingOfThisRunReachesANewServer(t *testing.T) {
	s, _, ref := start(t)
	perRun := []string{"IW_KEY=X-1", "IW_PROMPT=secret", "GIT_DIR=/x", "GIT_INDEX_FILE=/x", "HERDR_ENV=1", "HERDR_PANE_ID=w1:p1"}
	_, pane := create(t, s, newBackend(run.With(s.Env, append(perRun, "IW_HOME=/opt/iw", "GIT_EDITOR=ed")...)), ref)
	_, later := s.Open("later", s.Dir)
	for _, env := range [][]string{s.EnvIn(pane), s.EnvIn(later)} {
		for _, entry := range append(perRun, "IW_BACKEND=") {
			if name, _, _ := strings.Cut(entry, "="); run.Getenv(env, name) != "" {
				t.Errorf("a pane has %s", name)
			}
		}
		for _, name := range []string{"IW_HOME", "IW_TMUX_SOCKET", "GIT_EDITOR"} {
			if run.Getenv(env, name) == "" {
				t.Errorf("a pane lacks %s", name)
			}
		}
	}
	if dir, err := os.Readlink(fmt.Sprintf("/proc/%d/cwd", s.PID())); err == nil && paths.Within(mustGetwd(t), dir) {
		t.Errorf("the server holds iw's folder %s", dir)
	}
}

func mustGetwd(t *testing.T) string {
	t.Helper()
	dir, err := os.Getwd()
	ok(t, err)
	return paths.Real(dir)
}

func TestOneProcessInTheUsualCase(t *testing.T) {
	s, b, ref := start(t)
	var trace strings.Builder
	ctx := run.WithTrace(t.Context(), &trace)
	for _, ref := range []port.Ref{ref, s.Worktree(filepath.Dir(ref.Repo), "SHOP-2")} {
		_, err := b.Create(ctx, ref)
		ok(t, err)
	}
	_, err := b.List(ctx)
	ok(t, err)
	ok(t, b.Close(ctx, ref))
	if n := strings.Count(trace.String(), "+ tmux"); n != 4 {
		t.Errorf("four operations took %d processes:\n%s", n, &trace)
	}
}

func TestTheUsersConfigurationAndLocale(t *testing.T) {
	s, b, ref := start(t, "LANG=C")
	s.Write(".tmux.conf", "set -g base-index 1\nset -g pane-base-index 1\nset -g renumber-windows on\nnew-session -d -s from-config\n")
	ref.Name = "žluť-1"
	_, pane := create(t, s, b, ref)
	ok(t, b.Send(t.Context(), ref, "", "echo sum=$((40+2))"))
	shows(t, s, pane, "sum=42")
	if w, err := b.resolve(t.Context(), ref); err != nil || w.Name != ref.Name {
		t.Errorf("got %+v, %v", w, err)
	}
}

func TestAGlobalOptionIsNoTag(t *testing.T) {
	s, b, ref := start(t)
	session, _ := create(t, s, b, ref)
	s.Open("notes", s.Dir)
	s.CLI("set-option", "-g", ownerMark, s.CLI("show-options", "-v", "-t", session, ownerMark))
	ok(t, b.Close(t.Context(), ref))
	if err := b.Close(t.Context(), ref); !errors.Is(err, port.ErrNotFound) {
		t.Fatalf("got %v", err)
	}
	create(t, s, b, ref)
	s.CLI("has-session", "-t", "=notes")
}

func TestCloseFromInsideAnotherSessionSparesIt(t *testing.T) {
	s, b, ref := start(t)
	session, pane := create(t, s, b, ref)
	s.Attach(session)
	absent := port.Ref{Name: "absent", Dir: s.Dir, Repo: ref.Repo}
	if err := newBackend(s.EnvIn(pane)).Close(t.Context(), absent); !errors.Is(err, port.ErrNotFound) {
		t.Errorf("got %v", err)
	}
	s.CLI("has-session", "-t", session)
}

func TestTypingPassesCopyModeAndSynchronizedPanes(t *testing.T) {
	s, b, ref := start(t)
	_, pane := create(t, s, b, ref)
	other := s.Split(pane, ref.Dir)
	shows(t, s, other, "ready$")
	s.Type(other, "echo kept")
	s.CLI("set-option", "-w", "-t", pane, "synchronize-panes", "on")
	s.CLI("copy-mode", "-t", pane)
	s.CLI("set-buffer", "the user's")

	ok(t, b.ClearLine(t.Context(), port.PaneID(pane)))
	ok(t, b.Send(t.Context(), ref, "", `stty raw; printf '\033[?2004h%s' $((40+2))=; cat >~/got`))
	shows(t, s, pane, "42=")
	if state := s.CLI("display-message", "-p", "-t", pane, "#{pane_in_mode} #{version}"); state[0] != '1' && !strings.Contains(state, " 3.1") {
		t.Errorf("Send took the user out of copy mode: %s", state)
	}
	s.CLI("copy-mode", "-t", pane)
	ok(t, b.Prompt(t.Context(), ref, "", "a\nb", false))
	var got []byte
	testenv.Eventually(t, "the prompt", func() bool {
		got, _ = os.ReadFile(filepath.Join(s.Dir, "got"))
		return strings.HasSuffix(string(got), "\r")
	})
	if string(got) != "\x1b[200~a\nb\x1b[201~\r" {
		t.Errorf("the agent got %q", got)
	}
	if screen := strings.TrimSpace(s.Screen(other)); screen != "ready$ echo kept" {
		t.Errorf("the other pane shows %q", screen)
	}
	if buffers := s.CLI("list-buffers", "-F", "#{buffer_sample}"); buffers != "the user's" {
		t.Errorf("the buffers are %q", buffers)
	}
}

func TestFocusMovesOnlyTheCallersClient(t *testing.T) {
	s, b, ref := start(t)
	target, _ := create(t, s, b, ref)
	own, pane := s.Open("own", s.Dir)
	unrelated, _ := s.Open("unrelated", s.Dir)
	env := s.EnvIn(pane)
	bystander := s.Attach(unrelated)
	showing := func(client *testenv.Terminal, want string) {
		t.Helper()
		if clients := s.CLI("list-clients", "-F", "#{client_tty} #{session_id}") + "\n"; !strings.Contains(clients, client.TTY.Name()+" "+want+"\n") {
			t.Fatalf("%s does not show %s:\n%s", client.TTY.Name(), want, clients)
		}
	}
	if err := newBackend(env).Focus(t.Context(), ref, nil); !errors.Is(err, port.ErrDetached) {
		t.Errorf("from a session without a client: %v", err)
	}
	client := s.Attach(own)
	popup := newBackend(run.With(env, "TMUX_PANE="))
	if _, _, err := popup.Current(t.Context()); !errors.Is(err, port.ErrNotFound) {
		t.Errorf("Current without a pane: %v", err)
	}
	ok(t, popup.Focus(t.Context(), ref, nil))
	showing(client, target)
	showing(bystander, unrelated)
}

func TestAnotherServersPaneIsNotCurrent(t *testing.T) {
	s, b, ref := start(t)
	_, pane := create(t, s, b, ref)
	env := s.EnvIn(pane)
	s.Restart()
	if _, again := create(t, s, b, ref); again != pane {
		t.Fatalf("the new server's first pane is %s, not %s", again, pane)
	}
	if _, _, err := newBackend(env).Current(t.Context()); !errors.Is(err, port.ErrNotFound) {
		t.Errorf("got %v", err)
	}
}

func TestInPane(t *testing.T) {
	s, b, ref := start(t)
	_, pane := create(t, s, b, ref)
	_, other := s.Open("other", s.Dir)
	self, err := os.Executable()
	ok(t, err)
	for prefix, want := range map[string]string{"": "true", "IW_TMUX_SOCKET=absent": "true", "TMUX_PANE=" + other: "false", "TMUX_PANE=": "false", "TMUX=": "false"} {
		if got := s.Shell(pane, prefix+" "+run.Quote(self)+" in-pane"); got != want {
			t.Errorf("with %q: %s", prefix, got)
		}
	}
}

func TestNotifyShowsTextAsItIs(t *testing.T) {
	s, b, ref := start(t)
	session, _ := create(t, s, b, ref)
	clients := []*testenv.Terminal{s.Attach(session), s.Attach(session)}
	ok(t, b.Notify(t.Context(), "-SHOP-1", "#{pid}_#S_#(true)_%Y;"))
	for _, client := range clients {
		testenv.Eventually(t, "the message", func() bool { return strings.Contains(client.Output(), "#{pid}_#S_#(true)_%Y;") })
	}
}

func TestWatchHearsReportsWithoutItsTick(t *testing.T) {
	s, b, ref := start(t)
	_, pane := create(t, s, b, ref)
	watcher := newBackend(s.Env)
	watcher.tick = time.Hour
	var trace strings.Builder
	signals := watcher.Watch(run.WithTrace(t.Context(), &trace))
	for _, state := range []port.AgentState{port.Working, port.Blocked, ""} {
		if state == "" {
			ok(t, b.ReleaseAgent(t.Context(), port.PaneID(pane), "robot"))
		} else {
			ok(t, b.ReportAgent(t.Context(), port.PaneID(pane), "robot", state))
		}
		testenv.Eventually(t, "a signal", func() bool { return len(signals) > 0 })
		<-signals
	}
	if trace.Len() > 0 {
		t.Errorf("waiting ran %s", &trace)
	}
}

func TestAnUnusableSocketIsNotAnEmptyServer(t *testing.T) {
	s, _, ref := start(t)
	b := newBackend(run.With(s.Env, "IW_TMUX_SOCKET="+strings.Repeat("long", 30)))
	_, listErr := b.List(t.Context())
	_, createErr := b.Create(t.Context(), ref)
	_, noFolderErr := newBackend(run.With(s.Env, "IW_TMUX_SOCKET=no/folder")).Create(t.Context(), ref)
	for _, err := range []error{listErr, createErr, b.Close(t.Context(), ref), noFolderErr} {
		if !errors.Is(err, port.ErrUnavailable) {
			t.Errorf("got %v", err)
		}
	}
}

func TestMissingOrOldTmux(t *testing.T) {
	home := testenv.NewHome(t)
	t.Setenv("PATH", home.Dir)
	b := newBackend(home.Env)
	if _, err := b.List(t.Context()); !errors.Is(err, port.ErrUnavailable) || !strings.Contains(fault.From(err).Hint, "Install tmux") {
		t.Errorf("without tmux: %v", err)
	}
	home.Write("tmux", "#!/bin/sh\necho tmux 3.0a\n")
	if status, err := b.Probe(t.Context()); !errors.Is(err, port.ErrUnavailable) || status.Version != "3.0a" {
		t.Errorf("with an old tmux: %+v, %v", status, err)
	}
}
