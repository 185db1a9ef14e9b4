package pulls

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/iterative-works/iw/internal/apiclient"
	"github.com/iterative-works/iw/internal/apiclient/cache"
	"github.com/iterative-works/iw/internal/event"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/hosting"
	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/ui"
)

// pushDeadline leaves room for a pre-push hook that runs tests.
const pushDeadline = 15 * time.Minute

// destination is the branch of the open pull request, or else the remote's branch of the same name.
func (s *subject) destination() git.Upstream {
	switch {
	case !s.pr.State.Live():
		return git.Upstream{Remote: s.forge.Remotes.Push, Ref: git.Heads + s.issue.Branch}
	case s.pr.FromFork:
		return git.Upstream{Remote: s.forge.Remotes.Push, Ref: git.Heads + s.pr.Branch}
	}
	return s.onForge(s.pr.Branch)
}

// remoteBranch is the destination's name.
func (s *subject) remoteBranch() string { return git.ShortName(s.destination().Ref) }

// lastPush is zero if iw has not pushed the branch, or has forgotten.
func (s *subject) lastPush() cache.Push { return cache.Read(s.project.Repo).Pushes[s.remoteBranch()] }

// remoteTip is empty for a branch that the remote lacks.
func (s *subject) remoteTip(ctx context.Context, branch git.Upstream) (string, error) {
	if branch.Remote == "" {
		return "", fault.New(hosting.CodeNoForge, "This repository has no remote").WithHint("Add one with 'git remote add origin URL'")
	}
	found, err := s.project.Repo.Network().RemoteRefs(ctx, apiclient.Deadline, branch.Remote, branch.Ref)
	if err != nil && ctx.Err() == nil {
		return "", fault.New(apiclient.CodeUnreachable, "Could not ask %s for its branches (%s)", branch.Remote, ui.FirstLine(err)).
			WithHint("Check that 'git ls-remote %s' works without asking for a password", run.Quote(branch.Remote))
	}
	return found[branch.Ref], err
}

// planPush is empty if the remote has the tip already.
func (c *creation) planPush(ctx context.Context) (steps plan.Plan, err error) {
	push := git.Push{To: c.destination(), Commit: c.tip}
	theirs, err := c.remoteTip(ctx, push.To)
	if err != nil || theirs == c.tip {
		return nil, err
	}
	if push.Replaces, err = c.leaseOn(ctx, theirs); err != nil {
		return nil, err
	}
	line := fmt.Sprintf("push '%s' to %s", c.issue.Branch, push.To.Remote)
	if c.remoteBranch() != c.issue.Branch {
		line += fmt.Sprintf(" as '%s'", c.remoteBranch())
	}
	if push.Replaces != "" {
		line += ", in place of " + short(theirs)
	}
	steps.AddLines(func(ctx context.Context) error { return c.push(ctx, push, theirs) }, line)
	return steps, nil
}

// leaseOn is the commit to force-push over, or empty if the push is a fast-forward. It fails unless the
// remote's commit was once on this branch, so that a colleague's work is never overwritten. Merely having
// fetched the commit is not enough.
func (c *creation) leaseOn(ctx context.Context, theirs string) (string, error) {
	if theirs == "" {
		return "", nil
	}
	if c.project.Repo.History().HoldsFetched(ctx, c.tip, theirs) {
		return "", nil
	}
	if had, err := c.hasHad(ctx, theirs); had || err != nil {
		return theirs, err
	}
	return "", fault.New(CodePushRefused, "'%s' on %s is at %s, which this branch has never had, so nothing was pushed", c.remoteBranch(), c.destination().Remote, short(theirs)).
		WithHint("Take it in first: %s", c.commandToPull())
}

// hasHad reports whether a commit is, or once was, part of the branch.
func (s *subject) hasHad(ctx context.Context, commit string) (bool, error) {
	history := s.project.Repo.History()
	if commit == s.lastPush().Commit || commit == s.issue.Record.Superseded || history.HoldsFetched(ctx, s.tip, commit) {
		return true, nil
	}
	return history.EverHeld(ctx, s.issue.Branch, commit)
}

// howToMeet is the next step for a branch that is not at its pull request's head.
func (s *subject) howToMeet(ctx context.Context) string {
	if had, _ := s.hasHad(ctx, s.pr.Head); had { // in doubt, pulling is the safe advice
		return "Push with '" + command("create", s.issue.Key) + "'"
	}
	return "Take in what others have pushed: " + s.commandToPull()
}

// commandToPull names no branch for a copy of a pull request, where git knows it.
func (s *subject) commandToPull() string {
	pull := "git -C " + run.Quote(s.issue.Dir) + " pull --rebase"
	if s.pr.IsCopy {
		return pull
	}
	return pull + " " + run.Quote(s.destination().Remote, s.remoteBranch())
}

// push pushes the commit and records that. theirs is where the remote's branch was before.
func (c *creation) push(ctx context.Context, push git.Push, theirs string) error {
	branch := c.remoteBranch()
	c.caller.Emit(Pushing{Branch: branch, Remote: push.To.Remote})
	if err := c.issue.Push(ctx, pushDeadline, push, c.caller.Progress); err != nil {
		// The connection may have broken after the remote took the commit.
		now, lookErr := c.remoteTip(ctx, push.To)
		if lookErr != nil || (now != push.Commit && lostConnection(err)) {
			return outcomeUnknown("'"+branch+"' was pushed", err, command("create", c.issue.Key))
		}
		if now != push.Commit {
			return fault.New(CodePushRefused, "'%s' was not pushed: %w", branch, err).WithHint("Fix that, and run '%s' again", command("create", c.issue.Key))
		}
	}
	c.result.Pushed = true
	c.result.Forced = push.Replaces != ""
	c.caller.Emit(event.Pushed{Key: c.issue.Key, Remote: push.To.Remote, Branch: branch, Commit: push.Commit})
	if c.result.Forced {
		c.caller.Emit(Replaced{Commit: push.Replaces})
	}
	err := c.recordPush(ctx, func(last *cache.Push) {
		last.Commit = push.Commit
		last.Previous = theirs
		last.PushedAt = last.At
	})
	if err != nil {
		return err
	}
	cfg, err := c.project.Repo.Config(ctx)
	upstream := cfg.Upstream(c.issue.Branch)
	outdated := upstream != push.To && c.issue.FollowsFormerName(upstream)
	if err != nil || (upstream != git.Upstream{} && !outdated) {
		return err
	}
	lock, err := c.project.Repo.Lock(ctx) // git fails if another push is writing the config
	if err != nil {
		return err
	}
	defer lock.Release()
	return c.project.Repo.Network().SetUpstream(ctx, c.issue.Branch, push.To)
}

// lostConnection tells a push that broke off from one that the remote, its login or a hook refused.
func lostConnection(err error) bool {
	failed, ok := errors.AsType[*run.Error](err)
	if !ok {
		return false
	}
	says := func(phrase string) bool { return strings.Contains(strings.ToLower(failed.Stderr), phrase) }
	signs := []string{"could not resolve host", "failed to connect", "connection re", "connection closed", "timed out", "hung up unexpectedly", "returned error: 5"}
	return !says("failed to push some refs") && slices.ContainsFunc(signs, says)
}

func (c *creation) recordPush(ctx context.Context, change func(*cache.Push)) error {
	return hosting.Remember(ctx, c.project, func(known *cache.Cache) {
		push := known.Pushes[c.remoteBranch()]
		push.At = time.Now().UTC()
		change(&push)
		known.Pushes[c.remoteBranch()] = push
	})
}
