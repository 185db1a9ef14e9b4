package proc

import (
	"strings"
	"testing"
)

func TestInteractiveShell(t *testing.T) {
	t.Setenv("SHELL", "/opt/odd-shell")
	for line, want := range map[string]bool{
		"-bash": true, "/bin/zsh|-l": true, "fish|-C|true": true, "bash|--rcfile|x|-i": true, "zsh-5.9": true,
		"zsh (wrapped)|--login": true, "/opt/odd-shell": true,
		"busybox|ash": true, "/usr/bin/python3|-u|/usr/bin/xonsh|-l": true, "python3.12|-m|xonsh": true, "bash|+m": true, "ksh93": true,
		"busybox|vi": false, "python3|xonsh|script.xsh": false, "python3|-i": false, "pwsh|-File|x.ps1": false,
		"bash|script.sh": false, "sh|-c|read x": false, "vim": false, "ssh|host": false, "python3": false,
	} {
		if got := interactiveShell(strings.Split(line, "|")); got != want {
			t.Errorf("%s: got %v", line, got)
		}
	}
}
