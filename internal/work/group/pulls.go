package group

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/iterative-works/iw/internal/apiclient/cache"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/forge"
	"github.com/iterative-works/iw/internal/hosting"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/work/pulls"
	"github.com/iterative-works/iw/internal/work/talk"
)

const (
	noCommits Skip = "it has no commits"
	isMerged  Skip = "its pull request has been merged"
)

// knownPull is the part's pull request as the forge has last given it. It is zero if there is none.
func knownPull(part project.Part) cache.Pull {
	if part.Checkout == nil {
		return cache.Pull{}
	}
	return cache.Read(part.Project.Repo).Pulls[part.Checkout.Branch]
}

// isProposed reports whether the part has a pull request, or needs one.
func isProposed(part project.Part, branch project.BranchState) bool {
	state := knownPull(part).State
	return branch.HasWorkToLand() || state.Live() || state == forge.Merged
}

// onProposed makes an operation skip a part that has no commits.
func onProposed[T any](ctx context.Context, do func(project.Part, *op.Caller) (*T, error)) func(project.Part, *op.Caller) (*T, error) {
	return func(part project.Part, caller *op.Caller) (*T, error) {
		branch, err := part.BranchState(ctx)
		if err != nil {
			return nil, err
		}
		if !isProposed(part, branch) {
			return nil, noCommits
		}
		return do(part, caller)
	}
}

// unless gives the result of an operation that has not failed.
func unless[T any](result T, err error) (*T, error) {
	if err != nil {
		return nil, err
	}
	return &result, nil
}

// requireAny fails for an issue none of whose parts has a commit.
func requireAny[T any](results Results[T], code fault.Code) (Results[T], error) {
	if slices.ContainsFunc(results.Repos, func(r Result[T]) bool { return r.Skipped != string(noCommits) }) {
		return results, nil
	}
	return results, fault.New(code, "%s has no commits of its own, and so no pull request", results.Key).WithHint("Commit your work first")
}

// seriesOf gives the Series for each of the parts. One that cannot be read may have work,
// and so keeps the ones before it from closing the ticket.
func (i *Issue) seriesOf(ctx context.Context, parts []project.Part) func(project.Part) *pulls.Series {
	var links []pulls.Link
	var last string
	for _, part := range parts {
		branch, err := part.BranchState(ctx)
		if err != nil || isProposed(part, branch) {
			links = append(links, pulls.Link{Repo: part.Name, URL: knownPull(part).URL})
		}
		if err != nil || branch.HasWorkToLand() {
			last = part.Name
		}
	}
	return func(part project.Part) *pulls.Series {
		return &pulls.Series{Lead: i.Lead, Pulls: links, Closes: part.Name == last}
	}
}

// relink has each open pull request name the others, and only the last close the ticket.
func (i *Issue) relink(ctx context.Context, order []project.Part) error {
	series := i.seriesOf(ctx, order)
	for _, part := range order {
		if part.Err != nil || !knownPull(part).State.Live() {
			continue
		}
		if err := pulls.Relink(ctx, part.Project, part.Caller(i.caller), part.Checkout, series(part)); err != nil {
			return fmt.Errorf("the pull request in %s cannot be linked to the others: %w", part.Name, err)
		}
	}
	return nil
}

// CreatePulls is iw pr create for each part that has commits. checked may be nil.
func (i *Issue) CreatePulls(ctx context.Context, req pulls.CreateRequest, checked Heads) (Results[pulls.CreateReport], error) {
	if err := i.settleOrder(ctx); err != nil {
		return Results[pulls.CreateReport]{}, err
	}
	series := i.seriesOf(ctx, i.all)
	results := Each(ctx, i, onProposed(ctx, func(part project.Part, caller *op.Caller) (*pulls.CreateReport, error) {
		req.Series = series(part)
		req.Commit = checked[part.Name]
		report, err := pulls.Create(ctx, part.Project, caller, part.Checkout, req)
		if fault.Is(err, pulls.CodeNothingToMerge) && knownPull(part).State == forge.Merged {
			return nil, isMerged
		}
		return unless(report, err)
	}))
	if err := i.relink(ctx, i.all); err != nil && len(results.Errors()) == 0 {
		return results, err
	}
	return requireAny(results, pulls.CodeNothingToMerge)
}

