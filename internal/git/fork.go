package git

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/iterative-works/iw/internal/run"
)

// Fork is where tip's own work begins: its merge base with base, or with cut if
// that is later. Cut may be empty. The result is empty for unrelated histories.
func Fork(ctx context.Context, dir, tip, base, cut string) (string, error) {
	return Combiner{Dir: dir, Cut: cut}.fork(ctx, base, tip)
}

func (c Combiner) fork(ctx context.Context, onto, tip string) (string, error) {
	args := []string{"merge-base", "--all", tip, onto}
	if c.Cut != "" {
		args = append(args, c.Cut)
	}
	out, err := c.text(ctx, args...)
	if run.ExitCode(err) == 1 {
		return "", nil
	}
	// Beside the cut there may be a commit of onto that tip has merged since.
	var fork string
	for id := range strings.FieldsSeq(out) {
		if fork == "" || fork == c.Cut {
			fork = id
		}
	}
	return fork, err
}

// own is the range of rev-list that holds the commits which tip adds to onto.
func (c Combiner) own(onto, tip string) []string {
	return append([]string{tip}, excluding(onto, c.Cut)...)
}

func excluding(commits ...string) []string {
	var args []string
	for _, commit := range commits {
		if commit != "" {
			args = append(args, "^"+commit)
		}
	}
	return args
}

// withOwnWork is onto's tree with all of tip's own changes.
func (c Combiner) withOwnWork(ctx context.Context, onto, tip string) (string, error) {
	if c.Cut == "" {
		return c.mergedTree(ctx, onto, tip)
	}
	fork, err := c.fork(ctx, onto, tip)
	if err != nil {
		return "", err
	}
	return c.mergeTrees(ctx, fork, onto, tip)
}

// mergeTrees is a three-way merge of trees or commits, whatever their history.
func (c Combiner) mergeTrees(ctx context.Context, base, ours, theirs string) (string, error) {
	switch base {
	case ours:
		return c.treeOf(ctx, theirs)
	case theirs:
		return c.treeOf(ctx, ours)
	}
	// Git before 2.40 cannot be told the merge base, so it gets a history that has no other.
	root, err := c.standIn(ctx, base)
	if err != nil {
		return "", err
	}
	if ours, err = c.standIn(ctx, ours, root); err != nil {
		return "", err
	}
	if theirs, err = c.standIn(ctx, theirs, root); err != nil {
		return "", err
	}
	return c.mergeTree(ctx, ours, theirs)
}

// standIn is a commit that no ref will ever reach, so it needs neither the user's name nor a signature.
func (c Combiner) standIn(ctx context.Context, files string, parents ...string) (string, error) {
	nobody := []string{"GIT_AUTHOR_NAME=iw", "GIT_AUTHOR_EMAIL=iw", "GIT_COMMITTER_NAME=iw", "GIT_COMMITTER_EMAIL=iw"}
	c.Sign = false
	return c.commit(ctx, files+"^{tree}", "stand-in\n", nobody, parents...)
}

// ForkPoint is the latest commit of tip at which ref, by its reflog, has ever been. It may be empty.
func (h History) ForkPoint(ctx context.Context, ref, tip string) (string, error) {
	id, err := h.repo.Text(ctx, "merge-base", "--fork-point", ref, tip)
	if run.ExitCode(err) == 1 {
		return "", nil
	}
	return id, err
}

// Rewritten reports whether each commit that only old has, has a twin that only
// now has: one with its author, date and subject, as an amend or a rebase leaves.
func (h History) Rewritten(ctx context.Context, old, now string) (bool, error) {
	out, err := h.repo.Text(ctx, "rev-list", "--left-right", "--no-merges", "--format=%m%ae %at %s", old+"..."+now, "--")
	lines := strings.Split(out, "\n")
	for _, line := range lines {
		if commit, isOld := strings.CutPrefix(line, "<"); isOld && !slices.Contains(lines, ">"+commit) {
			return false, err
		}
	}
	return err == nil, err
}

// CountOwn counts the commits of tip that none of the others has. Empty ones are passed over.
func (h History) CountOwn(ctx context.Context, tip string, others ...string) (int, error) {
	out, err := h.repo.Text(ctx, slices.Concat([]string{"rev-list", "--count", tip}, excluding(others...), []string{"--"})...)
	if err != nil {
		return 0, err
	}
	return strconv.Atoi(out)
}

// HasMerges reports whether a merge commit is among those that tip adds to onto.
func (c Combiner) HasMerges(ctx context.Context, onto, tip string) (bool, error) {
	merge, err := c.text(ctx, slices.Concat([]string{"rev-list", "--merges", "--max-count=1"}, c.own(onto, tip), []string{"--"})...)
	return merge != "", err
}

// MergeInto is Merge as the branch at tip would make it, with tip as the first parent.
func (c Combiner) MergeInto(ctx context.Context, tip, base, message string) (string, error) {
	tree, err := c.withOwnWork(ctx, base, tip)
	if err != nil {
		return "", err
	}
	return c.commit(ctx, tree, message, nil, tip, base)
}
