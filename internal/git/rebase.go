package git

import (
	"context"
	"slices"
	"strings"
)

// Rebased is the result of a rebase.
type Rebased struct {
	Tip string
	// Dropped are the commits whose changes the new base has already, each as "ID subject".
	Dropped []string
}

// Rebase copies tip's own commits onto onto, and gives the last copy.
func (c Combiner) Rebase(ctx context.Context, onto, tip string) (string, error) {
	series, err := c.Series(ctx, onto, tip)
	if err != nil {
		return "", err
	}
	rebased, err := c.RebaseSeries(ctx, series, onto, tip)
	return rebased.Tip, err
}

// RebaseSeries is Rebase for a caller that has read the Series of onto and tip.
// Unlike git, it fails with a *Conflict where a merge commit has changes of its own that would be lost.
func (c Combiner) RebaseSeries(ctx context.Context, series Series, onto, tip string) (Rebased, error) {
	switch {
	case len(series) == 0:
		return Rebased{Tip: onto}, nil
	case series.Start() == onto:
		return Rebased{Tip: tip}, nil
	}
	rebased, err := c.rebase(ctx, series, onto, tip)
	if err != nil || series.Start() != "" {
		return rebased, err
	}
	merged, err := c.withOwnWork(ctx, onto, tip)
	if err != nil {
		return Rebased{}, err
	}
	lost, err := c.changed(ctx, merged, rebased.Tip)
	if len(lost) > 0 {
		return Rebased{}, &Conflict{lost}
	}
	return rebased, err
}

// rebase first applies every commit, so that one which the base has copied and then
// reverted stays. Only if that conflicts may git skip the commits that the base has copied.
func (c Combiner) rebase(ctx context.Context, series Series, onto, tip string) (Rebased, error) {
	upstream, err := c.upstream(ctx, onto)
	if err != nil {
		return Rebased{}, err
	}
	gitRebase := func(copies string) (string, error) {
		return c.inScratch(ctx, onto, func(s scratchCheckout) (string, error) {
			// The strategy is named because pull.twohead may be "ours", which drops every commit.
			rebase := s.command("rebase", "--quiet", "--strategy=ort", "--no-fork-point", copies, "--onto", onto, upstream, tip)
			if err := s.combine(ctx, rebase); err != nil {
				return "", err
			}
			return textOf(ctx, s.command(c.log("--topo-order", "--format=%H %at %s", onto+"..HEAD", "--")...))
		})
	}
	log, err := gitRebase("--reapply-cherry-picks")
	if isConflict(err) && c.hasCopies(ctx, upstream, tip) {
		log, err = gitRebase("--no-reapply-cherry-picks")
	}
	if err != nil {
		return Rebased{}, err
	}
	return compareWithCopies(series, onto, log), nil
}

// upstream is a commit to give git rebase as its upstream. Its history has onto and the fork point, so that only
// the tip's own commits are copied.
func (c Combiner) upstream(ctx context.Context, onto string) (string, error) {
	if c.ForkPoint == "" || c.ForkPoint == onto {
		return onto, nil
	}
	return c.standIn(ctx, onto, onto, c.ForkPoint)
}

func (c Combiner) hasCopies(ctx context.Context, upstream, tip string) bool {
	marked, _ := c.text(ctx, "rev-list", "--cherry", upstream+"..."+tip, "--")
	return strings.Contains(marked, "=")
}

// compareWithCopies finds the new tip, and the commits of the series that the rebase dropped. The log lists the
// rebased commits, newest first.
func compareWithCopies(series Series, onto, log string) Rebased {
	rebased := Rebased{Tip: onto}
	var copies []string
	for line := range strings.Lines(log) {
		id, identity, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		if len(copies) == 0 {
			rebased.Tip = id
		}
		copies = append(copies, identity)
	}
	takeCopy := func(matches func(identity string) bool) bool {
		n := slices.IndexFunc(copies, matches)
		if n >= 0 {
			copies = slices.Delete(copies, n, n+1)
		}
		return n >= 0
	}
	unmatched := slices.DeleteFunc(slices.Clone(series), func(commit ownCommit) bool {
		return len(commit.parents) > 1 || takeCopy(func(identity string) bool { return identity == commit.authorTime+" "+commit.subject })
	})
	for _, commit := range unmatched {
		// Under commit.cleanup, git may have changed the subject of the copy.
		if !takeCopy(func(identity string) bool { return strings.HasPrefix(identity+" ", commit.authorTime+" ") }) {
			rebased.Dropped = append(rebased.Dropped, commit.id[:7]+" "+commit.subject)
		}
	}
	return rebased
}
