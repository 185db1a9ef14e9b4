package project

import (
	"context"
	"strings"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/run"
)

// Require fails unless c's branch, at tip, can be measured against its base: there is one, the remote
// still has it, and the history reaches it. A command calls it before it shows a count or a diff, or moves a branch.
func (b *Bases) Require(ctx context.Context, c *Checkout, tip string, e EffectiveBase) error {
	switch {
	case e.Commit == "":
		return fault.New(CodeBadBase, "%s has no base, and the repository has no default branch", c.Key).WithHint("Set worktree.base")
	case e.Unknown != nil:
		return e.Unknown
	case tip == "" || tip == e.Commit:
		return nil
	}
	fork, err := b.Fork(ctx, tip, e)
	if err == nil && fork == "" {
		return b.outOfReach(c, e.Base)
	}
	return err
}

// Fork is the commit after which tip's own work begins. It is empty if the history does not reach the base.
func (b *Bases) Fork(ctx context.Context, tip string, e EffectiveBase) (string, error) {
	return b.forks.Get([3]string{tip, e.Commit, e.ForkPoint}, func() (string, error) {
		return git.Fork(ctx, b.repo.Root(), tip, e.Commit, e.ForkPoint)
	})
}

func (b *Bases) outOfReach(c *Checkout, base Base) error {
	if b.repo.History().IsShallow() {
		return fault.New(CodeBadBase, "This clone is too shallow to tell where %s left %s", c.Key, base.Name()).
			WithHint("Get the rest of the history: git fetch --unshallow")
	}
	return fault.New(CodeBadBase, "%s has no commit in common with its base %s", c.Key, base.Name()).
		WithHint("If it belongs there, move it by hand: git -C %s rebase --root --onto %s", run.Quote(c.Dir), run.Quote(base.Name()))
}

// noteGoneUpstream marks a local base as Unknown if its upstream branch has been deleted or renamed. The
// work then goes on elsewhere, so comparing with the local branch would mislead.
func (b *Bases) noteGoneUpstream(ctx context.Context, e *EffectiveBase) error {
	branch, local := strings.CutPrefix(e.Named.Ref, git.Heads)
	if !local || e.Parent != nil {
		return nil
	}
	gone, err := b.goneUpstreams.Get(branch, func() (git.Upstream, error) { return b.goneUpstream(ctx, branch) })
	if gone.Remote != "" {
		e.Unknown = fault.New(CodeBadBase, "The base %s follows %s, which is gone from the remote", branch, git.ShortName(gone.Tracking())).
			WithHint("If it was renamed to NEW: git branch -m %[1]s NEW; git branch -u %[2]s/NEW NEW; git remote set-head %[2]s --auto\n"+
				"If it was merged, delete it here too. To go on with it alone: git branch --unset-upstream %[1]s", run.Quote(branch), run.Quote(gone.Remote))
	}
	return err
}

// goneUpstream is the branch's upstream, whose tracking ref is missing, unless that has merely never been fetched.
func (b *Bases) goneUpstream(ctx context.Context, branch string) (git.Upstream, error) {
	cfg, err := b.repo.Config(ctx)
	upstream := cfg.Upstream(branch)
	if err != nil || !strings.HasPrefix(upstream.Ref, git.Heads) || !cfg.Fetches(upstream) {
		return git.Upstream{}, err
	}
	fetched, err := b.repo.RefNames(ctx, git.Remotes+upstream.Remote+"/")
	if len(fetched) == 0 {
		return git.Upstream{}, err
	}
	return upstream, err
}

// weighFallback handles a checkout that has no recorded base, or whose recorded base is gone, so that e is
// the project's usual base. That counts as the true base only if it has all the work on which the branch
// was started. Otherwise it is marked as Guessed or Unknown.
func (b *Bases) weighFallback(ctx context.Context, e *EffectiveBase, c *Checkout) error {
	recorded, err := b.Recorded(ctx, c)
	if err != nil || (recorded != "" && recorded == e.Named.Ref) {
		return err
	}
	start := c.Record.BaseCommit
	switch {
	case start != "" && (e.ForkPoint == start || b.surelyHolds(ctx, e.Commit, start)):
	case len(e.Kept) > 0 && recorded == "" && c.Record.MadeByStart:
		// It was started from a commit, which is then all that is known of its base.
		commit := Base{Commit: start}
		*e = EffectiveBase{Base: commit, Choices: Choices{Named: commit}}
	case len(e.Kept) > 0 && strings.HasPrefix(recorded, git.Remotes):
		e.Unknown = fault.New(CodeBadBase, "The base of %s, %s, is gone from the remote, and %s does not have its work", c.Key, git.ShortName(recorded), e.Name()).
			WithHint("Push that branch again, or move the issue's own commits: git -C %s rebase --onto %s %.12s", run.Quote(c.Dir), run.Quote(e.Name()), start)
	default:
		e.Guessed = !c.IsMain
	}
	return nil
}
