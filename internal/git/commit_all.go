package git

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// BeginMerge merges a revision into the files, and leaves the commit and any conflicts to others.
func (w Worktree) BeginMerge(ctx context.Context, revision string) error {
	err := w.Command("merge", "--no-commit", "--no-ff", "--no-autostash", "--no-overwrite-ignore", "--", revision).Run(ctx)
	if w.Operation() == "merge" {
		return nil
	}
	return err
}

// IsResolved reports whether a file with a conflict has been deleted, or has been
// written since the merge began and has no conflict marker.
func (w Worktree) IsResolved(path string) bool {
	file := filepath.Join(w.Dir, path)
	info, err := os.Lstat(file)
	if err != nil {
		return errors.Is(err, fs.ErrNotExist)
	}
	began, err := os.Stat(filepath.Join(w.Admin, "MERGE_MSG")) // git writes it after the files
	if err != nil || !info.ModTime().After(began.ModTime()) {
		return false
	}
	text, _ := os.ReadFile(file) // a link or a folder has no marker
	return !regexp.MustCompile(`(?m)^(<{7}|>{7}) `).Match(text)
}

// CommitAll commits every file that git does not ignore, but for Finder's .DS_Store. Git's hooks run.
func (w Worktree) CommitAll(ctx context.Context, message string) error {
	if err := w.Command("add", "--all", "--", ".", ":(exclude,glob)**/.DS_Store").Run(ctx); err != nil {
		return err
	}
	commit := w.Command("commit", "--quiet", "--file=-")
	commit.Stdin = strings.NewReader(message)
	return commit.Run(ctx)
}