// ShowPulls is iw pr for each part that has commits.
func (i *Issue) ShowPulls(ctx context.Context) (Results[pulls.Report], error) {
	return requireAny(Each(ctx, i, onProposed(ctx, func(part project.Part, caller *op.Caller) (*pulls.Report, error) {
		return unless(pulls.Show(ctx, part.Project, caller, part.Checkout))
	})), project.CodeNoPullRequest)
}

const otherFailed Skip = "another pull request has failed first"

// WaitForPulls follows them all at once, and ends as soon as waiting cannot help one of them.
func (i *Issue) WaitForPulls(ctx context.Context, timeout time.Duration) (Results[pulls.Report], error) {
	// Each forge may need consent, and questions come one at a time.
	connected := Each(ctx, i, onProposed(ctx, func(part project.Part, caller *op.Caller) (*pulls.Report, error) {
		_, err := hosting.ConnectForge(ctx, part.Project, caller)
		return nil, err
	}))
	if len(connected.Errors()) > 0 {
		return connected, nil
	}
	waiting, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	wait := func(part project.Part, caller *op.Caller) (*pulls.Report, error) {
		report, err := pulls.Wait(waiting, part.Project, caller, part.Checkout, timeout)
		if errors.Is(err, context.Canceled) && errors.Is(context.Cause(waiting), otherFailed) {
			return nil, otherFailed
		}
		if err != nil {
			stop(otherFailed)
		}
		if report.PR == nil {
			return nil, err
		}
		return &report, err
	}
	var all sync.WaitGroup
	for n, part := range i.Parts {
		if connected.Repos[n].Skipped == "" {
			all.Go(func() { connected.Repos[n] = resultOf(ctx, i, part, wait) })
		}
	}
	all.Wait()
	return requireAny(connected, project.CodeNoPullRequest)
}

// Feedback is the result of iw pr feedback.
type Feedback struct {
	Results[pulls.FeedbackReport]
	// Message has that of each pull request, under the name and the folder of its repository.
	Message string `json:"message"`
	Sent    bool   `json:"sent"`
}

// Feedback gathers what stands in the way of each pull request. request gives the request for a part.
func (i *Issue) Feedback(ctx context.Context, request func(project.Part) pulls.FeedbackRequest) (feedback Feedback, err error) {
	var messages []string
	feedback.Results, err = requireAny(Each(ctx, i, onProposed(ctx, func(part project.Part, caller *op.Caller) (*pulls.FeedbackReport, error) {
		report, err := pulls.Feedback(ctx, part.Project, caller, part.Checkout, request(part))
		if err == nil && report.PR.State == forge.Merged {
			return nil, isMerged
		}
		if err == nil && report.Message != "" {
			messages = append(messages, About(part)+report.Message)
		}
		return unless(report, err)
	})), project.CodeNoPullRequest)
	feedback.Message = strings.Join(messages, "\n\n")
	return feedback, err
}

// About begins a message to the agent that concerns one part.
func About(part project.Part) string {
	return fmt.Sprintf("This is about the repository %s, whose worktree is %s.\n", part.Name, part.Checkout.Dir)
}

// SendFeedback gives the issue's agent, in one message, the items that it has not had yet.
func (i *Issue) SendFeedback(ctx context.Context) (Feedback, error) {
	feedback, err := i.Feedback(ctx, func(project.Part) pulls.FeedbackRequest { return pulls.FeedbackRequest{Unsent: true} })
	if err != nil || feedback.Message == "" {
		return feedback, err
	}
	if _, err := talk.Send(ctx, i.Lead.Project, i.caller, i.Lead.Checkout, talk.SendRequest{Text: feedback.Message}); err != nil {
		return feedback, err
	}
	feedback.Sent = true
	for _, repo := range feedback.Repos {
		if report := repo.Result; report != nil && report.Message != "" {
			report.Sent = true
			err = errors.Join(err, report.MarkSent(context.WithoutCancel(ctx), report.Items))
		}
	}
	return feedback, err
}
