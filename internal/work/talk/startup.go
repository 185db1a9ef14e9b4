package talk

import (
	"context"
	"slices"
	"time"

	"github.com/iterative-works/iw/hooks"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/ui"
	"github.com/iterative-works/iw/port"
)

// WarnOfDialogs stays until the checkouts' new agents are up, and tells of each that
// stops at a dialog first. It waits for no setup, and for no longer than Patience.
func WarnOfDialogs(ctx context.Context, p *project.Project, caller *op.Caller, checkouts []*project.Checkout) {
	ctx, cancel := context.WithTimeout(ctx, Patience())
	defer cancel()
	starting := slices.Clone(checkouts)
	_ = watchAgents(ctx, p, checkouts, func(snapshot *project.Snapshot) bool { // iw wait tells of the slower ones
		starting = slices.DeleteFunc(starting, func(c *project.Checkout) bool {
			s, err := observe(ctx, p, c, Target{}, snapshot)
			if err != nil || c.Hooks().Setup().State == hooks.SetupRunning {
				return true
			}
			q := s.Question()
			if q != nil && (q.Trust || !s.hasHadTurn()) {
				blocked := blockedError(c.Key, s.Kind, q, "")
				caller.Warn("%s\n%s", ui.Clean(blocked.Message), blocked.Hint)
			}
			return !s.starting && s.isUp()
		})
		return len(starting) == 0
	})
}

func (a addressee) hasHadTurn() bool {
	return a.Run != nil && a.Run.HadTurn()
}

// isUp reports whether an agent has come as far as its start takes it.
func (a addressee) isUp() bool {
	switch {
	case a.State == port.Unknown:
		return false
	case !a.ByScreen || a.Run == nil || a.State == port.Blocked:
		return true
	}
	return !a.Run.Unanswered() && a.ReadyForMessage(time.Now(), Patience())
}
