package git

import (
	"context"
	"strings"
)

// CommitAll commits every file that git does not ignore, but for Finder's .DS_Store. Git's hooks run.
func (w Worktree) CommitAll(ctx context.Context, message string) error {
	if err := w.Command("add", "--all", "--", ".", ":(exclude,glob)**/.DS_Store").Run(ctx); err != nil {
		return err
	}
	commit := w.Command("commit", "--quiet", "--file=-")
	commit.Stdin = strings.NewReader(message)
	return commit.Run(ctx)
}
