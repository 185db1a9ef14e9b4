package launch

import (
	"context"

	"github.com/iterative-works/iw/hooks"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/ui"
	"github.com/iterative-works/iw/port"
)

// messagePane labels the panes of ShowText.
const messagePane = "iw-message"

// ShowText prints text in a new pane of the named checkout's workspace.
func ShowText(ctx context.Context, p *project.Project, name, text string) error {
	c, err := p.Find(ctx, name)
	if err != nil {
		return err
	}
	if _, err := p.WorkspaceOf(ctx, c); err != nil {
		return err
	}
	backend := p.BackendOf(c)
	splitter, err := port.Need[port.Splitter](backend, "open panes")
	if err != nil {
		return err
	}
	pane, err := splitter.OpenPane(ctx, c.Ref, messagePane, port.Down)
	if err != nil {
		return err
	}
	job := hooks.Job{
		Slot: paneSlot(messagePane), Ref: c.Ref, Pane: pane,
		Env: []string{"IW_MESSAGE=" + ui.Clean(text)}, Command: `printf '%s\n' "$IW_MESSAGE"`,
	}
	return c.Hooks().Post(ctx, backend, job)
}
