package adapterkit

import (
	"context"
	"errors"
	"slices"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/port"
)

// CheckDir refuses a missing folder, for which both backends would silently
// start the shell somewhere else.
func CheckDir(ref port.Ref) error {
	if paths.IsDir(ref.Dir) {
		return nil
	}
	return fault.New(fault.Failed, "Cannot start a shell in %s: it is not a folder", ref.Dir).
		WithHint("Restore the worktree, or remove it with 'iw rm'")
}

// FreeName is the name for a new workspace of ref, or ErrExists.
func FreeName(all []port.Workspace, ref port.Ref) (string, error) {
	w, err := port.Resolve(all, ref)
	switch {
	case err == nil:
		return "", Exists(w.Name)
	case !errors.Is(err, port.ErrNotFound):
		return "", err
	}
	for _, name := range []string{ref.Name, ref.AltName()} {
		if !slices.ContainsFunc(all, func(w port.Workspace) bool { return w.Name == name }) {
			return name, nil
		}
	}
	return "", port.Fail(port.ErrAmbiguous, "Rename or close one of them",
		"Workspaces of other worktrees hold both '%s' and '%s'", ref.Name, ref.AltName())
}

// NewName finds the workspace of ref, and the name that it can take in place of the wanted one.
func NewName(all []port.Workspace, ref port.Ref, wanted string) (port.Workspace, string, error) {
	w, err := port.Resolve(all, ref)
	if err != nil {
		return w, "", err
	}
	ref.Name = wanted
	name, err := FreeName(slices.DeleteFunc(slices.Clone(all), func(other port.Workspace) bool { return other.ID == w.ID }), ref)
	return w, name, err
}

// Exists is Create's error for a workspace that is open.
func Exists(name string) error {
	return port.Fail(port.ErrExists, "Go there with 'iw open'", "Workspace '%s' already exists", name)
}

// Found turns the error of resolving a workspace into the result of Backend.Exists.
func Found(err error) (bool, error) {
	if errors.Is(err, port.ErrNotFound) {
		return false, nil
	}
	return err == nil, err
}

// PaneOf finds a pane of the workspace. The empty id is its first.
func PaneOf(w port.Workspace, id port.PaneID) (port.Pane, error) {
	for _, pane := range w.Panes {
		if id == "" || pane.ID == id {
			return pane, nil
		}
	}
	return port.Pane{}, port.Fail(port.ErrNotFound, "", "Workspace '%s' has no pane '%s'", w.Name, id)
}

// NoPane is the error for a pane that has closed, or an id that is not a pane's.
func NoPane(id port.PaneID) error {
	return port.Fail(port.ErrNotFound, "", "No pane '%s' is open", id)
}

// CheckOpen validates the arguments of OpenPane.
func CheckOpen(ref port.Ref, label string, split port.Split) error {
	if label == "" {
		return fault.New(fault.Usage, "A pane needs a name")
	}
	if !slices.Contains([]port.Split{port.Right, port.Down, port.Tab}, split) {
		return fault.New(fault.Usage, "Unknown split '%s'", split).WithHint("Use right, down or tab")
	}
	return CheckDir(ref)
}

// CheckClose refuses a pane that OpenPane did not make in this workspace, and
// the last pane, which would take the workspace with it.
func CheckClose(w port.Workspace, id port.PaneID) error {
	pane, err := PaneOf(w, id)
	switch {
	case err != nil:
		return err
	case id == "" || pane.Label == "":
		return fault.New(fault.Failed, "Pane %s of '%s' was not opened by iw", pane.ID, w.Name).WithHint("Close it yourself")
	case len(w.Panes) == 1:
		return fault.New(fault.Failed, "Pane '%s' is the last one of '%s'", pane.Label, w.Name).WithHint("Close the workspace with 'iw close'")
	}
	return nil
}

// CheckPrompt refuses a blocked agent, which would take the text for its answer.
func CheckPrompt(pane port.Pane, force bool) error {
	if force || pane.Agent == nil || pane.Agent.State != port.Blocked {
		return nil
	}
	return Blocked(pane.ID)
}

// AwaitSubmit waits for SubmitDelay after a paste, and then looks at the pane again: a
// question that has come up meanwhile would take the Enter for its answer.
func AwaitSubmit(ctx context.Context, force bool, look func() (port.Pane, error)) error {
	if err := run.Pause(ctx, SubmitDelay); err != nil || force {
		return err
	}
	pane, err := look()
	if err != nil || CheckPrompt(pane, force) == nil {
		return err
	}
	return port.Fail(port.ErrBlocked, "Answer it in its pane, and see whether the text is still in its input",
		"The agent in pane %s asked a question while the text was pasted, so it was not submitted", pane.ID)
}

// Blocked is Prompt's error for an agent that is asking something.
func Blocked(id port.PaneID) error {
	return port.Fail(port.ErrBlocked, "Answer it in its pane, or send anyway with --force", "The agent in pane %s is waiting for an answer", id)
}
