package git

import (
	"context"
	"os"
	"path/filepath"
	"time"

	"github.com/iterative-works/iw/internal/run"
)

// Advance is a branch on its way to a later commit.
type Advance struct {
	Branch string
	// From is where the branch must be now. It is empty for one that is to be made.
	From, To string
	// Reason goes into the reflog.
	Reason string
	// Checkout is the folder that has the branch checked out, or empty.
	Checkout string
}

// Advance moves a branch, and the files of its checkout if it has one. Once begun
// it ends, even if iw is killed. Until then git holds the locks that it is given.
// The end of ctx stops only what follows the move, such as a post-merge hook.
func (r *Repo) Advance(ctx context.Context, a Advance, locks ...*os.File) error {
	cmd, err := r.advanceCommand(ctx, a)
	if err != nil {
		return err
	}
	cmd.Session = true
	cmd.Files = locks
	running, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer stop()
	stopWatching := context.AfterFunc(ctx, func() {
		r.awaitTip(running, a.Branch, a.To)
		stop()
	})
	defer stopWatching()
	err = cmd.Run(running)
	if running.Err() != nil {
		return nil
	}
	return err
}

func (r *Repo) advanceCommand(ctx context.Context, a Advance) (run.Cmd, error) {
	if a.Checkout == "" {
		cmd := r.Command("update-ref", "-m", a.Reason, Heads+a.Branch, a.To, a.From)
		if r.headBranch(ctx, r.Common) == a.Branch {
			return cmd, r.CheckMainKnown()
		}
		return cmd, nil
	}
	// A fast-forward keeps local changes, and refuses if one is in its way. A
	// configured strategy such as "ours" would override --ff-only, and leave the
	// work out. Checking signatures is up to the caller, who knows whose counts.
	args := []string{"-c", "branch." + a.Branch + ".mergeOptions=--ff-only", "merge", "--quiet", "--ff-only", "--strategy=recursive",
		"--no-verify-signatures", "--no-autostash", "--no-overwrite-ignore", a.To}
	w := At(a.Checkout)
	if a.Checkout == r.Main {
		w.Admin = r.mainAdmin()
	}
	cmd := w.Command(args...)
	// Git passes named folders on to the post-merge hook. One written for an ordinary
	// checkout does not expect them, and its 'git -C elsewhere' would act on this repository.
	if w.Admin == filepath.Join(w.Dir, ".git") && isOrdinary(w.Admin) {
		cmd = Command(w.Dir, args...)
		cmd.Env = run.With(cmd.Env, "GIT_CEILING_DIRECTORIES="+filepath.Dir(w.Dir))
	}
	cmd.Env = run.With(cmd.Env, "GIT_REFLOG_ACTION="+a.Reason)
	return cmd, nil
}

// awaitTip returns once the branch is at commit, or ctx has ended.
func (r *Repo) awaitTip(ctx context.Context, branch, commit string) {
	for ctx.Err() == nil {
		tip, _ := r.Tip(ctx, Heads+branch)
		// Also after the move, so that git has time to take its lock files away.
		time.Sleep(100 * time.Millisecond)
		if tip == commit {
			return
		}
	}
}
