package backlog

import (
	"cmp"
	"slices"
	"time"
)

// Backlog is the issues of one run, in the order in which they get their turn.
type Backlog struct {
	Policy Policy
	Issues []Issue

	lastTick time.Time
	// merging is the key of the issue that is being merged, from its sync to its end.
	merging string
}

// Resume is an issue at the beginning of a run. One that was ready is looked at again, and one
// that was parked goes on, unless it is at a limit. With retry, its counters go back to zero.
func Resume(key string, stored Progress, retry bool) Issue {
	i := Issue{Key: key, Progress: stored, wait: forFree}
	if retry {
		i.mayAskAgainForCommit = i.AtLimit
		i.mayRestart = i.Stopped
		i.AtLimit = false
		i.Rounds = 0
		i.IdleTurns = 0
		i.Spent = nil
	}
	if i.Stage == "" || i.Stage == Ready || (i.Stage == Parked && !i.AtLimit) {
		i.await(Queued, forFree, "")
	}
	return i
}

// longestTick keeps a machine that has slept from using up the issues' time.
const longestTick = time.Minute

// Tick gives each issue its next step. The facts are in the order of the issues.
func (b *Backlog) Tick(facts []Facts, now time.Time) {
	elapsed := min(now.Sub(cmp.Or(b.lastTick, now)), longestTick)
	b.lastTick = now
	// First every issue catches up with its agent, so that all open turns are counted.
	for n, issue := range b.Issues {
		if !issue.Withdrawn {
			issue.passTime(elapsed, b.Policy.Timeout)
		}
		b.Issues[n] = Next(issue, facts[n], Room{}, b.Policy, now)
	}
	freeJobs, checking := b.inUse()
	for _, n := range b.startedFirst(facts) {
		before := b.Issues[n]
		room := Room{Turn: freeJobs > 0, Check: !checking, Merge: b.merging == "" || b.merging == before.Key}
		after := Next(before, facts[n], room, b.Policy, now)
		b.Issues[n] = after
		if after.hasTurn && !before.hasTurn {
			freeJobs--
		}
		if after.Step == Check {
			checking = true
		}
		if after.Step == Land {
			b.merging = after.Key
		}
	}
	b.parkStranded()
}

// inUse counts what the issues take up. It frees the turn to merge if its holder has stopped on the way.
func (b *Backlog) inUse() (freeJobs int, checking bool) {
	freeJobs = b.Policy.Jobs
	for _, issue := range b.Issues {
		if issue.hasTurn {
			freeJobs--
		}
		if issue.Step == Check {
			checking = true
		}
		if issue.Key == b.merging && issue.Step != Land && !issue.keepsMergeTurn() {
			b.merging = ""
		}
	}
	return freeJobs, checking
}

// startedFirst orders the issues so that work which has begun is finished before more begins.
func (b *Backlog) startedFirst(facts []Facts) []int {
	var started, rest []int
	for n := range b.Issues {
		if facts[n].Exists {
			started = append(started, n)
		} else {
			rest = append(rest, n)
		}
	}
	return append(started, rest...)
}

// parkStranded parks the issues that wait for blockers, once nothing else is left that could land one.
func (b *Backlog) parkStranded() {
	var stranded []int
	for n, issue := range b.Issues {
		switch {
		case issue.Settled(b.Policy):
		case issue.wait == forBlockers:
			stranded = append(stranded, n)
		default:
			return
		}
	}
	for _, n := range stranded {
		issue := &b.Issues[n]
		issue.park(issue.Reason, issue.rerunHint("Get that merged"))
	}
}

// Record notes how the step of the issue at index n has ended.
func (b *Backlog) Record(n int, outcome Outcome, now time.Time) {
	b.Issues[n] = Record(b.Issues[n], outcome, b.Policy, now)
}

// Done reports whether the run is over.
func (b *Backlog) Done() bool {
	return !slices.ContainsFunc(b.Issues, func(i Issue) bool { return !i.Settled(b.Policy) })
}

// Order sorts keys so that each comes after its blockers, and otherwise keeps their
// order. If some block each other, it gives those instead, as a cycle.
func Order(keys []string, blockers map[string][]string) (ordered, cycle []string) {
	placed := map[string]bool{}
	var path []string
	var place func(key string) bool
	place = func(key string) bool {
		if at := slices.Index(path, key); at >= 0 {
			cycle = slices.Concat(path[at:], []string{key})
			return false
		}
		if placed[key] || !slices.Contains(keys, key) {
			return true
		}
		path = append(path, key)
		for _, blocker := range blockers[key] {
			if !place(blocker) {
				return false
			}
		}
		path = path[:len(path)-1]
		placed[key] = true
		ordered = append(ordered, key)
		return true
	}
	for _, key := range keys {
		if !place(key) {
			return nil, cycle
		}
	}
	return ordered, nil
}
