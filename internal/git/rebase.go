package git

import (
	"context"
	"slices"
	"strings"
)

// Rebase copies tip's commits onto onto, as git rebase does: without merges, and
// without commits whose change is there already. Unlike git rebase, it drops
// nothing that a merge would bring.
func (c Combiner) Rebase(ctx context.Context, onto, tip string) (string, error) {
	hasMerges, err := c.HasMerges(ctx, onto, tip)
	if err != nil {
		return "", err
	}
	if ahead, err := c.isAncestor(ctx, onto, tip); err != nil || ahead && !hasMerges && c.Cut == "" {
		return tip, err
	}
	whole, wholeErr := c.withOwnWork(ctx, onto, tip)
	var lost []string
	// The first round passes over a commit that onto has had, even if it has
	// reverted it since. What the second still lacks, only a merge commit holds.
	for round, commits := range [][]string{{"--cherry-mark", "--right-only", onto + "..." + tip}, {onto + ".." + tip}} {
		head, err := c.pickAll(ctx, onto, append(commits, excluding(c.Cut)...))
		if err != nil || !hasMerges && (round > 0 || cannotMerge(wholeErr)) {
			return head, err
		}
		if wholeErr != nil {
			return "", wholeErr
		}
		if lost, err = c.changed(ctx, whole, head); len(lost) == 0 {
			return head, err
		}
	}
	return "", &Conflict{lost}
}

func (c Combiner) pickAll(ctx context.Context, head string, commits []string) (string, error) {
	picks, err := c.text(ctx, slices.Concat([]string{"rev-list", "--reverse", "--topo-order", "--no-merges"}, commits, []string{"--"})...)
	for pick := range strings.FieldsSeq(picks) {
		// Every empty commit looks like a copy of every other, so those are picked all the same.
		var changes []string
		if copied, isCopied := strings.CutPrefix(pick, "="); isCopied && err == nil {
			changes, err = c.changed(ctx, copied+"^", copied)
		}
		if err == nil && len(changes) == 0 {
			head, err = c.pick(ctx, head, strings.TrimLeft(pick, "=+>"))
		}
	}
	return head, err
}

func (c Combiner) pick(ctx context.Context, onto, commit string) (string, error) {
	out, err := c.text(ctx, c.log("-1", "--date=raw", "--format=format:%P%x00%T%x00%an%x00%ae%x00%ad%x00%B%x00", commit, "--")...)
	if err != nil {
		return "", err
	}
	field := strings.Split(out, "\x00")
	parents := strings.Fields(field[0])
	own := field[1]
	message := field[5]
	author := []string{"GIT_AUTHOR_NAME=" + field[2], "GIT_AUTHOR_EMAIL=" + field[3], "GIT_AUTHOR_DATE=@" + field[4]}
	before, err := c.treeOf(ctx, onto)
	if err != nil {
		return "", err
	}
	// A sibling with onto's files makes the commit's parent the merge base, which
	// git before 2.40 cannot be told.
	sibling, err := Combiner{Dir: c.Dir, env: c.env}.commit(ctx, before, "sibling\n", nil, parents...)
	if err != nil {
		return "", err
	}
	tree, err := c.mergedTree(ctx, sibling, commit)
	if err != nil {
		return "", err
	}
	if tree == before {
		// A commit that was made empty on purpose stays.
		if parent, err := c.treeOf(ctx, commit+"^"); err != nil || parent != own {
			return onto, err
		}
	}
	return c.commit(ctx, tree, message, author, onto)
}
