package git

import (
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/store"
)

// A checkout may take minutes, and git overwrites any file that appears after it has begun. So git fills a
// staging folder inside the worktree. Its files are then moved up, except where a file already exists.

// Staging is the folder that holds an unfinished checkout, and nothing else.
func (w Worktree) Staging() string { return filepath.Join(w.Dir, ".iw-checkout") }

// CheckedOut reports whether the worktree's first checkout has finished.
func (w Worktree) CheckedOut() bool {
	return paths.Exists(filepath.Join(w.Admin, "index")) && !paths.Exists(w.Staging())
}

// Checkout fills a registered worktree. What was written or staged there meanwhile
// stays, and shows as a change. git inherits hold, a lock's file. Progress may be nil.
func (b Builder) Checkout(ctx context.Context, a Addition, hold *os.File, progress io.Writer) error {
	cfg, err := b.repo.Config(ctx)
	if err != nil {
		return err
	}
	w := At(a.Dir)
	if err := b.shareCryptKeys(w); err != nil {
		return err
	}
	if err := os.Mkdir(w.Staging(), 0o777); err != nil {
		return err
	}
	// A two-way merge from the empty tree keeps the entries that are already in the index.
	args := append(checkoutSettings(cfg), "read-tree", "-m", "-u", "--no-recurse-submodules")
	if progress != nil {
		args = append(args, "-v")
	}
	cmd := Worktree{Dir: w.Staging(), Admin: w.Admin}.Command(append(args, emptyTree(a.Commit), "HEAD")...)
	cmd.Files = []*os.File{hold}
	cmd.Stderr = progress
	if err := cmd.Run(ctx); err != nil {
		return err
	}
	return w.unstage(ctx, hold)
}

func checkoutSettings(cfg Config) []string {
	// A file monitor's daemon would inherit the lock, and keep it after a kill.
	args := []string{"-c", "core.fsmonitor=false"}
	if cfg.Get("checkout.workers")+cfg.Get("checkout.thresholdforparallelism") == "" {
		// Workers mostly wait for the disk, so four help even on two cores. For a few hundred files they
		// cost more than they save.
		workers := min(max(runtime.NumCPU(), 4), 16)
		args = append(args, "-c", fmt.Sprint("checkout.workers=", workers), "-c", "checkout.thresholdForParallelism=1000")
	}
	return args
}

// emptyTree is the id of the empty tree, in the same hash format as the id like.
func emptyTree(like string) string {
	const object = "tree 0\x00"
	if len(like) == 2*sha256.Size {
		return fmt.Sprintf("%x", sha256.Sum256([]byte(object)))
	}
	return fmt.Sprintf("%x", sha1.Sum([]byte(object)))
}

// unstage moves the checkout to its place.
func (w Worktree) unstage(ctx context.Context, hold *os.File) error {
	files, err := moveEntries(w.Staging(), w.Dir)
	if err != nil {
		return err
	}
	// Moving a file changes its ctime. If that now differs from the index by a second, git's plumbing
	// reports the file as changed.
	now := time.Now().Unix()
	if slices.ContainsFunc(files, func(file fs.FileInfo) bool { return file.ModTime().Unix() != now }) {
		refresh := w.Command("-c", "core.fsmonitor=false", "update-index", "-q", "--refresh")
		refresh.Files = []*os.File{hold}
		// The next git status refreshes the index too, so a failure here does not matter.
		_ = refresh.Run(ctx)
	}
	return os.RemoveAll(w.Staging())
}

// moveEntries moves the entries of from into to, except where to has one already. It returns the files that it
// moved singly rather than as part of a folder.
func moveEntries(from, to string) ([]fs.FileInfo, error) {
	entries, err := os.ReadDir(from)
	if err != nil {
		return nil, err
	}
	var files []fs.FileInfo
	for _, entry := range entries {
		source := filepath.Join(from, entry.Name())
		target := filepath.Join(to, entry.Name())
		there, err := os.Lstat(target)
		switch {
		case err != nil:
			if info, err := entry.Info(); err == nil && !entry.IsDir() {
				files = append(files, info)
			}
			if err := os.Rename(source, target); err != nil {
				return nil, err
			}
		case there.IsDir() && entry.IsDir():
			below, err := moveEntries(source, target)
			if err != nil {
				return nil, err
			}
			files = append(files, below...)
		}
	}
	return files, nil
}

// shareCryptKeys gives w the keys of git-crypt, whose filter looks for them in each
// worktree's own git folder. They are copied: through a link, git-crypt lock would delete the originals.
func (b Builder) shareCryptKeys(w Worktree) error {
	const folder = "git-crypt/keys"
	for _, admin := range []string{b.repo.mainAdmin(), b.repo.Common, AdminOf(b.repo.HereOrRoot())} {
		keys, _ := os.ReadDir(filepath.Join(admin, folder))
		for _, key := range keys {
			data, err := os.ReadFile(filepath.Join(admin, folder, key.Name()))
			if err != nil {
				return err
			}
			if err := store.WriteAtomic(filepath.Join(w.Admin, folder, key.Name()), data, 0o600); err != nil {
				return err
			}
		}
		if len(keys) > 0 {
			break
		}
	}
	return nil
}
