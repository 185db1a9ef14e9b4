package tmux

import (
	"context"
	"slices"
	"strings"

	"github.com/iterative-works/iw/internal/adapterkit"
	"github.com/iterative-works/iw/port"
)

// Unclaimed goes by what tmux-resurrect keeps: windows' names, and the order of panes.
// OpenPane puts each split next to the first pane, so the oldest is the last.
func (b *backend) Unclaimed(ctx context.Context, ref port.Ref, label string, split port.Split) ([]port.PaneID, error) {
	w, err := b.resolve(ctx, ref)
	if err != nil {
		return nil, err
	}
	out, err := b.cli.call(ctx, nil, command{"list-panes", "-s", "-t", w.ID, "-F", paneID + " #{window_id} #{window_name}"})
	if err != nil {
		return nil, err
	}
	var found []port.PaneID
	var firstWindow string
	for line := range strings.Lines(out) {
		field := strings.SplitN(strings.TrimSuffix(line, "\n"), " ", 3)
		if len(field) < 3 {
			continue
		}
		pane, err := adapterkit.PaneOf(w, port.PaneID(field[0]))
		if pane.ID == w.Panes[0].ID {
			firstWindow = field[1]
			continue
		}
		fits := field[1] == firstWindow
		if split == port.Tab {
			fits = !fits && field[2] == b.Spell(label)
		}
		if err == nil && fits && pane.Label == "" {
			found = append(found, pane.ID)
		}
	}
	slices.Reverse(found)
	return found, nil
}

func (b *backend) Reclaim(ctx context.Context, ref port.Ref, pane port.PaneID, label string) error {
	w, err := b.resolve(ctx, ref)
	if err != nil {
		return err
	}
	if _, err := adapterkit.PaneOf(w, pane); err != nil {
		return err
	}
	_, err = b.cli.onPane(ctx, pane, "", append(claim(w.ID, ref), labelPane(string(pane), label))...)
	return err
}

func labelPane(id, label string) command {
	return command{"set-option", "-p", "-t", id, labelMark, mark(id, toHex(label))}
}
