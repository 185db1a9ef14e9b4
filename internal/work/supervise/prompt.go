package supervise

import (
	"context"
	"os"
	"time"

	"github.com/iterative-works/iw/internal/agent/profile"
	"github.com/iterative-works/iw/port"
)

// HeldPrompt is the prompt of an agent that was launched without it.
type HeldPrompt struct {
	Pane port.PaneID
	Text string
	// Settle is how long the agent's box must have shown by now. A dialog may still replace a new one.
	Settle func() time.Duration
}

// typeHeldPrompt tells of a failure through the backend, since the agent has the terminal.
func (action Action) typeHeldPrompt(ctx context.Context, at agentPane, trust profile.Trust, asksForTrust bool) error {
	settle := func() time.Duration {
		if asksForTrust && at.trustIsOpen(trust) {
			return 30 * time.Second // the question is all but sure to come, and Enter would answer it
		}
		return time.Second
	}
	text, err := os.ReadFile(os.Getenv("IW_PROMPT_FILE"))
	if err == nil {
		err = action.TypePrompt(ctx, HeldPrompt{Pane: at.pane.ID, Text: string(text), Settle: settle})
	}
	if notifier, able := at.backend.(port.Notifier); able && err != nil && ctx.Err() == nil {
		_ = notifier.Notify(ctx, at.workspace.Name, "The prompt did not reach "+action.Kind)
	}
	return err
}
