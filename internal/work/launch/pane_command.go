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
	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/work/driver"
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
	// WasOpen is whether it was open before, in the Workspace of this name.
	WasOpen   bool   `json:"-"`
	Workspace string `json:"-"`
}

// Pane opens a named pane in the checkout's workspace, or finds it. If the pane is
// there but its command has not started, it gives both the report and an error.
func Pane(ctx context.Context, p *project.Project, caller *op.Caller, c *project.Checkout, name string) (report PaneReport, err error) {
	var slots []string
	_, err = driver.Run(ctx, p, caller, driver.Operation{Command: "pane", Key: c.Key, Plan: func(ctx context.Context) (_ plan.Plan, err error) {
		if c, err = p.Reread(ctx, c); err != nil {
			return nil, err
		}
		workspace, existing, err := findPane(ctx, p, c, name)
		if err != nil {
			return nil, err
		}
		l := New(p.On(p.BackendOf(c)), caller, Options{})
		l.Checkout = c
		l.findMembers(ctx)
		if err := l.requireConsentToPane(ctx, name); err != nil {
			return nil, err
		}
		pane := l.paneNamed(name)
		if err := checkPane(ctx, p, c, pane, existing != ""); err != nil {
			return nil, err
		}
		steps := p.PlanRepair(c)
		steps.AddLines(func(ctx context.Context) error {
			vars, err := p.Variables(ctx, c, &workspace)
			if err != nil {
				return err
			}
			var id port.PaneID
			if id, slots, err = l.runPane(ctx, pane, existing, 2, vars); err != nil {
				return err
			}
			report = PaneReport{Key: c.Key, Name: name, ID: id, Open: true, WasOpen: existing != "", Workspace: workspace.Name}
			return c.Amend(func(record *project.Record) {
				record.OpenedPanes = append(without(record.OpenedPanes, name), name)
				record.ClosedPanes = without(record.ClosedPanes, name)
			})
		})
		return steps, nil
	}})
	if err != nil {
		return report, err
	}
	return report, awaitClaims(ctx, p.BackendOf(c), c, slots)
}

// ClosePane closes a named pane, and keeps it from coming back by itself.
func ClosePane(ctx context.Context, p *project.Project, caller *op.Caller, c *project.Checkout, name string) (PaneReport, error) {
	report := PaneReport{Key: c.Key, Name: name}
	_, err := driver.Run(ctx, p, caller, driver.Operation{Command: "pane", Key: c.Key, Plan: func(ctx context.Context) (plan.Plan, error) {
		c, err := p.Reread(ctx, c)
		if err != nil {
			return nil, err
		}
		_, id, err := findPane(ctx, p, c, name)
		if err != nil {
			return nil, err
		}
		splitter, err := port.Need[port.Splitter](p.BackendOf(c), "close panes")
		if err != nil {
			return nil, err
		}
		report.WasOpen = id != ""
		steps := p.PlanRepair(c)
		// The record comes first, since the pane may be the one that iw runs in.
		steps.AddLines(func(context.Context) error {
			return c.Amend(func(record *project.Record) {
				record.OpenedPanes = without(record.OpenedPanes, name)
				record.ClosedPanes = append(without(record.ClosedPanes, name), name)
			})
		})
		if report.WasOpen {
			steps.AddLines(func(ctx context.Context) error { return splitter.ClosePane(ctx, c.Ref, id) })
		}
		return steps, nil
	}})
	return report, err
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
	for _, member := range p.Members(ctx, c) {
		if member.Err == nil {
			for _, own := range PaneNames(member.Project.Config) {
				known = append(known, member.Name+"."+own)
			}
		}
	}
	if name == "" || (id == "" && !slices.Contains(known, name)) {
		return workspace, "", fault.New(codeUnknownPane, "There is no pane '%s'", name).
			WithHint("Use one of %s, or add panes.NAME to .iw/config.conf", strings.Join(known, ", "))
	}
	return workspace, id, nil
}

func (l *Launch) requireConsentToPane(ctx context.Context, name string) error {
	member, ownName, ofMember := l.memberOfPane(name)
	if !ofMember {
		return l.project.Consent(l.caller).Essential().Require(ctx, config.ScopePanes.Named(name))
	}
	return member.Explain(member.Project.Consent(l.caller).Essential().Require(ctx, config.ScopePanes.Named(ownName)))
}

func checkPane(ctx context.Context, p *project.Project, c *project.Checkout, pane config.Pane, open bool) error {
	if pane.Run != "" && p.Untrusted(ctx, c) {
		return fault.New(consent.CodeUntrusted, "%s is a pull request whose code you have not agreed to run", c.Key).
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
