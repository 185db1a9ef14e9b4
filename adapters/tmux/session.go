package tmux

import (
	"context"
	"errors"
	"strconv"
	"strings"

	"github.com/iterative-works/iw/internal/adapterkit"
	"github.com/iterative-works/iw/internal/ui"
	"github.com/iterative-works/iw/port"
)

// Close runs tmux only once if the session has its usual name, the tag, and no group.
func (b *backend) Close(ctx context.Context, ref port.Ref) error {
	const closing = "iw-closing"
	target := "=" + b.Spell(ref.Name) + ":"
	out, err := b.cli.call(ctx, nil, when(target, "#{?session_grouped,0,"+marked(ownerMark, sessionID, ref.Tag(), "*")+"}",
		command{"has-session", "-t", target},
		command{"display-message", "-p", closing},
		command{"kill-session", "-t", target},
	))
	switch {
	case strings.Contains(out, closing):
	case errors.Is(err, port.ErrUnavailable):
		return err
	default:
		err = b.closeWithViews(ctx, ref)
	}
	if errors.Is(err, errLost) || errors.Is(err, errNoServer) {
		return nil
	}
	return err
}

// closeWithViews uses one call, since iw may be running in the workspace.
func (b *backend) closeWithViews(ctx context.Context, ref port.Ref) error {
	sessions, err := b.sessions(ctx)
	if err != nil {
		return err
	}
	w, err := port.Resolve(workspacesOf(sessions), b.withSpelledName(ref))
	if err != nil {
		return err
	}
	var kills []command
	for _, id := range append(viewsOf(sessions, w), w.ID) {
		kills = append(kills, command{"kill-session", "-t", id})
	}
	_, err = b.cli.call(ctx, nil, kills...)
	return err
}

func (b *backend) Focus(ctx context.Context, ref port.Ref, attach *port.Terminal) error {
	all, err := b.sessions(ctx)
	if err != nil {
		return err
	}
	w, err := port.Resolve(workspacesOf(all), b.withSpelledName(ref))
	if err != nil {
		return err
	}
	if attach != nil {
		return b.attach(ctx, w, attach)
	}
	clients, err := b.cli.clients(ctx)
	if err != nil {
		return err
	}
	// Left to itself, switch-client falls back on any client at all.
	var own client
	for _, c := range clients {
		for _, from := range all {
			if from.Current && from.ID == c.session && c.activity >= own.activity {
				own = c
			}
		}
	}
	if own.name == "" {
		return port.Fail(port.ErrDetached, "Run: "+b.Describe().Reach(w), "No tmux client shows this terminal")
	}
	_, err = b.cli.call(ctx, nil, command{"switch-client", "-c", own.name, "-t", w.ID})
	return err
}

func (b *backend) attach(ctx context.Context, w port.Workspace, to *port.Terminal) error {
	if !ui.IsTerminal(to.In) {
		return port.Fail(port.ErrDetached, "Run in a terminal: "+b.Describe().Reach(w), "Cannot attach to '%s' without a terminal", w.Name)
	}
	var stderr strings.Builder
	cmd := b.cli.client("attach-session", "-t", w.ID)
	cmd.Stdin = to.In
	cmd.Stdout = to.Out
	cmd.Stderr = &stderr
	err := cmd.Run(ctx)
	return explain(err, strings.TrimSpace(stderr.String()))
}

type client struct {
	name, session string
	activity      int64
}

func (c *cli) clients(ctx context.Context) ([]client, error) {
	out, err := c.call(ctx, nil, command{"list-clients", "-F", "#{client_activity} " + sessionID + " #{client_name}"})
	if isAbsent(err) {
		return nil, nil
	}
	var clients []client
	for line := range strings.Lines(out) {
		if field := strings.Fields(line); len(field) == 3 {
			activity, _ := strconv.ParseInt(field[0], 10, 64)
			clients = append(clients, client{name: field[2], session: field[1], activity: activity})
		}
	}
	return clients, err
}

func (b *backend) Rename(ctx context.Context, ref port.Ref, name string) error {
	all, err := b.List(ctx)
	if err != nil {
		return err
	}
	w, name, err := adapterkit.NewName(all, b.withSpelledName(ref), b.Spell(name))
	if err != nil || w.Name == name {
		return err
	}
	_, err = b.cli.call(ctx, nil, command{"rename-session", "-t", w.ID, "--", name})
	return err
}
