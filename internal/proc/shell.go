package proc

import (
	"os"
	"slices"
	"strings"
)

var shells = []string{
	"sh", "bash", "rbash", "zsh", "fish", "dash", "ash", "ksh", "mksh", "oksh", "loksh", "yash", "osh", "ysh",
	"csh", "bsd-csh", "tcsh", "nu", "elvish", "xonsh", "pwsh",
}

// optionsWithValue take the next argument, which is then no script.
var optionsWithValue = []string{
	"--rcfile", "--init-file", "-o", "+o", "-O", "+O", "-C", "--init-command", "--features",
	"--config", "--env-config", "-rc", "--rc", "--shell-type", "-WorkingDirectory",
}

// interactiveShell tells a shell at its prompt from one that runs a script.
func interactiveShell(args []string) bool {
	args = withoutHost(args)
	if len(args) == 0 || (!slices.Contains(shells, unversioned(args[0])) && args[0] != os.Getenv("SHELL")) {
		return false
	}
	for i := 1; i < len(args); i++ {
		switch {
		case slices.Contains(optionsWithValue, args[i]):
			i++
		case !strings.HasPrefix(args[i], "-") && !strings.HasPrefix(args[i], "+"):
			return false
		}
	}
	return true
}

// withoutHost drops a program that only runs the shell: busybox, or xonsh's Python.
func withoutHost(args []string) []string {
	if len(args) < 2 {
		return args
	}
	host := strings.ToLower(unversioned(args[0]))
	if host == "busybox" {
		return args[1:]
	}
	n := 1 + slices.IndexFunc(args[1:], func(arg string) bool { return !strings.HasPrefix(arg, "-") })
	if host == "python" && programName(args[n]) == "xonsh" {
		return args[n:]
	}
	return args
}

// unversioned is zsh for /bin/zsh-5.9 and for zsh-static.
func unversioned(arg0 string) string {
	return strings.TrimRight(strings.TrimSuffix(programName(arg0), "-static"), "-.0123456789")
}
