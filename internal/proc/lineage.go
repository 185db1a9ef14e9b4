package proc

import (
	"os"
	"strings"
)

// IsAncestor reports whether the process started this one, directly or through others.
func (id ID) IsAncestor() bool {
	for pid := os.Getppid(); pid > 0; {
		s, err := stat(pid)
		if err != nil {
			return false
		}
		if (ID{PID: pid, Started: s.started}) == id {
			return true
		}
		pid = s.parent
	}
	return false
}

// Title is the process's program and its first arguments, up to an option.
func (id ID) Title() string {
	const mostWords = 3
	var words []string
	for _, arg := range arguments(id.PID) {
		if len(words) == 0 {
			arg = programName(arg)
		}
		if len(words) == mostWords || strings.HasPrefix(arg, "-") {
			break
		}
		words = append(words, arg)
	}
	return strings.Join(words, " ")
}
