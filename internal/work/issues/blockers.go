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

// BlockerLookup is a request for an issue's blockers that runs while the issue is being started.
type BlockerLookup struct {
	key    string
	answer chan []tracker.Blocker
	// Stop abandons the request.
	Stop context.CancelFunc
}

// LookUpBlockers returns at once. A start needs no tracker, so one that is slow, or
// for which there is no login, counts as having no blockers to tell of.
func LookUpBlockers(ctx context.Context, p *project.Project, issueKey string) BlockerLookup {
	return lookUp(ctx, issueKey, func(ctx context.Context) ([]tracker.Blocker, error) {
		return hosting.Blockers(ctx, p, issueKey)
	})
}

func lookUp(ctx context.Context, issueKey string, ask func(context.Context) ([]tracker.Blocker, error)) BlockerLookup {
	ctx, stop := context.WithTimeout(ctx, blockersPatience)
	l := BlockerLookup{key: issueKey, answer: make(chan []tracker.Blocker, 1), Stop: stop}
	go func() {
		blockers, _ := ask(ctx)
		l.answer <- blockers
	}()
	return l
}

// Warn waits for the answer, and gives a warning for each open blocker.
func (l BlockerLookup) Warn(caller *op.Caller) {
	for _, blocker := range <-l.answer {
		caller.Warn("%s is blocked by %s, which is still open: %s", l.key, blocker.Key, blocker.Title)
	}
}
