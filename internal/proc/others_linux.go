package proc

import "os"

func workingDir(pid int) string {
	dir, _ := os.Readlink(procFile(pid, "cwd"))
	return dir
}
