package git

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/iterative-works/iw/internal/run"
)

// Diff is all that a worktree has changed since a commit: committed or not, new
// files included. It works on a copy of the index, so it writes nothing to the
// repository. The caller calls Close.
type Diff struct {
	// From is where HEAD left the base.
	From     string
	worktree Worktree
	scratch  *scratchStore
}

// DiffSince compares with the Fork of HEAD from the commit base, or with HEAD if base is empty.
func (h History) DiffSince(ctx context.Context, w Worktree, base, cut string) (*Diff, error) {
	var fork string
	if base != "" {
		fork, _ = Fork(ctx, w.Dir, "HEAD", base, cut)
	}
	scratch, err := h.newScratchStore()
	if err != nil {
		return nil, err
	}
	d := &Diff{From: cmp.Or(fork, "HEAD"), worktree: w, scratch: scratch}
	if err := d.noteNewFiles(ctx); err != nil {
		d.Close()
		return nil, err
	}
	return d, nil
}

// Close deletes the copy of the index.
func (d *Diff) Close() { d.scratch.discard() }

func (d *Diff) index() string { return filepath.Join(d.scratch.dir, "index") }

func (d *Diff) noteNewFiles(ctx context.Context) error {
	if err := d.worktree.copyIndex(d.index()); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	err := d.command("add", "--intent-to-add", "--ignore-errors", "--no-warn-embedded-repo", "--", ".").Run(ctx)
	// Git adds the rest when it cannot add a nested repository or a file outside the sparse patterns.
	if run.ExitCode(err) == 1 {
		return nil
	}
	return err
}

// copyIndex keeps the time, which tells git which entries to doubt.
func (w Worktree) copyIndex(to string) error {
	index := filepath.Join(w.Admin, "index")
	info, err := os.Stat(index)
	if err != nil {
		return err
	}
	data, err := os.ReadFile(index)
	if err != nil {
		return err
	}
	if err := os.WriteFile(to, data, 0o600); err != nil {
		return err
	}
	return os.Chtimes(to, info.ModTime(), info.ModTime())
}

// onIndexCopy keeps a git that writes a copy of the index away from the real one's shared part, monitor and hook.
func onIndexCopy(args ...string) []string {
	return append(WithoutHooks("-c", "core.splitIndex=false", "-c", "core.fsmonitor=false"), args...)
}

func (d *Diff) command(args ...string) run.Cmd {
	cmd := d.worktree.Command(onIndexCopy(args...)...)
	cmd.Env = run.With(run.With(cmd.Env, d.scratch.env...), "GIT_INDEX_FILE="+d.index())
	return cmd
}

// Command is git diff with the user's own options and paths, for the caller to
// give its streams. It may run in any folder of the worktree.
func (d *Diff) Command(args ...string) run.Cmd {
	return d.command(append([]string{"diff", d.From}, args...)...)
}

// Preview is about the first limit bytes of the plain patch.
func (d *Diff) Preview(ctx context.Context, limit int) (patch string, cut bool, err error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	out := &limited{room: limit, full: stop}
	cmd := d.command("-c", "core.quotePath=false", "diff-index", "--patch", "--find-renames", d.From, "--")
	cmd.Stdout = out
	if err := cmd.Run(ctx); err != nil && out.room >= 0 {
		return "", false, err
	}
	return out.text.String(), out.room < 0, nil
}

type limited struct {
	text strings.Builder
	room int
	full func()
}

func (l *limited) Write(data []byte) (int, error) {
	l.text.Write(data[:max(0, min(l.room, len(data)))])
	l.room -= len(data)
	if l.room < 0 {
		l.full()
	}
	return len(data), nil
}
