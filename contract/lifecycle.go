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

func describeAndProbe(t *testing.T, w *world) {
	info := w.Describe()
	equal(t, "Name", info.Name, w.subject.Name)
	equal(t, "Inside", info.Inside, false)
	if info.Noun == "" || info.Leave == "" || !strings.HasPrefix(info.Reach(port.Workspace{ID: "x", Name: "x"}), info.Name) {
		t.Errorf("incomplete: %+v", info)
	}
	status, err := w.Probe(t.Context())
	w.ok(err)
	if status.Version == "" {
		t.Errorf("%+v lacks a version", status)
	}
	for _, want := range port.Capabilities(w.Required) {
		if !slices.Contains(status.Capabilities, want) {
			t.Errorf("%+v lacks %s", status, want)
		}
	}
}

func nothingIsOpen(t *testing.T, w *world) {
	ctx := t.Context()
	equal(t, "the workspaces", w.names(), "")
	w.exists(w.ref, false)
	w.fails(w.Send(ctx, w.ref, "", "true"), port.ErrNotFound)
	w.fails(w.Close(ctx, w.ref), port.ErrNotFound)
	w.fails(w.Focus(ctx, w.ref, nil), port.ErrNotFound)
	if agents, ok := optional[port.Agents](w); ok {
		w.fails(agents.Prompt(ctx, w.ref, "", "hello", true), port.ErrNotFound)
	}
	if annotator, ok := optional[port.Annotator](w); ok {
		w.fails(annotator.Annotate(ctx, w.ref, map[string]string{"a": "b"}), port.ErrNotFound)
	}
	if splitter, ok := optional[port.Splitter](w); ok {
		_, err := splitter.OpenPane(ctx, w.ref, "dev", port.Right)
		w.fails(err, port.ErrNotFound)
	}
	if notifier, ok := optional[port.Notifier](w); ok {
		w.ok(notifier.Notify(ctx, "nobody", "listens"))
	}
}

func createCloseAndCreateAgain(t *testing.T, w *world) {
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
}

func createRefusesAMissingFolder(t *testing.T, w *world) {
	for _, dir := range []string{filepath.Join(w.repo, "absent"), w.home.Write("file", "")} {
		w.ref.Dir = dir
		if _, err := w.Create(t.Context(), w.ref); err == nil || !strings.Contains(err.Error(), w.ref.Dir) {
			t.Errorf("got error %v for %s", err, w.ref.Dir)
		}
	}
	equal(t, "the workspaces", w.names(), "")
}

func namesAndFoldersAreText(t *testing.T, w *world) {
	for _, odd := range []string{"a.b:c d", "#{pid}#(true)#S#[x]", "žluť 日本 $HOME ~", `it's "x\y",}`, "-t;", "--session=x", "1", "tab\tand\nline"} {
		ref := port.Ref{Name: odd, Dir: filepath.Join(w.home.Root, odd), Repo: w.ref.Repo}
		w.ok(os.Mkdir(ref.Dir, 0o700))
		w.exists(ref, false)
		made, pane := w.create(ref)
		w.exists(ref, true)
		equal(t, "the name", made.Name, w.Spell(odd))
		equal(t, "the name, spelt twice", w.Spell(made.Name), made.Name)
		equal(t, "the shell's folder", w.shell(pane, "pwd -P"), ref.Dir)
		found := w.find(ref)
		equal(t, "the listed name and folder", found.Name+found.Panes[0].Dir, made.Name+ref.Dir)
		w.ok(w.Close(t.Context(), ref))
	}
	equal(t, "the workspaces", w.names(), "")
}

func thirtyAtOnce(t *testing.T, w *world) {
	const n = 30
	refs := make([]port.Ref, n)
	errs := make([]error, n)
	for i := range refs {
		refs[i] = w.home.Worktree(w.repo, fmt.Sprint("PAR-", i))
	}
	// The callers race to start the server, or else to join the repository's own workspace.
	others := 0
	if !w.subject.StartsOnDemand {
		w.server.Open("shop", w.repo)
		others++
	}
	// Each caller gets one answer first, as in iw start. Until its first answer,
	// an adapter may take a slow server for a hung one.
	callers := make([]port.Required, n)
	for i := range callers {
		callers[i] = w.backendFor(w.server.Environ())
		_, err := callers[i].Exists(t.Context(), refs[i])
		w.ok(err)
	}
	all := func(do func(port.Required, int) error) {
		var wg sync.WaitGroup
		for i := range refs {
			wg.Go(func() { errs[i] = do(callers[i], i) })
		}
		wg.Wait()
		w.ok(errors.Join(errs...))
	}
	made := make([]port.Workspace, n)
	all(func(b port.Required, i int) (err error) {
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
	all(func(b port.Required, i int) error { return b.Close(t.Context(), refs[i]) })
	equal(t, "the number of workspaces", len(w.list()), others)
}

func annotateTakesAnyText(t *testing.T, w *world) {
	annotator := need[port.Annotator](w)
	made, _ := w.create(w.ref)
	shown := func(name string) string { return w.server.Annotation(made.ID, name) }
	const odd = "-x #{pid} a=b;"
	w.ok(annotator.Annotate(t.Context(), w.ref, map[string]string{"ports": "web 20412", "owner": odd, "setup": "failed"}))
	w.ok(annotator.Annotate(t.Context(), w.ref, map[string]string{"setup": "", "never": ""}))
	equal(t, "the values", shown("ports")+"|"+shown("owner")+"|"+shown("setup"), "web 20412|"+odd+"|")
	equal(t, "the tie", w.find(w.ref).Bound, w.ref.Tag())
	if annotator.Annotate(t.Context(), w.ref, map[string]string{"a b#": "x"}) == nil {
		t.Error("a name with syntax in it was accepted")
	}
}

func notifyTakesAnyText(t *testing.T, w *world) {
	notifier := need[port.Notifier](w)
	made, _ := w.create(w.ref)
	w.server.Show(made.ID)
	for _, text := range []string{"SHOP-1", "help", "--session", "a\nb;", strings.Repeat("long ", 40_000)} {
		w.ok(notifier.Notify(t.Context(), text, text))
	}
}
