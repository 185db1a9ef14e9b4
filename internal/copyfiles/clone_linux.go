package copyfiles

import (
	"context"
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// duplicate makes root/name with src's content, as a reflink where it can.
func duplicate(ctx context.Context, src *os.File, root *os.Root, name string) error {
	dst, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	if unix.IoctlFileClone(int(dst.Fd()), int(src.Fd())) != nil {
		err = stream(ctx, dst, src)
	}
	return errors.Join(err, dst.Close())
}
