package testenv

import (
	"bytes"
	"os"
	"strconv"

	"github.com/iterative-works/iw/internal/proc"
)

func children(parent int) []int {
	var pids []int
	for _, pid := range proc.All() {
		stat, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
		if fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:]); len(fields) > 1 && string(fields[1]) == strconv.Itoa(parent) {
			pids = append(pids, pid)
		}
	}
	return pids
}
