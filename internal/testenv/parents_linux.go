package testenv

import (
	"bytes"
	"os"
	"strconv"

	"github.com/iterative-works/iw/internal/proc"
)

// parents maps each process to its parent.
func parents() map[int]int {
	parent := map[int]int{}
	for _, pid := range proc.All() {
		stat, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
		if fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:]); len(fields) > 1 {
			parent[pid], _ = strconv.Atoi(string(fields[1]))
		}
	}
	return parent
}
