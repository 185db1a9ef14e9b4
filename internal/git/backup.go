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
// top. If that branch is rewritten, its reflog keeps the old history.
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

// Add saves the objects with these full ids, and everything that they refer to.
func (b Backup) Add(ctx context.Context, ids ...string) error {
	trunks, err := b.trunks(ctx)
	if err != nil {
		return err
	}
	revs := slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return slices.Contains(trunks, id) })
	if len(revs) == 0 {
		return nil
	}
	for _, trunk := range trunks {
		revs = append(revs, "^"+trunk)
	}
	if err := b.pack(ctx, revs); err != nil {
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

// pack adds one pack file. It is written for speed rather than size, and is not
// flushed, since the originals stay in the repository until the next git gc.
func (b Backup) pack(ctx context.Context, revs []string) error {
	if err := os.MkdirAll(filepath.Join(b.dir, "pack"), 0o700); err != nil {
		return err
	}
	args := []string{"-c", "core.fsync=none", "-c", "pack.writeReverseIndex=false",
		"pack-objects", "--quiet", "--revs", "--non-empty", "--window=0", "--compression=1", "--missing=allow-any"}
	if configMentions(b.repo.Common, "tree:") { // a treeless clone, in which git cannot walk what it fetched
		args = append(args, "--exclude-promisor-objects")
	}
	cmd := b.command(append(args, filepath.Join(b.dir, "pack", "pack"))...)
	cmd.Env = run.With(cmd.Env, "GIT_ALTERNATE_OBJECT_DIRECTORIES="+quoteC(filepath.Join(b.repo.Common, "objects")), "LC_ALL=C")
	err := withLines(cmd, revs).Run(ctx)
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
	var savedCommits []string
	for _, o := range saved {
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
	for _, pack := range b.packs() {
		if err := b.unpack(ctx, pack); err != nil {
			return err
		}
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

// unpack writes those objects of a pack that the repository lacks.
func (b Backup) unpack(ctx context.Context, pack string) error {
	file, err := os.Open(pack)
	if err != nil {
		return err
	}
	defer file.Close()
	cmd := rawCommand(b.repo.Common, "unpack-objects", "-q")
	cmd.Stdin = file
	return cmd.Run(ctx)
}

// Drop deletes the backup, if there is one.
func (b Backup) Drop() error { return os.RemoveAll(b.dir) }

// Reading is cmd with the saved objects visible to it, beside the repository's.
func (b Backup) Reading(cmd run.Cmd) run.Cmd {
	if paths.IsDir(b.dir) {
		cmd.Env = run.With(cmd.Env, "GIT_ALTERNATE_OBJECT_DIRECTORIES="+quoteC(b.dir))
	}
	return cmd
}

// packs lists the complete pack files. Git writes a pack's index last.
func (b Backup) packs() []string {
	files, _ := os.ReadDir(filepath.Join(b.dir, "pack")) // an empty backup has no folder
	var packs []string
	for _, file := range files {
		if name, ok := strings.CutSuffix(file.Name(), ".idx"); ok {
			packs = append(packs, filepath.Join(b.dir, "pack", name+".pack"))
		}
	}
	return packs
}

// savedObject is a git object in a backup. Its size is in bytes.
type savedObject struct {
	id, kind string
	size     int64
}

func (b Backup) objects(ctx context.Context) ([]savedObject, error) {
	if len(b.packs()) == 0 {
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

// withLines is cmd with the lines as its input.
func withLines(cmd run.Cmd, lines []string) run.Cmd {
	cmd.Stdin = strings.NewReader(strings.Join(lines, "\n") + "\n")
	return cmd
}
