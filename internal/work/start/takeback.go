package start

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/tcpports"
	"github.com/iterative-works/iw/internal/trash"
	"github.com/iterative-works/iw/internal/ui"
	"github.com/iterative-works/iw/internal/work/remove"
)

// takeBackAfterFailure removes the worktree of a start that has failed, unless that
// has a workspace by now, or may hold the user's work.
func (s *starter) takeBackAfterFailure(ctx context.Context, failure error) error {
	switch {
	case failure == nil || s.begun == nil:
		return failure
	case s.launch.Workspace != nil:
		return errors.Join(failure, s.closeJournal(s.begun))
	case s.holdsWork:
		s.caller.Warn("%s holds your uncommitted work, so it stays. 'iw open %s' finishes the start", s.dir, s.issue.Key)
		return failure
	}
	s.caller.Emit(TakingBack{})
	unfinished := unfinishedStart{project: s.project, caller: s.caller, key: s.issue.Key, NewWorktree: *s.begun}
	return errors.Join(failure, unfinished.takeBack(context.WithoutCancel(ctx)))
}

// takeBack removes what the start made.
func (u *unfinishedStart) takeBack(ctx context.Context) error {
	repo := u.project.Repo
	admin := git.AdminOf(u.Dir)
	if admin == "" {
		removeIfEmpty(u.Dir)
	} else if repo.Registers(admin) {
		if _, err := tcpports.Release(ctx, admin); err != nil {
			return err
		}
		if err := u.dropWorktree(ctx, git.Worktree{Dir: u.Dir, Admin: admin}); err != nil {
			return err
		}
	}
	if err := repo.Builder().Unregister(ctx, u.Addition); err != nil {
		return err
	}
	return u.project.StartJournal(u.key).Remove()
}

// dropWorktree deletes the index and the folder, unless something is staged there.
func (u *unfinishedStart) dropWorktree(ctx context.Context, w git.Worktree) error {
	// An index that git cannot read is a killed checkout's.
	staged, _ := w.StagedOver(ctx, u.Commit)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if len(staged) > 0 {
		return u.moveToTrash(ctx, w.Admin, staged)
	}
	// Only in a whole checkout has a hook had the chance to make ignored files.
	withIgnored := u.killed || !w.CheckedOut()
	// From here on, a kill must not leave what looks like a whole checkout.
	if err := os.RemoveAll(filepath.Join(w.Admin, "index")); err != nil {
		return err
	}
	if err := os.RemoveAll(w.Staging()); err != nil {
		return err
	}
	return u.dropFolder(ctx, withIgnored)
}

func (u *unfinishedStart) moveToTrash(ctx context.Context, admin string, staged []string) error {
	bin := trash.Of(u.project.Repo)
	w, _ := u.project.Repo.WorktreeAt(ctx, admin)
	work, err := bin.Inspect(ctx, w)
	if err != nil {
		return err
	}
	locked, err := bin.Put(ctx, w, trash.Removal{Key: u.key, Work: work, Policy: remove.PolicyOf(u.project)})
	if err != nil {
		return err
	}
	u.caller.Warn("The unfinished worktree has staged files (%s), so it is kept in the trash. Get it with: iw undo %s --to DIR", ui.FirstFew(staged), locked.ID)
	return locked.Done()
}

// removeIfEmpty is for a git that got no further than a folder and an empty .git file.
func removeIfEmpty(dir string) {
	if entries, _ := os.ReadDir(dir); len(entries) > 1 {
		return
	}
	dotGit := filepath.Join(dir, ".git")
	if info, err := os.Lstat(dotGit); err == nil && info.Size() == 0 {
		_ = os.Remove(dotGit)
	}
	if paths.IsDir(dir) {
		_ = os.Remove(dir)
	}
}

// dropFolder deletes the worktree's folder, or sets it aside if it has files that
// are neither the commit's nor copies from the main checkout.
func (u *unfinishedStart) dropFolder(ctx context.Context, withIgnored bool) error {
	repo := u.project.Repo
	strays, err := repo.Builder().Strays(ctx, u.Addition, withIgnored)
	strays = slices.DeleteFunc(strays, func(name string) bool {
		return repo.Main != "" && isLinkOrCopy(filepath.Join(u.Dir, name), filepath.Join(repo.Main, name))
	})
	if err == nil && len(strays) == 0 && removeContents(u.Dir) == nil {
		return trash.Erase(u.Dir)
	}
	aside := u.Dir + ".kept-" + time.Now().Format("20060102-150405.000")
	if err := os.Rename(u.Dir, aside); err != nil {
		return err
	}
	why := "could not be deleted"
	if len(strays) > 0 {
		why = "may hold files of yours (" + ui.FirstFew(strays) + ")"
	}
	u.caller.Warn("The unfinished worktree %s, so it is kept at %s", why, aside)
	return os.Remove(filepath.Join(aside, ".git"))
}

// removeContents leaves .git, by which a rerun can tell that the rest is iw's. It
// fails at a mount, which a hook may have made.
func removeContents(dir string) (err error) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if entry.Name() != ".git" {
			err = errors.Join(err, trash.Erase(filepath.Join(dir, entry.Name())))
		}
	}
	return err
}

func isLinkOrCopy(path, original string) bool {
	info, errPath := os.Stat(path)
	originalInfo, errOriginal := os.Stat(original)
	if errPath != nil || errOriginal != nil {
		return false
	}
	if os.SameFile(info, originalInfo) {
		return true
	}
	const largest = 16 << 20
	if !info.Mode().IsRegular() || !originalInfo.Mode().IsRegular() || info.Size() != originalInfo.Size() || info.Size() > largest {
		return false
	}
	data, errPath := os.ReadFile(path)
	originalData, errOriginal := os.ReadFile(original)
	return errPath == nil && errOriginal == nil && bytes.Equal(data, originalData)
}
