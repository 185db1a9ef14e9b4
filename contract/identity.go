package contract

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/iterative-works/iw/internal/testenv"
	"github.com/iterative-works/iw/port"
)

// besideTheMainCheckout runs a case with the repository's own workspace open,
// since a backend may tie a workspace to its worktree in another way then.
func besideTheMainCheckout(test func(*testing.T, *world)) func(*testing.T, *world) {
	return func(t *testing.T, w *world) {
		id, _ := w.server.Open("main", w.repo)
		test(t, w)
		for _, workspace := range w.list() {
			if workspace.ID == id && workspace.Name == "main" {
				return
			}
		}
		t.Errorf("the user's workspace is gone: %s", w.names())
	}
}

func aPrefixIsAnotherName(t *testing.T, w *world) {
	longer := w.home.Worktree(w.repo, "SHOP-12")
	w.create(longer)
	w.exists(w.ref, false)
	w.fails(w.Send(t.Context(), w.ref, "", "exit"), port.ErrNotFound)
	w.fails(w.Close(t.Context(), w.ref), port.ErrNotFound)
	w.create(w.ref)
	w.ok(w.Close(t.Context(), w.ref))
	equal(t, "the workspaces", w.names(), longer.Name)
}

func aRenamedWorkspaceIsStillFound(t *testing.T, w *world) {
	made, _ := w.create(w.ref)
	w.server.Rename(made.ID, "mine")
	impostor, _ := w.server.Open(w.ref.Name, w.home.Dir)
	equal(t, "the workspace", w.find(w.ref).ID, made.ID)
	_, err := w.Create(t.Context(), w.ref)
	w.fails(err, port.ErrExists)
	w.ok(w.Close(t.Context(), w.ref))
	equal(t, "what is left", w.find(w.ref).ID, impostor)
}

func closeAfterTheFolderHasGone(t *testing.T, w *world) {
	made, _ := w.create(w.ref)
	w.server.Rename(made.ID, "mine")
	_, err := w.Create(t.Context(), w.ref)
	w.fails(err, port.ErrExists)
	w.ok(os.Rename(w.ref.Dir, filepath.Join(w.ref.Repo, "trash")))
	equal(t, "Gone", w.find(w.ref).Gone, true)
	w.ok(w.Close(t.Context(), w.ref))
	equal(t, "whether it is open", strings.Contains(w.names(), "mine"), false)
}

func aMovedWorktreeKeepsItsWorkspace(t *testing.T, w *world) {
	made, _ := w.create(w.ref)
	moved := w.ref
	moved.Dir = filepath.Join(w.home.Root, "elsewhere")
	w.exists(moved, false) // the name alone does not take it from a live worktree
	w.home.Run(w.repo, "git", "worktree", "move", w.ref.Dir, moved.Dir)
	equal(t, "the workspace", w.find(moved).ID, made.ID)
	_, err := w.Create(t.Context(), moved)
	w.fails(err, port.ErrExists)
	w.ok(w.Close(t.Context(), moved))
	w.exists(w.ref, false)
}

func aWorkspaceMadeByHandIsFoundByName(t *testing.T, w *world) {
	for _, dir := range []string{w.ref.Dir, w.repo, w.home.Dir} {
		id, _ := w.server.Open(w.ref.Name, dir)
		equal(t, "the workspace", w.find(w.ref).ID, id)
		_, err := w.Create(t.Context(), w.ref)
		w.fails(err, port.ErrExists)
		w.ok(w.Close(t.Context(), w.ref))
	}
	equal(t, "the workspaces", w.names(), "")
}

func aWorkspaceThatSitsInTheFolderIsLeftAlone(t *testing.T, w *world) {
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
}

func anotherCloneGetsASuffix(t *testing.T, w *world) {
	other := w.home.Worktree(w.home.Repo("fork/shop"), "SHOP-1")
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
}

func twinsAreToldApartByFolderOrListed(t *testing.T, w *world) {
	first, pane := w.server.Open(w.ref.Name, w.home.Dir)
	second, _ := w.server.Open(w.ref.AltName(), w.home.Root)
	err := w.Close(t.Context(), w.ref)
	w.fails(err, port.ErrAmbiguous)
	if !strings.Contains(err.Error(), first+" in ") || !strings.Contains(err.Error(), second+" in ") {
		t.Errorf("%q does not list both", err)
	}
	_, err = w.Create(t.Context(), w.ref)
	w.fails(err, port.ErrAmbiguous)
	w.shell(port.PaneID(pane), "cd "+w.ref.Dir)
	testenv.Eventually(t, "the folder to decide", func() bool {
		found, _ := port.Resolve(w.list(), w.ref)
		return found.ID == first
	})
}

func renameKeepsTheWorkspaceAndTakesNoOthersName(t *testing.T, w *world) {
	renamer := need[port.Renamer](w)
	made, _ := w.create(w.ref)
	renamed := w.ref
	renamed.Name = w.Spell("-app #{new};")
	for range 2 {
		w.ok(renamer.Rename(t.Context(), w.ref, "-app #{new};"))
		equal(t, "the workspaces", w.names(), renamed.Name)
	}
	equal(t, "the workspace", w.find(renamed).ID, made.ID)
	w.server.Open("taken", w.home.Dir)
	w.fails(renamer.Rename(t.Context(), renamed, "taken"), port.ErrExists)
}
