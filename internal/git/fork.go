package git

import (
	"context"
	"strings"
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
	out, err := textOrNone(ctx, c.command(args...))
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
	return textOrNone(ctx, h.repo.Command("merge-base", "--fork-point", ref, tip))
}
