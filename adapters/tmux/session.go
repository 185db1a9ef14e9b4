package tmux

import (
	"context"
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/iterative-works/iw/internal/adapterkit"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/port"
)

// Create runs tmux only once, unless some session already has the name or the tag.
func (b *backend) Create(ctx context.Context, ref port.Ref) (port.Workspace, error) {
	if err := adapterkit.CheckDir(ref); err != nil {
		return port.Workspace{}, err
	}
	run.WithholdInherited() // this may start the server
	ref = b.withSpelledName(ref)
	name := ref.Name
	takenNames := []string{ref.Name, ref.AltName()}
	const attempts = 8
	for attempt := range attempts {
		w, err := b.createIfFree(ctx, ref, name, takenNames)
		switch {
		case errors.Is(err, errLost), errors.Is(err, errNoServer):
			if err := adapterkit.Pause(ctx, time.Duration(attempt)*20*time.Millisecond); err != nil {
				return w, err
			}
			continue
		case err != nil || w.ID != "":
			return w, err
		}
		all, err := b.List(ctx)
		if err != nil {
			return w, err
		}
		name, err = adapterkit.FreeName(all, ref)
		if err != nil {
			return w, err
		}
		takenNames = []string{name}
	}
	return port.Workspace{}, port.Fail(port.ErrUnavailable, "See whether 'tmux new-session' works, and check your tmux.conf",
		"tmux did not keep a new session '%s'", ref.Name)
}

// createIfFree makes and tags the session. If one is bound to the worktree or
// has one of takenNames, it makes nothing and gives the zero Workspace.
func (b *backend) createIfFree(ctx context.Context, ref port.Ref, name string, takenNames []string) (port.Workspace, error) {
	const made = "iw-made "
	out, err := b.call(ctx, nil, command{"start-server"}, when("", "#{?#{m:*1*,#{S:"+candidate(ref, takenNames...)+"}},0,1}",
		command{"new-session", "-d", "-s", name, "-c", literal(ref.Dir), "-P", "-F", made + sessionID + " " + paneID},
		command{"set-option", "-F", "-t", "=" + name + ":", ownerMark, mark(sessionID, ref.Tag(), ref.RepoTag(), toHex(ref.Dir))},
	))
	_, ids, _ := strings.Cut(out, made)
	id := strings.Fields(ids)
	if err != nil || len(id) < 2 {
		return port.Workspace{}, err
	}
	first := port.Pane{ID: port.PaneID(id[1]), Dir: ref.Dir}
	return port.Workspace{ID: id[0], Name: name, Bound: ref.Tag(), Repo: ref.RepoTag(), Panes: []port.Pane{first}}, nil
}

// candidate is a format whose expansion contains a 1 if the session is bound to
// the worktree or has one of the names.
func candidate(ref port.Ref, names ...string) string {
	format := marked(ownerMark, sessionID, ref.Tag(), "*")
	for _, name := range names {
		format += "#{==:#{session_name}," + strings.NewReplacer(",", "#,", "}", "#}").Replace(name) + "}"
	}
	return format
}

// Close runs tmux only once if the session has both its usual name and the tag.
func (b *backend) Close(ctx context.Context, ref port.Ref) error {
	const closing = "iw-closing"
	target := "=" + b.Spell(ref.Name) + ":"
	out, err := b.call(ctx, nil, when(target, marked(ownerMark, sessionID, ref.Tag(), "*"),
		command{"has-session", "-t", target},
		command{"display-message", "-p", closing},
		command{"kill-session", "-t", target},
	))
	switch {
	case strings.Contains(out, closing):
	case errors.Is(err, port.ErrUnavailable):
		return err
	default:
		var w port.Workspace
		if w, err = b.resolve(ctx, ref); err != nil {
			return err
		}
		_, err = b.call(ctx, nil, command{"kill-session", "-t", w.ID})
	}
	if errors.Is(err, errLost) || errors.Is(err, errNoServer) {
		return nil
	}
	return err
}

func (b *backend) Focus(ctx context.Context, ref port.Ref, attach *port.Terminal) error {
	all, err := b.List(ctx)
	if err != nil {
		return err
	}
	w, err := port.Resolve(all, b.withSpelledName(ref))
	if err != nil {
		return err
	}
	if attach != nil {
		return b.attach(ctx, w, attach)
	}
	clients, err := b.clients(ctx)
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
	_, err = b.call(ctx, nil, command{"switch-client", "-c", own.name, "-t", w.ID})
	return err
}

func (b *backend) attach(ctx context.Context, w port.Workspace, to *port.Terminal) error {
	if !adapterkit.IsTerminal(to.In) {
		return port.Fail(port.ErrDetached, "Run in a terminal: "+b.Describe().Reach(w), "Cannot attach to '%s' without a terminal", w.Name)
	}
	var stderr strings.Builder
	cmd := b.client("attach-session", "-t", w.ID)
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

func (b *backend) clients(ctx context.Context) ([]client, error) {
	out, err := b.call(ctx, nil, command{"list-clients", "-F", "#{client_activity} " + sessionID + " #{client_name}"})
	if nothingToList(err) {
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
