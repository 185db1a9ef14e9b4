package talk

import (
	"context"
	"time"

	"github.com/iterative-works/iw/internal/agent"
	"github.com/iterative-works/iw/internal/agent/profile"
	"github.com/iterative-works/iw/internal/agent/screen"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/port"
)

// terminal types to an agent, and watches its screen for the effect.
type terminal struct {
	asker
	port.Viewer
	keyboard port.Keyboard
	profile  profile.Profile
	// earlier is the fingerprint of iw's last text. That may be in the box still, as a
	// question came just then, or again, as its turn was interrupted.
	earlier string
	// inFront fails unless the agent is what reads the pane.
	inFront func(context.Context) error
	pace    pace
}

// pace is how long a terminal waits.
type pace struct {
	// look is between two looks. retry is until a key counts as lost, and giveUp
	// until the agent counts as stuck.
	look, retry, giveUp time.Duration
	// beforeAnswer is how long iw waits before it answers a question. If a message has just
	// been typed, claude's dialog ignores keys for its first 200 ms.
	beforeAnswer time.Duration
	// redraw is how long the text of a new question may still change.
	redraw time.Duration
}

// terminal is that of an agent that is running.
func (a addressee) terminal() (terminal, error) {
	viewer, err := port.Need[port.Viewer](a.backend, "show an agent's screen")
	if err != nil {
		return terminal{}, err
	}
	keyboard, err := port.Need[port.Keyboard](a.backend, "press keys")
	var earlier string
	if a.Run != nil {
		earlier = a.Run.Turn.Message
	}
	return terminal{
		asker: a.asker(), Viewer: viewer, keyboard: keyboard, profile: a.kinds.Of(a.Kind), earlier: earlier,
		inFront: a.ensureInFront,
		pace: pace{
			look: 50 * time.Millisecond, retry: 2 * time.Second, giveUp: max(agent.Patience(), 2*time.Second),
			beforeAnswer: 300 * time.Millisecond, redraw: agent.RedrawTime,
		},
	}, err
}

func (t terminal) look(ctx context.Context) (screen.Reading, error) {
	screens, err := t.Screens(ctx, t.pane)
	return t.profile.Screen.Read(screens[t.pane]), err
}

// await looks until done holds twice in a row, since one look may catch a screen
// half drawn. It gives the last reading, and whether that came within the limit.
func (t terminal) await(ctx context.Context, limit time.Duration, done func(screen.Reading) bool) (screen.Reading, bool, error) {
	deadline := time.Now().Add(limit)
	for held := false; ; {
		now, err := t.look(ctx)
		holds := err == nil && done(now)
		if err != nil || (holds && held) || (!holds && time.Now().After(deadline)) {
			return now, holds, err
		}
		held = holds
		if err := run.Pause(ctx, t.pace.look); err != nil {
			return now, false, err
		}
	}
}

func (t terminal) press(ctx context.Context, keys ...port.Key) error {
	if err := t.inFront(ctx); err != nil {
		return err
	}
	return t.keyboard.Press(ctx, t.pane, keys...)
}

func (t terminal) paste(ctx context.Context, text string) error {
	if err := t.inFront(ctx); err != nil {
		return err
	}
	return t.keyboard.Paste(ctx, t.pane, text)
}
