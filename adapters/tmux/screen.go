package tmux

import (
	"context"
	"crypto/rand"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/iterative-works/iw/internal/adapterkit"
	"github.com/iterative-works/iw/port"
)

// Screens reads many panes with one tmux call. A pane that has closed makes that call fail, and the panes are then
// read one by one.
func (b *backend) Screens(ctx context.Context, panes ...port.PaneID) (map[port.PaneID]port.Screen, error) {
	const perCall = 50 // a command holds about 16 KB
	screens := map[port.PaneID]port.Screen{}
	for batch := range slices.Chunk(panes, perCall) {
		err := b.cli.capture(ctx, batch, screens)
		if err != nil && !errors.Is(err, port.ErrNotFound) {
			return nil, err
		}
		if err == nil || len(batch) == 1 {
			continue
		}
		for _, pane := range batch {
			one, err := b.Screens(ctx, pane)
			if err != nil {
				return nil, err
			}
			maps.Copy(screens, one)
		}
	}
	return screens, nil
}

func (c *cli) capture(ctx context.Context, panes []port.PaneID, into map[port.PaneID]port.Screen) error {
	separator := rand.Text() // which no screen can hold
	var commands []command
	for _, pane := range panes {
		if !isPaneID(pane) {
			return adapterkit.NoPane(pane)
		}
		commands = append(commands,
			command{"display-message", "-p", "-t", string(pane), separator + "#{?window_active_clients,1,0}#{pane_title}"},
			command{"capture-pane", "-p", "-e", "-t", string(pane)})
	}
	out, err := c.onPane(ctx, panes[0], "", commands...)
	if err != nil {
		return err
	}
	for n, part := range strings.Split(out, separator)[1:] {
		head, text, _ := strings.Cut(part, "\n")
		into[panes[n]] = port.Screen{Text: text, Title: head[1:], Watched: head[0] == '1'}
	}
	return nil
}

func (b *backend) Paste(ctx context.Context, pane port.PaneID, text string) error {
	if text == "" {
		return nil
	}
	return b.cli.paste(ctx, pane, text, "-p", "-r")
}

func (b *backend) Press(ctx context.Context, pane port.PaneID, keys ...port.Key) error {
	const perCall = 2000
	if err := adapterkit.CheckKeys(keys); err != nil {
		return err
	}
	for batch := range slices.Chunk(keys, perCall) {
		var typed strings.Builder
		for _, key := range batch {
			typed.WriteString(adapterkit.KeyBytes(key))
		}
		if err := b.cli.press(ctx, pane, typed.String()); err != nil {
			return err
		}
	}
	return nil
}
