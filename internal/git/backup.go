package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/run"
)

// CodeHistoryGone is a backup whose commits build on history that git has deleted.
const CodeHistoryGone fault.Code = "history_gone"

// Backup is a private copy of git objects and their LFS files, which git gc and git lfs
// prune do not know of. Unlike a ref, it is never pushed and shows in no log.
//
// It leaves out the history of the default branch, so its size is that of the work on
// top. A reflog keeps that history, even if the branch is rewritten or deleted.
type Backup struct {
	repo *Repo
	// dir is laid out as a git object folder.
	dir string
	// branch is the one whose work is saved, which cannot be relied on to keep anything.
	branch string
}

// BackupAt is the backup in dir, for the work of branch. It does no I/O.
func (r *Repo) BackupAt(dir, branch string) Backup {
	return Backup{repo: r, dir: dir, branch: branch}
}

// SyncBackup holds what undoing the worktree's last sync needs. It goes to the trash
// with the worktree.
func (r *Repo) SyncBackup(w Worktree) Backup {
	return r.BackupAt(filepath.Join(w.StateDir(), "sync-objects"), w.Branch)
}

// Add saves the objects with these ids, and everything that they refer to. It skips an id
// that names no object.
func (b Backup) Add(ctx context.Context, ids ...string) error {
	trunks, err := b.trunks(ctx)
	if err != nil {
		return err
	}
	b.keepHistory(ctx, trunks)
	revs := slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return slices.Contains(trunks, id) })
	if len(revs) == 0 {
		return nil
	}
	revs = append(revs, excluding(trunks...)...)
	list := rawCommand(b.repo.Common, "rev-list", "--objects", "--no-object-names", "--missing=allow-any", "--ignore-missing", "--stdin")
	objects, err := withLines(list, revs).Output(ctx)
	if err != nil {
		return err
	}
	if err := b.pack(ctx, b.linkLoose(strings.Fields(string(objects)))); err != nil {
		return err
	}
	if err := b.saveShallowList(); err != nil {
		return err
	}
	return b.saveLFSFiles(ctx)
}

// trunks are the commits of the default branch, whose history the repository keeps
// by itself. The remotes' copies come first, because they are rarely rewritten.
func (b Backup) trunks(ctx context.Context) ([]string, error) {
	var onRemotes []string
	for _, remote := range []string{"origin", "upstream"} {
		for _, name := range []string{"HEAD", "main", "master"} {
			onRemotes = append(onRemotes, Remotes+remote+"/"+name)
		}
	}
	local := []string{Heads + "main", Heads + "master"}
	tips, err := b.repo.Tips(ctx, slices.Concat(onRemotes, local)...)
	if err != nil {
		return nil, err
	}
	delete(tips, Heads+b.branch)
	for _, refs := range [][]string{onRemotes, local} {
		var commits []string
		for _, ref := range refs {
			if tips[ref] != "" {
				commits = append(commits, tips[ref])
			}
		}
		if len(commits) > 0 {
			return commits, nil
		}
	}
	// The default branch has an unusual name. The main checkout's reflog keeps its branch.
	branch := b.repo.headBranch(ctx, b.repo.Common)
	if branch == "" || branch == b.branch {
		return nil, nil
	}
	tip, err := b.repo.Tip(ctx, Heads+branch)
	return strings.Fields(tip), err
}

// historyLog names a reflog that has no ref. Git gc keeps what it lists until the entry expires, by default for 30 days.
const historyLog = "refs/iw-base"

// keepHistory protects the trunks from git gc. Their own reflogs go when a remote or its branch is
// removed, and a bare repository has none. A failure is no reason to stop, since the trunks are still there.
func (b Backup) keepHistory(ctx context.Context, trunks []string) {
	const message = "history that iw undo may need"
	var entries strings.Builder
	for _, commit := range slices.Compact(slices.Clone(trunks)) {
		if UsesReftable(b.repo.Common) {
			_ = rawCommand(b.repo.Common, "reflog", "write", historyLog, commit, commit, message).Run(ctx)
		} else {
			fmt.Fprintf(&entries, "%s %s iw <iw> %d +0000\t%s\n", commit, commit, time.Now().Unix(), message)
		}
	}
	if entries.Len() > 0 {
		_ = appendText(filepath.Join(b.repo.Common, "logs", historyLog), entries.String())
	}
}

// linkLoose makes a hard link to each object that has a file of its own, as recent work
// has. That takes neither space nor time, however large it is. It returns the other ids.
func (b Backup) linkLoose(ids []string) (rest []string) {
	for _, id := range ids {
		name := filepath.Join(id[:2], id[2:])
		original := filepath.Join(b.repo.Common, "objects", name)
		link := filepath.Join(b.dir, name)
		if paths.Exists(link) {
			continue
		}
		if !paths.Exists(original) || os.MkdirAll(filepath.Dir(link), 0o700) != nil || os.Link(original, link) != nil {
			rest = append(rest, id)
		}
	}
	return rest
}

