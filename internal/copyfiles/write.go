package copyfiles

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/iterative-works/iw/internal/git"
)

// A file is written at the top of the worktree under a name with this prefix,
// and gets its own only when it is whole.
const tempPrefix = ".iw-partial-copy-"

// writer carries out a plan.
type writer struct {
	*plan
	temp string
	// latest is as in Options.
	latest time.Time
	// made has the folders that this run created, with the modes they are to have.
	made []entry
}

func (p *plan) write(ctx context.Context, o Options) (err error) {
	if p.to == nil {
		return fs.ErrNotExist
	}
	w := &writer{plan: p, temp: tempPrefix + rand.Text(), latest: o.Latest}
	w.sweep()
	defer func() { err = errors.Join(err, w.closeFolders()) }()
	if err := w.link(ctx); err != nil {
		return err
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
			if o.Progress != nil {
				o.Progress(len(p.result.Copied))
			}
		}
	}
	return nil
}

// link makes only links that git ignores. One that got committed would replace the
// main checkout's real folder at the next merge or pull.
func (w *writer) link(ctx context.Context) error {
	if len(w.links) == 0 {
		return nil
	}
	visible, err := git.At(w.to.dir).Exclude(ctx, w.links)
	if err != nil {
		return err
	}
	for _, name := range w.links {
		if slices.Contains(visible, name) {
			w.warn("%q is not linked: a line with ! in .gitignore would have git commit the link", name)
			continue
		}
		made, err := w.symlink(w.target(name), name)
		if err != nil {
			return err
		}
		if made {
			w.result.Linked = append(w.result.Linked, name)
		}
	}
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
	return w.symlink(w.ownTarget(e.path, target), e.path)
}

// ownTarget turns a link's absolute target in the main checkout into a relative one in
// the worktree, if the worktree has that file too.
func (w *writer) ownTarget(link, target string) string {
	name, inMain := strings.CutPrefix(path.Clean(target), w.from.dir+"/")
	_, copied := slices.BinarySearchFunc(w.copies, name, func(e entry, name string) int { return strings.Compare(e.path, name) })
	if !inMain || (!copied && !w.to.tracked[name] && !w.to.holding[name]) {
		return target
	}
	relative, _ := filepath.Rel(path.Dir(link), name) // both are relative to the worktree
	return relative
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
	modified := info.ModTime()
	if !w.latest.IsZero() && modified.After(w.latest) {
		modified = w.latest
	}
	if err := errors.Join(root.Chmod(w.temp, info.Mode().Perm()), root.Chtimes(w.temp, time.Time{}, modified)); err != nil {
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
