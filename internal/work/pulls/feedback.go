package pulls

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/iterative-works/iw/internal/apiclient"
	"github.com/iterative-works/iw/internal/apiclient/cache"
	"github.com/iterative-works/iw/internal/config"
	"github.com/iterative-works/iw/internal/forge"
	"github.com/iterative-works/iw/internal/hosting"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/ui"
	"github.com/iterative-works/iw/internal/work/talk"
)

// mostLogs limits how many logs of failed checks are fetched, since a build matrix fails many times for one cause.
const mostLogs = 10

// ItemKind is what an item of feedback is about.
type ItemKind string

// The kinds.
const (
	FailedCheck      ItemKind = "check"
	Conflict         ItemKind = "conflict"
	RequestedChanges ItemKind = "review"
	// ThreadComment is in a thread that is still open. Remark is any other comment, which nobody can resolve.
	ThreadComment ItemKind = "thread"
	Remark        ItemKind = "remark"
	// BotSummary is a review bot's remark. As a rule it only sums the change up.
	BotSummary ItemKind = "summary"
)

// Item is one thing that stands in a pull request's way.
type Item struct {
	// ID stays the same for as long as the item is there. A check that fails anew has another.
	ID   string
	Kind ItemKind
	// FromMember is set if a person of the project wrote it, and has not approved since.
	FromMember bool
	// Text is a part of a message, in which all that others wrote is quoted.
	Text string
}

// FeedbackRequest says what to gather.
type FeedbackRequest struct {
	// Skip has the ids of items to leave out. With Unsent, those that SendFeedback has sent are left out too.
	Skip   []string
	Unsent bool
}

// FeedbackReport is the result of iw pr feedback.
type FeedbackReport struct {
	Report
	Comments []forge.Comment `json:"comments"`
	// Message is empty if there is nothing to do.
	Message string  `json:"message"`
	Sent    bool    `json:"sent"`
	LeftOut LeftOut `json:"left_out"`
	// Items are those in Message.
	Items []Item `json:"-"`
	// MayBeOpposed is set if any item is FromMember, even one that was skipped.
	MayBeOpposed bool `json:"-"`

	subject *subject
}

// LeftOut counts what the message lacks.
type LeftOut struct {
	// Strangers and Bots are comments from outside the project, and BotNames the authors of the latter.
	Strangers int      `json:"strangers"`
	Bots      int      `json:"bots"`
	BotNames  []string `json:"-"`
	// SentBefore and TooLong are items.
	SentBefore int `json:"sent_before"`
	TooLong    int `json:"too_long"`
}

// Feedback gathers what stands in a pull request's way, as items and as one message.
func Feedback(ctx context.Context, p *project.Project, caller *op.Caller, issue *project.Checkout, req FeedbackRequest) (FeedbackReport, error) {
	if err := p.Consent(caller).Require(ctx, config.ScopeReviewers); err != nil {
		return FeedbackReport{}, err
	}
	s, err := lookAtExisting(ctx, p, caller, issue)
	if err != nil {
		return FeedbackReport{}, err
	}
	s.warnIfApart(ctx)
	g := gathering{forge: s.forge, caller: caller, pr: s.pr, reviewers: p.Config.Forge.Reviewers, skip: req.Skip}
	if req.Unsent {
		g.skip = slices.Concat(req.Skip, s.pr.Done().Sent)
	}
	g.report = FeedbackReport{Report: reportOf(issue.Key, s.pr), subject: s}
	return g.gather(ctx)
}

// SendFeedback gives the issue's agent the items that it has not had yet.
func SendFeedback(ctx context.Context, p *project.Project, caller *op.Caller, issue *project.Checkout) (FeedbackReport, error) {
	report, err := Feedback(ctx, p, caller, issue, FeedbackRequest{Unsent: true})
	if err != nil || report.Message == "" {
		return report, err
	}
	if _, err := talk.Send(ctx, p, caller, issue, talk.SendRequest{Text: report.Message}); err != nil {
		return report, err
	}
	report.Sent = true
	return report, report.MarkSent(context.WithoutCancel(ctx), report.Items)
}

// MarkSent records that the agent has had some of the report's items.
func (r FeedbackReport) MarkSent(ctx context.Context, items []Item) error {
	return r.subject.forge.Record(ctx, &r.subject.pr, func(done *cache.Done) {
		for _, item := range items {
			if !slices.Contains(done.Sent, item.ID) {
				done.Sent = append(done.Sent, item.ID)
			}
		}
	})
}

