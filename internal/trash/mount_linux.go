package trash

import "golang.org/x/sys/unix"

// isMountPoint also knows a bind mount from the same disk. Before Linux 5.8 it is false.
func isMountPoint(path string) bool {
	var stat unix.Statx_t
	err := unix.Statx(unix.AT_FDCWD, path, unix.AT_SYMLINK_NOFOLLOW, 0, &stat)
	return err == nil && stat.Attributes&unix.STATX_ATTR_MOUNT_ROOT != 0
}
