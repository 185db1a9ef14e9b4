package work

import (
	"context"
	"os"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/store"
)

// checkoutOfBase is the folder whose files must follow the base, or empty. It
// refuses one that cannot follow now.
func (l *landing) checkoutOfBase(ctx context.Context) (string, error) {
	issues, err := l.Issues(ctx)
	if err != nil {
		return "", err
	}
	switch holder, held := l.holderOf(ctx, issues, l.branch); {
	case !held || holder.Missing && !holder.Locked:
		return "", nil
	case holder.Missing:
		// Once its disk is back, its files would look like a revert of the merge.
		return "", fault.New(codeBaseBusy, "%s is checked out in %s, which is locked and not there. Nothing was changed", l.branch, holder.Dir).
			WithHint("Bring that folder back or, if it is gone for good, run: git worktree unlock %s", run.Quote(holder.Dir))
	case holder.Operation() != "":
		return "", fault.New(codeBaseBusy, "%s has a %s in progress in %s. Nothing was changed", l.branch, holder.Operation(), holder.Dir).
			WithHint("Finish or abort that first; 'git -C %s status' says how", run.Quote(holder.Dir))
	default:
		return holder.Dir, nil
	}
}

// advance moves the base, and the files of its checkout if it has one.
func (l *landing) advance(ctx context.Context, checkout string, lock *store.Lock) error {
	action := "iw merge " + l.issue.Key
	cmd := git.Command(l.Repo.Root(), "update-ref", "-m", action, git.Heads+l.branch, l.result, l.was)
	if checkout != "" {
		// A fast-forward keeps local changes, and refuses if one is in its way. A
		// configured strategy such as "ours" would override --ff-only, and leave the
		// work out. The signature that counts is the branch's, which combine checked.
		cmd = git.Command(checkout, "-c", "branch."+l.branch+".mergeOptions=--ff-only", "merge", "--quiet", "--ff-only", "--strategy=recursive",
			"--no-verify-signatures", "--no-autostash", "--no-overwrite-ignore", l.result)
		cmd.Env = run.With(cmd.Env, "GIT_REFLOG_ACTION="+action)
	}
	// Once begun this ends, even if iw is killed, and the next merge waits for it.
	cmd.Session, cmd.Files = true, []*os.File{lock.File()}
	if err := cmd.Run(context.WithoutCancel(ctx)); err != nil && checkout != "" {
		return fault.New(codeBaseBusy, "Cannot move %s, which is checked out in %s: %w", l.branch, checkout, err).
			WithHint("Put that right there, then merge again. '%s' and its worktree are as they were", l.issue.Branch)
	} else if err != nil {
		return fault.New(codeBaseBusy, "Cannot move %s: %w", l.branch, err).WithHint("Merge again")
	}
	return nil
}
