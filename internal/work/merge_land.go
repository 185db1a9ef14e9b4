package work

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/landed"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/store"
)

// landing puts one branch on its base. The result is made of objects alone, and
// the base then moves to it in one step, so nothing is ever half merged.
type landing struct {
	*Project
	issue *Issue
	opts  MergeOptions
	git   git.Config
	// branch is the local base, and was its head, or empty if it does not exist yet.
	branch, was string
	// onto is what tip is combined with: the branch, or its upstream if that is ahead.
	onto        base
	tip, result string
}

func (l *landing) land(ctx context.Context) (err error) {
	var lock *store.Lock
	if !l.opts.DryRun {
		if lock, err = store.Acquire(ctx, filepath.Join(l.Repo.StateDir(), "merge.lock")); err != nil {
			return err
		}
		defer lock.Release()
	}
	if l.git, err = l.Repo.Config(ctx); err != nil {
		return err
	}
	if l.tip, err = git.Commit(ctx, l.issue.Dir, git.Heads+l.issue.Branch); err != nil {
		return err
	}
	if err := l.findTarget(ctx); err != nil {
		return err
	}
	if l.result, err = l.combine(ctx); err != nil || l.opts.DryRun {
		return l.explain(err)
	}
	if l.result == l.was {
		l.UI.Say("'%s' has landed on %s already", l.issue.Branch, l.branch)
		return nil
	}
	if err := l.advance(ctx, lock); err != nil {
		return err
	}
	l.forgetBases()
	l.UI.Say("Landed '%s' on %s, which is now at %.12s. Nothing was pushed", l.issue.Branch, l.branch, l.result)
	return nil
}

// localBranch is the branch that a ref is or stands for, or empty.
func localBranch(cfg git.Config, ref string) string {
	if name, ok := strings.CutPrefix(ref, git.Heads); ok {
		return name
	}
	if from, ok := (sourcer{git: cfg}).onRemote(ref); ok && strings.HasPrefix(ref, remoteRefs) {
		return strings.TrimPrefix(from.Ref, git.Heads)
	}
	return ""
}

func (l *landing) findTarget(ctx context.Context) error {
	b, err := l.baseOf(ctx, l.issue)
	if err != nil {
		return err
	}
	if l.branch = localBranch(l.git, b.Ref); l.branch == "" || l.branch == l.issue.Branch {
		return fault.New(codeBadBase, "%s has no branch to land on: its base is '%s'", l.issue.Key, b.name()).
			WithHint("Check out the branch that you want, and run: git merge %s", run.Quote(l.issue.Branch))
	}
	if l.was, err = git.Commit(ctx, l.issue.Dir, git.Heads+l.branch); err != nil {
		return err
	}
	if l.onto = b; l.was == "" || l.was == b.Commit {
		return nil
	}
	if behind, err := git.IsAncestor(ctx, l.issue.Dir, l.was, b.Commit); err != nil || behind {
		return err
	}
	l.onto = base{Ref: git.Heads + l.branch, Commit: l.was}
	// Copying would pass other people's commits off as the issue's.
	fork, _ := git.Text(ctx, l.issue.Dir, "merge-base", l.tip, b.Commit)
	if l.opts.Method == ByMerge || fork == "" {
		return nil
	}
	if has, err := git.IsAncestor(ctx, l.issue.Dir, fork, l.was); err != nil || has {
		return err
	}
	return fault.New(codeBadBase, "%s has diverged from %s, and lacks commits that '%s' builds on", l.branch, b.name(), l.issue.Branch).
		WithHint("Bring %s up to date first, with 'git pull' in its checkout", l.branch)
}

func (l *landing) combine(ctx context.Context) (string, error) {
	dir, onto, status := l.issue.Dir, l.onto.Commit, landed.Empty
	if l.tip != "" {
		relation, err := landed.Compare(ctx, dir, l.tip, onto)
		if err == nil {
			status, err = landed.Judge(ctx, dir, l.issue.lineOfWork(l.tip), onto, relation)
		}
		if err != nil || status == landed.Landed {
			return onto, err
		}
	}
	if status == landed.Empty {
		return "", fault.New(codeNothingToMerge, "'%s' has no commits of its own to land on %s", l.issue.Branch, l.branch).
			WithHint("Commit your work first, or drop the issue with: iw rm %s --delete-branch", run.Quote(l.issue.Key))
	}
	combiner := git.Combiner{Dir: dir, Sign: l.git.Bool("commit.gpgsign") && !l.opts.DryRun}
	if l.opts.Method == ByRebase {
		return combiner.Rebase(ctx, onto, l.tip)
	}
	message, err := l.message(ctx)
	if err != nil {
		return "", err
	}
	if l.opts.Method == BySquash {
		return combiner.Squash(ctx, onto, l.tip, message)
	}
	wantsCommit := l.opts.Message != "" || l.git.Get("merge.ff") != "" && !l.git.Bool("merge.ff")
	switch ahead, err := git.IsAncestor(ctx, dir, onto, l.tip); {
	case err != nil || ahead && !wantsCommit:
		return l.tip, err
	case l.git.Get("merge.ff") == "only":
		return "", fault.New(codeMergeConflict, "Landing '%s' needs a merge commit, and merge.ff is 'only'", l.issue.Branch).WithHint("Add --rebase or --squash")
	}
	return combiner.Merge(ctx, onto, l.tip, message)
}

