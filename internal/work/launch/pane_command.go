package launch

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/iterative-works/iw/internal/config"
	"github.com/iterative-works/iw/internal/consent"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/project"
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

// Pane opens a named pane in the checkout's workspace, or finds it.
func Pane(ctx context.Context, p *project.Project, caller *op.Caller, key, name string) (PaneReport, error) {
	c, lock, err := p.Hold(ctx, key)
	if err != nil {
		return PaneReport{}, err
	}
	defer lock.Release()
	workspace, existing, err := findPane(ctx, p, c, name)
	if err != nil {
		return PaneReport{}, err
	}
	if err := p.Consent(caller).Essential().Require(ctx, config.ScopePanes.Named(name)); err != nil {
		return PaneReport{}, err
	}
	pane := paneNamed(p.Config, c.Hooks(), name)
	if err := checkPane(c, pane, existing != ""); err != nil {
		return PaneReport{}, err
	}
	vars, err := p.Variables(ctx, c, &workspace)
	if err != nil {
		return PaneReport{}, err
	}
	l := &Launcher{Project: p.On(p.BackendOf(c)), Caller: caller}
	id, slots, err := l.runPane(ctx, c, pane, existing, vars)
	if err != nil {
		return PaneReport{}, err
	}
	err = c.Amend(func(record *project.Record) {
		record.OpenedPanes = append(without(record.OpenedPanes, name), name)
		record.ClosedPanes = without(record.ClosedPanes, name)
	})
	if err != nil {
		return PaneReport{}, err
	}
	lock.Release()
	if existing != "" {
		caller.Console.Say("Pane '%s' is already open in '%s'", name, workspace.Name)
	} else {
		caller.Console.Say("Opened pane '%s' in '%s'", name, workspace.Name)
	}
	return PaneReport{Key: c.Key, Name: name, ID: id, Open: true}, awaitClaims(ctx, p.BackendOf(c), c, slots)
}

// ClosePane closes a named pane, and keeps it from coming back by itself.
func ClosePane(ctx context.Context, p *project.Project, caller *op.Caller, key, name string) (PaneReport, error) {
	c, lock, err := p.Hold(ctx, key)
	if err != nil {
		return PaneReport{}, err
	}
	defer lock.Release()
	_, id, err := findPane(ctx, p, c, name)
	if err != nil {
		return PaneReport{}, err
	}
	splitter, err := port.Need[port.Splitter](p.BackendOf(c), "close panes")
	if err != nil {
		return PaneReport{}, err
	}
	// This comes first, since the pane may be the one that iw runs in.
	err = c.Amend(func(record *project.Record) {
		record.OpenedPanes = without(record.OpenedPanes, name)
		record.ClosedPanes = append(without(record.ClosedPanes, name), name)
	})
	if err != nil {
		return PaneReport{}, err
	}
	report := PaneReport{Key: c.Key, Name: name}
	if id == "" {
		caller.Console.Say("Pane '%s' is not open", name)
		return report, nil
	}
	if err := splitter.ClosePane(ctx, c.Ref, id); err != nil {
		return report, err
	}
	caller.Console.Say("Closed pane '%s'", name)
	return report, nil
}

// findPane gives an empty id for a pane that is known and not open.
func findPane(ctx context.Context, p *project.Project, c *project.Checkout, name string) (port.Workspace, port.PaneID, error) {
	workspace, err := p.WorkspaceOf(ctx, c)
	if errors.Is(err, port.ErrNotFound) {
		err = fault.From(err).WithHint("Open it first: iw open %s", c.Key)
	}
	if err != nil {
		return workspace, "", err
	}
	id := labelled(workspace, name)
	known := PaneNames(p.Config)
	if name == "" || id == "" && !slices.Contains(known, name) {
		return workspace, "", fault.New(codeUnknownPane, "There is no pane '%s'", name).
			WithHint("Use one of %s, or add panes.NAME to .iw/config.conf", strings.Join(known, ", "))
	}
	return workspace, id, nil
}

func checkPane(c *project.Checkout, pane config.Pane, open bool) error {
	if c.Record.Untrusted && pane.Run != "" {
		return fault.New(consent.CodeUntrusted, "%s is a pull request in which you have not agreed to run anything", c.Key).
			WithHint("Read it, then run 'iw open %s --yes'", c.Key)
	}
	// Any other command may find its program through direnv or the shell's start-up files.
	home := map[string]string{"yazi": "https://yazi-rs.github.io", "lazygit": "https://github.com/jesseduffield/lazygit"}[pane.Run]
	if _, found := run.LookPath(pane.Run); found || open || home == "" {
		return nil
	}
	return fault.New(codeMissingProgram, "The pane '%s' runs %s, which is not installed", pane.Name, pane.Run).
		WithHint("Install it (brew install %s, or see %s), or set panes.%s.run", pane.Run, home, pane.Name)
}

func without(names []string, name string) []string {
	return slices.DeleteFunc(names, func(n string) bool { return n == name })
}
