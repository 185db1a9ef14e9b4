package git

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"strings"

	"github.com/iterative-works/iw/internal/run"
)

// Diff is all that a worktree has changed since a commit: committed or not, new
// files included. It works on a copy of the index, so it writes nothing to the
// repository. The caller calls Close.
type Diff struct {
	// From is where HEAD left the base.
	From  string
	index *scratchIndex
}

// DiffSince compares with the Fork of HEAD from the commit base, or with HEAD if base is empty.
func (h History) DiffSince(ctx context.Context, w Worktree, base, forkPoint string) (*Diff, error) {
	var fork string
	if base != "" {
		fork, _ = Fork(ctx, w.Dir, "HEAD", base, forkPoint)
	}
	scratch, err := h.repo.NewTrial()
	if err != nil {
		return nil, err
	}
	d := &Diff{From: cmp.Or(fork, "HEAD"), index: &scratchIndex{worktree: w, dir: scratch.dir, env: scratch.env}}
	if err := d.noteNewFiles(ctx); err != nil {
		d.Close()
		return nil, err
	}
	return d, nil
}

// Close deletes the copy of the index.
func (d *Diff) Close() { d.index.discard() }

func (d *Diff) noteNewFiles(ctx context.Context) error {
	if err := d.index.copyReal(); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	untracked, err := fieldsOf(ctx, d.index.command("ls-files", "-z", "--others", "--exclude-standard"))
	if err != nil || len(untracked) == 0 {
		return err
	}
	// Git lists a nested repository as a folder. Were it added, git would run its filters to tell whether it has changed.
	pathspecs := ".\x00"
	for _, name := range untracked {
		if strings.HasSuffix(name, "/") {
			pathspecs += ":(exclude,literal)" + name + "\x00"
		}
	}
	add := d.index.command("add", "--intent-to-add", "--ignore-errors", "--pathspec-from-file=-", "--pathspec-file-nul")
	add.Stdin = strings.NewReader(pathspecs)
	err = add.Run(ctx)
	// Git adds the rest when it cannot add a file outside the sparse patterns.
	if run.ExitCode(err) == 1 {
		return nil
	}
	return err
}

// Command is git diff with the user's own options and paths, for the caller to
// give its streams. It may run in any folder of the worktree.
func (d *Diff) Command(args ...string) run.Cmd {
	return d.index.command(append([]string{"diff", d.From}, args...)...)
}

// Preview is about the first limit bytes of the plain patch.
func (d *Diff) Preview(ctx context.Context, limit int) (patch string, truncated bool, err error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	out := &limited{room: limit, full: stop}
	cmd := d.index.command("-c", "core.quotePath=false", "diff-index", "--patch", "--find-renames", d.From, "--")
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
