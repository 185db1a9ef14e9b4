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

func isConflict(err error) bool {
	_, conflict := errors.AsType[*Conflict](err)
	return conflict
}

// Combiner makes commits out of other commits, by running git rebase and git merge in a scratch checkout. It
// touches no branch, index or file, so stopping it at any moment leaves nothing to repair. For methods that only
// read, it is enough to set Dir.
type Combiner struct {
	// Dir is the worktree whose configuration applies.
	Dir string
	// Sign has the new commits signed.
	Sign bool
	// ForkPoint, if set, is the last commit that the branch inherited rather than made. The commits up to it are
	// left out of the result, even if the other side lacks them.
	ForkPoint string

	repo   *Repo
	admin  string
	config Config
	// withoutDrivers makes a conflict of each file that a configured merge driver would get.
	withoutDrivers bool
	// env is set for a Trial.
	env []string
}

// Combiner has the settings that git would use in w.
func (r *Repo) Combiner(ctx context.Context, w Worktree) (Combiner, error) {
	if err := checkCanCombine(); err != nil {
		return Combiner{}, err
	}
	cfg, err := r.ConfigIn(ctx, w)
	return Combiner{Dir: w.Dir, Sign: cfg.Bool("commit.gpgsign"), repo: r, admin: w.Admin, config: cfg}, err
}

// Merge makes a merge commit.
func (c Combiner) Merge(ctx context.Context, onto, tip, message string) (string, error) {
	tree, err := c.withOwnWork(ctx, onto, tip)
	if err != nil {
		return "", err
	}
	return c.commit(ctx, tree, message, nil, onto, tip)
}

// Squash makes one commit of all the changes that tip adds to onto. If there are none, it returns onto.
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

// Messages joins the messages of the commits that tip adds to onto, oldest first.
func (c Combiner) Messages(ctx context.Context, onto, tip string) (string, error) {
	messages, err := c.fields(ctx, c.log(slices.Concat([]string{"-z", "--no-merges", "--reverse", "--format=%B"}, c.own(onto, tip), []string{"--"})...)...)
	return strings.Join(messages, "\n"), err
}

// log is the arguments for a git log that prints messages in the encoding in which commits are written, whatever
// i18n.logOutputEncoding says.
func (c Combiner) log(args ...string) []string {
	return append([]string{"log", "--no-show-signature", "--encoding=" + cmp.Or(c.config.Get("i18n.commitencoding"), "UTF-8")}, args...)
}

// Reverted is for a tip whose changes were once copied to onto. It reports whether onto has reverted them since,
// in which case a merge would change each of the tip's files again.
func (c Combiner) Reverted(ctx context.Context, onto, tip string) (bool, error) {
	tree, err := c.withOwnWork(ctx, onto, tip)
	if isConflict(err) {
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

func (c Combiner) changed(ctx context.Context, sides ...string) ([]string, error) {
	return c.fields(ctx, slices.Concat([]string{"diff", "-z", "--name-only", "--no-renames", "--ignore-submodules=none"}, sides, []string{"--"})...)
}

func (c Combiner) treeOf(ctx context.Context, commit string) (string, error) {
	return c.text(ctx, "rev-parse", "--verify", commit+"^{tree}")
}

func (c Combiner) commit(ctx context.Context, tree, message string, env []string, parents ...string) (string, error) {
	args := []string{"commit-tree"}
	if c.Sign {
		args = append(args, "--gpg-sign")
		serial.Lock()
		defer serial.Unlock()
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

// MergeInto is Merge as the branch at tip would make it, with tip as the first parent.
func (c Combiner) MergeInto(ctx context.Context, tip, base, message string) (string, error) {
	theirs, err := c.forked(ctx, base, tip)
	if err != nil {
		return "", err
	}
	tree, err := c.merge(ctx, tip, theirs)
	if err != nil {
		return "", err
	}
	return c.commit(ctx, tree, message, nil, tip, base)
}

// HasMerges reports whether a merge commit is among those that tip adds to onto.
func (c Combiner) HasMerges(ctx context.Context, onto, tip string) (bool, error) {
	merge, err := c.text(ctx, slices.Concat([]string{"rev-list", "--merges", "--max-count=1"}, c.own(onto, tip), []string{"--"})...)
	return merge != "", err
}

// IsAncestor reports whether commit is in the history of head, or is head.
func (c Combiner) IsAncestor(ctx context.Context, commit, head string) (bool, error) {
	return succeeds(ctx, c.command("merge-base", "--is-ancestor", commit, head))
}

func (c Combiner) command(args ...string) run.Cmd {
	cmd := Command(c.Dir, args...)
	cmd.Env = run.With(cmd.Env, c.env...)
	return cmd
}

func (c Combiner) text(ctx context.Context, args ...string) (string, error) {
	return textOf(ctx, c.command(args...))
}

func (c Combiner) fields(ctx context.Context, args ...string) ([]string, error) {
	return fieldsOf(ctx, c.command(args...))
}
