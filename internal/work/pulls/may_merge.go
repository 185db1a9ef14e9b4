package pulls

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/iterative-works/iw/internal/apiclient"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/forge"
	"github.com/iterative-works/iw/internal/trash"
	"github.com/iterative-works/iw/internal/ui"
	"github.com/iterative-works/iw/internal/work/remove"
)

// refusal is a reason not to merge that neither a yes nor --yes overrides, or nil.
func (m *merging) refusal(ctx context.Context) error {
	notReady := func(format string, args ...any) *fault.Error {
		return fault.New(CodeNotReady, "Pull request #%d %s", m.pr.Number, fmt.Sprintf(format, args...))
	}
	create := command("create", m.issue.Key)
	obstacle := firstRefusal(m.pr.Verdict, m.req.Admin)
	stranded := m.mergedParent(m.to)
	switch {
	case m.pr.State == forge.Merged:
		return notReady("was merged at %s, and the branch here is at %s", short(m.pr.Head), short(m.tip)).
			WithHint("Open another for what is new with '%s'. If nothing is, run 'git fetch' and try again", create)
	case m.pr.State == forge.Closed:
		return blockedBy(obstacle, m.pr, m.issue.Key)
	case m.pr.Head != m.tip:
		return notReady("is at %s, and the branch here at %s", short(m.pr.Head), short(m.tip)).WithHint("%s", m.howToMeet(ctx))
	case m.outgrewTarget(m.to):
		return notReady("still goes into %s, and the issue's base is now %s", m.pr.Base, m.to.branch).WithHint("Run 'iw sync %s', and then '%s'", m.issue.Key, create)
	case stranded != nil:
		return stranded
	case obstacle.Kind != "":
		return blockedBy(obstacle, m.pr, m.issue.Key)
	}
	return nil
}

// firstRefusal is the obstacle that stops a merge, or zero. It gives forge.Settling, which passes within
// seconds, only if there is no other.
func firstRefusal(verdict forge.Verdict, admin bool) (first forge.Obstacle) {
	for _, obstacle := range verdict.Obstacles {
		switch {
		case obstacle.Override == forge.ByConsent, obstacle.Override == forge.ByAdmin && admin:
		case obstacle.Kind != forge.Settling:
			return obstacle
		case first.Kind == "":
			first = obstacle
		}
	}
	return first
}

// reasons are those of the obstacles that an override passes over.
func reasons(verdict forge.Verdict, override forge.Override) (found []string) {
	for _, obstacle := range verdict.Obstacles {
		if obstacle.Override == override {
			found = append(found, obstacle.Reason)
		}
	}
	return found
}

// chooseMethod is the method that was asked for, or else the repository's first.
func chooseMethod(asked forge.Method, allowed []forge.Method) (forge.Method, error) {
	switch {
	case len(allowed) == 0: // the forge has the last word
		return cmp.Or(asked, forge.MergeCommit), nil
	case asked == "":
		return allowed[0], nil
	case slices.Contains(allowed, asked):
		return asked, nil
	}
	return "", fault.New(apiclient.CodeRefused, "This repository does not take --%s for a pull request", asked).
		WithHint("Leave it out to use the method '%s'", allowed[0])
}

// doubts are the reasons to ask first.
func (m *merging) doubts(ctx context.Context) ([]string, error) {
	doubts := reasons(m.pr.Verdict, forge.ByConsent)
	comments, err := m.forge.Comments(ctx, m.pr.Number)
	if apiclient.IsRefusal(err) {
		doubts = append(doubts, "your login may not read all its comments")
	} else if err != nil {
		return nil, err
	}
	pushed, err := m.pushedAt(ctx)
	if err != nil {
		return nil, err
	}
	pushed = pushed.Truncate(time.Second) // as the forge's times are
	if late := lateComments(comments, m.pr.Reviews, pushed); len(late) > 0 {
		doubts = append(doubts, describeLate(late, pushed))
	}
	if parent := m.to.Parent; parent != nil && parent.Branch == m.pr.Base {
		doubts = append(doubts, "it goes into the branch of "+parent.Key)
	} else if m.pr.Base != m.to.branch {
		doubts = append(doubts, "it goes into "+m.pr.Base+", not into "+m.to.branch)
	}
	work, err := trash.Of(m.project.Repo).Inspect(ctx, m.issue.Worktree)
	if uncommitted := work.AtRisk(); len(uncommitted) > 0 {
		doubts = append(doubts, "it lacks uncommitted work ("+remove.SummariseWork(uncommitted)+")")
	}
	return doubts, err
}

// pushedAt is when iw pushed the head. For another's push it is when the commit was made, which is no later.
func (m *merging) pushedAt(ctx context.Context) (time.Time, error) {
	if last := m.lastPush(); last.Commit == m.tip && !last.PushedAt.IsZero() {
		return last.PushedAt, nil
	}
	commits, err := m.project.Repo.History().Summaries(ctx, []string{m.tip})
	return commits[m.tip].Time, err
}

// mayObject reports whether a comment is a member's, who has not approved with it or after it.
func mayObject(comment forge.Comment, reviews []forge.Review) bool {
	approves := func(review forge.Review) bool {
		return review.Author == comment.Author && review.Decision == forge.Approved && !review.At.Before(comment.At)
	}
	return comment.Role == forge.Member && !slices.ContainsFunc(reviews, approves)
}

// asksToHold recognises the usual ways to say that a pull request must wait. No push answers that.
func asksToHold(comment forge.Comment) bool {
	const phrases = `(?i)\b(((do|must|should|let.?s)[ -]?n[o'’]?t|never|not ready)( yet| to| be)*[ -]+(merged?|land)|hold off|on hold|DNM)\b`
	return regexp.MustCompile(phrases).MatchString(comment.Body)
}

// lateComments are the possible objections that the last push cannot have answered.
func lateComments(comments []forge.Comment, reviews []forge.Review, pushed time.Time) []forge.Comment {
	return slices.DeleteFunc(comments, func(comment forge.Comment) bool {
		answered := comment.At.Before(pushed) && !asksToHold(comment)
		return answered || !mayObject(comment, reviews)
	})
}

// describeLate quotes the start of the latest comment.
func describeLate(late []forge.Comment, pushed time.Time) string {
	const longest = 100
	last := slices.MaxFunc(late, func(a, b forge.Comment) int { return a.At.Compare(b.At) })
	deed := "has commented since the last push"
	if last.At.Before(pushed) {
		deed = "has asked to hold it back"
	}
	text := fmt.Sprintf("%s %s: %q", last.Author, deed, ansi.Truncate(apiclient.Line(apiclient.AsRendered(last.Body)), longest, "…"))
	if len(late) > 1 {
		text += " (and " + ui.Count(len(late)-1, "earlier comment") + ")"
	}
	return text
}
