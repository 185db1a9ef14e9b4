package runner

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/iterative-works/iw/internal/apiclient"
	"github.com/iterative-works/iw/internal/backlog"
	"github.com/iterative-works/iw/internal/hosting"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/ui"
)

// blockerInterval is how often the tracker is asked about one of the issues that wait for blockers.
const blockerInterval = time.Minute

// poller asks the forge and the tracker beside the loop, so that a slow one holds up no agent.
type poller struct {
	run *Run
	// replies has what is to be done with each answer. The loop does it.
	replies chan func()
	// askingForge and askingTracker are set while a request is under way.
	askingForge, askingTracker bool
	// notBefore is when the forge may next be asked, after trouble.
	notBefore                time.Time
	askedForge, askedTracker time.Time
	// nextBlocked is where to go on looking for an issue that waits for blockers.
	nextBlocked int
}

func newPoller(r *Run) *poller {
	return &poller{run: r, replies: make(chan func(), 2), askedTracker: time.Now()}
}

// exchange takes in the answers that have come, and sends the requests that are due.
func (p *poller) exchange(ctx context.Context, running *sync.WaitGroup) {
	for len(p.replies) > 0 {
		(<-p.replies)()
	}
	if due := p.dueForForge(); len(due) > 0 {
		p.askingForge = true
		p.askedForge = time.Now()
		request := p.pullRequests(due)
		running.Go(func() { p.replies <- request(ctx) })
	}
	if blocked := p.dueForTracker(); blocked != nil {
		p.askingTracker = true
		p.askedTracker = time.Now()
		running.Go(func() { p.replies <- p.blockers(ctx, blocked) })
	}
}

// interval gives three requests a minute, unless the user has set another time for checks to appear.
func (p *poller) interval() time.Duration { return max(p.run.forge.Grace, time.Second) }

// dueForForge is every issue that has a commit, if any of them has not been asked about lately.
func (p *poller) dueForForge() (due []*issue) {
	if p.run.forge == nil || p.askingForge || time.Now().Before(p.notBefore) {
		return nil
	}
	overdue := time.Since(p.askedForge) >= p.interval()
	for n, i := range p.run.issues {
		state := p.run.backlog.Issues[n]
		over := state.Stage == backlog.Merged || state.Stage == backlog.Parked
		hasWork := slices.ContainsFunc(i.parts, part.hasWork)
		hasPull := slices.ContainsFunc(i.parts, part.hasPull)
		if i.checkout != nil && hasWork && !over && (!i.pullKnown || (overdue && hasPull)) {
			due = append(due, i)
		}
	}
	return due
}

// pullRequests gives the request for the issues' pull requests, which gives what to do with the answer.
func (p *poller) pullRequests(due []*issue) func(context.Context) func() {
	asked := time.Now()
	wanted := make([]parts, len(due))
	checkouts := map[*hosting.Forge][]*project.Checkout{}
	for n, i := range due {
		wanted[n] = slices.DeleteFunc(slices.Clone(i.parts), func(p part) bool { return !p.hasWork() })
		for _, own := range wanted[n] {
			checkouts[own.forge] = append(checkouts[own.forge], new(*own.Checkout))
		}
	}
	return func(ctx context.Context) func() {
		found := map[*hosting.Forge]map[string]hosting.Pull{}
		failed := map[*hosting.Forge]error{}
		for forge, own := range checkouts {
			found[forge], failed[forge] = forge.Renew(ctx, own...)
		}
		return func() {
			p.askingForge = false
			for n, i := range due {
				var err error
				for _, own := range wanted[n] {
					err = cmp.Or(err, failed[own.forge])
				}
				if err != nil {
					p.notBefore = time.Now().Add(max(p.interval(), apiclient.RetryAfter(err)))
					i.pullKnown = false
					i.pullTrouble = ui.FirstLine(err)
				} else if asked.After(i.stepEnded) { // a step may have pushed since
					i.takePulls(wanted[n], found)
				}
			}
		}
	}
}

// takePulls stores the forges' answers about the parts that were asked about.
func (i *issue) takePulls(asked parts, found map[*hosting.Forge]map[string]hosting.Pull) {
	i.pullKnown = true
	i.pullTrouble = ""
	for n, now := range i.parts {
		if then := asked.named(now.Name); then != nil {
			i.parts[n].pull = found[then.forge][then.Checkout.Branch]
		} else if now.hasWork() {
			i.pullKnown = false
		}
	}
}

// dueForTracker takes the issues that wait for blockers in turn.
func (p *poller) dueForTracker() *issue {
	if p.askingTracker || time.Since(p.askedTracker) < blockerInterval {
		return nil
	}
	for range p.run.issues {
		p.nextBlocked = (p.nextBlocked + 1) % len(p.run.issues)
		if i := p.run.issues[p.nextBlocked]; len(i.blockers) > 0 {
			return i
		}
	}
	return nil
}

// blockers lets go of those that have been closed. If the tracker does not answer, all stay.
func (p *poller) blockers(ctx context.Context, i *issue) func() {
	open, err := p.run.tracker.Blockers(ctx, keyInTracker(i.key))
	return func() {
		p.askingTracker = false
		if err == nil {
			i.blockers = slices.DeleteFunc(i.blockers, func(key string) bool { return !slices.Contains(keysOf(open), key) })
		}
	}
}
