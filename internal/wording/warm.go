package wording

import (
	"github.com/iterative-works/iw/internal/config"
	"github.com/iterative-works/iw/internal/event"
	"github.com/iterative-works/iw/internal/ui"
	"github.com/iterative-works/iw/internal/work/warm"
)

func (c Console) tellWarm(e event.Event) {
	switch e := e.(type) {
	case warm.MakingSpare:
		c.Note("Making spare %d of %d...", e.Number, e.Of)
	case warm.SpareRefused:
		c.Note("The spare is not used: %s", ui.FirstLine(e.Cause))
	case warm.SlowCheckout:
		advice := "With worktree.spares = 1, iw keeps one ready; see 'iw warm --help'"
		if e.NeedsConsent {
			advice = "This project sets worktree.spares to save that time; 'iw warm' asks for your consent"
		}
		c.Note("The checkout took %.0f s. %s", e.Took.Seconds(), advice)
	}
}

// Warm prints the result of iw warm.
func (c Console) Warm(opts warm.Options, report warm.Report, dryRun bool) {
	switch {
	case len(report.Plan) > 0:
	case dryRun:
		c.Say("There is nothing to do")
	case opts.Clear:
		c.Say("Deleted %s", ui.Count(report.Deleted, "spare"))
	case report.Ready == 0:
		c.Say("No spares are kept. To keep one, set worktree.spares = 1 in %s or your own config", config.ProjectFile)
	default:
		c.Say("%s ready", ui.Count(report.Ready, "spare"))
	}
}
