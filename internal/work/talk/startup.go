package talk

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/iterative-works/iw/hooks"
	"github.com/iterative-works/iw/internal/agent"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/ui"
	"github.com/iterative-works/iw/port"
)

const codeDiedAtLaunch fault.Code = "agent_died"

// AwaitStart stays until the checkouts' new agents are up, and warns of each that stops at
// a dialog first. It waits for no setup, and for no longer than Patience. The errors are for
// those that have died.
func AwaitStart(ctx context.Context, p *project.Project, caller *op.Caller, checkouts []*project.Checkout) map[*project.Checkout]error {
	died := map[*project.Checkout]error{}
	ctx, cancel := context.WithTimeout(ctx, agent.Patience())
	defer cancel()
	starting := slices.Clone(checkouts)
	_ = watchAgents(ctx, p, checkouts, func(snapshot *project.Snapshot) bool { // iw wait tells of the slower ones
		starting = slices.DeleteFunc(starting, func(c *project.Checkout) bool {
			s, err := observe(ctx, p, c, Target{}, snapshot)
			if err != nil || c.Hooks().Setup().State == hooks.SetupRunning {
				return true
			}
			if s.Run != nil && s.Run.Crashed {
				if !s.hasHadTurn() { // a later crash is an interrupted turn, however soon it comes
					died[c] = s.diedError(ctx)
				}
				return true
			}
			q := s.Question()
			if q != nil && (q.Trust || !s.hasHadTurn()) {
				if now := time.Now(); s.DrawsQuestion(now) || s.AwaitsRedraw(now) {
					return false
				}
				blocked := s.asker().blockedError(q, "")
				_ = s.noteShown(ctx, caller, s.questionID()) // the launch has succeeded all the same
				caller.Warn("%s\n%s", ui.Clean(blocked.Message), blocked.Hint)
			}
			return !s.starting && s.isUp()
		})
		return len(starting) == 0
	})
	return died
}

// diedError has the last lines of the agent's pane, which say why as a rule.
func (a addressee) diedError(ctx context.Context) error {
	const shown = 15
	var lastLines string
	if reader, able := a.backend.(port.Reader); able {
		lastLines, _ = reader.Read(ctx, a.Pane, shown) // the death is news enough
	}
	return fault.New(codeDiedAtLaunch, "%s failed as it started in %s. Its pane ends with:\n%s", a.Name(), a.issue.Key, ui.Clean(strings.TrimSpace(lastLines))).
		WithHint("The workspace is ready. Fix the cause, and start it again with 'iw open %s --agent %s'", a.issue.Key, a.Name())
}

func (a addressee) hasHadTurn() bool {
	return a.Run != nil && a.Run.HadTurn()
}

// isUp reports whether an agent has come as far as its start takes it.
func (a addressee) isUp() bool {
	switch {
	case a.State == port.Unknown && a.Run != nil && !a.kinds.Of(a.Kind).Screen.Exist():
		return time.Since(a.Run.Started) > time.Second // it may never show a state, and has at least not died
	case a.State == port.Unknown:
		return false
	case !a.ByScreen || a.Run == nil || a.State == port.Blocked:
		return true
	}
	return !a.Run.Unanswered() && a.ReadyForMessage(time.Now(), agent.Patience())
}