// feedbackSource is what a gathering needs of the forge.
type feedbackSource interface {
	Comments(ctx context.Context, number int) ([]forge.Comment, error)
	Log(ctx context.Context, check forge.Check) (string, error)
}

// gathering is one run of iw pr feedback.
type gathering struct {
	forge  feedbackSource
	caller *op.Caller
	pr     hosting.Pull
	// reviewers is forge.reviewers, and skip has the ids of the items that are not wanted.
	reviewers, skip []string

	items  []Item
	report FeedbackReport
}

func (g *gathering) gather(ctx context.Context) (FeedbackReport, error) {
	comments, err := g.forge.Comments(ctx, g.pr.Number)
	if apiclient.IsRefusal(err) {
		g.caller.Warn("Comments that your login may not read are left out (%s)", ui.FirstLine(err))
	} else if err != nil {
		return FeedbackReport{}, err
	}
	if g.pr.Verdict.First().Kind == forge.Conflict {
		g.add(Item{ID: "conflict/" + g.pr.Head, Kind: Conflict}, func() string { return quoted("It conflicts with its base, which is:", g.pr.Base) })
	}
	g.addFailedChecks(ctx)
	for _, review := range g.pr.Reviews {
		if review.Decision == forge.ChangesRequested {
			id := "review/" + hosting.Digest(fmt.Sprint(review.Author, review.At.Unix(), review.Body))
			g.add(Item{ID: id, Kind: RequestedChanges, FromMember: true}, func() string { return reviewText(review) })
		}
	}
	g.addComments(comments)
	g.report.Message, g.report.Items = Message(g.report.Report, g.items)
	g.report.LeftOut.TooLong = len(g.items) - len(g.report.Items)
	return g.report, ctx.Err()
}

// add adds an item unless it is to be skipped. Only then does it call text, which may fetch a log.
func (g *gathering) add(item Item, text func() string) {
	g.report.MayBeOpposed = g.report.MayBeOpposed || item.FromMember
	if slices.Contains(g.skip, item.ID) {
		g.report.LeftOut.SentBefore++
		return
	}
	item.Text = text()
	g.items = append(g.items, item)
}

// addFailedChecks goes without a log that cannot be had, since logs expire.
func (g *gathering) addFailedChecks(ctx context.Context) {
	logs := 0
	for _, check := range g.pr.Checks {
		if check.Outcome != forge.Failed {
			continue
		}
		id := "check/" + hosting.Digest(g.pr.Head+check.Name+check.URL+check.Job)
		g.add(Item{ID: id, Kind: FailedCheck}, func() string {
			if logs++; logs > mostLogs {
				return checkText(check, "")
			}
			log, err := g.forge.Log(ctx, check)
			if err != nil && ctx.Err() == nil {
				g.caller.Warn("The log of %s is left out (%s)", check.Name, ui.FirstLine(err))
			}
			if err != nil {
				log = ""
			}
			return checkText(check, log)
		})
	}
}

func (g *gathering) addComments(comments []forge.Comment) {
	left := &g.report.LeftOut
	g.report.Comments = []forge.Comment{}
	for _, comment := range comments {
		switch {
		case g.trusts(comment):
			g.report.Comments = append(g.report.Comments, comment)
			item := Item{ID: "comment/" + comment.ID, Kind: kindOf(comment), FromMember: mayObject(comment, g.pr.Reviews)}
			g.add(item, func() string { return commentText(comment) })
		case comment.Role == forge.Bot:
			left.Bots++
			if !slices.Contains(left.BotNames, comment.Author) {
				left.BotNames = append(left.BotNames, comment.Author)
			}
		default:
			left.Strangers++
		}
	}
}

// trusts reports whether a comment may go to the agent. In forge.reviewers, NAME[bot] matches only the
// bot, and NAME matches any account of that name.
func (g *gathering) trusts(comment forge.Comment) bool {
	named := slices.ContainsFunc(g.reviewers, func(reviewer string) bool {
		name, onlyBot := strings.CutSuffix(reviewer, "[bot]")
		return strings.EqualFold(name, comment.Author) && (!onlyBot || comment.Role == forge.Bot)
	})
	return named || comment.Role == forge.Member || comment.Role == forge.ReviewBot
}

func kindOf(comment forge.Comment) ItemKind {
	switch {
	case comment.InThread:
		return ThreadComment
	case comment.Role == forge.ReviewBot:
		return BotSummary
	}
	return Remark
}
