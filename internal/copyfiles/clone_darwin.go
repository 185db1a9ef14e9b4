package copyfiles

import (
	"context"
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// duplicate makes root/name with src's content, as a clone where it can.
func duplicate(ctx context.Context, src *os.File, root *os.Root, name string) error {
	dir, err := root.Open(".")
	if err != nil {
		return err
	}
	defer dir.Close()
	if unix.Fclonefileat(int(src.Fd()), int(dir.Fd()), name, unix.CLONE_NOOWNERCOPY) == nil {
		return nil
	}
	dst, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	return errors.Join(stream(ctx, dst, src), dst.Close())
}
