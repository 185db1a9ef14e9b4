package trash

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/run"
)

// lines runs cmd with input, a line each, and returns the lines of its output.
func lines(ctx context.Context, cmd run.Cmd, input ...string) ([]string, error) {
	if len(input) > 0 {
		cmd.Stdin = strings.NewReader(strings.Join(input, "\n") + "\n")
	}
	out, err := cmd.Output(ctx)
	return split(out, '\n'), err
}

func split(out []byte, end rune) []string {
	return strings.FieldsFunc(string(out), func(r rune) bool { return r == end })
}

// write runs a git command that creates lock files. It runs in its own session, so that Ctrl-C or a kill
// of iw's process group cannot interrupt it. It inherits the entry's lock, so that a rerun of iw waits for
// it to end.
func (c *LockedEntry) write(ctx context.Context, cmd run.Cmd) error {
	now := time.Now()
	_ = os.Chtimes(c.t.journalFile(c.ID).Path, now, now) // tells clearGitLocks when git started; best effort
	cmd.Session = true
	cmd.Files = []*os.File{c.lock.File()}
	_, err := cmd.Output(context.WithoutCancel(ctx))
	c.t.step("git ran")
	return err
}

// clearGitLocks removes the lock files of a git that was killed along with the run before
// this one. Any other git may have made them too, so it removes one only if it appeared
// just as the killed run started git, and is still unchanged after a wait.
func (c *LockedEntry) clearGitLocks() {
	const (
		coarseClock = 20 * time.Millisecond
		startUp     = 2 * time.Second
		patience    = time.Second
	)
	common := c.t.repo.Common
	journal, err := os.Stat(c.t.journalFile(c.ID).Path)
	if err != nil {
		return
	}
	deadline := time.Now().Add(patience)
	for _, name := range []string{"packed-refs.new", "packed-refs.lock", "config.lock", "reftable/tables.list.lock",
		git.Heads + c.Branch + ".lock", git.Heads + c.journal.Target.Branch + ".lock"} {
		path := filepath.Join(common, name)
		lock, err := os.Lstat(path)
		if err != nil {
			continue
		}
		if after := lock.ModTime().Sub(journal.ModTime()); after < -coarseClock || after > startUp {
			continue
		}
		for paths.Exists(path) && time.Now().Before(deadline) {
			time.Sleep(patience / 50)
		}
		if now, err := os.Lstat(path); err == nil && os.SameFile(lock, now) && now.ModTime().Equal(lock.ModTime()) {
			_ = os.Remove(path) // if it stays, git's own error names it
		}
	}
}