func (l *landing) message(ctx context.Context) (string, error) {
	if l.opts.Message != "" {
		return strings.TrimSpace(l.opts.Message) + "\n", nil
	}
	if l.opts.Method == ByMerge {
		return fmt.Sprintf("Merge branch '%s' into %s\n", l.issue.Branch, l.branch), nil
	}
	messages, err := git.Fields(ctx, l.issue.Dir, "log", "-z", "--no-show-signature", "--no-merges", "--reverse", "--format=%B", l.tip, "^"+l.onto.Commit, "--")
	if len(messages) == 0 {
		messages = []string{l.issue.Branch + "\n"}
	}
	return strings.Join(messages, "\n"), err
}

func (l *landing) explain(err error) error {
	catchUp := map[bool]string{true: "rebase", false: "merge"}[l.opts.Method == ByRebase]
	again := "iw merge " + run.Quote(l.issue.Key)
	if l.opts.Method != ByMerge {
		again += " --" + string(l.opts.Method)
	}
	next := fmt.Sprintf("  cd %s\n  git %s %s\n  # resolve any conflict, then: git add FILE; git %[2]s --continue\n  %[4]s",
		run.Quote(l.issue.Dir), catchUp, run.Quote(l.onto.name()), again)
	if conflict, ok := errors.AsType[*git.Conflict](err); ok {
		return fault.New(codeMergeConflict, "'%s' conflicts with %s in %s. Nothing was changed", l.issue.Branch, l.onto.name(), some(conflict.Files)).
			WithHint("Resolve it in the worktree:\n%s", next)
	}
	if errors.Is(err, git.ErrNoMergeTree) {
		return fault.New("git_too_old", "%s has moved on, and git before 2.38 cannot merge outside a checkout", l.onto.name()).
			WithHint("Catch up in the worktree first:\n%s", next)
	}
	return err
}

// advance moves the base, and the files of its checkout if it has one.
func (l *landing) advance(ctx context.Context, lock *store.Lock) error {
	issues, err := l.Issues(ctx)
	if err != nil {
		return err
	}
	action := "iw merge " + l.issue.Key
	cmd := git.Command(l.Repo.Root(), "update-ref", "-m", action, git.Heads+l.branch, l.result, l.was)
	holder, held := l.holderOf(ctx, issues, l.branch)
	if held = held && !holder.Missing; held && holder.Detached {
		return fault.New(codeBaseBusy, "%s is being rebased in %s. Nothing was changed", l.branch, holder.Dir).WithHint("Finish or abort that first")
	} else if held {
		// A fast-forward keeps local changes, and refuses if one is in its way.
		cmd = git.Command(holder.Dir, "merge", "--quiet", "--ff-only", "--no-squash", "--no-autostash", "--no-overwrite-ignore", l.result)
		cmd.Env = run.With(cmd.Env, "GIT_REFLOG_ACTION="+action)
	}
	// Once begun this ends, even if iw is killed, and the next merge waits for it.
	cmd.Session, cmd.Files = true, []*os.File{lock.File()}
	if err := cmd.Run(context.WithoutCancel(ctx)); err != nil && held {
		return fault.New(codeBaseBusy, "Cannot move %s, which is checked out in %s: %w", l.branch, holder.Dir, err).
			WithHint("Commit, stash or move what is in the way there, then merge again")
	} else if err != nil {
		return fault.New(codeBaseBusy, "Cannot move %s: %w", l.branch, err).WithHint("Merge again")
	}
	return nil
}

// words is the landing as a step of a plan.
func (l *landing) words() string {
	switch l.result {
	case l.was:
		return fmt.Sprintf("leave %s as it is, since '%s' has landed already", l.branch, l.issue.Branch)
	case l.tip:
		return fmt.Sprintf("fast-forward %s to '%s'", l.branch, l.issue.Branch)
	}
	return fmt.Sprintf("%s '%s' onto %s", l.opts.Method, l.issue.Branch, l.branch)
}
