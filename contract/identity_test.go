package contract

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/iterative-works/iw/internal/testenv"
	"github.com/iterative-works/iw/port"
)

// alsoNested runs the test without the repository's own workspace, and with it:
// herdr ties a workspace to its worktree in another way then.
func alsoNested(t *testing.T, test func(*testing.T, *world)) {
	t.Helper()
	t.Parallel()
	t.Run("alone", func(t *testing.T) { each(t, test) })
	t.Run("beside the main checkout", func(t *testing.T) {
		each(t, func(t *testing.T, w *world) {
			id, _ := w.server.Open("main", w.repo)
			test(t, w)
			for _, workspace := range w.list() {
				if workspace.ID == id && workspace.Name == "main" {
					return
				}
			}
			t.Errorf("the user's workspace is gone: %s", w.names())
		})
	})
}

func TestAPrefixIsAnotherName(t *testing.T) {
	each(t, func(t *testing.T, w *world) {
		longer := w.server.Worktree(w.repo, "SHOP-12")
		w.create(longer)
		w.exists(w.ref, false)
		w.fails(w.Send(t.Context(), w.ref, "", "exit"), port.ErrNotFound)
		w.fails(w.Close(t.Context(), w.ref), port.ErrNotFound)
		w.create(w.ref)
		w.ok(w.Close(t.Context(), w.ref))
		equal(t, "the workspaces", w.names(), longer.Name)
	})
}

func TestARenamedWorkspaceIsStillFound(t *testing.T) {
	alsoNested(t, func(t *testing.T, w *world) {
		made, _ := w.create(w.ref)
		w.server.Rename(made.ID, "mine")
		impostor, _ := w.server.Open(w.ref.Name, w.server.Dir)
		equal(t, "the workspace", w.find(w.ref).ID, made.ID)
		_, err := w.Create(t.Context(), w.ref)
		w.fails(err, port.ErrExists)
		w.ok(w.Close(t.Context(), w.ref))
		equal(t, "what is left", w.find(w.ref).ID, impostor)
	})
}

func TestCloseAfterTheFolderHasGone(t *testing.T) {
	alsoNested(t, func(t *testing.T, w *world) {
		made, _ := w.create(w.ref)
		w.server.Rename(made.ID, "mine")
		_, err := w.Create(t.Context(), w.ref)
		w.fails(err, port.ErrExists)
		w.ok(os.Rename(w.ref.Dir, filepath.Join(w.ref.Repo, "trash")))
		equal(t, "Gone", w.find(w.ref).Gone, true)
		w.ok(w.Close(t.Context(), w.ref))
		equal(t, "whether it is open", strings.Contains(w.names(), "mine"), false)
	})
}

func TestAMovedWorktreeKeepsItsWorkspace(t *testing.T) {
	alsoNested(t, func(t *testing.T, w *world) {
		made, _ := w.create(w.ref)
		moved := w.ref
		moved.Dir = filepath.Join(w.server.Root, "elsewhere")
		w.exists(moved, false) // the name alone does not take it from a live worktree
		w.server.Run(w.repo, "git", "worktree", "move", w.ref.Dir, moved.Dir)
		equal(t, "the workspace", w.find(moved).ID, made.ID)
		_, err := w.Create(t.Context(), moved)
		w.fails(err, port.ErrExists)
		w.ok(w.Close(t.Context(), moved))
		w.exists(w.ref, false)
	})
}

func TestAWorkspaceMadeByHandIsFoundByName(t *testing.T) {
	each(t, func(t *testing.T, w *world) {
		for _, dir := range []string{w.ref.Dir, w.repo, w.server.Dir} {
			id, _ := w.server.Open(w.ref.Name, dir)
			equal(t, "the workspace", w.find(w.ref).ID, id)
			_, err := w.Create(t.Context(), w.ref)
			w.fails(err, port.ErrExists)
			w.ok(w.Close(t.Context(), w.ref))
		}
		equal(t, "the workspaces", w.names(), "")
	})
}

func TestAWorkspaceThatSitsInTheFolderIsLeftAlone(t *testing.T) {
	alsoNested(t, func(t *testing.T, w *world) {
		id, _ := w.server.Open("notes", w.ref.Dir)
		w.exists(w.ref, false)
		w.fails(w.Close(t.Context(), w.ref), port.ErrNotFound)
		w.create(w.ref)
		w.ok(w.Close(t.Context(), w.ref))
		for _, workspace := range w.list() {
			if workspace.ID == id && workspace.Name == "notes" && workspace.Bound == "" && workspace.SitsIn(w.ref.Dir) {
				return
			}
		}
		t.Errorf("the user's workspace changed: %+v", w.list())
	})
}

func TestAnotherCloneGetsASuffix(t *testing.T) {
	each(t, func(t *testing.T, w *world) {
		other := w.server.Worktree(w.server.Repo("fork/shop"), "SHOP-1")
		for _, open := range []func(){func() { w.create(other) }, func() { w.server.Open(other.Name, other.Dir) }} {
			open()
			w.exists(w.ref, false)
			w.fails(w.Close(t.Context(), w.ref), port.ErrNotFound)
			made, _ := w.create(w.ref)
			equal(t, "the name", made.Name, w.ref.AltName())
			w.ok(w.Close(t.Context(), other))
			equal(t, "the workspace", w.find(w.ref).ID, made.ID)
			w.ok(w.Close(t.Context(), w.ref))
		}
		equal(t, "the workspaces", w.names(), "")
	})
}

func TestTwinsAreToldApartByFolderOrListed(t *testing.T) {
	each(t, func(t *testing.T, w *world) {
		first, pane := w.server.Open(w.ref.Name, w.server.Dir)
		second, _ := w.server.Open(w.ref.AltName(), w.server.Root)
		err := w.Close(t.Context(), w.ref)
		w.fails(err, port.ErrAmbiguous)
		if !strings.Contains(err.Error(), first+" in ") || !strings.Contains(err.Error(), second+" in ") {
			t.Errorf("%q does not list both", err)
		}
		_, err = w.Create(t.Context(), w.ref)
		w.fails(err, port.ErrAmbiguous)
		w.server.Shell(pane, "cd "+w.ref.Dir)
		testenv.Eventually(t, "the folder to decide", func() bool {
			found, _ := port.Resolve(w.list(), w.ref)
			return found.ID == first
		})
	})
}
