package herdr

import (
	"cmp"
	"context"
	"errors"
	"sync"

	"github.com/tidwall/gjson"

	"github.com/iterative-works/iw/internal/adapterkit"
	"github.com/iterative-works/iw/port"
)

// Screens uses the socket, since a wait asks many times a second. The server may sleep
// before it reads a request, so all of them go at once.
func (b *backend) Screens(ctx context.Context, panes ...port.PaneID) (map[port.PaneID]port.Screen, error) {
	found := make([]port.Screen, len(panes))
	errs := make([]error, len(panes))
	var wg sync.WaitGroup
	for n, pane := range panes {
		wg.Go(func() { found[n], errs[n] = b.client.screen(ctx, pane) })
	}
	wg.Wait()
	screens := map[port.PaneID]port.Screen{}
	for n, err := range errs {
		if err == nil {
			screens[panes[n]] = found[n]
		} else if !errors.Is(err, port.ErrNotFound) {
			return nil, err
		}
	}
	return screens, nil
}

func (c *client) screen(ctx context.Context, pane port.PaneID) (port.Screen, error) {
	if !isPaneID(pane) {
		return port.Screen{}, adapterkit.NoPane(pane)
	}
	var info gjson.Result
	var infoErr error
	var wg sync.WaitGroup
	wg.Go(func() { info, infoErr = c.request(ctx, "pane.get", object{"pane_id": pane}) })
	rows, err := c.request(ctx, "pane.read", object{"pane_id": pane, "source": "visible", "format": "ansi"})
	wg.Wait()
	return port.Screen{
		Text:    rows.Get("read.text").String(),
		Title:   info.Get("pane.terminal_title").String(),
		Watched: info.Get("pane.focused").Bool(),
	}, cmp.Or(err, infoErr)
}

func (b *backend) Paste(ctx context.Context, pane port.PaneID, text string) error {
	if !isPaneID(pane) {
		return adapterkit.NoPane(pane)
	}
	return b.client.paste(ctx, pane, text)
}

func (b *backend) Press(ctx context.Context, pane port.PaneID, keys ...port.Key) error {
	if err := adapterkit.CheckKeys(keys); err != nil || len(keys) == 0 {
		return err
	}
	if !isPaneID(pane) {
		return adapterkit.NoPane(pane)
	}
	_, err := b.client.request(ctx, "pane.send_keys", object{"pane_id": pane, "keys": keys})
	return err
}
