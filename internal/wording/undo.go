package wording

import (
	"strings"

	"github.com/iterative-works/iw/internal/event"
	"github.com/iterative-works/iw/internal/work/undo"
)

func (c Console) tellUndo(e event.Event) {
	switch e := e.(type) {
	case undo.Restored:
		c.tellRestored(e)
	case undo.Rekeyed:
		c.Say("Another worktree has the key %s, so this one is %s", e.From, e.To)
	}
}

func (c Console) tellRestored(e undo.Restored) {
	c.Say("Restored %s to %s", e.Entry.Key, e.Dir)
	if e.Branch != e.Entry.Branch {
		c.Say("Branch '%s' is in use, so this worktree is on '%s'", e.Entry.Branch, e.Branch)
	}
	if e.Entry.Missing {
		c.Say("Its folder had been deleted, so it has only what was committed or staged")
	}
	if e.PromptWaits {
		c.Say("The prompt that was waiting there is back, and runs after setup")
	}
	if len(e.Entry.Discarded) > 0 {
		c.Say("Missing, because they were discarded as rebuildable: %s", strings.Join(e.Entry.Discarded, ", "))
	}
}
