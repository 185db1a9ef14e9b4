package launch

import (
	"context"
	"slices"

	"github.com/iterative-works/iw/hooks"
	"github.com/iterative-works/iw/internal/config"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/port"
)

func builtInPanes(dir hooks.StateDir) []config.Pane {
	return []config.Pane{
		{Name: "shell", Split: port.Right},
		{Name: "files", Run: "yazi", Split: port.Right},
		{Name: "git", Run: "lazygit", Split: port.Tab},
		{Name: "logs", Run: run.Quote("tail", "-n", "+1", "-F", dir.Log()), Split: port.Down},
	}
}

// panesOf lists the configured panes, then the built-in ones that they do not replace.
func panesOf(cfg *config.Effective, dir hooks.StateDir) []config.Pane {
	panes := slices.Clone(cfg.Panes)
	for _, builtIn := range builtInPanes(dir) {
		if !slices.ContainsFunc(panes, func(p config.Pane) bool { return p.Name == builtIn.Name }) {
			panes = append(panes, builtIn)
		}
	}
	return panes
}

// PaneNames lists what iw pane accepts.
func PaneNames(cfg *config.Effective) []string {
	names := cfg.PaneNames()
	for _, builtIn := range builtInPanes("") {
		if !slices.Contains(names, builtIn.Name) {
			names = append(names, builtIn.Name)
		}
	}
	return names
}

func paneSlot(name string) string { return "pane-" + name }

func labelled(workspace port.Workspace, name string) port.PaneID {
	for _, pane := range workspace.Panes {
		if pane.Label == name {
			return pane.ID
		}
	}
	return ""
}

// duePanes are the automatic panes and those that were opened on demand. One that
// is open counts, since it may be back from a server restart as a bare shell. One
// that the user closed stays closed while the workspace lives. A second workspace
// gets no copies.
func (l *Launch) duePanes() []config.Pane {
	if l.options.NoHooks {
		return nil
	}
	c := l.Checkout
	var due []config.Pane
	for _, pane := range l.panes() {
		automatic := pane.Auto && !c.IsMain && !slices.Contains(c.Record.ClosedPanes, pane.Name)
		if !automatic && !slices.Contains(c.Record.OpenedPanes, pane.Name) {
			continue
		}
		isOpen := l.Workspace != nil && labelled(*l.Workspace, pane.Name) != ""
		isMissed := l.Workspace == nil || l.to.Inherits || l.neverRan(pane) || l.lostInRestore(pane)
		if isOpen || (isMissed && !l.to.Shared()) {
			due = append(due, pane)
		}
	}
	return due
}

func (l *Launch) neverRan(pane config.Pane) bool {
	c := l.Checkout
	_, _, ofMember := l.memberOfPane(pane.Name)
	return pane.Auto && (c.Record.MadeByStart || ofMember) && c.Hooks().Progress(paneSlot(pane.Name)) == hooks.Absent
}

// parts counts the equal shares into which the first pane is split for due[0]: one for the first pane
// itself, one for due[0], and one for each later pane that will split off in the same direction.
func (l *Launch) parts(due []config.Pane) int {
	parts := 2
	for _, later := range due[1:] {
		if later.Split == due[0].Split && labelled(*l.Workspace, later.Name) == "" {
			parts++
		}
	}
	return parts
}

// openPane splits off a pane that gets 1/parts of the first pane, or half of it if the backend can only halve.
func openPane(ctx context.Context, backend port.Backend, ref port.Ref, pane config.Pane, parts int) (port.PaneID, error) {
	if sharer, able := backend.(port.Sharer); able {
		return sharer.OpenShare(ctx, ref, pane.Name, pane.Split, parts)
	}
	splitter, err := port.Need[port.Splitter](backend, "open panes")
	if err != nil {
		return "", err
	}
	return splitter.OpenPane(ctx, ref, pane.Name, pane.Split)
}

// runPane opens the pane unless id is given, and starts its command unless that
// shell has had it already. The slots are what to wait for.
func (l *Launch) runPane(ctx context.Context, pane config.Pane, id port.PaneID, parts int, vars []string) (_ port.PaneID, slots []string, err error) {
	c := l.Checkout
	backend := l.project.Backend
	if id != "" && !l.awaitsCommand(ctx, c, pane.Name, id) {
		return id, nil, nil
	}
	history := hooks.UsedPane
	if id == "" {
		history = hooks.UnseenPane
		if id, err = openPane(ctx, backend, c.Ref, pane, parts); err != nil {
			return "", nil, err
		}
	}
	// The path of the log is final only now that an undo has put it back.
	job, err := l.paneJob(ctx, pane.Name, vars)
	if err != nil || job.Command == "" {
		return id, nil, err
	}
	job.Pane = id
	job.History = history
	job.AfterSetup = pane.Auto
	return id, []string{job.Slot}, c.Hooks().Post(ctx, backend, job)
}

// paneNamed has no command for a pane that is no longer configured.
func (l *Launch) paneNamed(name string) config.Pane {
	for _, pane := range l.panes() {
		if pane.Name == name {
			return pane
		}
	}
	return config.Pane{Name: name}
}

// awaitsCommand reports whether an open pane is an idle shell that has not had its command.
func (l *Launch) awaitsCommand(ctx context.Context, c *project.Checkout, name string, id port.PaneID) bool {
	progress := c.Hooks().Progress(paneSlot(name))
	if progress == hooks.Launched || progress == hooks.Delivering {
		return false
	}
	if hooks.Occupied(ctx, l.project.Backend, id) {
		l.caller.Emit(PaneBusy{Key: c.Key, Name: name})
		return false
	}
	return true
}
