package runner

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/iterative-works/iw/internal/apiclient"
	"github.com/iterative-works/iw/internal/backlog"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/hosting"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/ui"
	"github.com/iterative-works/iw/internal/work/group"
	"github.com/iterative-works/iw/internal/work/pulls"
	"github.com/iterative-works/iw/internal/work/sync"
	"github.com/iterative-works/iw/internal/work/talk"
)

// stepper takes one step for one issue, beside the loop.
type stepper struct {
	*Run
	caller *op.Caller
	state  backlog.Issue
	// parts are as they were when the step was decided on.
	parts parts

	// The rest is of the part that the step is taken in, which at first is the lead.
	project  *project.Project
	forge    *hosting.Forge
	checkout *project.Checkout
	head     string
	pull     hosting.Pull
}

func (l *loop) newStepper(i *issue, state backlog.Issue) stepper {
	s := stepper{Run: l.Run, caller: l.stepCaller(), state: state, parts: slices.Clone(i.parts), project: l.project, forge: l.forge}
	for n, p := range s.parts {
		s.parts[n].Checkout = new(*p.Checkout) // operations change theirs
		if p.IsLead() {
			s.head, s.pull = p.work.Head, p.pull
		}
	}
	return s
}

func (s stepper) take(ctx context.Context) backlog.Outcome {
	if s.state.Step == backlog.Start {
		if s.wasMerged(s.state.Key) { // by hand, while it was in the queue
			return backlog.Outcome{Merged: true}
		}
		return s.outcomeOf(s.start(ctx))
	}
	var err error
	if s.checkout, err = s.project.FindPresent(ctx, s.state.Key); err != nil {
		return s.outcomeOf(err)
	}
	steps := map[backlog.Step]func(context.Context) (backlog.Outcome, error){
		backlog.Send:         s.send,
		backlog.Commit:       s.commitAll,
		backlog.Check:        s.checkAll,
		backlog.Sync:         s.syncAllConflicting,
		backlog.Publish:      s.publish,
		backlog.ReadFeedback: s.readAllFeedback,
		backlog.Land:         s.land,
		backlog.ClearAway:    s.clearAway,
	}
	outcome, err := steps[s.state.Step](ctx)
	if err != nil && !paths.Exists(s.checkout.Admin) { // the next look finds it withdrawn
		return backlog.Outcome{Trouble: ui.FirstLine(err)}
	}
	if err != nil {
		return s.outcomeOf(err)
	}
	return outcome
}

// passingCodes are failures that mean only that now is a bad moment.
var passingCodes = []fault.Code{
	project.CodeBranchMoved, sync.CodeFetchFailed, talk.CodeBlocked, talk.CodeHasDraft, fault.Interrupted,
}

// outcomeOf sorts a failure: it either passes by itself, or needs a person. None goes to the agent.
func (s stepper) outcomeOf(err error) backlog.Outcome {
	failed := fault.From(err)
	switch {
	case err == nil:
		return backlog.Outcome{}
	case pulls.IsPassing(err) || slices.Contains(passingCodes, failed.Code):
		return backlog.Outcome{Trouble: ui.FirstLine(err), RetryAfter: apiclient.RetryAfter(err)}
	case failed.Code == pulls.CodeUnconfirmed: // its own hint is a flag that iw run lacks
		return backlog.Outcome{Refusal: failed.Message, Hint: "Settle that on the forge, or merge it yourself with 'iw pr merge " + s.state.Key + "'"}
	}
	hint := cmp.Or(failed.Hint, "See 'iw status "+s.state.Key+"'")
	return backlog.Outcome{Refusal: failed.Message, Hint: strings.TrimSuffix(hint, ".")}
}

// longestOutput is how many bytes of a program's output go to the agent.
const longestOutput = 24 << 10

// problem is an outcome for the agent. The output is quoted, so that it cannot pass for the user's words.
func problem(ids []string, summary, request, output string) backlog.Outcome {
	end := strings.ToValidUTF8(output[max(0, len(output)-longestOutput):], "")
	text := request + "\n\n" + apiclient.QuoteAtMost(apiclient.Text(end), 2*longestOutput)
	return backlog.Outcome{Problem: &backlog.Problem{IDs: ids, Summary: summary, Text: text}}
}

func (s stepper) group(ctx context.Context) *group.Issue {
	return group.Of(ctx, s.project, s.caller, s.checkout)
}
