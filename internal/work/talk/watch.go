package talk

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/iterative-works/iw/hooks"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/proc"
	"github.com/iterative-works/iw/internal/project"
)

// lookInterval is the time between two looks at agents' screens and records.
const lookInterval = 100 * time.Millisecond

// watchAgents calls look until that returns true. It asks the backend for a new listing
// only when that signals, or one of the issues' agents comes or goes; in between, look
// has their screens, their files and the clock to go by.
func watchAgents(ctx context.Context, p *project.Project, issues []*project.Checkout, look func(*project.Snapshot) bool) error {
	snapshot := snapshotOf(p, issues)
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	tick := time.NewTicker(lookInterval)
	defer tick.Stop()
	var (
		owners  []proc.ID
		signals <-chan struct{}
	)
	for stale := true; ; {
		if now := LiveOwners(issues); stale || !slices.Equal(now, owners) {
			owners = now
			snapshot.Ask(ctx)
		} else {
			snapshot.LookAgain(ctx)
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if look(snapshot) {
			return nil
		}
		stale = signals == nil
		if stale { // a change may have come before the watch
			var err error
			if signals, err = project.Watch(ctx, snapshot.Backends()...); err != nil {
				return err
			}
			continue
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-signals:
			stale = true
		case <-tick.C:
		}
	}
}

func snapshotOf(p *project.Project, issues []*project.Checkout) *project.Snapshot {
	var snapshot project.Snapshot
	for _, issue := range issues {
		snapshot.Add(p, issue)
	}
	return &snapshot
}

// LiveOwners lists the living processes that own an agent in the issues.
func LiveOwners(issues []*project.Checkout) (alive []proc.ID) {
	for _, issue := range issues {
		record, _ := issue.AgentDir().Read()
		for _, run := range record.Runs {
			if run.Owner.Alive() {
				alive = append(alive, run.Owner)
			}
		}
	}
	return alive
}

// awaitAgent gives an agent that is being launched the time to come up, and to be ready.
// It calls ready at every look, also while the agent is still starting.
func awaitAgent(ctx context.Context, p *project.Project, caller *op.Caller, issue *project.Checkout, target Target, ready func(addressee) bool) (a addressee, err error) {
	told := false
	failed := watchAgents(ctx, p, []*project.Checkout{issue}, func(snapshot *project.Snapshot) bool {
		a, err = observe(ctx, p, issue, target, snapshot)
		if a.starting && !told && issue.Hooks().Setup().State == hooks.SetupRunning {
			told = true
			caller.Emit(AwaitingSetup{Key: issue.Key})
		}
		return err != nil || (ready(a) && !a.starting)
	})
	return a, cmp.Or(failed, err)
}
