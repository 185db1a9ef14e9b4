package git

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"golang.org/x/sys/unix"

	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/run"
)

// ValidBranch reports whether git accepts name for a branch.
func ValidBranch(name string) bool {
	return name != "HEAD" && !strings.HasPrefix(name, "-") && plumbing.NewBranchReferenceName(name).Validate() == nil
}

// Upstream is a ref of a remote, by its name there.
type Upstream struct {
	Remote string `json:"remote"`
	Ref    string `json:"ref"`
}

// Addition is a worktree to be made.
type Addition struct {
	Dir    string `json:"dir"`
	Branch string `json:"branch"`
	// Commit is where Branch is, or will be made.
	Commit    string   `json:"commit"`
	NewBranch bool     `json:"newBranch"`
	Track     Upstream `json:"track,omitzero"`
}

// Register makes the branch and an empty worktree. It is the only part of
// adding one that needs the repository's lock, and the quick one. git inherits
// hold, a lock's file.
func (r *Repo) Register(ctx context.Context, a Addition, hold *os.File) error {
	lock, err := r.Lock(ctx)
	if err != nil {
		return err
	}
	defer lock.Release()
	args := []string{"-c", "core.fsmonitor=false", "worktree", "add", "--quiet", "--no-checkout", "--", a.Dir, a.Branch}
	if a.NewBranch {
		args = append(args[:6], "--no-track", "-b", a.Branch, "--", a.Dir, a.Commit)
	}
	commands := [][]string{args}
	if a.Track != (Upstream{}) {
		commands = append(commands,
			[]string{"config", "--", "branch." + a.Branch + ".remote", a.Track.Remote},
			[]string{"config", "--", "branch." + a.Branch + ".merge", a.Track.Ref})
	}
	for _, args := range commands {
		cmd := r.Command(args...)
		cmd.Files = []*os.File{hold, lock.File()}
		cmd.Session = true
		// Stopped midway, git leaves more to repair than it takes to finish.
		if err := cmd.Run(context.WithoutCancel(ctx)); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// Checkout fills a registered worktree. Its index appears last, so a worktree
// that has one is whole. Progress may be nil.
func (r *Repo) Checkout(ctx context.Context, dir string, hold *os.File, progress io.Writer) error {
	cfg, err := r.Config(ctx)
	if err != nil {
		return err
	}
	// A file monitor's daemon would inherit hold, and keep it after a kill.
	args := []string{"-c", "core.fsmonitor=false"}
	if cfg.Get("checkout.workers")+cfg.Get("checkout.thresholdforparallelism") == "" {
		// Workers wait for the disk, so even two cores gain from four. They cost more
		// than they save on a few hundred files.
		workers := min(max(runtime.NumCPU(), 4), 16)
		args = append(args, "-c", fmt.Sprint("checkout.workers=", workers), "-c", "checkout.thresholdForParallelism=1000")
	}
	// Left to find its work tree, git obeys a shared core.worktree and resets the main checkout.
	w := Worktree{Dir: dir, Admin: AdminOf(dir)}
	cmd := w.Command(append(args, "reset", "--hard", "--no-recurse-submodules")...)
	cmd.Files = []*os.File{hold}
	cmd.Stderr = progress
	if progress == nil {
		cmd.Args = append(cmd.Args, "--quiet")
	}
	return cmd.Run(ctx)
}

// PostCheckout runs the hook as git worktree add does from the main checkout,
// which git hook run does not: that exports GIT_DIR, and looks for a relative
// core.hooksPath in the new worktree.
func (r *Repo) PostCheckout(ctx context.Context, dir string, output io.Writer) error {
	cfg, err := r.Config(ctx)
	if err != nil {
		return err
	}
	hook := filepath.Join(r.Common, "hooks", "post-checkout")
	if cfg.Get("core.hookspath") != "" {
		if hook, err = r.Text(ctx, "rev-parse", "--git-path", "hooks/post-checkout"); err != nil {
			return err
		}
		hook = paths.From(r.Root(), hook)
	}
	if unix.Access(hook, unix.X_OK) != nil {
		return nil
	}
	commit, err := Commit(ctx, dir, "HEAD")
	if err != nil {
		return err
	}
	// Through sh, since git also runs a hook that has no #! line.
	args := []string{"-c", `exec "$0" "$@"`, hook, strings.Repeat("0", len(commit)), commit, "1"}
	if err := (run.Cmd{Name: "/bin/sh", Args: args, Dir: dir, Stdout: output, Stderr: output}).Run(ctx); err != nil {
		return fmt.Errorf("the post-checkout hook failed: %w", err)
	}
	return nil
}
