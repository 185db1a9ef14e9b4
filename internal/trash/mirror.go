package trash

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"

	"github.com/iterative-works/iw/internal/paths"
)

// mirror copies from onto to, with modes, times and links, and follows no
// link. It passes over what is copied already, and what vanishes meanwhile. It fails
// at a mounted folder, which would stay behind in an original that is given up.
func mirror(ctx context.Context, from, to string) error {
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
		err = mirrorFolder(ctx, from, to)
	case 0:
		err = copyFile(from, to)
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
	return errors.Join(os.Chmod(to, info.Mode()), os.Chtimes(to, info.ModTime(), info.ModTime()))
}

var errVanished = errors.New("vanished")

// settledBefore reports whether the original had long been unchanged when it was
// copied. A file's time misses a second write within the clock's tick, and further
// writes to a mapped page until that is flushed.
func settledBefore(original, copied string) bool {
	const seconds = 60
	var a, b unix.Stat_t
	return unix.Lstat(original, &a) == nil && unix.Lstat(copied, &b) == nil && a.Ctim.Sec+seconds < b.Ctim.Sec
}

func mirrorFolder(ctx context.Context, from, to string) error {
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
			err = mirror(ctx, filepath.Join(from, f.Name()), filepath.Join(to, f.Name()))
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
