package git

import (
	"context"
	"os"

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
func (r *Repo) Advance(ctx context.Context, a Advance, locks ...*os.File) error {
	cmd := r.Command("update-ref", "-m", a.Reason, Heads+a.Branch, a.To, a.From)
	if a.Checkout != "" {
		// A fast-forward keeps local changes, and refuses if one is in its way. A
		// configured strategy such as "ours" would override --ff-only, and leave the
		// work out. Checking signatures is up to the caller, who knows whose counts.
		cmd = Command(a.Checkout, "-c", "branch."+a.Branch+".mergeOptions=--ff-only", "merge", "--quiet", "--ff-only", "--strategy=recursive",
			"--no-verify-signatures", "--no-autostash", "--no-overwrite-ignore", a.To)
		cmd.Env = run.With(cmd.Env, "GIT_REFLOG_ACTION="+a.Reason)
	}
	cmd.Session = true
	cmd.Files = locks
	return cmd.Run(context.WithoutCancel(ctx))
}
