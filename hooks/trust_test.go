package hooks

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/iterative-works/iw/internal/run"
)

func TestTrustIsInheritedOnceAndOnlyForTheSameBytes(t *testing.T) {
	for tool, c := range map[string]struct {
		gate     gatekeeper
		file     string
		withdraw []string
	}{
		"direnv": {direnvGate(), ".envrc", []string{"deny", "."}},
		"mise":   {miseGate(), "mise.toml", []string{"trust", "--untrust"}},
	} {
		t.Run(tool, func(t *testing.T) {
			home := scratchHomeFor(t, tool)
			folder := func(name, text string) string {
				dir := filepath.Join(home, name)
				must(t, os.Mkdir(dir, 0o700))
				openFile(t, dir, c.file, text).Close()
				return dir
			}
			main := folder("main", "# known\n")
			launch := func(stateDir StateDir, dir, warning string) {
				t.Helper()
				must(t, stateDir.ExpectTrust(dir))
				warnings, err := stateDir.InheritTrust(t.Context(), main, dir)
				must(t, err)
				isTrusted := c.gate.verdict(t.Context(), dir) == trusted
				if isTrusted != (warning == "") || isTrusted != (len(warnings) == 0) || !strings.Contains(strings.Join(warnings, ""), warning) {
					t.Errorf("%s: trusted is %v, with %q", dir, isTrusted, warnings)
				}
			}
			launch(newStateDir(t), folder("early", "# known\n"), "neither is one in the main checkout")
			must(t, c.gate.trust(t.Context(), main))
			launch(newStateDir(t), folder("changed", "# other\n"), "differs")

			stateDir := newStateDir(t)
			same := folder("same", "# known\n")
			launch(stateDir, same, "")
			must(t, run.Cmd{Name: tool, Args: c.withdraw, Dir: same}.Run(t.Context()))
			launch(stateDir, same, "Read it, then run")

			if tool == "mise" {
				added := folder("added", "# known\n")
				openFile(t, added, "mise.local.toml", "# the branch's own\n")
				launch(newStateDir(t), added, "differs")
				ignored := folder("ignored", "# known\n")
				must(t, mise(ignored, "trust", "--ignore").Run(t.Context()))
				launch(newStateDir(t), ignored, "you have refused it")
			}
		})
	}
}

// scratchHomeFor skips the test unless the tool is installed.
func scratchHomeFor(t *testing.T, tool string) string {
	if _, found := run.LookPath(tool); !found {
		t.Skipf("%s is not installed", tool)
	}
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("MISE_OFFLINE", "1")
	for _, name := range []string{"XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME", "CI", "GITHUB_ACTIONS"} {
		t.Setenv(name, "") // restores it afterwards
		must(t, os.Unsetenv(name))
	}
	return home
}

func TestADenialThatDirenvRemembersHoldsInANewWorktree(t *testing.T) {
	installDirenv(t)
	main := t.TempDir()
	dir := t.TempDir()
	for folder, said := range map[string]string{main: "0", dir: "2"} {
		openFile(t, folder, ".envrc", "use nix")
		openFile(t, folder, "allowed", said)
	}
	if err := direnvGate().inherit(t.Context(), main, dir, true); err == nil || EnvrcAllowed(t.Context(), dir) {
		t.Errorf("it was allowed: %v", err)
	}
}
