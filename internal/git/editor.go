package git

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/iterative-works/iw/internal/run"
)

// Editor changes a worktree's index and files. Each git that it starts holds the
// lock, and runs to its end even if iw is killed.
type Editor struct {
	Worktree Worktree
	Lock     *os.File
}

// SetIndex gives the paths these entries, all at once. It touches no file.
func (e Editor) SetIndex(ctx context.Context, entries map[string]Blob) error {
	if len(entries) == 0 {
		return nil
	}
	head, err := e.Worktree.Head(ctx)
	if err != nil {
		return err
	}
	var lines []string
	for path, blob := range entries {
		if blob == (Blob{}) {
			blob = Blob{Mode: "0", ID: strings.Repeat("0", len(head))}
		}
		lines = append(lines, fmt.Sprintf("%s %s\t%s", blob.Mode, blob.ID, path))
	}
	return e.feed(ctx, lines, "update-index", "-z", "--index-info")
}

// IntendToAdd is git add -N.
func (e Editor) IntendToAdd(ctx context.Context, paths []string) error {
	return e.feed(ctx, paths, "--literal-pathspecs", "add", "--intent-to-add", "--force", "--pathspec-from-file=-", "--pathspec-file-nul")
}

// RestoreMissing writes files from the index. It fails rather than overwrite one.
func (e Editor) RestoreMissing(ctx context.Context, paths []string) error {
	return e.feed(ctx, paths, "checkout-index", "--index", "-z", "--stdin")
}

func (e Editor) feed(ctx context.Context, lines []string, args ...string) error {
	if len(lines) == 0 {
		return nil
	}
	input, err := unnamedFile([]byte(strings.Join(lines, "\x00") + "\x00"))
	if err != nil {
		return err
	}
	defer input.Close()
	cmd := e.command(args...)
	cmd.Stdin = input
	return e.finish(ctx, cmd)
}

// command is git in the worktree without a file system monitor, which would inherit the lock and outlive the
// command.
func (e Editor) command(args ...string) run.Cmd {
	return e.Worktree.Command(append([]string{"-c", "core.fsmonitor=false"}, args...)...)
}

// finish runs cmd to its end, whatever becomes of iw.
func (e Editor) finish(ctx context.Context, cmd run.Cmd) error {
	return e.detached(cmd).Run(context.WithoutCancel(ctx))
}

func (e Editor) detached(cmd run.Cmd) run.Cmd {
	cmd.Session = true
	if e.Lock != nil {
		cmd.Files = []*os.File{e.Lock}
	}
	return cmd
}
