package wording

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/iterative-works/iw/internal/event"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/ui"
	"github.com/iterative-works/iw/internal/work/source"
	"github.com/iterative-works/iw/internal/work/start"
)

func (c Console) tellStart(e event.Event) {
	switch e := e.(type) {
	case source.Fetching:
		if strings.HasPrefix(e.From.Ref, git.Heads) {
			c.Say("Fetching %s...", git.ShortName(e.From.Tracking()))
		} else {
			c.Say("Fetching %s from %s...", e.From.Ref, e.From.Remote)
		}
	case start.SimilarBranchUnused:
		c.Note("To work on that one instead: %s && %s", run.Quote("iw", "rm", e.Key, "--delete-branch"), run.Quote("iw", "start", e.Key, "--branch", e.Branch))
	case start.DistrustInherited:
		c.Note("%s has the code of %s, a pull request in which you have not agreed to run anything, so it counts as one too", e.Key, e.PullRequest)
	case start.RegistrationCleared:
		c.Say("Clearing the registration of %s, whose folder is gone", e.Dir)
		c.Note("Its index is in the trash. If the folder was only moved, run: iw undo %s --to FOLDER", run.Quote(e.Key))
	case start.CreatingWorktree:
		c.tellCreatingWorktree(e)
	case start.WorktreeCreated:
		c.Narrate("Worktree created at %s", e.Dir)
	case start.ReservedFilesStay:
		c.Note("Untracked files that iw reads, or gives to each worktree, stay here: %s", ui.FirstFew(e.Paths))
	case start.Carried:
		c.Say("Carried %s from %s", ui.Count(e.Files, "file"), e.From)
	case start.FinishingKilled:
		c.Say("Finishing the interrupted start of %s...", e.Key)
	case start.AttemptKept:
		c.Note("%s was started before the interruption, so its agent does not get the prompt again", e.Key)
	case start.TakingBack:
		c.Say("Cleaning up worktree...")
	}
}

func (c Console) tellCreatingWorktree(e start.CreatingWorktree) {
	w := e.Worktree
	base := cmp.Or(git.ShortName(w.Base), fmt.Sprintf("commit %.12s", w.BaseCommit))
	c.Narrate("Creating worktree %s...", filepath.Base(w.Dir))
	switch {
	case !w.NewBranch:
		c.Brief("Creating %s on the existing branch '%s'...", w.Dir, w.Branch)
		c.Narrate("Using existing branch '%s'", w.Branch)
	case w.Track != (git.Upstream{}):
		c.Brief("Creating %s on the branch '%s' from %s...", w.Dir, w.Branch, w.Track.Remote)
		c.Narrate("Checking out branch '%s' from %s, and tracking it", w.Branch, w.Track.Remote)
	default:
		c.Brief("Creating %s on the new branch '%s', from %s...", w.Dir, w.Branch, base)
		c.Narrate("Creating new branch '%s'", w.Branch)
	}
	switch {
	case e.Stack != nil:
		c.Say("Its base is %s, so %s is stacked on the issue %s", e.Stack.Branch, e.Key, e.Stack.Parent)
		if e.Stack.UsualBase != "" {
			c.Say("For an issue that stands alone, start from the main checkout, or add --base %s", run.Quote(e.Stack.UsualBase))
		}
	case w.BaseCommit != "":
		c.Narrate("Its base is %s", base)
	}
}

func startQuestion(q op.Question) prompt {
	switch q := q.(type) {
	case source.WhichRemote:
		return prompt{question: fmt.Sprintf("Branch '%s' is on several remotes. Which one (%s)?", q.Branch, strings.Join(q.Remotes, ", "))}
	case start.WhichBranch:
		if len(q.Existing) == 1 {
			return prompt{question: fmt.Sprintf("%s has a branch already: %s. Work on it? [Y/n]", q.Key, q.Existing[0])}
		}
		lines := []string{q.Key + " has branches already:"}
		for n, branch := range q.Existing {
			lines = append(lines, fmt.Sprintf("  %d  %s", n+1, branch))
		}
		return prompt{intro: strings.Join(lines, "\n"), question: fmt.Sprintf("Work on which one, or n for the new branch '%s'? [1]", q.New)}
	}
	return prompt{}
}
