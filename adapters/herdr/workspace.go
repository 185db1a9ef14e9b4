package herdr

import (
	"context"
	"slices"
	"strings"

	"github.com/iterative-works/iw/internal/adapterkit"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/ui"
	"github.com/iterative-works/iw/port"
)

func (b *backend) Close(ctx context.Context, ref port.Ref) error {
	s, err := b.snapshot(ctx)
	if err != nil {
		return err
	}
	w, err := port.Resolve(s.all, b.withSpelledName(ref))
	if err != nil {
		return err
	}
	if others := s.closedWith(w); len(others) > 0 {
		return fault.New(fault.Failed, "Closing '%s' would close its whole group: %s", w.Name, strings.Join(others, ", ")).
			WithHint("Close those first, or close the group in herdr")
	}
	_, err = b.client.call(ctx, "workspace", "close", w.ID)
	return err
}

// closedWith names the other workspaces that herdr would close along with w.
func (s snapshot) closedWith(w port.Workspace) []string {
	if !slices.Contains(s.parents, w.ID) {
		return nil
	}
	var names []string
	for _, other := range s.all {
		grouped := slices.Contains(s.nested, other.ID) || slices.Contains(s.parents, other.ID)
		if grouped && other.Repo == w.Repo && other.ID != w.ID {
			names = append(names, other.Name)
		}
	}
	return names
}

func (b *backend) Focus(ctx context.Context, ref port.Ref, attach *port.Terminal) error {
	w, err := b.resolve(ctx, ref)
	if err != nil {
		return err
	}
	// `workspace focus` moves every client, so a caller without a client would move
	// somebody else's. Also, a client panics without a terminal.
	if !b.inside() && (attach == nil || !ui.IsTerminal(attach.In) || !ui.IsTerminal(attach.Out)) {
		return port.Fail(port.ErrDetached, "Run in a terminal: "+b.reach(w), "No herdr client shows this terminal")
	}
	if _, err := b.client.call(ctx, "workspace", "focus", w.ID); err != nil || b.inside() {
		return err
	}
	// If the server has just ended, this client starts a new one, whose panes must
	// not inherit this run's variables.
	env := run.Without(b.client.env, func(name string) bool { return strings.HasPrefix(name, "IW_") && name != "IW_HOME" })
	return run.Cmd{Name: b.client.program(), Env: env, Stdin: attach.In, Stdout: attach.Out}.Run(ctx)
}

func (b *backend) Rename(ctx context.Context, ref port.Ref, name string) error {
	s, err := b.snapshot(ctx)
	if err != nil {
		return err
	}
	w, name, err := adapterkit.NewName(s.all, b.withSpelledName(ref), b.Spell(name))
	if err != nil {
		return err
	}
	_, err = b.client.call(ctx, "workspace", "rename", w.ID, name)
	return err
}
