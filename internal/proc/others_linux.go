package proc

import "os"

const hangUpDetaches = true

func workingDir(pid int) string {
	dir, _ := os.Readlink(procFile(pid, "cwd"))
	return dir
}
