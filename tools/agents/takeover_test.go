//go:build agents && linux

package agents

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/testenv/fakemodel"
)

// TestTakeOver has the user step in on a branch that iw run would otherwise merge as it stands.
func TestTakeOver(t *testing.T) {
	t.Parallel()
	eachWorld(t, pinned, func(w *world) {
		w.Write(".config/iw/config.conf", `hooks.check = "true"`)
		w.follow("iw run yields to the user", []step{basics[0], {"Esc, a draft, and then a message", (*world).takeOver}})
	})
}

func (w *world) takeOver() {
	pane := w.pane(first)
	w.Run(w.repo+"-"+first, "sh", "-c", "echo half >work; git add work; git commit -qm Half")
	w.iw(0, "send", first, fakemodel.Stall)
	w.sees(pane, "The start")

	log, err := os.Create(filepath.Join(w.Root, "run.log"))
	if err != nil {
		w.t.Fatal(err)
	}
	defer log.Close()
	process, err := run.Cmd{Name: "iw", Args: []string{"run", first, "--merge"}, Dir: w.repo, Env: w.Env, Stdout: log, Stderr: log}.Start(w.life)
	if err != nil {
		w.t.Fatal(err)
	}
	says := func(words string) {
		w.until("the run to say "+words, func() bool {
			said, _ := os.ReadFile(log.Name())
			if words != "merged" && strings.Contains(string(said), "merged") {
				w.fail("it has merged too soon:\n%s", said)
			}
			return strings.Contains(string(said), words)
		})
	}

	w.interrupt(pane)
	says("You have stopped")
	w.model.Release()

	w.iw(0, "send", first, "--force", "go on "+fakemodel.Hold)
	w.until("the model to be asked", w.model.Holding)
	w.paste(pane, "one more thing")
	w.model.Release()
	says("You have unsent text")

	w.press(pane, "ctrl+u")
	says("merged")
	w.expect("the run's error", process.Wait(), nil)
}
