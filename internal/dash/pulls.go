package dash

import (
	"context"
	"fmt"
	"time"

	"github.com/iterative-works/iw/internal/apiclient/cache"
	"github.com/iterative-works/iw/internal/forge"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/ui"
	"github.com/iterative-works/iw/internal/work/list"
)

// forgeInterval is how often a dashboard may ask the forge.
const forgeInterval = time.Minute

// followForge is the only part of the dashboard that uses the network.
func (f *feed) followForge(ctx context.Context) {
	for ctx.Err() == nil {
		f.overview.AskForgesEvery(ctx, forgeInterval)
		nudge(f.refresh)
		_ = run.Pause(ctx, forgeInterval)
	}
}

// pullCell is the pull request in a few words. If the forge has not been asked for two intervals, it adds
// how long ago that was.
func pullCell(r list.Row, now time.Time) ui.Line {
	if r.PR == nil {
		return nil
	}
	var stale ui.Line
	if age := now.Sub(r.PR.AsOf); age >= 2*forgeInterval {
		stale = ui.Text(ui.Dim, ui.Age(age))
	}
	// Once the checks have passed, the review is all that is left to say.
	shown := *r.PR
	if shown.Checks == forge.Passed && shown.Review != forge.NoReview {
		shown.Checks = forge.NoChecks
	}
	return ui.Join(" ", ui.Text("", fmt.Sprintf("#%d", shown.Number)), pullWords(&shown), stale)
}

// pullWords are the state, the checks and the review. The word "open" shows only if there is nothing else to say.
func pullWords(pr *cache.Summary) ui.Line {
	if pr == nil {
		return nil
	}
	var checks, review ui.Line
	if pr.State.Live() && pr.Checks != forge.NoChecks {
		checks = ui.Text(checksStyle(pr.Checks), string(pr.Checks))
	}
	if pr.State.Live() {
		words := map[forge.Decision]string{forge.ChangesRequested: "changes", forge.Approved: "approved", forge.ReviewRequired: "unreviewed"}
		review = ui.Text(reviewStyle(pr.Review), words[pr.Review])
	}
	if obstacle := obstacleWord(pr); obstacle != nil {
		checks = obstacle
	}
	verdicts := ui.Join(" ", checks, review)
	if pr.State == forge.Open && len(verdicts) > 0 {
		return verdicts
	}
	return ui.Join(" ", pullState(pr.State), verdicts)
}

// pullField is pullCell with room to spell it out.
func pullField(r list.Row, now time.Time) ui.Line {
	pr := r.PR
	if pr == nil {
		return nil
	}
	words := pullState(pr.State)
	if pr.State.Live() {
		checks := ui.Text(checksStyle(pr.Checks), "checks: "+string(pr.Checks))
		review := ui.Text(reviewStyle(pr.Review), "review: "+pr.Review.Words())
		words = ui.Join(", ", words, obstacleWord(pr), checks, review)
	}
	age := ui.Text(ui.Dim, "("+ui.Age(now.Sub(pr.AsOf))+" ago)")
	return ui.Join(" ", ui.Text("", fmt.Sprintf("#%d", pr.Number)), words, age, ui.Text(ui.Cyan, pr.URL))
}

// obstacleWord is nil unless the obstacle is one that neither the checks nor the review show.
func obstacleWord(pr *cache.Summary) ui.Line {
	words := map[forge.Kind]string{
		forge.Conflict: "conflict", forge.Behind: "behind", forge.OtherRule: "blocked",
		forge.ChecksStalled: "stalled", forge.InQueue: "queued", forge.LeftQueue: "dequeued",
	}
	switch word := words[pr.Obstacle]; {
	case word == "":
		return nil
	case pr.NeedsUser():
		return ui.Text(checksStyle(forge.Failed), word)
	default:
		return ui.Text(checksStyle(forge.Pending), word)
	}
}

func pullState(state forge.State) ui.Line {
	styles := map[forge.State]ui.Style{forge.Merged: ui.Magenta, forge.Closed: ui.Dim, forge.Draft: ui.Dim}
	return ui.Text(styles[state], string(state))
}

func checksStyle(checks forge.Outcome) ui.Style {
	return map[forge.Outcome]ui.Style{forge.Failed: ui.Bold + ";" + ui.Red, forge.Pending: ui.Yellow, forge.Passed: ui.Green}[checks]
}

func reviewStyle(review forge.Decision) ui.Style {
	return map[forge.Decision]ui.Style{forge.ChangesRequested: ui.Bold + ";" + ui.Red, forge.Approved: ui.Green}[review]
}

func titleCell(r list.Row) ui.Line { return ui.Text("", valueOf(r.Title)) }
