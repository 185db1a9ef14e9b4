package trash

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/iterative-works/iw/internal/paths"
)

// mirror copies from to the path to, with modes, times, links, extended attributes and, where allowed, owners. It
// follows no link, and skips what is copied already or vanishes meanwhile. It fails at a mounted folder, whose
// files would be left behind in the original.
func mirror(ctx context.Context, from, to string) error { return copier{}.mirror(ctx, from, to) }

// copier has the first copy of each file that has several names, by the original's inode.
type copier map[uint64]string

func (c copier) mirror(ctx context.Context, from, to string) error {
	info, err := os.Lstat(from)
	if err != nil || ctx.Err() != nil {
		return errors.Join(ignoreAbsent(err), ctx.Err())
	}
	if old, err := os.Lstat(to); err == nil && (!old.IsDir() || !info.IsDir()) {
		if isCopy(from, to) && settledBefore(from, to) {
			return nil
		}
		if err := Erase(to); err != nil {
			return err
		}
	}
	switch info.Mode().Type() {
	case fs.ModeDir:
		err = c.mirrorFolder(ctx, from, to)
	case 0:
		err = c.linkOrCopy(from, to, info)
	case fs.ModeNamedPipe:
		err = unix.Mkfifo(to, 0o600)
	case fs.ModeSymlink:
		target, err := os.Readlink(from)
		if err != nil {
			return ignoreAbsent(err)
		}
		return os.Symlink(target, to)
	case fs.ModeSocket: // it means nothing without its server
		return nil
	default:
		return fmt.Errorf("%s is a device", from)
	}
	if errors.Is(err, errVanished) {
		return nil
	}
	if err != nil {
		return err
	}
	copyOwnerAndAttributes(from, to, info)
	return errors.Join(os.Chmod(to, info.Mode()), os.Chtimes(to, info.ModTime(), info.ModTime()))
}

// linkOrCopy keeps the names of one file together as hard links, if the file system has those.
func (c copier) linkOrCopy(from, to string, info fs.FileInfo) error {
	if stat, ok := info.Sys().(*syscall.Stat_t); ok && stat.Nlink > 1 {
		if first, seen := c[stat.Ino]; seen && isCopy(from, first) && os.Link(first, to) == nil {
			return nil
		}
		c[stat.Ino] = to
	}
	return copyFile(from, to)
}

// copyOwnerAndAttributes does as much as the user and the file system allow, as mv does.
func copyOwnerAndAttributes(from, to string, info fs.FileInfo) {
	if stat, ok := info.Sys().(*syscall.Stat_t); ok && os.Lchown(to, int(stat.Uid), int(stat.Gid)) != nil {
		_ = os.Lchown(to, -1, int(stat.Gid))
	}
	names := readSized(func(buffer []byte) (int, error) { return unix.Llistxattr(from, buffer) })
	for _, name := range split(names, 0) {
		value := readSized(func(buffer []byte) (int, error) { return unix.Lgetxattr(from, name, buffer) })
		_ = unix.Lsetxattr(to, name, value, 0)
	}
}

// readSized makes a system call that tells the size of its answer when given no buffer.
func readSized(call func(buffer []byte) (int, error)) []byte {
	size, err := call(nil)
	if err != nil || size == 0 {
		return nil
	}
	buffer := make([]byte, size)
	if size, err = call(buffer); err != nil {
		return nil
	}
	return buffer[:size]
}

var errVanished = errors.New("vanished")

// settledBefore reports whether the original had been unchanged for a minute when it was copied. Only then
// does an equal time prove that the copy is current: a file's time misses a second write within one clock
// tick, and writes to a mapped page until that is flushed.
func settledBefore(original, copied string) bool {
	const seconds = 60
	var a, b unix.Stat_t
	return unix.Lstat(original, &a) == nil && unix.Lstat(copied, &b) == nil && a.Ctim.Sec+seconds < b.Ctim.Sec
}

func (c copier) mirrorFolder(ctx context.Context, from, to string) error {
	if isMountPoint(from) {
		return fmt.Errorf("%s: %w", from, errMounted)
	}
	if err := os.Mkdir(to, 0o700); errors.Is(err, fs.ErrExist) {
		_ = os.Chmod(to, 0o700) // if it stays read-only, the next write says so
	} else if err != nil {
		return err
	}
	wanted, err := os.ReadDir(from)
	if err != nil {
		return ignoreAbsent(err)
	}
	present, err := os.ReadDir(to)
	for _, f := range present {
		if err == nil && !paths.Exists(filepath.Join(from, f.Name())) {
			err = Erase(filepath.Join(to, f.Name()))
		}
	}
	for _, f := range wanted {
		if err == nil {
			err = c.mirror(ctx, filepath.Join(from, f.Name()), filepath.Join(to, f.Name()))
		}
	}
	return err
}

func copyFile(from, to string) error {
	in, err := os.OpenFile(from, os.O_RDONLY|unix.O_NOFOLLOW, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return errVanished
	}
	if err != nil {
		return err
	}
	defer in.Close()
	out, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	return errors.Join(err, out.Close())
}
