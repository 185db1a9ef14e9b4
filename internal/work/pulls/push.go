package pulls

import (
	"context"
	"time"

	"github.com/iterative-works/iw/internal/apiclient"
	"github.com/iterative-works/iw/internal/apiclient/cache"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/hosting"
	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/ui"
)

// pushDeadline leaves room for a pre-push hook that runs tests.
const pushDeadline = 15 * time.Minute

// destination is the remote's branch of the same name.
func (r *request) destination() git.Upstream {
	return git.Upstream{Remote: r.forge.Remotes.Push, Ref: git.Heads + r.checkout.Branch}
}

// remoteTip is empty for a branch that the remote lacks.
func (r *request) remoteTip(ctx context.Context, branch git.Upstream) (string, error) {
	if branch.Remote == "" {
		return "", fault.New(hosting.CodeNoForge, "This repository has no remote").WithHint("Add one with 'git remote add origin URL'")
	}
	found, err := r.project.Repo.Network().RemoteRefs(ctx, apiclient.Deadline, branch.Remote, branch.Ref)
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
	replacing := ""
	if push.Replaces != "" {
		replacing = ", in place of " + short(theirs)
	}
	steps.Add(func(ctx context.Context) error { return c.push(ctx, push) }, "push '%s' to %s%s", c.checkout.Branch, push.To.Remote, replacing)
	return steps, nil
}

// leaseOn is the remote's commit if the push has to replace it, and may. Having
// fetched a commit is not having seen it: it must have been part of this branch.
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
	return "", fault.New(codePushRefused, "'%s' on %s is at %s, which this branch has never had, so nothing was pushed", c.checkout.Branch, c.forge.Remotes.Push, short(theirs)).
		WithHint("Take it in first: %s", c.commandToPull())
}

// hasHad reports whether a commit is, or once was, part of the branch.
func (r *request) hasHad(ctx context.Context, commit string) (bool, error) {
	history := r.project.Repo.History()
	if commit == r.lastPush().Commit || commit == r.checkout.Record.Superseded || history.HoldsFetched(ctx, r.tip, commit) {
		return true, nil
	}
	return history.EverHeld(ctx, r.checkout.Branch, commit)
}

// howToMeet is the next step for a branch that is not at its pull request's head.
func (r *request) howToMeet(ctx context.Context) string {
	if had, _ := r.hasHad(ctx, r.pr.Head); had { // in doubt, pulling is the safe advice
		return "Push with '" + r.command("create") + "'"
	}
	return "Take in what others have pushed: " + r.commandToPull()
}

// commandToPull names no branch where git knows it, as for a copy of a pull request.
func (r *request) commandToPull() string {
	pull := "git -C " + run.Quote(r.checkout.Dir) + " pull --rebase"
	if r.pr.Number != 0 && r.pr.Branch != r.checkout.Branch {
		return pull
	}
	return pull + " " + run.Quote(r.forge.Remotes.Push, r.checkout.Branch)
}

func (c *creation) push(ctx context.Context, push git.Push) error {
	branch := c.checkout.Branch
	c.caller.Console.Note("Pushing '%s' to %s...", branch, push.To.Remote)
	if err := c.checkout.Push(ctx, pushDeadline, push, c.caller.Console.Err); err != nil {
		return fault.New(codePushRefused, "'%s' was not pushed: %w", branch, err).WithHint("Deal with that, and run '%s' again", c.command("create"))
	}
	c.result.Pushed = true
	c.result.Forced = push.Replaces != ""
	if c.result.Forced {
		c.caller.Console.Note("Replaced %s, which was an earlier state of this branch", short(push.Replaces))
	}
	if err := c.amendPush(ctx, func(last *cache.Push) { last.Commit = push.Commit }); err != nil {
		return err
	}
	cfg, err := c.project.Repo.Config(ctx)
	if err != nil || cfg.Upstream(branch) != (git.Upstream{}) {
		return err
	}
	return c.project.Repo.Network().SetUpstream(ctx, branch, push.To)
}

func (c *creation) amendPush(ctx context.Context, change func(*cache.Push)) error {
	return hosting.Remember(ctx, c.project, func(known *cache.Cache) {
		push := known.Pushes[c.checkout.Branch]
		push.At = time.Now().UTC()
		change(&push)
		known.Pushes[c.checkout.Branch] = push
	})
}
