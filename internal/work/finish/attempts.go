package finish

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/ui"
	"github.com/iterative-works/iw/internal/work/remove"
)

// planOtherAttempts follows the landing of an attempt. The others keep their
// branches, since their commits have landed nowhere.
func (m *merge) planOtherAttempts(ctx context.Context) (plan.Plan, error) {
	others, err := project.OtherAttempts(ctx, m.project, m.checkout)
	if len(others) == 0 {
		return nil, err
	}
	var keys []string
	for _, c := range others {
		keys = append(keys, c.Key)
	}
	verb := "offer to send"
	if m.opts.Yes {
		verb = "send"
	}
	var steps plan.Plan
	steps.Add(func(ctx context.Context) error { return m.trashAttempts(ctx, keys) }, "%s the other attempts to the trash: %s", verb, strings.Join(keys, ", "))
	return steps, nil
}

func (m *merge) trashAttempts(ctx context.Context, keys []string) (err error) {
	agreed := m.opts.Yes
	if !agreed && m.console.Interactive() {
		agreed, err = m.console.Confirm(ctx, fmt.Sprintf("Stop the other attempts (%s), and send them to the trash?", strings.Join(keys, ", ")))
	}
	if err != nil && !errors.Is(err, ui.ErrNoAnswer) {
		return err
	}
	if !agreed {
		m.console.Say("The other attempts stay. Remove them with: iw rm %s", run.Quote(keys...))
		return nil
	}
	opts := m.opts.removal()
	opts.Yes = true
	for _, report := range remove.Remove(ctx, m.project, m.console, keys, opts) {
		if report.Error != nil {
			m.console.Warn("%s stays: %s", report.Key, report.Error.Message)
		}
	}
	return ctx.Err()
}
