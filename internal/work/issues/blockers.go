package issues

import (
	"context"
	"time"

	"github.com/iterative-works/iw/internal/hosting"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/tracker"
)

// blockersPatience is how long after its beginning a start still waits for the tracker.
const blockersPatience = 1500 * time.Millisecond

// BlockerLookup is a request for an issue's blockers that runs while the issue is being
// started. The zero value asks nothing.
type BlockerLookup struct {
	key    string
	answer chan []tracker.Blocker
	cancel context.CancelFunc
}

// LookUpBlockers asks the tracker in the background. A start must work without a tracker, so a slow answer
// or a missing login counts as no blockers.
func LookUpBlockers(ctx context.Context, p *project.Project, issueKey string) BlockerLookup {
	issues := hosting.ConnectQuietly(ctx, p, issueKey)
	if issues == nil {
		return BlockerLookup{}
	}
	return lookUp(ctx, issueKey, issues.Blockers)
}

func lookUp(ctx context.Context, issueKey string, ask func(context.Context, string) ([]tracker.Blocker, error)) BlockerLookup {
	ctx, cancel := context.WithTimeout(ctx, blockersPatience)
	l := BlockerLookup{key: issueKey, answer: make(chan []tracker.Blocker, 1), cancel: cancel}
	go func() {
		defer close(l.answer)
		blockers, _ := ask(ctx, issueKey)
		l.answer <- blockers
	}()
	return l
}

// Warn waits for the answer, and gives a warning for each open blocker.
func (l BlockerLookup) Warn(caller *op.Caller) {
	if l.answer == nil {
		return
	}
	for _, blocker := range <-l.answer {
		caller.Warn("%s is blocked by %s, which is still open: %s", l.key, blocker.Key, blocker.Title)
	}
}

// Stop ends the request, and any program that it runs.
func (l BlockerLookup) Stop() {
	if l.answer != nil {
		l.cancel()
		<-l.answer
	}
}
