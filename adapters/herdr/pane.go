package herdr

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
	"github.com/tidwall/gjson"

	"github.com/iterative-works/iw/internal/adapterkit"
	"github.com/iterative-works/iw/port"
)

// longestText fits in one argument (131,071 bytes), and in one request (1 MB)
// even if JSON escapes every byte.
const longestText = 120_000

// isPaneID refuses what herdr could read as a position, or as the pane that has focus.
func isPaneID(pane port.PaneID) bool {
	return strings.HasPrefix(string(pane), "w") && strings.Contains(string(pane), ":p")
}

// onPane runs `herdr pane VERB ARGS...`, whose arguments name the pane.
func (c *client) onPane(ctx context.Context, pane port.PaneID, args ...string) (string, error) {
	if !isPaneID(pane) {
		return "", adapterkit.NoPane(pane)
	}
	return c.output(ctx, append([]string{"pane"}, args...)...)
}

func (b *backend) paneOf(ctx context.Context, ref port.Ref, id port.PaneID) (port.Pane, error) {
	w, err := b.resolve(ctx, ref)
	if err != nil {
		return port.Pane{}, err
	}
	return adapterkit.PaneOf(w, id)
}

// fitsArgument reports whether the command line would pass text on as it is.
func fitsArgument(text string) bool {
	return text != "" && len(text) <= longestText && text[0] != '-' && utf8.ValidString(text) && !strings.Contains(text, "\x00")
}

// paste writes text without Enter, in brackets if the program asked for them.
func (c *client) paste(ctx context.Context, pane port.PaneID, text string) error {
	for text != "" {
		end := min(len(text), longestText)
		for back := 1; back < utf8.UTFMax && end < len(text) && !utf8.RuneStart(text[end]); back++ {
			end--
		}
		if _, err := c.request(ctx, "pane.send_input", object{"pane_id": pane, "text": text[:end]}); err != nil {
			return err
		}
		text = text[end:]
	}
	return nil
}

func (c *client) press(ctx context.Context, pane port.PaneID, keys ...string) error {
	_, err := c.onPane(ctx, pane, append([]string{"send-keys", string(pane)}, keys...)...)
	return err
}

func (b *backend) Send(ctx context.Context, ref port.Ref, id port.PaneID, text string) error {
	pane, err := b.paneOf(ctx, ref, id)
	if err != nil {
		return err
	}
	if fitsArgument(text) {
		_, err := b.client.onPane(ctx, pane.ID, "run", string(pane.ID), text)
		return err
	}
	if err := b.client.paste(ctx, pane.ID, text); err != nil {
		return err
	}
	return b.client.press(ctx, pane.ID, "enter")
}

func (b *backend) ClearLine(ctx context.Context, pane port.PaneID) error {
	return b.client.press(ctx, pane, "ctrl+e", "ctrl+u")
}

func (b *backend) PanePID(ctx context.Context, pane port.PaneID) (int, error) {
	out, err := b.client.onPane(ctx, pane, "process-info", "--pane", string(pane))
	pid := int(gjson.Get(out, "result.process_info.shell_pid").Int())
	if err == nil && pid == 0 {
		err = port.Fail(port.ErrNotFound, "", "Pane '%s' has no process", pane)
	}
	return pid, err
}

func (b *backend) Read(ctx context.Context, pane port.PaneID, n int) (string, error) {
	// herdr counts rows, blank and wrapped ones too, and gives at most 1000.
	const mostRows = 1000
	for rows := min(2*min(max(n, 0), mostRows)+100, mostRows); ; rows = mostRows {
		// Asked for plain text, herdr would scroll a full-screen program to collect its history.
		styled, err := b.client.onPane(ctx, pane, "read", string(pane), "--source", "recent-unwrapped", "--format", "ansi", "--lines", strconv.Itoa(rows))
		screen := ansi.Strip(styled)
		// A text too short to fill the rows, even in a narrow pane, is the pane's whole text.
		const narrowest = 10
		whole := strings.Count(screen, "\n")+len(screen)/narrowest < rows/4
		if text, more := adapterkit.Tail(screen, n); err != nil || more || whole || rows == mostRows {
			return text, err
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
	first, err := adapterkit.PaneOf(w, "")
	if err != nil {
		return "", err
	}
	kept := fmt.Sprintf("%.3f", 1-1/float64(parts)) // by the first pane
	args := []string{"pane", "split", string(first.ID), "--direction", string(split), "--ratio", kept}
	field := "pane.pane_id"
	if split == port.Tab {
		args = []string{"tab", "create", "--workspace", w.ID, "--label", b.Spell(label)}
		field = "root_pane.pane_id"
	}
	reply, err := b.client.call(ctx, append(args, "--cwd", ref.Dir, "--no-focus")...)
	if err != nil {
		return "", err
	}
	id := port.PaneID(reply.Get(field).String())
	if _, err := b.client.onPane(ctx, id, "rename", string(id), labelPrefix+label); err != nil {
		// Without its label the pane would pass for the user's, and stay for ever.
		_, closeErr := b.client.onPane(context.WithoutCancel(ctx), id, "close", string(id))
		return "", errors.Join(err, closeErr)
	}
	return id, nil
}

func (b *backend) ClosePane(ctx context.Context, ref port.Ref, pane port.PaneID) error {
	w, err := b.resolve(ctx, ref)
	if err != nil {
		return err
	}
	if err := adapterkit.CheckClose(w, pane); err != nil {
		return err
	}
	_, err = b.client.onPane(ctx, pane, "close", string(pane))
	return err
}
