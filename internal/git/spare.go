package git

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/run"
)

// AddUnlisted makes w an empty worktree at commit, with the sparse patterns and settings that git worktree
// add would give it. Its git folder is outside .git/worktrees, so git works in it but does not list it,
// and git gc does not keep its objects.
func (b Builder) AddUnlisted(ctx context.Context, w Worktree, commit string) error {
	if err := os.MkdirAll(filepath.Dir(w.Dir), 0o777); err != nil {
		return err
	}
	if err := os.Mkdir(w.Dir, 0o777); err != nil {
		return err
	}
	head := commit
	if UsesReftable(b.repo.Common) {
		head = "ref: refs/heads/.invalid"
	}
	err := errors.Join(
		os.WriteFile(filepath.Join(w.Dir, ".git"), []byte("gitdir: "+w.Admin+"\n"), 0o666),
		os.WriteFile(filepath.Join(w.Admin, "commondir"), []byte(b.repo.Common+"\n"), 0o666),
		os.WriteFile(filepath.Join(w.Admin, "HEAD"), []byte(head+"\n"), 0o666),
		b.inheritSettings(ctx, w),
		b.shareCryptKeys(w))
	if err != nil || !UsesReftable(b.repo.Common) {
		return err
	}
	if err := os.Mkdir(filepath.Join(w.Admin, "reftable"), 0o777); err != nil {
		return err
	}
	return w.Command(WithoutHooks("update-ref", "--no-deref", "HEAD", commit)...).Run(ctx)
}

func (b Builder) inheritSettings(ctx context.Context, w Worktree) error {
	for _, name := range []string{"config.worktree", "info/sparse-checkout"} {
		data, err := paths.Read(filepath.Join(b.repo.mainAdmin(), name))
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		target := filepath.Join(w.Admin, name)
		if err := errors.Join(err, os.MkdirAll(filepath.Dir(target), 0o777), os.WriteFile(target, data, 0o666)); err != nil {
			return err
		}
	}
	if settings := filepath.Join(w.Admin, "config.worktree"); paths.Exists(settings) {
		for _, key := range []string{"core.bare", "core.worktree"} {
			_, _ = b.repo.Text(ctx, "config", "--file", settings, "--unset-all", key) // fails if it is not set
		}
	}
	return nil
}

// Draft is a checkout that nobody works in yet. Its index is a separate file, so that the files and the
// index can be handed to another worktree.
type Draft struct {
	// Worktree has the files, and the git folder whose settings apply.
	Worktree
	Index string
	// Hold is a lock's file, which git inherits. It may be nil.
	Hold *os.File
}

// Adopt returns d with the git folder, and so the settings, of w: a worktree that is registered and still
// empty.
func (b Builder) Adopt(d Draft, w Worktree) (Draft, error) {
	d.Admin = w.Admin
	return d, b.shareCryptKeys(w)
}

func (d Draft) command(args ...string) run.Cmd {
	// A split index leaves its other half in the git folder.
	plain := WithoutHooks("-c", "core.fsmonitor=false", "-c", "core.splitIndex=false")
	cmd := d.Command(append(plain, args...)...)
	cmd.Env = run.With(cmd.Env, "GIT_INDEX_FILE="+d.Index)
	cmd.Files = []*os.File{d.Hold}
	return cmd
}

// Reset makes the tracked files those of commit, whatever was done to them. It
// reads no object of an earlier commit.
func (d Draft) Reset(ctx context.Context, commit string) error {
	return d.command("read-tree", "--reset", "-u", "--no-recurse-submodules", commit).Run(ctx)
}

// Untouched reports whether every tracked file is as git wrote it. It takes half
// the time of a Reset, since git looks at several files at once.
func (d Draft) Untouched(ctx context.Context) bool {
	return d.command("-c", "core.trustctime=true", "diff-files", "--quiet", "--ignore-submodules=dirty").Run(ctx) == nil
}

// Advance is Reset for an Untouched draft. It looks only at the files that differ.
func (d Draft) Advance(ctx context.Context, commit string) error {
	if d.command("read-tree", "-m", "-u", "--no-recurse-submodules", commit).Run(ctx) == nil {
		return nil
	}
	return d.Reset(ctx, commit) // an untracked file is in the way
}

// Settle writes the index again in a later second than the files, after which git
// need not read them to know that they are unchanged.
func (d Draft) Settle(ctx context.Context) error {
	index, err := os.Stat(d.Index)
	if err != nil || index.Size() < smallIndex {
		return err
	}
	const clockTick = 20 * time.Millisecond // by which the times of files may lag
	nextSecond := index.ModTime().Truncate(time.Second).Add(time.Second)
	if err := run.Pause(ctx, min(time.Until(nextSecond), time.Second)+clockTick); err != nil {
		return err
	}
	return d.command("update-index", "-q", "--ignore-submodules", "--refresh", "--force-write-index").Run(ctx)
}

// Untracked lists what the index lacks, ignored or not. A folder that holds nothing
// tracked is one name, which ends in a slash.
func (d Draft) Untracked(ctx context.Context) ([]string, error) {
	return fieldsOf(ctx, d.command("ls-files", "-z", "--others", "--directory"))
}

// SameAttributes reports whether commit has the .gitattributes files of the index.
// If not, Reset would leave files as the earlier attributes had them.
func (d Draft) SameAttributes(ctx context.Context, commit string) (bool, error) {
	changed, err := fieldsOf(ctx, d.command("diff-index", "--cached", "--name-only", "--no-renames", "-z", commit, "--"))
	isAttributes := func(name string) bool { return strings.EqualFold(path.Base(name), ".gitattributes") }
	return err == nil && !slices.ContainsFunc(changed, isAttributes), err
}

// Filtered lists the tracked files that have a filter attribute.
func (d Draft) Filtered(ctx context.Context) ([]string, error) {
	return fieldsOf(ctx, d.command("ls-files", "-z", "--", ":(exclude,attr:!filter)"))
}

// Write checks out these files of the index. It fails rather than replace one.
func (d Draft) Write(ctx context.Context, names []string) error {
	if len(names) == 0 {
		return nil
	}
	cmd := d.command("checkout-index", "--index", "-z", "--stdin")
	cmd.Stdin = strings.NewReader(strings.Join(names, "\x00"))
	return cmd.Run(ctx)
}
