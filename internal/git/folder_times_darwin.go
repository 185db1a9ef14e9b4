package git

import "golang.org/x/sys/unix"

// foldersKeepTimes reports whether dir's file system is known to change a folder's
// time with its entries. Network and FUSE ones may not.
func foldersKeepTimes(dir string) bool {
	var fs unix.Statfs_t
	return unix.Statfs(dir, &fs) == nil && unix.ByteSliceToString(fs.Fstypename[:]) == "apfs"
}
