package trash

import "golang.org/x/sys/unix"

// isMountPoint needs a path without links.
func isMountPoint(path string) bool {
	var stat unix.Statfs_t
	return unix.Statfs(path, &stat) == nil && unix.ByteSliceToString(stat.Mntonname[:]) == path
}
