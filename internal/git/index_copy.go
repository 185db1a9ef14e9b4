package git

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/run"
)

// A status is quicker when git may write the index. It then notes which folders hold
// nothing new (the untracked cache), and stops rereading the files that were written
// in the same second as the index, which after a checkout is most of them. Writing
// the real index would take its lock, so git gets a copy, which is kept for as long
// as the real one stays the same.
//
// Git replaces an index and never edits one, so a hard link serves as a copy.

// smallIndex is the size in bytes, about 100 files, below which a copy of the index saves no time.
const smallIndex = 8 << 10

// draftName has the time of the draft's making, and a random number.
const draftName = ".draft-%d-%x"

func (w Worktree) copiesDir() string { return filepath.Join(w.StateDir(), "index") }

// copyName is a name that changes whenever git rewrites the index. It is empty if the index is too small
// to need a copy.
func copyName(index string) string {
	info, err := os.Stat(index)
	if err != nil || info.Size() < smallIndex {
		return ""
	}
	stat, _ := info.Sys().(*syscall.Stat_t)
	return fmt.Sprint(info.ModTime().UnixNano(), "-", info.Size(), "-", stat.Ino)
}

// indexCopy is the index that one git status uses: a private hard link to the kept copy, or to the real
// index if no copy has been kept yet.
type indexCopy struct {
	worktree    Worktree
	draft, kept string
	linked      os.FileInfo
	// fresh is set if no copy was kept.
	fresh bool
	// began is when the status started, by the file system's clock.
	began time.Time
}

// linkIndex returns nil if the real index must be used. Otherwise the caller must keep or discard the
// result.
func (w Worktree) linkIndex() *indexCopy {
	index := filepath.Join(w.Admin, "index")
	name := copyName(index)
	if name == "" {
		return nil
	}
	// MkdirAll could bring back the admin folder of a worktree that is being removed.
	_ = os.Mkdir(w.StateDir(), 0o700)
	_ = os.Mkdir(w.copiesDir(), 0o700)
	c := &indexCopy{worktree: w, kept: filepath.Join(w.copiesDir(), name)}
	c.draft = filepath.Join(w.copiesDir(), fmt.Sprintf(draftName, time.Now().Unix(), rand.Uint64()))
	if os.Link(c.kept, c.draft) != nil {
		c.fresh = true
		if os.Link(index, c.draft) != nil {
			return nil
		}
	}
	linked, errDraft := os.Stat(c.draft)
	folder, errFolder := os.Stat(w.copiesDir())
	if errDraft != nil || errFolder != nil || (c.fresh && copyName(c.draft) != name) {
		_ = os.Remove(c.draft)
		return nil
	}
	c.linked = linked
	c.began = folder.ModTime()
	return c
}

// git is a command on the copy, which it may write.
func (c *indexCopy) git(cache bool, args ...string) run.Cmd {
	settings := []string{
		"-c", "core.splitIndex=false",
		"-c", fmt.Sprint("core.untrackedCache=", cache), "-c", "status.showUntrackedFiles=normal",
		// A folder's mtime can be set back, as tar and rsync do. Its ctime cannot.
		"-c", "core.trustctime=true", "-c", "core.checkStat=default",
	}
	cmd := c.worktree.Command(append(WithoutHooks(settings...), args...)...)
	cmd.Env = run.With(cmd.Env, "GIT_INDEX_FILE="+c.draft, "GIT_OPTIONAL_LOCKS=1", "GIT_FORCE_UNTRACKED_CACHE=1")
	return cmd
}

// status runs git status with args on the copy. If ok is false, the result may be wrong and must not be
// used.
func (c *indexCopy) status(ctx context.Context, args []string) (_ Status, ok bool) {
	if paths.Exists(filepath.Join(c.worktree.Dir, ".gitmodules")) {
		return c.statusWithSubmodules(ctx, args)
	}
	cache := foldersKeepTimes(c.worktree.Dir)
	out, err := c.git(cache, args...).Output(ctx)
	status := parseStatus(string(out))
	if err != nil || !cache || c.fresh || !c.written() {
		return status, err == nil
	}
	// A folder has changed, and git can update its untracked cache wrongly: it misses a repository that is
	// created in an empty folder. So check against ls-files, which reads every folder.
	found, err := fieldsOf(ctx, c.git(false, "ls-files", "-z", "--others", "--directory", "--no-empty-directory", "--exclude-standard"))
	return status, err == nil && slices.Equal(found, status.untracked())
}

// statusWithSubmodules runs a status that writes no index, because git would otherwise lock each
// submodule's real index too. It therefore has no untracked cache. The copy is refreshed once by a
// separate git, when the files are more than a second old.
func (c *indexCopy) statusWithSubmodules(ctx context.Context, args []string) (_ Status, ok bool) {
	if c.fresh && c.began.Sub(c.linked.ModTime()) > time.Second {
		refresh := c.git(false, "update-index", "-q", "--unmerged", "--ignore-submodules", "--refresh", "--force-write-index")
		if refresh.Run(ctx) != nil {
			return Status{}, false
		}
	}
	cmd := c.worktree.Command(args...)
	cmd.Env = run.With(cmd.Env, "GIT_INDEX_FILE="+c.draft)
	out, err := cmd.Output(ctx)
	return parseStatus(string(out)), err == nil
}

func (c *indexCopy) written() bool {
	now, err := os.Stat(c.draft)
	return err == nil && !os.SameFile(now, c.linked)
}

// discard deletes the copy, so that the next status starts from the real index.
func (c *indexCopy) discard() {
	_ = os.Remove(c.draft)
	_ = os.Remove(c.kept)
}

// keep makes the draft the kept copy, if git has written it.
func (c *indexCopy) keep() {
	defer func() { _ = os.Remove(c.draft) }()
	if !c.written() {
		return
	}
	// Git rereads every file that is not older than the index. Date the copy back to the start of the
	// status, so that this includes files that changed while git was running.
	if os.Chtimes(c.draft, c.began, c.began) != nil || os.Rename(c.draft, c.kept) != nil || !c.fresh {
		return
	}
	others, _ := os.ReadDir(c.worktree.copiesDir())
	for _, other := range others {
		if path := filepath.Join(c.worktree.copiesDir(), other.Name()); path != c.kept && !mayBeInUse(other.Name()) {
			_ = os.RemoveAll(path)
		}
	}
}

// mayBeInUse reports whether another status could still be using a draft. In doubt it says yes, because
// git would read a deleted draft as an empty index.
func mayBeInUse(name string) bool {
	var made int64
	var random uint64
	_, err := fmt.Sscanf(name, draftName, &made, &random)
	return err == nil && time.Since(time.Unix(made, 0)) < 24*time.Hour
}
