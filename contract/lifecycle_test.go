package contract

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/iterative-works/iw/port"
)

func TestDescribeAndProbe(t *testing.T) {
	each(t, func(t *testing.T, w *world) {
		info := w.Describe()
		equal(t, "Name", info.Name, w.server.Backend)
		equal(t, "Inside", info.Inside, false)
		if info.Noun == "" || info.Leave == "" || !strings.HasPrefix(info.Reach(port.Workspace{ID: "x", Name: "x"}), info.Name) {
			t.Errorf("incomplete: %+v", info)
		}
		status, err := w.Probe(t.Context())
		w.ok(err)
		for _, want := range []string{"split_right", "split_down", "open_tab", "close_pane", "read_pane", "agent_state", "watch"} {
			if status.Version == "" || !slices.Contains(status.Capabilities, want) {
				t.Errorf("%+v lacks a version or %s", status, want)
			}
		}
	})
}

func TestNothingIsOpen(t *testing.T) {
	each(t, func(t *testing.T, w *world) {
		ctx := t.Context()
		equal(t, "the workspaces", w.names(), "")
		w.exists(w.ref, false)
		w.fails(w.Send(ctx, w.ref, "", "true"), port.ErrNotFound)
		w.fails(w.Close(ctx, w.ref), port.ErrNotFound)
		w.fails(w.Focus(ctx, w.ref, nil), port.ErrNotFound)
		w.fails(w.Prompt(ctx, w.ref, "", "hello", true), port.ErrNotFound)
		w.fails(w.Annotate(ctx, w.ref, map[string]string{"a": "b"}), port.ErrNotFound)
		_, err := w.OpenPane(ctx, w.ref, "dev", port.Right)
		w.fails(err, port.ErrNotFound)
		w.ok(w.Notify(ctx, "nobody", "listens"))
	})
}

func TestCreateCloseAndCreateAgain(t *testing.T) {
	each(t, func(t *testing.T, w *world) {
		for range 2 {
			made, pane := w.create(w.ref)
			found := w.find(w.ref)
			equal(t, "the workspace", fmt.Sprint(found.ID, found.Name, found.Bound, found.Repo, found.Gone),
				fmt.Sprint(made.ID, w.ref.Name, w.ref.Tag(), w.ref.RepoTag(), false))
			want := port.Pane{ID: pane, Dir: w.ref.Dir}
			if found.Panes[0].PID != 0 {
				want.PID, _ = w.PanePID(t.Context(), pane)
			}
			equal(t, "the first pane", found.Panes[0], want)
			_, err := w.Create(t.Context(), w.ref)
			w.fails(err, port.ErrExists)
			w.exists(w.ref, true)
			w.ok(w.Close(t.Context(), w.ref))
			equal(t, "the workspaces", w.names(), "")
		}
	})
}

func TestCreateRefusesAMissingFolder(t *testing.T) {
	each(t, func(t *testing.T, w *world) {
		for _, w.ref.Dir = range []string{filepath.Join(w.repo, "absent"), w.server.Write("file", "")} {
			if _, err := w.Create(t.Context(), w.ref); err == nil || !strings.Contains(err.Error(), w.ref.Dir) {
				t.Errorf("got error %v for %s", err, w.ref.Dir)
			}
		}
		equal(t, "the workspaces", w.names(), "")
	})
}

func TestNamesAndFoldersAreText(t *testing.T) {
	each(t, func(t *testing.T, w *world) {
		for _, odd := range []string{"a.b:c d", "#{pid}#(true)#S#[x]", "žluť 日本 $HOME ~", `it's "x\y",}`, "-t;", "--session=x", "1", "tab\tand\nline"} {
			ref := port.Ref{Name: odd, Dir: filepath.Join(w.server.Root, odd), Repo: w.ref.Repo}
			w.ok(os.Mkdir(ref.Dir, 0o700))
			w.exists(ref, false)
			made, pane := w.create(ref)
			w.exists(ref, true)
			equal(t, "the name", made.Name, w.Spell(odd))
			equal(t, "the name, spelt twice", w.Spell(made.Name), made.Name)
			equal(t, "the shell's folder", w.server.Shell(string(pane), "pwd -P"), ref.Dir)
			found := w.find(ref)
			equal(t, "the listed name and folder", found.Name+found.Panes[0].Dir, made.Name+ref.Dir)
			w.ok(w.Close(t.Context(), ref))
		}
		equal(t, "the workspaces", w.names(), "")
	})
}

func TestThirtyAtOnce(t *testing.T) {
	each(t, func(t *testing.T, w *world) {
		const n = 30
		refs, errs := make([]port.Ref, n), make([]error, n)
		for i := range refs {
			refs[i] = w.server.Worktree(w.repo, fmt.Sprint("PAR-", i))
		}
		// tmux is left to race for starting its server, and herdr for nesting.
		others := 0
		if w.server.PID() != 0 {
			w.server.Open("shop", w.repo)
			others++
		}
		// Each caller has had an answer before, as in iw start. One that has had none
		// soon takes a server that is starved of CPU for a hung one.
		callers := make([]able, n)
		for i := range callers {
			callers[i] = w.with(w.server.Env)
			_, err := callers[i].Exists(t.Context(), refs[i])
			w.ok(err)
		}
		all := func(do func(able, int) error) {
			var wg sync.WaitGroup
			for i := range refs {
				wg.Go(func() { errs[i] = do(callers[i], i) })
			}
			wg.Wait()
			w.ok(errors.Join(errs...))
		}
		made := make([]port.Workspace, n)
		all(func(b able, i int) (err error) {
			made[i], err = b.Create(t.Context(), refs[i])
			return err
		})
		open := w.list()
		equal(t, "the number of workspaces", len(open), n+others)
		for i, ref := range refs {
			found, err := port.Resolve(open, ref)
			w.ok(err)
			equal(t, "the workspace", found.ID+found.Name+found.Bound, made[i].ID+ref.Name+ref.Tag())
		}
		all(func(b able, i int) error { return b.Close(t.Context(), refs[i]) })
		equal(t, "the number of workspaces", len(w.list()), others)
	})
}

func TestAnnotateAndNotifyTakeAnyText(t *testing.T) {
	each(t, func(t *testing.T, w *world) {
		made, _ := w.create(w.ref)
		// shown is what a status line or a sidebar would get.
		shown := func(name string) string {
			if w.server.Backend == "tmux" {
				return w.server.CLI("show-options", "-qv", "-t", made.ID, "@iw_"+name)
			}
			return w.server.Snapshot().Get("workspaces.0.tokens.iw_" + name).String()
		}
		const odd = "-x #{pid} a=b;"
		w.ok(w.Annotate(t.Context(), w.ref, map[string]string{"ports": "web 20412", "owner": odd, "setup": "failed"}))
		w.ok(w.Annotate(t.Context(), w.ref, map[string]string{"setup": "", "never": ""}))
		equal(t, "the values", shown("ports")+"|"+shown("owner")+"|"+shown("setup"), "web 20412|"+odd+"|")
		equal(t, "the tie", w.find(w.ref).Bound, w.ref.Tag())
		if w.Annotate(t.Context(), w.ref, map[string]string{"a b#": "x"}) == nil {
			t.Error("a name with syntax in it was accepted")
		}
		w.server.Attach(made.ID)
		for _, text := range []string{"SHOP-1", "help", "--session", "a\nb;", strings.Repeat("long ", 40_000)} {
			w.ok(w.Notify(t.Context(), text, text))
		}
	})
}
