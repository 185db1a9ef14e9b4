package proc

import (
	"os"
	"slices"
	"strings"
)

// Ancestors are this process's parent, its parent, and so on.
func Ancestors() []int {
	var line []int
	for pid := os.Getppid(); pid > 0; {
		line = append(line, pid)
		s, _ := stat(pid)
		pid = s.parent
	}
	return line
}

// IsAncestor reports whether the process started this one, directly or through others.
func (id ID) IsAncestor() bool { return slices.Contains(Ancestors(), id.PID) && id.Alive() }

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
