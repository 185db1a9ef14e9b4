package git

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/iterative-works/iw/internal/run"
)

// Conflict is two sides that git cannot combine.
type Conflict struct{ Files []string }

func (c *Conflict) Error() string { return "conflict in " + strings.Join(c.Files, ", ") }

// ErrNoMergeTree is a git before 2.38, which merges only in a checkout.
var ErrNoMergeTree = errors.New("this git cannot merge without a checkout")

// Combiner makes commits out of other commits. It adds objects and touches no
// ref, index or file, so stopping it at any moment leaves nothing to repair.
type Combiner struct {
	// Dir is the checkout whose attributes and configuration apply.
	Dir string
	// Sign is commit.gpgSign, which commit-tree does not read.
	Sign bool
	// Encoding is i18n.commitEncoding. Messages are read in it, whatever encoding
	// the user's log is shown in.
	Encoding string
	// Cut, if set, is the last commit of each tip that is not its own. What comes
	// up to there is left out, even if the other side lacks it.
	Cut string

	// env is set for a Trial.
	env []string
}

// Merge makes a merge commit.
func (c Combiner) Merge(ctx context.Context, onto, tip, message string) (string, error) {
	tree, err := c.withOwnWork(ctx, onto, tip)
	if err != nil {
		return "", err
	}
	return c.commit(ctx, tree, message, nil, onto, tip)
}

// Squash makes one commit of all that tip adds. If that is nothing, it gives onto.
func (c Combiner) Squash(ctx context.Context, onto, tip, message string) (string, error) {
	tree, err := c.withOwnWork(ctx, onto, tip)
	if err != nil {
		return "", err
	}
	if before, err := c.treeOf(ctx, onto); err != nil || before == tree {
		return onto, err
	}
	return c.commit(ctx, tree, message, nil, onto)
}

// Messages joins those of the commits that tip adds to onto, oldest first.
func (c Combiner) Messages(ctx context.Context, onto, tip string) (string, error) {
	messages, err := c.fields(ctx, c.log(slices.Concat([]string{"-z", "--no-merges", "--reverse", "--format=%B"}, c.own(onto, tip), []string{"--"})...)...)
	return strings.Join(messages, "\n"), err
}

func (c Combiner) log(args ...string) []string {
	return append([]string{"log", "--no-show-signature", "--encoding=" + cmp.Or(c.Encoding, "UTF-8")}, args...)
}

// Reverted tells, of a tip whose changes were once copied to onto, whether they
// have been taken back since: a merge would change every one of its files anew.
func (c Combiner) Reverted(ctx context.Context, onto, tip string) (bool, error) {
	tree, err := c.withOwnWork(ctx, onto, tip)
	if cannotMerge(err) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	anew, err := c.changed(ctx, onto, tree)
	if len(anew) == 0 {
		return false, err
	}
	fork, err := c.fork(ctx, onto, tip)
	if err != nil {
		return false, err
	}
	own, err := c.changed(ctx, fork, tip)
	return slices.Equal(anew, own), err
}

func cannotMerge(err error) bool {
	_, conflict := errors.AsType[*Conflict](err)
	return conflict || errors.Is(err, ErrNoMergeTree)
}

func (c Combiner) changed(ctx context.Context, sides ...string) ([]string, error) {
	return c.fields(ctx, slices.Concat([]string{"diff", "-z", "--name-only", "--no-renames", "--ignore-submodules=none"}, sides, []string{"--"})...)
}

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

func (c Combiner) mergedTree(ctx context.Context, ours, theirs string) (string, error) {
	ahead, err := c.isAncestor(ctx, ours, theirs)
	if err != nil {
		return "", err
	}
	if ahead {
		return c.treeOf(ctx, theirs)
	}
	return c.mergeTree(ctx, ours, theirs)
}

func (c Combiner) mergeTree(ctx context.Context, ours, theirs string) (string, error) {
	out, err := c.fields(ctx, "merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", ours, theirs)
	const usage = 129
	switch code := run.ExitCode(err); {
	case code == 0 && len(out) > 0:
		return out[0], nil
	case code == 1 && len(out) > 0:
		return "", &Conflict{out[1:]}
	case code == usage:
		return "", ErrNoMergeTree
	}
	return "", err
}

func (c Combiner) treeOf(ctx context.Context, commit string) (string, error) {
	return c.text(ctx, "rev-parse", "--verify", commit+"^{tree}")
}

func (c Combiner) commit(ctx context.Context, tree, message string, env []string, parents ...string) (string, error) {
	args := []string{"commit-tree"}
	if c.Sign {
		args = append(args, "--gpg-sign")
	}
	for _, parent := range parents {
		args = append(args, "-p", parent)
	}
	cmd := c.command(append(args, tree)...)
	cmd.Env = run.With(cmd.Env, env...)
	cmd.Stdin = strings.NewReader(message)
	out, err := cmd.Output(ctx)
	return strings.TrimSpace(string(out)), err
}
