package herdr

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/testenv"
	"github.com/iterative-works/iw/internal/testenv/fakeherdr"
	"github.com/iterative-works/iw/port"
)

func TestMain(m *testing.M) {
	fakeherdr.Main()
	testenv.DefaultParallel(8)
	os.Exit(m.Run())
}

func ok(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// world is a server, and a repository with the worktree of one issue.
type world struct {
	*testenv.Server
	b    *backend
	repo string
	ref  port.Ref
}

func with(env []string, more ...string) *backend {
	return NewWithEnv(run.With(env, more...)).(*backend)
}

func each(t *testing.T, test func(*testing.T, world)) {
	t.Helper()
	t.Parallel()
	for _, name := range []string{testenv.Herdr, testenv.FakeHerdr} {
		t.Run(name, func(t *testing.T) {
			testenv.Need(t, name)
			t.Parallel()
			s := testenv.Start(t, name)
			repo := s.Repo("shop")
			test(t, world{s, with(s.Env), repo, s.Worktree(repo, "SHOP-1")})
		})
	}
}

func (w world) create(t *testing.T, ref port.Ref) (id string, pane port.PaneID) {
	t.Helper()
	made, err := w.b.Create(t.Context(), ref)
	ok(t, err)
	return made.ID, made.Panes[0].ID
}

// sidebar checks the workspaces: a parent ends in a colon, and a nested one begins with a dash.
func (w world) sidebar(t *testing.T, want string) {
	t.Helper()
	var rows []string
	for _, entry := range w.Snapshot().Get("workspaces").Array() {
		form := map[string]string{"": "%s", "false": "%s:", "true": "-%s"}[entry.Get("worktree.is_linked_worktree").Raw]
		rows = append(rows, fmt.Sprintf(form, entry.Get("label")))
	}
	if got := strings.Join(rows, " "); got != want {
		t.Fatalf("the workspaces are %q, want %q", got, want)
	}
}

func TestNestsOnlyUnderTheRepositorysOwnWorkspace(t *testing.T) {
	each(t, func(t *testing.T, w world) {
		w.Open("linked", w.Worktree(w.repo, "HAND-1").Dir)
		w.Open("fork", w.Repo("fork"))
		w.create(t, w.ref)
		w.sidebar(t, "linked fork shop-SHOP-1")

		_, pane := w.Open("shop", w.repo)
		w.create(t, w.Worktree(w.repo, "SHOP-2"))
		w.Shell(pane, "cd /")
		w.create(t, w.Worktree(w.repo, "SHOP-3"))
		w.sidebar(t, "linked fork shop-SHOP-1 shop: -shop-SHOP-2 -shop-SHOP-3")
	})
}

func TestNeverAdoptsTheUsersWorkspace(t *testing.T) {
	each(t, func(t *testing.T, w world) {
		_, pane := w.Open("shop", w.repo)
		w.create(t, w.ref)
		entered := w.Worktree(w.repo, "SHOP-2")
		left := w.Worktree(w.repo, "SHOP-3")
		w.Shell(pane, "cd "+entered.Dir)
		w.create(t, entered)
		// herdr remembers where a shell began, though no pane is there now.
		_, pane = w.Open("notes", left.Dir)
		w.Shell(pane, "cd /")
		w.create(t, left)
		for i, want := range []string{"shop", "shop-SHOP-1", "shop-SHOP-2", "notes", "shop-SHOP-3"} {
			if got := w.Snapshot().Get(fmt.Sprintf("workspaces.%d.label", i)).String(); got != want {
				t.Errorf("workspace %d is %q, want %q", i, got, want)
			}
		}
	})
}

func TestNeverClosesAGroup(t *testing.T) {
	each(t, func(t *testing.T, w world) {
		w.Open("shop", w.repo)
		w.create(t, w.ref)
		err := w.b.Close(t.Context(), port.Ref{Name: "shop", Dir: w.repo, Repo: w.ref.Repo})
		if err == nil || !strings.Contains(err.Error(), w.ref.Name) {
			t.Errorf("got %v", err)
		}
		w.sidebar(t, "shop: -shop-SHOP-1")
	})
}

func TestThirtyNestAtOnce(t *testing.T) {
	each(t, func(t *testing.T, w world) {
		w.Open("shop", w.repo)
		refs := make([]port.Ref, 30)
		errs := make([]error, 30)
		for i := range refs {
			refs[i] = w.Worktree(w.repo, fmt.Sprint("PAR-", i))
		}
		var wg sync.WaitGroup
		for i, ref := range refs {
			wg.Go(func() { _, errs[i] = with(w.Env).Create(t.Context(), ref) })
		}
		wg.Wait()
		ok(t, errors.Join(errs...))
		if n := len(w.Snapshot().Get("workspaces.#(worktree.is_linked_worktree==true)#").Array()); n != len(refs) {
			t.Errorf("%d are nested", n)
		}
	})
}

func TestWorkspacesAndLabelsOutliveARestart(t *testing.T) {
	each(t, func(t *testing.T, w world) {
		plain, _ := w.create(t, w.ref)
		w.Open("shop", w.repo)
		nestedRef := w.Worktree(w.repo, "SHOP-2")
		nested, first := w.create(t, nestedRef)
		w.Rename(nested, "mine")
		w.CLI("pane", "rename", string(first), "dev") // the user's own label
		for _, split := range []port.Split{port.Right, port.Tab} {
			_, err := w.b.OpenPane(t.Context(), nestedRef, string(split), split)
			ok(t, err)
		}
		w.Restart()

		found, err := w.b.resolve(t.Context(), w.ref)
		if err != nil || found.ID != plain || found.Bound != "" {
			t.Errorf("without its tokens: %+v, %v", found, err)
		}
		found, err = w.b.resolve(t.Context(), nestedRef)
		ok(t, err)
		var labels []string
		for _, pane := range found.Panes {
			labels = append(labels, pane.Label)
		}
		if found.ID != nested || strings.Join(labels, ",") != ",right,tab" {
			t.Errorf("nested and renamed: %+v", found)
		}
	})
}

func TestCurrentFollowsAMovedPane(t *testing.T) {
	each(t, func(t *testing.T, w world) {
		home, first := w.Open("shop", w.repo)
		pane := w.Split(first, w.repo)
		env := w.EnvIn(pane)
		w.CLI("pane", "move", pane, "--new-workspace", "--label", "moved", "--no-focus")
		current, now, err := with(env).Current(t.Context())
		if err != nil || current.Name != "moved" || now != current.Panes[0].ID {
			t.Errorf("got %+v, %s, %v", current, now, err)
		}

		w.CLI("workspace", "focus", current.ID)
		current, now, err = with(env, "HERDR_PANE_ID=").Current(t.Context())
		if err != nil || current.ID != home || now != "" {
			t.Errorf("without a pane id: %+v, %s, %v", current, now, err)
		}
	})
}

func TestFocusInsideNeverStartsANestedClient(t *testing.T) {
	each(t, func(t *testing.T, w world) {
		_, pane := w.Open("shop", w.repo)
		id, _ := w.create(t, w.ref)
		tty := w.NewTerminal().TTY
		ok(t, with(w.EnvIn(pane)).Focus(t.Context(), w.ref, &port.Terminal{In: tty, Out: tty, Err: tty}))
		if focused, _ := w.Focused(); focused != id {
			t.Errorf("%s has focus", focused)
		}
	})
}

func TestAHintedAgentGetsHerdrsOwnPrompt(t *testing.T) {
	each(t, func(t *testing.T, w world) {
		_, pane := w.create(t, w.ref)
		ok(t, w.b.Send(t.Context(), w.ref, "", "env "+run.Quote(w.b.AgentEnv("claude")...)+" sh -c 'echo $((40+2))=; exec cat'"))
		testenv.Eventually(t, "the stand-in", func() bool { return strings.Contains(w.Screen(string(pane)), "42=") })
		ok(t, w.b.ReportAgent(t.Context(), pane, "claude", port.Idle))
		var trace strings.Builder
		ok(t, w.b.Prompt(run.WithTrace(t.Context(), &trace), w.ref, pane, "hello", false))
		if !strings.Contains(trace.String(), "agent prompt") || strings.Contains(trace.String(), "send-keys") {
			t.Errorf("ran:\n%s", &trace)
		}
	})
}

func TestWatchFollowsEventsWithoutItsTick(t *testing.T) {
	each(t, func(t *testing.T, w world) {
		watcher := with(w.Env)
		watcher.tick = time.Hour
		signals := watcher.Watch(t.Context())
		// hears waits for a state, and like a real caller lists only after a signal.
		hears := func(want string) {
			t.Helper()
			testenv.Eventually(t, "a signal for "+want, func() bool {
				if len(signals) == 0 {
					return false
				}
				<-signals
				found, err := watcher.resolve(t.Context(), w.ref)
				switch {
				case err != nil:
					return want == "closed"
				case found.Panes[0].Agent == nil:
					return want == "no agent"
				default:
					return want == string(found.Panes[0].Agent.State)
				}
			})
		}
		_, pane := w.create(t, w.ref)
		hears("no agent")
		ok(t, w.b.Send(t.Context(), w.ref, "", "sh -c 'echo $((40+2))=; exec cat'"))
		testenv.Eventually(t, "a program to report for", func() bool { return strings.Contains(w.Screen(string(pane)), "42=") })
		turn := func() {
			for _, state := range []port.AgentState{port.Working, port.Blocked, port.Idle} {
				ok(t, w.b.ReportAgent(t.Context(), pane, "robot", state))
				hears(string(state))
			}
		}
		turn()
		w.Restart()
		turn()
		ok(t, w.b.ReleaseAgent(t.Context(), pane, "robot"))
		hears("no agent")
		ok(t, w.b.Close(t.Context(), w.ref))
		hears("closed")
	})
}
