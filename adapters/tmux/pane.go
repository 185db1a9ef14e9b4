package tmux

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/iterative-works/iw/internal/adapterkit"
	"github.com/iterative-works/iw/port"
)

// isPaneID refuses what tmux would take for a pattern, or for the pane that has focus.
func isPaneID(pane port.PaneID) bool {
	number, marked := strings.CutPrefix(string(pane), "%")
	_, err := strconv.ParseUint(number, 10, 32)
	return marked && err == nil
}

// onPane is call for commands about one pane.
func (c *cli) onPane(ctx context.Context, pane port.PaneID, input string, commands ...command) (string, error) {
	if !isPaneID(pane) {
		return "", adapterkit.NoPane(pane)
	}
	// Several commands ignore a missing target, so has-session goes first and fails.
	commands = append([]command{{"has-session", "-t", string(pane)}}, commands...)
	var stdin io.Reader
	if input != "" {
		stdin = strings.NewReader(input)
	}
	out, err := c.call(ctx, stdin, commands...)
	if isAbsent(err) {
		err = adapterkit.NoPane(pane)
	}
	return out, err
}

func (c *cli) paneFormat(ctx context.Context, pane port.PaneID, format string) (string, error) {
	out, err := c.onPane(ctx, pane, "", command{"display-message", "-p", "-t", string(pane), format})
	return strings.TrimSpace(out), err
}

// paste writes text to the pane's program. Unlike send-keys it has no limit on
// length, bypasses copy mode, and is not repeated by synchronize-panes.
func (c *cli) paste(ctx context.Context, pane port.PaneID, text string, flags ...string) error {
	buffer := "iw-" + rand.Text()
	// Copy mode is left in two cases only. tmux 3.1 holds back all input in it.
	// And no version brackets a paste (-p) in it, so that each line of a prompt
	// would be a message of its own.
	mustLeaveMode := "#{||:#{==:#{version},3.1},#{m:3.1[a-c],#{version}}}"
	if slices.Contains(flags, "-p") {
		mustLeaveMode = "1"
	}
	_, err := c.onPane(ctx, pane, text,
		command{"load-buffer", "-b", buffer, "-"},
		when(string(pane), "#{&&:#{pane_in_mode},"+mustLeaveMode+"}", command{"copy-mode", "-q", "-t", string(pane)}),
		append(command{"paste-buffer", "-d", "-b", buffer, "-t", string(pane)}, flags...))
	if err != nil && !errors.Is(err, port.ErrUnavailable) {
		_, _ = c.call(context.WithoutCancel(ctx), nil, command{"delete-buffer", "-b", buffer})
	}
	return err
}

// press sends control characters. New versions of tmux escape those in a buffer,
// so it pastes one newline and has tmux replace that with the keys (-s).
func (c *cli) press(ctx context.Context, pane port.PaneID, keys string) error {
	return c.paste(ctx, pane, "\n", "-s", keys)
}

func (b *backend) paneOf(ctx context.Context, ref port.Ref, id port.PaneID) (port.Pane, error) {
	w, err := b.resolve(ctx, ref)
	if err != nil {
		return port.Pane{}, err
	}
	return adapterkit.PaneOf(w, id)
}

func (b *backend) Send(ctx context.Context, ref port.Ref, id port.PaneID, text string) error {
	pane, err := b.paneOf(ctx, ref, id)
	if err != nil {
		return err
	}
	return b.cli.paste(ctx, pane.ID, text+"\n") // which tmux turns into Enter
}

func (b *backend) ClearLine(ctx context.Context, pane port.PaneID) error {
	return b.cli.press(ctx, pane, "\x05\x15")
}

func (b *backend) PanePID(ctx context.Context, pane port.PaneID) (int, error) {
	pid, err := b.cli.paneFormat(ctx, pane, "#{pane_pid}")
	if err != nil {
		return 0, err
	}
	return strconv.Atoi(pid)
}

func (b *backend) Read(ctx context.Context, pane port.PaneID, n int) (string, error) {
	// Wrapped lines take several rows each, so n rows may be too few.
	for rows := 2 * min(max(n, 1), 1<<24); ; rows *= 8 {
		out, err := b.cli.onPane(ctx, pane, "",
			command{"display-message", "-p", "-t", string(pane), "#{history_size}"},
			command{"capture-pane", "-p", "-J", "-t", string(pane), "-S", strconv.Itoa(-rows)})
		if err != nil {
			return "", err
		}
		size, screen, _ := strings.Cut(out, "\n")
		history, _ := strconv.Atoi(size)
		if text, more := adapterkit.Tail(screen, n); more || history <= rows {
			return text, nil
		}
	}
}

func (b *backend) OpenPane(ctx context.Context, ref port.Ref, label string, split port.Split) (port.PaneID, error) {
	return b.OpenShare(ctx, ref, label, split, 2)
}

func (b *backend) OpenShare(ctx context.Context, ref port.Ref, label string, split port.Split, parts int) (port.PaneID, error) {
	if err := adapterkit.CheckOpen(ref, label, split); err != nil {
		return "", err
	}
	w, err := b.resolve(ctx, ref)
	if err != nil {
		return "", err
	}
	size := strconv.Itoa(100/parts) + "%"
	open := map[port.Split]command{
		port.Right: {"split-window", "-h", "-l", size, "-t", string(w.Panes[0].ID)},
		port.Down:  {"split-window", "-v", "-l", size, "-t", string(w.Panes[0].ID)},
		port.Tab:   {"new-window", "-n", b.Spell(label), "-t", w.ID + ":"},
	}[split]
	out, err := b.cli.call(ctx, nil, append(open, "-d", "-c", literal(ref.Dir), "-P", "-F", paneID))
	if err != nil {
		return "", err
	}
	id, _, _ := strings.Cut(out, "\n")
	_, err = b.cli.onPane(ctx, port.PaneID(id), "", labelPane(id, label))
	return port.PaneID(id), err
}

func (b *backend) ClosePane(ctx context.Context, ref port.Ref, pane port.PaneID) error {
	w, err := b.resolve(ctx, ref)
	if err != nil {
		return err
	}
	if err := adapterkit.CheckClose(w, pane); err != nil {
		return err
	}
	_, err = b.cli.onPane(ctx, pane, "", command{"kill-pane", "-t", string(pane)})
	return err
}