// pack copies the objects into a pack file. It is written for speed rather than size, and
// is not flushed, since the originals stay in the repository until the next git gc.
func (b Backup) pack(ctx context.Context, ids []string) error {
	if len(ids) == 0 {
		return nil
	}
	if err := os.MkdirAll(filepath.Join(b.dir, "pack"), 0o700); err != nil {
		return err
	}
	cmd := b.command("-c", "core.fsync=none", "pack-objects", "--quiet", "--window=0", "--compression=1", filepath.Join(b.dir, "pack", "pack"))
	cmd.Env = run.With(cmd.Env, alternatesVar+"="+QuotePath(filepath.Join(b.repo.Common, "objects")), "LC_ALL=C")
	err := withLines(cmd, ids).Run(ctx)
	if err != nil && (strings.Contains(err.Error(), "Out of diskspace") || strings.Contains(err.Error(), "No space left")) {
		return fmt.Errorf("cannot write to %s: %w", b.dir, syscall.ENOSPC)
	}
	return err
}

// Restore gives the repository whatever it has lost of the saved objects. It fails, and
// adds no object, unless the history of those objects and of commits is then complete.
func (b Backup) Restore(ctx context.Context, commits ...string) error {
	saved, err := b.objects(ctx)
	if err != nil {
		return err
	}
	var savedIDs, savedCommits []string
	for _, o := range saved {
		savedIDs = append(savedIDs, o.id)
		if o.kind == "commit" {
			savedCommits = append(savedCommits, o.id)
		}
	}
	if err := b.restoreShallowList(ctx, savedCommits); err != nil {
		return err
	}
	if err := b.checkHistory(ctx, slices.Concat(commits, savedCommits)); err != nil {
		return err
	}
	if err := b.restoreMissing(ctx, savedIDs); err != nil {
		return err
	}
	return b.restoreLFSFiles(ctx)
}

// checkHistory walks from the commits down to what the repository's refs hold.
func (b Backup) checkHistory(ctx context.Context, commits []string) error {
	if len(commits) == 0 {
		return nil
	}
	walk := b.Reading(rawCommand(b.repo.Common, "rev-list", "--quiet", "--stdin", "--not", "--branches", "--remotes"))
	err := withLines(walk, commits).Run(ctx)
	if run.ExitCode(err) > 0 {
		return fault.New(CodeHistoryGone, "The saved commits build on history that has been rewritten and deleted since: %w", err).
			WithHint("Fetch the old history from a clone that still has it, then run the command again")
	}
	return err
}

// restoreMissing gives the repository a pack of the saved objects, if it lacks any of them.
// All go in, because git reports the empty tree as present even after deleting it.
func (b Backup) restoreMissing(ctx context.Context, ids []string) error {
	if len(ids) == 0 {
		return nil
	}
	answers, err := withLines(rawCommand(b.repo.Common, "cat-file", "--batch-check", "--buffer"), ids).Output(ctx)
	if err != nil || !strings.Contains(string(answers), " missing\n") {
		return err
	}
	pack := rawCommand(b.repo.Common, "pack-objects", "--quiet", filepath.Join(b.repo.Common, "objects", "pack", "pack"))
	return withLines(b.Reading(pack), ids).Run(ctx)
}

// Drop deletes the backup, if there is one.
func (b Backup) Drop() error { return os.RemoveAll(b.dir) }

// Reading is cmd with the saved objects visible to it, beside the repository's.
func (b Backup) Reading(cmd run.Cmd) run.Cmd {
	if paths.IsDir(b.dir) {
		cmd.Env = run.With(cmd.Env, alternatesVar+"="+QuotePath(b.dir))
	}
	return cmd
}

// savedObject is a git object in a backup. Its size is in bytes.
type savedObject struct {
	id, kind string
	size     int64
}

func (b Backup) objects(ctx context.Context) ([]savedObject, error) {
	if !paths.IsDir(b.dir) {
		return nil, nil
	}
	out, err := b.command("cat-file", "--batch-all-objects", "--batch-check", "--buffer").Output(ctx)
	var objects []savedObject
	for line := range strings.Lines(string(out)) {
		var o savedObject
		_, scanErr := fmt.Sscan(line, &o.id, &o.kind, &o.size)
		err = errors.Join(err, scanErr)
		objects = append(objects, o)
	}
	return objects, err
}

// command is a git that has the backup as its object folder.
func (b Backup) command(args ...string) run.Cmd {
	cmd := rawCommand(b.repo.Common, args...)
	cmd.Env = run.With(cmd.Env, "GIT_OBJECT_DIRECTORY="+b.dir)
	return cmd
}

// rawCommand is a git that sees objects as they are stored, and fetches none.
func rawCommand(gitDir string, args ...string) run.Cmd {
	cmd := Command(gitDir, append([]string{"--git-dir=" + gitDir}, args...)...)
	cmd.Env = run.With(cmd.Env, "GIT_NO_REPLACE_OBJECTS=1", "GIT_NO_LAZY_FETCH=1")
	return cmd
}
