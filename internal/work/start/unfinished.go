package start

import (
	"context"

	"github.com/iterative-works/iw/hooks"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/work/launch"
)

// isUnfinished reports whether c is this issue's worktree, and an earlier start has left
// something to do: a setup or an action to run there, or other attempts to make.
func (s *starter) isUnfinished(c *project.Checkout) bool {
	if c.Key != s.issue.Key || c.Missing || !s.mayBeOn(c.Branch) {
		return false
	}
	if c.Record.Lead != nil && s.opts.Lead == nil { // a member's setup is for its lead to finish
		return false
	}
	jobLeft := c.Hooks().Setup().State == hooks.SetupFailed || c.Hooks().Progress(hooks.MainSlot) == hooks.Stalled
	return jobLeft || s.finishesAttempts()
}

// mayBeOn is false if the user has named another branch.
func (s *starter) mayBeOn(branch string) bool {
	return s.issue.branch == "" || s.issue.branch == branch
}

func (s *starter) finishesAttempts() bool {
	return s.issue.attempt != nil && s.issue.attempt.interrupted
}

// planUnfinished opens the worktree of an earlier start.
func (s *starter) planUnfinished(ctx context.Context, c *project.Checkout) (plan.Plan, error) {
	if s.opts.Carry {
		s.caller.Warn("%s has its worktree already, so nothing more is carried there", c.Key)
	}
	s.warnOfOtherBase(c.Record.Base)
	if s.finishesAttempts() {
		s.caller.Emit(AttemptKept{Key: c.Key})
		s.opts.NoFocus = s.opts.NoFocus || s.opts.Prompt != nil
		s.opts.Agent = ""
		s.opts.Prompt = nil
		s.launch = launch.New(s.project, s.caller, s.opts.forLaunch())
	}
	return s.planLaunch(ctx, c)
}

// warnOfOtherBase takes the base that an earlier start has recorded.
func (s *starter) warnOfOtherBase(recorded string) {
	if s.opts.Base != "" && recorded != "" && s.opts.Base != git.ShortName(recorded) {
		s.caller.Warn("%s has its worktree already, and its base stays %s", s.issue.Key, git.ShortName(recorded))
	}
}
