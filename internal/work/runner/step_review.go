package runner

import (
	"context"
	"slices"

	"github.com/iterative-works/iw/internal/backlog"
	"github.com/iterative-works/iw/internal/forge"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/work/pulls"
	"github.com/iterative-works/iw/internal/work/talk"
)

func (s stepper) publish(ctx context.Context) (backlog.Outcome, error) {
	request := pulls.CreateRequest{NoHooks: true, Commit: s.head}
	if slices.ContainsFunc(s.parts, func(p part) bool { return p.hasWork() && !p.hasPull() }) {
		if answer, err := talk.ReadAnswer(ctx, s.project, op.Unattended(), s.checkout, ""); err == nil && answer.FromTranscript {
			request.Summary = answer.Text
		}
	}
	if !s.parts.isGroup() {
		_, err := pulls.Create(ctx, s.project, s.caller, s.checkout, request)
		return backlog.Outcome{}, err
	}
	results, err := s.group(ctx).CreatePulls(ctx, request, s.parts.heads())
	if failed := results.Errors(); len(failed) > 0 {
		err = failed[0]
	}
	return backlog.Outcome{}, err
}

// objectionRule follows a member's comment, so that an objection is not buried under a new commit.
const objectionRule = "If a comment asks to hold this pull request back, change nothing."

func (s stepper) readAllFeedback(ctx context.Context) (backlog.Outcome, error) {
	return s.each(ctx, part.isToLand, stepper.readFeedback)
}

func (s stepper) readFeedback(ctx context.Context) (backlog.Outcome, error) {
	seen := pullFactsOf(s.pull, s.head)
	report, err := pulls.Feedback(ctx, s.project, s.caller, s.checkout, pulls.FeedbackRequest{Skip: s.state.Sent, Unsent: true})
	if err != nil {
		return backlog.Outcome{}, err
	}
	found := backlog.Problem{Summary: "Its pull request has review comments", Text: report.Message}
	needsWork := false
	for _, item := range report.Items {
		found.IDs = append(found.IDs, item.ID)
		needsWork = needsWork || item.Kind != pulls.BotSummary
		found.FromMember = found.FromMember || item.FromMember
	}
	if found.FromMember {
		found.Text += "\n\n" + objectionRule
	}
	stillFails := slices.ContainsFunc(report.Obstacles, func(o forge.Obstacle) bool { return o.Kind == forge.ChecksFailed })
	if stillFails {
		found.Summary = "CI fails"
	}
	switch {
	case needsWork:
		found.Text += "\n\n" + backlog.CommitInstruction
	case stillFails && seen.State == backlog.CIFailed:
		found = backlog.Problem{Summary: found.Summary, Repeated: true}
	case seen.State == backlog.CIFailed: // it has been run again since
		return backlog.Outcome{Trouble: "CI has been run again"}, nil
	default:
		return backlog.Outcome{Read: seen.Revision, MayBeOpposed: report.MayBeOpposed}, nil
	}
	return backlog.Outcome{Problem: &found}, nil
}
