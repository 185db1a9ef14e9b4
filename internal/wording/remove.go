package wording

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/iterative-works/iw/internal/event"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/teardown"
	"github.com/iterative-works/iw/internal/ui"
	"github.com/iterative-works/iw/internal/work/leave"
	"github.com/iterative-works/iw/internal/work/remove"
	"github.com/iterative-works/iw/internal/work/runner"
)

func (c Console) tellRemove(e event.Event) {
	switch e := e.(type) {
	case remove.Resuming:
		c.Say("Finishing the interrupted removal of %s...", e.Key)
	case remove.Moving:
		c.Narrate("Removing worktree '%s'...", filepath.Base(e.Dir))
	case remove.Moved:
		c.Narrate("Worktree removed")
	case remove.ClosingWorkspace:
		c.Narrate("Killing %s %s '%s'...", e.Backend.Name, e.Backend.Noun, e.Name)
	case remove.WorkspaceGone:
		c.Narrate("%s killed", ui.Capitalised(e.Backend.Noun))
	case remove.LateFiles:
		c.Say("Also in the trash is what its programs wrote as they ended: %s", ui.FirstFew(quoted(e.Paths)))
	case remove.BranchSettled:
		c.tellBranch(e)
	case event.Removed:
		c.tellRemoved(e)
	case remove.FolderLost:
		c.Say("This shell's folder went with it. Leave it with: cd %s", run.Quote(e.MainCheckout))
	case remove.AlreadyClosed:
		c.Say("%s has no open %s", e.Key, e.Backend.Noun)
	case remove.Closed:
		c.Say("Closed %s '%s'. Its worktree stays; 'iw open %s' brings it back", e.Backend.Noun, e.Name, e.Key)
	case remove.Deleted:
		c.Say("Deleted %s (%s)", e.Key, e.ID)
	case runner.Withdrawn:
		c.Say("Took %s out of the queue of iw run. It has no worktree to remove", e.Key)
	case leave.Departed:
		c.Say("Finishing %s from outside...", e.Key)
	case teardown.StoppingMill:
		c.Say("Shutting down Mill daemon...")
	case teardown.StoppingBloop:
		c.Say("Stopping Bloop server...")
	case teardown.BloopSpared:
		c.Say("Leaving the Bloop server running, since %s uses it too", e.UsedBy)
	case teardown.StoppingStack:
		c.Say("Stopping docker compose stack '%s'...", e.Name)
	case teardown.TakingDownStack:
		c.Say("Taking down docker compose stack '%s'...", e.Name)
	}
}

func quoted(names []string) (safe []string) {
	for _, name := range names {
		safe = append(safe, ui.QuoteIfMultiline(name))
	}
	return safe
}

func (c Console) tellBranch(e remove.BranchSettled) {
	if e.Deleted {
		c.Narrate("Branch '%s' deleted (was %.12s)", e.Branch, e.Tip)
	} else {
		c.Narrate("Branch '%s' was not deleted (delete manually if needed)", e.Branch)
	}
}

func (c Console) tellRemoved(e event.Removed) {
	what := e.Key
	if e.BranchDeleted {
		what += " and its branch"
	} else if e.Branch != "" {
		what += " (but not its branch)"
	}
	if e.Purged {
		c.Brief("Deleted %s for good", what)
		return
	}
	if c.Prefix != "" { // a member, whose issue says how to get it back
		c.Brief("Moved %s to the trash", what)
		return
	}
	c.Brief("Moved %s to the trash. Undo with: iw undo %s", what, run.Quote(e.Key))
	c.Narrate("Undo with: iw undo %s", run.Quote(e.Key))
}

func removeQuestion(q op.Question) prompt {
	switch q := q.(type) {
	case remove.TrashDespiteWork:
		warning := "Warning: Worktree has uncommitted changes"
		if q.Purge {
			warning = "Warning: --purge deletes this for good, with no undo"
		} else if q.OnlyAgents() {
			warning = "Warning: An agent is at work in " + q.Key
		}
		return prompt{intro: warning + "\n" + remove.ListWork(q.Work), question: "Continue with removal?", declined: "Removal cancelled"}
	case remove.CloseDespiteAgents:
		return prompt{question: fmt.Sprintf("In %s, %s. Close its %s anyway?", q.Key, q.Busy, q.Backend.Noun), declined: q.Key + " stays open"}
	case remove.DeleteDespiteWork:
		var held []string
		for _, t := range q.Entries {
			held = append(held, fmt.Sprintf("%s (%s) holds:\n%s", t.Key, t.ID, remove.ListWork(t.Work)))
		}
		return prompt{intro: strings.Join(held, "\n"), question: "Delete this for good?", declined: "Nothing was deleted"}
	}
	return prompt{}
}

// WouldDelete prints the result of a dry run of iw trash empty.
func (c Console) WouldDelete(entries []remove.Trashed) {
	for _, t := range entries {
		c.Say("Would delete %s (%s)", t.Key, t.ID)
		if len(t.Work) > 0 {
			c.Say("%s", remove.ListWork(t.Work))
		}
	}
}
