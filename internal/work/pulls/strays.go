package pulls

import (
	"context"

	"github.com/iterative-works/iw/internal/forge"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/run"
)

// warnOfStrayCommits warns of commits that the pull request will show though they are not its work, and of a target that has been merged.
func (c *creation) warnOfStrayCommits(ctx context.Context, to target) error {
	if c.pr.IsCopy { // its author chose the base
		return nil
	}
	if stranded := c.mergedParent(to); stranded != nil {
		c.caller.Warn("%s. %s", stranded.Message, stranded.Hint)
	}
	issueKey := c.issue.Key
	history := c.project.Repo.History()
	switch {
	case c.pr.State == forge.Merged && history.HoldsFetched(ctx, c.tip, c.pr.Head) && !history.HoldsFetched(ctx, to.Commit, c.pr.Head):
		c.caller.Warn("%s still has the commits of #%d, which is merged, and the new pull request will show them. After a fetch, this drops them: git -C %s rebase --onto %s %s",
			issueKey, c.pr.Number, run.Quote(c.issue.Dir), run.Quote(git.ShortName(c.onForge(to.branch).Tracking())), short(c.pr.Head))
		return nil
	case to.ForkPoint != "":
		c.caller.Warn("%s still has earlier commits of its base, which the pull request will show; 'iw sync %s' drops them", issueKey, run.Quote(issueKey))
		return nil
	}
	lacking, err := c.countUnpushedBase(ctx, to)
	if lacking > 0 {
		c.caller.Warn("'%s' on %s lacks %d commit(s) that %s builds on, which the pull request will show until you run '%s'",
			to.branch, c.forge.Remotes.Target, lacking, issueKey, c.commandToPush(to))
	}
	return err
}

// countUnpushedBase counts the commits that the branch has from its base, and the forge's copy of that lacks.
func (c *creation) countUnpushedBase(ctx context.Context, to target) (int, error) {
	repo := c.project.Repo
	pushed, err := repo.Tip(ctx, c.onForge(to.branch).Tracking())
	if err != nil || pushed == "" || pushed == to.Commit {
		return 0, err
	}
	fork, err := git.MergeBase(ctx, repo.Root(), c.tip, to.Commit)
	if err != nil || fork == "" {
		return 0, err
	}
	return repo.History().CountOwn(ctx, fork, pushed)
}

// commandToPush is the one that brings the target to the forge.
func (c *creation) commandToPush(to target) string {
	remote := c.forge.Remotes.Target
	if to.Parent != nil && remote == c.forge.Remotes.Push {
		return "iw pr create " + run.Quote(to.Parent.Key)
	}
	return "git push " + run.Quote(remote, to.branch)
}
