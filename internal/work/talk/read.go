package talk

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/iterative-works/iw/internal/agent"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/ui"
	"github.com/iterative-works/iw/port"
)

// Screen is the result of iw read.
type Screen struct {
	Key   string               `json:"key"`
	Agent *project.AgentReport `json:"agent"`
	// Text is cleaned of control characters.
	Text string `json:"text"`
}

// Read gives the last lines of the agent's pane, or of the first pane if there is no agent.
func Read(ctx context.Context, p *project.Project, name string, lines int) (Screen, error) {
	checkout, err := p.Find(ctx, name)
	if err != nil {
		return Screen{}, err
	}
	return screenOf(ctx, p, checkout, lines)
}

func screenOf(ctx context.Context, p *project.Project, checkout *project.Checkout, lines int) (Screen, error) {
	workspace, err := p.WorkspaceOf(ctx, checkout)
	if errors.Is(err, port.ErrNotFound) || err == nil && len(workspace.Panes) == 0 {
		return Screen{}, port.Fail(port.ErrNotFound, "Open it with 'iw open "+checkout.Key+"'", "The %s of %s is not open", p.BackendOf(checkout).Describe().Noun, checkout.Key)
	}
	if err != nil {
		return Screen{}, err
	}
	reader, err := port.Need[port.Reader](p.BackendOf(checkout), "read a pane")
	if err != nil {
		return Screen{}, err
	}
	report, pane := checkout.Agent(&workspace)
	text, err := reader.Read(ctx, cmp.Or(pane, workspace.Panes[0].ID), lines)
	return Screen{Key: checkout.Key, Agent: report, Text: ui.Clean(text)}, err
}

// Follow prints what Read gives, and then each new line, until a running agent
// exits, the workspace closes, or the user interrupts.
func Follow(ctx context.Context, p *project.Project, console *ui.Console, name string, lines int) error {
	const (
		window   = 1000
		quickest = 200 * time.Millisecond
		slowest  = time.Second
	)
	checkout, err := p.Find(ctx, name)
	if err != nil {
		return err
	}
	var shown []string
	ran := false
	for pause := quickest; ; pause = min(pause+pause/4, slowest) {
		screen, err := screenOf(ctx, p, checkout, max(lines, window))
		if ctx.Err() != nil || shown != nil && errors.Is(err, port.ErrNotFound) {
			return nil
		}
		if err != nil {
			return err
		}
		now := strings.Split(screen.Text, "\n")
		fresh := agent.Fresh(shown, now)
		if shown == nil {
			fresh = now[max(len(now)-lines, 0):]
		}
		shown = now
		if len(fresh) > 0 {
			console.Say("%s", strings.Join(fresh, "\n"))
			pause = quickest
		}
		runs := screen.Agent != nil && screen.Agent.State != port.Exited
		if ran && !runs {
			return nil
		}
		ran = runs
		select {
		case <-ctx.Done():
		case <-time.After(pause):
		}
	}
}
