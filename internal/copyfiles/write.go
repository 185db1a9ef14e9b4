package copyfiles

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/run"
)

// A file is written at the top of the worktree under a name with this prefix,
// and gets its own only when it is whole.
const tempPrefix = ".iw-partial-copy-"

// writer carries out a plan.
type writer struct {
	*plan
	temp string
	// made has the folders that this run created, with the modes they are to have.
	made []entry
}

func (p *plan) write(ctx context.Context, progress func(int)) (err error) {
	if p.to == nil {
		return fs.ErrNotExist
	}
	w := &writer{plan: p, temp: tempPrefix + rand.Text()}
	w.sweep()
	defer func() { err = errors.Join(err, w.closeFolders()) }()
	for _, name := range p.links {
		made, err := w.symlink(p.target(name), name)
		if err != nil {
			return err
		}
		if made {
			p.result.Linked = append(p.result.Linked, name)
		}
	}
	for _, e := range p.copies {
		if err := ctx.Err(); err != nil {
			return err
		}
		made, err := w.copy(ctx, e)
		if err != nil {
			return err
		}
		if made {
			p.result.Copied = append(p.result.Copied, e.path)
			if progress != nil {
				progress(len(p.result.Copied))
			}
		}
	}
	w.warnOfVisibleLinks(ctx)
	return nil
}

// sweep removes the partial copy that a killed run left.
func (w *writer) sweep() {
	entries, _ := w.to.ReadDir(".")
	for _, e := range entries {
		if strings.HasPrefix(e.Name(), tempPrefix) && len(e.Name()) == len(w.temp) {
			_ = w.to.root.Remove(e.Name())
		}
	}
}

func (w *writer) copy(ctx context.Context, e entry) (made bool, err error) {
	switch {
	case e.mode.IsDir():
		return false, w.mkdir(e.path)
	case e.mode.IsRegular():
		return w.copyFile(ctx, e.path)
	}
	target, err := w.from.root.Readlink(e.path)
	if err != nil {
		w.warn("%q is not copied: %v", e.path, cause(err))
		return false, nil
	}
	return w.symlink(target, e.path)
}

// mkdir makes a folder and those above it. They stay writable until closeFolders.
func (w *writer) mkdir(name string) error {
	if w.to.folder(name) == plain {
		return nil
	}
	if err := w.mkdir(path.Dir(name)); err != nil {
		return err
	}
	mode := fs.FileMode(0o700)
	if info, err := w.from.root.Lstat(name); err == nil {
		mode = info.Mode().Perm()
	}
	err := w.to.root.Mkdir(name, mode|0o700)
	delete(w.to.folders, name)
	if w.to.folder(name) != plain {
		return errors.Join(err, errors.New(name+" is not a folder"))
	}
	if err == nil {
		w.made = append(w.made, entry{name, mode})
	}
	return nil
}

func (w *writer) closeFolders() error {
	for _, e := range slices.Backward(w.made) {
		if err := w.to.root.Chmod(e.path, e.mode); err != nil {
			return err
		}
	}
	return nil
}

func (w *writer) symlink(target, name string) (made bool, err error) {
	if err := w.mkdir(path.Dir(name)); err != nil {
		return false, err
	}
	err = w.to.root.Symlink(target, name)
	if errors.Is(err, fs.ErrExist) {
		return false, nil
	}
	return err == nil, err
}

func (w *writer) copyFile(ctx context.Context, name string) (made bool, err error) {
	src, err := w.from.open(name)
	if err != nil {
		w.warn("%q is not copied: %v", name, cause(err))
		return false, nil
	}
	defer src.Close()
	info, err := src.Stat()
	if err != nil || !info.Mode().IsRegular() {
		w.warn("%q is not copied: it is no longer a regular file", name)
		return false, nil
	}
	if err := w.mkdir(path.Dir(name)); err != nil {
		return false, err
	}
	root := w.to.root
	defer func() { _ = root.Remove(w.temp) }()
	if err := duplicate(ctx, src, root, w.temp); err != nil {
		return false, err
	}
	// With a new time, a copied build product would look newer than the sources beside it.
	if err := errors.Join(root.Chmod(w.temp, info.Mode().Perm()), root.Chtimes(w.temp, time.Time{}, info.ModTime())); err != nil {
		return false, err
	}
	// Unlike a rename, a hard link never replaces. Some file systems have none.
	err = root.Link(w.temp, name)
	if err != nil {
		if _, taken := root.Lstat(name); taken == nil {
			return false, nil
		}
		err = root.Rename(w.temp, name)
	}
	return err == nil, err
}

// stream copies in pieces, so that Ctrl-C need not wait for a large file.
func stream(ctx context.Context, dst, src *os.File) error {
	const piece = 32 << 20
	for ctx.Err() == nil {
		_, err := io.CopyN(dst, src, piece)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
	}
	return ctx.Err()
}

// warnOfVisibleLinks catches the usual surprise: "data/" in .gitignore does not
// cover a link named data, which 'git add -A' would then commit.
func (w *writer) warnOfVisibleLinks(ctx context.Context) {
	if len(w.result.Linked) == 0 {
		return
	}
	cmd := git.At(w.to.dir).Command("check-ignore", "-z", "--stdin", "--no-index")
	cmd.Stdin = strings.NewReader("./" + strings.Join(w.result.Linked, "\x00./"))
	out, err := cmd.Output(ctx)
	if code := run.ExitCode(err); code != 0 && code != 1 {
		return
	}
	ignored := strings.Split(string(out), "\x00")
	slices.Sort(ignored)
	for _, name := range w.result.Linked {
		if _, found := slices.BinarySearch(ignored, "./"+name); !found {
			w.warn("git does not ignore the link %q; add it to .gitignore, without a slash at the end", name)
		}
	}
}
