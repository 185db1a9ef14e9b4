package tmux

import (
	"context"
	"errors"
	"strings"

	"github.com/iterative-works/iw/internal/adapterkit"
	"github.com/iterative-works/iw/port"
)

// Notify shows a message in the status line of every attached client.
func (b *backend) Notify(ctx context.Context, title, body string) error {
	clients, err := b.cli.clients(ctx)
	if body != "" {
		title += ": " + body
	}
	// A message goes through strftime as well as the formats.
	message := literal(strings.ReplaceAll(unstyled(title), "%", "%%"))
	for _, c := range clients {
		_, failed := b.cli.call(ctx, nil, command{"display-message", "-c", c.name, "--", message})
		if !errors.Is(failed, port.ErrNotFound) { // the client has left since
			err = errors.Join(err, failed)
		}
	}
	return err
}

// Annotate sets the session's option @iw_NAME, for use in status-left and the like.
func (b *backend) Annotate(ctx context.Context, ref port.Ref, values map[string]string) error {
	if err := adapterkit.CheckNames(values); err != nil || len(values) == 0 {
		return err
	}
	w, err := b.resolve(ctx, ref)
	if err != nil {
		return err
	}
	var commands []command
	for name, value := range values {
		if value == "" {
			commands = append(commands, command{"set-option", "-u", "-q", "-t", w.ID, "@iw_" + name})
		} else {
			commands = append(commands, command{"set-option", "-t", w.ID, "--", "@iw_" + name, unstyled(value)})
		}
	}
	_, err = b.cli.call(ctx, nil, commands...)
	return err
}

// NameWindow renames a window only if tmux has named it after its program, or if it is iw's own spare tab.
func (b *backend) NameWindow(ctx context.Context, pane port.PaneID, name string) (restore func(context.Context)) {
	const namedForProgram = "#{&&:#{automatic-rename},#{m:*pane_current_command*,#{automatic-rename-format}}}"
	id := string(pane)
	name = b.Spell(name)
	renamed, _ := b.cli.onPane(ctx, pane, "", when(id, "#{||:"+namedForProgram+","+equals("window_name", port.SpareLabel)+"}",
		command{"rename-window", "-t", id, "--", name},
		command{"display-message", "-p", "-t", id, "renamed"}))
	return func(ctx context.Context) {
		if renamed != "" { // and tmux has turned automatic-rename off for this window
			_, _ = b.cli.onPane(ctx, pane, "", when(id, equals("window_name", name), command{"set-option", "-w", "-u", "-t", id, "automatic-rename"}))
		}
	}
}

// unstyled is one short line in which the status line finds no #[style].
func unstyled(text string) string {
	return strings.ReplaceAll(adapterkit.Line(text), "#[", "# [")
}
