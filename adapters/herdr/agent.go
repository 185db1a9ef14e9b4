package herdr

import (
	"context"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/iterative-works/iw/internal/adapterkit"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/port"
)

// ReportAgent needs a program in the pane: from 0.9.2, herdr drops the report once the pane is at an idle shell.
func (b *backend) ReportAgent(ctx context.Context, pane port.PaneID, kind string, state port.AgentState) error {
	if err := adapterkit.CheckState(state); err != nil {
		return err
	}
	_, err := b.client.onPane(ctx, pane, "report-agent", string(pane), "--source", source, "--agent", safeArgument(kind), "--state", string(state))
	return err
}

// ReleaseAgent avoids `pane release-agent`: after that, herdr misses the exit of
// a process that it has recognised, and lists the agent for ever.
func (b *backend) ReleaseAgent(ctx context.Context, pane port.PaneID, kind string) error {
	out, err := b.client.onPane(ctx, pane, "get", string(pane))
	if err != nil || gjson.Get(out, "result.pane.agent").String() != strings.TrimSpace(safeArgument(kind)) {
		return err
	}
	_, err = b.client.request(ctx, "pane.clear_agent_authority", object{"pane_id": pane, "source": source})
	return err
}

func (b *backend) AgentEnv(kind string) []string { return []string{"HERDR_AGENT=" + kind} }

// promptAwaitsEnter is the protocol version of herdr 0.9.0. Since then, `agent prompt` answers only after it has
// pressed Enter.
const promptAwaitsEnter = 22

func (b *backend) Prompt(ctx context.Context, ref port.Ref, id port.PaneID, text string, force bool) error {
	pane, err := b.paneOf(ctx, ref, id)
	if err != nil {
		return err
	}
	if err := adapterkit.CheckPrompt(pane, force); err != nil {
		return err
	}
	if fitsArgument(text) {
		_, err := b.client.call(ctx, "agent", "prompt", string(pane.ID), text)
		switch {
		case err == nil && b.client.protocol.Load() >= promptAwaitsEnter:
			return nil
		case err == nil:
			// An older herdr presses Enter after it has answered. A second message
			// before then would join this one.
			return run.Pause(ctx, adapterkit.SubmitDelay+30*time.Millisecond)
		case refused(err, "agent_blocked"):
			if !force {
				return adapterkit.Blocked(pane.ID)
			}
		case refused(err, "agent_not_ready"), refused(err, "agent_not_found"):
			// herdr prompts only the kinds of agent that it knows.
		default:
			return err
		}
	}
	if err := b.client.paste(ctx, pane.ID, text); err != nil {
		return err
	}
	if err := adapterkit.AwaitSubmit(ctx, force, func() (port.Pane, error) { return b.paneOf(ctx, ref, pane.ID) }); err != nil {
		return err
	}
	return b.client.press(ctx, pane.ID, "enter")
}
