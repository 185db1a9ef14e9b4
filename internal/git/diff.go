package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/run"
)

// Diff is all that a worktree has changed since a commit: committed or not, new
// files included. It works on a copy of the index, so it writes nothing to the
// repository. The caller calls Close.
type Diff struct {
	// From is where HEAD left the base.
	From  string
	index *scratchIndex
	// options keep git out of nested repositories.
	options []string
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
	untracked, nested, err := d.listFiles(ctx)
	if len(nested) > 0 {
		// To tell whether a nested repository has edits, git would run its filters.
		d.options = []string{"--ignore-submodules=dirty"}
	}
	if err != nil || !untracked {
		return err
	}
	pathspecs := ".\x00"
	for _, name := range nested {
		pathspecs += ":(exclude,literal)" + name + "\x00"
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

// listFiles reports whether there are untracked files, and names the nested repositories, tracked or not.
// A submodule is none of those: its git folder, and so its configuration, lies inside the repository's own.
func (d *Diff) listFiles(ctx context.Context) (untracked bool, nested []string, err error) {
	w := d.index.worktree
	entries, err := fieldsOf(ctx, d.index.command("ls-files", "-z", "-t", "--stage", "--others", "--exclude-standard"))
	for _, entry := range entries {
		tag, entry, _ := strings.Cut(entry, " ")
		switch {
		case tag == "?" && strings.HasSuffix(entry, "/"):
			nested = append(nested, entry)
		case tag == "?":
			untracked = true
		case strings.HasPrefix(entry, submoduleMode):
			_, name, _ := strings.Cut(entry, "\t")
			if admin := AdminOf(filepath.Join(w.Dir, name)); admin != "" && !paths.Within(commonOf(w.Admin), admin) {
				nested = append(nested, name)
			}
		}
	}
	return untracked, nested, err
}

// Command is git diff with the user's own options and paths, for the caller to
// give its streams. It may run in any folder of the worktree.
func (d *Diff) Command(args ...string) run.Cmd {
	return d.index.command(slices.Concat([]string{"diff"}, d.options, []string{d.From}, args)...)
}

// Preview is about the first limit bytes of the plain patch.
func (d *Diff) Preview(ctx context.Context, limit int) (patch string, truncated bool, err error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	out := &limited{room: limit, full: stop}
	plainPatch := []string{"-c", "core.quotePath=false", "diff-index", "--patch", "--find-renames"}
	cmd := d.index.command(slices.Concat(plainPatch, d.options, []string{d.From, "--"})...)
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

// DiffStat is the size of a Diff. A binary file adds no lines.
type DiffStat struct {
	Files      int `json:"files"`
	Insertions int `json:"insertions"`
	Deletions  int `json:"deletions"`
}

// Stat counts the changed files and lines.
func (d *Diff) Stat(ctx context.Context) (stat DiffStat, err error) {
	out, err := textOf(ctx, d.index.command(slices.Concat([]string{"diff", "--numstat", "--find-renames"}, d.options, []string{d.From, "--"})...))
	for line := range strings.Lines(out) {
		var added, deleted int
		_, _ = fmt.Sscan(line, &added, &deleted) // a binary file has dashes
		stat.Files++
		stat.Insertions += added
		stat.Deletions += deleted
	}
	return stat, err
}
