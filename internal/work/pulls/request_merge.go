package pulls

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/iterative-works/iw/internal/apiclient"
	"github.com/iterative-works/iw/internal/apiclient/cache"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/forge"
	"github.com/iterative-works/iw/internal/hosting"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/run"
)

// merger is what a merge needs of the forge.
type merger interface {
	rereader
	Merge(ctx context.Context, pr forge.PullRequest, method forge.Method, admin bool) error
	Record(ctx context.Context, pr *hosting.Pull, change func(*cache.Done)) error
}

// settle gives the pull request as it is once it has settled, or after limit.
func settle(ctx context.Context, f rereader, caller *op.Caller, pr hosting.Pull, admin bool, limit time.Duration) (_ hosting.Pull, err error) {
	caller.Emit(Waiting{Reason: firstRefusal(pr.Verdict, admin).Reason})
	deadline := time.Now().Add(limit)
	for pause := firstPause; firstRefusal(pr.Verdict, admin).Kind == forge.Settling && time.Now().Before(deadline); pause = min(2*pause, settlingPause) {
		if err := run.Pause(ctx, pause); err != nil {
			return pr, err
		}
		if pr, err = f.Reread(ctx, pr); err != nil && !apiclient.Unanswered(err) {
			return pr, err
		}
	}
	return pr, err
}

// requestMerge asks once, and believes the pull request's state rather than the reply, which may get lost.
// Without an error, pr is then merged, or in the merge queue.
func requestMerge(ctx context.Context, f merger, pr *hosting.Pull, method forge.Method, admin bool, issueKey string) error {
	// The record keeps a second iw from asking again while the forge is at work.
	record := func(at time.Time) error {
		return f.Record(ctx, pr, func(done *cache.Done) { done.MergeRequested = at })
	}
	if err := record(time.Now().UTC()); err != nil {
		return err
	}
	head := pr.Head
	mergeErr := f.Merge(ctx, pr.PullRequest, method, admin)
	refused := mergeErr != nil && !apiclient.Unanswered(mergeErr) && ctx.Err() == nil
	var happened bool
	_, readErr := lookAgain(ctx, func() (_ bool, err error) {
		*pr, err = f.Reread(ctx, *pr)
		happened = pr.Head == head && (pr.State == forge.Merged || pr.Queued)
		return happened || refused, err
	})
	if happened || refused {
		_ = record(time.Time{}) // it lapses by itself
	}
	switch {
	case happened:
		return nil
	case refused:
		return fmt.Errorf("Pull request #%d was not merged: %w", pr.Number, mergeErr) //nolint:staticcheck // a whole message
	case mergeErr != nil || readErr != nil:
		return outcomeUnknown(fmt.Sprintf("the forge has merged pull request #%d, so it removed nothing", pr.Number), cmp.Or(mergeErr, readErr), command("merge", issueKey))
	}
	return fault.New(CodeOutcomeUnknown, "The forge took the request to merge #%d, and does not show the result yet", pr.Number).
		WithHint("Once it is merged, '%s' removes the issue", command("merge", issueKey))
}
