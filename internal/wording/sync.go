package wording

import (
	"fmt"
	"strings"

	"github.com/iterative-works/iw/internal/event"
	"github.com/iterative-works/iw/internal/work/sync"
)

func (c Console) tellSync(e event.Event) {
	switch e := e.(type) {
	case sync.Fetching:
		c.Note("Fetching %s...", e.Remote)
	case sync.Recovering:
		c.Note("Finishing the move of '%s', which an earlier command began", e.Branch)
	}
}

// PlannedFetches prints the fetches that a dry run of iw sync has skipped.
func (c Console) PlannedFetches(planned []string) {
	for _, line := range planned {
		c.Say("First iw would %s. This goes by what was last fetched", line)
	}
}

// NothingToSync says that the project has no issues.
func (c Console) NothingToSync(project string) {
	c.Note("No worktrees in %s. 'iw start KEY' makes one", project)
}

// SyncResult prints what a sync or an undo has done to one issue. It is not for one that failed.
func (c Console) SyncResult(r sync.Result) {
	switch {
	case r.Skipped != "":
		c.Say("Skipping %s (%s)", r.Key, r.Skipped)
	case len(r.Plan) == 0:
		c.Say("%s: %s", r.Key, syncOutcome(r))
	}
	if len(r.Dropped) > 0 {
		c.Say("  Left out, with nothing to add to %s:\n    %s", r.Sync.Base, strings.Join(r.Dropped, "\n    "))
	}
}

func syncOutcome(r sync.Result) string {
	if r.Outcome == sync.Undone {
		return fmt.Sprintf("back at %.12s", *r.Sync.To)
	}
	verbs := map[sync.Outcome]string{sync.UpToDate: "up to date with", sync.Moved: "moved to", sync.Rebased: "rebased onto", sync.Merged: "merged"}
	outcome := verbs[r.Outcome] + " " + r.Sync.Base
	if r.LandedParent != "" {
		outcome += "; " + r.LandedParent + " has landed, so that is its base now"
	}
	if r.Kept != "" {
		outcome += "; " + r.Kept
	}
	return outcome
}
