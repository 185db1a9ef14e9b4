package work

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/iterative-works/iw/hooks"
	"github.com/iterative-works/iw/internal/config"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/port"
)

const (
	codeUnknownPane    fault.Code = "unknown_pane"
	codeMissingProgram fault.Code = "program_missing"
)

// PaneReport is the result of iw pane.
type PaneReport struct {
	Key  string      `json:"key"`
	Name string      `json:"name"`
	ID   port.PaneID `json:"id,omitempty"`
	Open bool        `json:"open"`
}

// panesOf lists the configured panes, then the built-in ones that they do not replace.
func panesOf(cfg config.Config, site hooks.Site) []config.Pane {
	panes := slices.Clone(cfg.Panes)
	for _, builtin := range []config.Pane{
		{Name: "shell", Split: port.Right},
		{Name: "files", Run: "yazi", Split: port.Right},
		{Name: "git", Run: "lazygit", Split: port.Tab},
		{Name: "logs", Run: run.Quote("tail", "-n", "+1", "-F", site.Log()), Split: port.Down},
	} {
		if !slices.ContainsFunc(panes, func(p config.Pane) bool { return p.Name == builtin.Name }) {
			panes = append(panes, builtin)
		}
	}
	return panes
}

// PaneNames lists what iw pane accepts.
func (p *Project) PaneNames() []string {
	var names []string
	for _, pane := range panesOf(p.loaded.Full, "") {
		names = append(names, pane.Name)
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

// restorePanes opens the automatic panes, and those that were opened on demand,
// and restarts any that came back from a server restart as a bare shell. One
// that the user closed stays closed while the workspace lives.
func (l launcher) restorePanes(ctx context.Context, issue *Issue, workspace port.Workspace, vars []string, fresh bool) (slots []string, err error) {
	for _, pane := range panesOf(l.cfg, issue.site()) {
		wanted := pane.Auto && !issue.IsMain && !slices.Contains(issue.record.Shut, pane.Name) || slices.Contains(issue.record.Panes, pane.Name)
		neverRan := issue.record.Made && issue.site().Progress(paneSlot(pane.Name)) == hooks.Absent && pane.Auto
		if id := labelled(workspace, pane.Name); wanted && (id != "" || fresh || neverRan) {
			_, posted, err := l.runPane(ctx, issue, pane, id, vars)
			if err != nil {
				return slots, err
			}
			slots = append(slots, posted...)
		}
	}
	return slots, nil
}

// runPane opens the pane unless id is given, and starts its command unless that
// shell has had it already.
func (p *Project) runPane(ctx context.Context, issue *Issue, pane config.Pane, id port.PaneID, vars []string) (port.PaneID, []string, error) {
	slot := paneSlot(pane.Name)
	if id == "" {
		splitter, err := port.Need[port.Splitter](p.Backend, "open panes")
		if err != nil {
			return "", nil, err
		}
		if id, err = splitter.OpenPane(ctx, issue.Ref, pane.Name, pane.Split); err != nil {
			return "", nil, err
		}
	} else if progress := issue.site().Progress(slot); progress == hooks.Launched || progress == hooks.Delivering {
		return id, nil, nil
	} else if hooks.Occupied(ctx, p.Backend, id) {
		p.UI.Say("Leaving the pane '%s' of %s alone, since a program is running there", pane.Name, issue.Key)
		return id, nil, nil
	}
	if pane.Run == "" {
		return id, nil, nil
	}
	job := hooks.Job{Slot: slot, Ref: issue.Ref, Pane: id, Env: vars, Command: pane.Run, AfterSetup: pane.Auto}
	return id, []string{slot}, issue.site().Post(ctx, p.Backend, job)
}

// Pane opens a named pane in the issue's workspace, or finds it; with shut, it closes it.
func Pane(ctx context.Context, p *Project, key, name string, shut bool) (PaneReport, error) {
	issue, lock, err := p.Hold(ctx, key)
	if err != nil {
		return PaneReport{}, err
	}
	defer lock.Release()
	workspace, err := p.workspaceOf(ctx, issue)
	if errors.Is(err, port.ErrNotFound) {
		err = fault.From(err).WithHint("Open it first: iw open %s", issue.Key)
	}
	if err != nil {
		return PaneReport{}, err
	}
	result := PaneReport{Key: issue.Key, Name: name, ID: labelled(workspace, name)}
	if name == "" || result.ID == "" && !slices.Contains(p.PaneNames(), name) {
		return result, fault.New(codeUnknownPane, "There is no pane '%s'", name).
			WithHint("Use one of %s, or add panes.NAME to .iw/config.conf", strings.Join(p.PaneNames(), ", "))
	}
	if shut {
		return PaneReport{Key: issue.Key, Name: name}, p.closePane(ctx, issue, name, result.ID)
	}
	wasOpen := result.ID != ""
	pane, err := p.choosePane(ctx, issue, name, wasOpen)
	if err != nil {
		return result, err
	}
	vars, err := p.variablesIn(ctx, issue, workspace)
	if err != nil {
		return result, err
	}
	var slots []string
	if result.ID, slots, err = p.runPane(ctx, issue, pane, result.ID, vars); err != nil {
		return result, err
	}
	if err := issue.amend(func(r *record) { r.Panes, r.Shut = append(without(r.Panes, name), name), without(r.Shut, name) }); err != nil {
		return result, err
	}
	lock.Release()
	if result.Open = true; wasOpen {
		p.UI.Say("Pane '%s' is already open in '%s'", name, workspace.Name)
	} else {
		p.UI.Say("Opened pane '%s' in '%s'", name, workspace.Name)
	}
	return result, p.awaitClaims(ctx, issue, slots)
}

func (p *Project) choosePane(ctx context.Context, issue *Issue, name string, open bool) (config.Pane, error) {
	cfg, err := p.consented(ctx, "panes."+name+".")
	if err != nil {
		return config.Pane{}, err
	}
	pane := config.Pane{Name: name} // open, but no longer configured
	for _, known := range panesOf(cfg, issue.site()) {
		if known.Name == name {
			pane = known
		}
	}
	if issue.record.Stranger && pane.Run != "" {
		return pane, fault.New(codeUntrusted, "%s is a pull request in which you have not agreed to run anything", issue.Key).
			WithHint("Read it, then run 'iw open %s --yes'", issue.Key)
	}
	// A longer command may find its program through direnv or the shell's start-up files.
	homes := map[string]string{"yazi": "https://yazi-rs.github.io", "lazygit": "https://github.com/jesseduffield/lazygit"}
	if _, found := run.LookPath(pane.Run); !found && !open && homes[pane.Run] != "" {
		return pane, fault.New(codeMissingProgram, "The pane '%s' runs %s, which is not installed", name, pane.Run).
			WithHint("Install it (brew install %s, or see %s), or set panes.%s.run", pane.Run, homes[pane.Run], name)
	}
	return pane, nil
}

func (p *Project) closePane(ctx context.Context, issue *Issue, name string, id port.PaneID) error {
	splitter, err := port.Need[port.Splitter](p.Backend, "close panes")
	if err != nil {
		return err
	}
	// First, since the pane may be the one that iw runs in.
	if err := issue.amend(func(r *record) { r.Panes, r.Shut = without(r.Panes, name), append(without(r.Shut, name), name) }); err != nil {
		return err
	}
	if id == "" {
		p.UI.Say("Pane '%s' is not open", name)
		return nil
	}
	if err := splitter.ClosePane(ctx, issue.Ref, id); err != nil {
		return err
	}
	p.UI.Say("Closed pane '%s'", name)
	return nil
}

func without(names []string, name string) []string {
	return slices.DeleteFunc(names, func(n string) bool { return n == name })
}
