//go:build agents && linux

package agents

import (
	"os"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/iterative-works/iw/internal/testenv"
	"github.com/iterative-works/iw/internal/testenv/fakemodel"
)

// TestHandOver takes one issue from a sentence, through a rename, from claude to codex and back.
func TestHandOver(t *testing.T) {
	t.Parallel()
	const title, attempt = "Parse fortnights", "parse-fortnights-claude"
	claude, codex := pinnedRelease("claude"), pinnedRelease("codex")
	for _, backend := range []string{testenv.Tmux, testenv.Herdr} {
		t.Run(backend, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, claude, backend, "PATH="+claude.bin()+":"+codex.bin()+":"+os.Getenv("PATH"))
			w.openAttached("IW-9")
			w.iw(0, "start", "--title", title, "--agent", "claude,codex")
			w.passDialogs(attempt)
			w.passDialogs("parse-fortnights-codex")
			w.iw(0, "wait", "parse-fortnights")
			w.until("the tokens of both", func() bool {
				return len(gjson.Get(w.iw(0, "status", "parse-fortnights", "--json"), "attempts.#(agent.tokens.input>0)#").Array()) == 2
			})
			answers := gjson.Get(w.iw(0, "status", "parse-fortnights", "--json"), "attempts.#.answer").Value()
			w.expect("the answers", answers, []string{fakemodel.Echo(title), fakemodel.Echo(title)})
			t.Log("\n" + w.iw(0, "status", "parse-fortnights"))
			w.iw(0, "rm", "parse-fortnights-codex", "--force")

			w.iw(0, "rename", attempt, first)
			w.converse(first, "and weeks too")
			w.Run(w.repo+"-"+attempt, "git", "commit", "--allow-empty", "-qm", "Count the days")
			w.iw(0, "close", first)
			w.contains(w.iw(0, "status", first), fakemodel.Echo("and weeks too"))

			w.iw(0, "open", first, "--agent", "codex", "--no-focus")
			w.passDialogs(first)
			for _, part := range []string{"another agent, claude", title, "> Count the days", "> " + fakemodel.Echo("and weeks too")} {
				w.contains(w.newest().Newest(), part)
			}
			t.Log("\n" + w.newest().Newest())

			// Beside an agent that still runs, and with the user's own words.
			w.iw(0, "open", first, "--agent", "claude", "--prompt", "Review it")
			w.passDialogs(first)
			for _, part := range []string{"another agent, codex", "Its task was:\n\n" + title + "\n\nThe commits", "\n\nReview it"} {
				w.contains(w.newest().Newest(), part)
			}
			t.Log("\n" + w.iw(0, "log", first))
		})
	}
}
