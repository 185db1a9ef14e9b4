package backlog

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"
)

// world is git, the agents and the forge for one backlog, with faults at random.
type world struct {
	t      *testing.T
	random *rand.Rand
	policy Policy
	now    time.Time
	issues []*simulated
	// base counts the merges, and kills the runs that are still to be killed.
	base, kills int
}

type simulated struct {
	key      string
	blockers []string
	// flaws is the chance that the agent's work has any one fault.
	flaws float64
	// stored is the file of its progress.
	stored []byte

	exists, merged bool
	agent          Agent
	turns          int
	busyUntil      time.Time
	// lastTried identifies the last message that has reached the agent.
	lastTried time.Time
	heard     map[string]bool
	rounds    int

	commits, edits, base int
	dirty, cannotCommit  bool
	// These are the faults of the commit at the head.
	failsCheck, failsCI, conflicts bool
	passed, pushed                 string
	ciEnds                         time.Time
	comments                       []string

	// stepEnds is when the step that is running ends. It is zero if there is none.
	stepEnds time.Time
}

func (s *simulated) head() string { return fmt.Sprint(s.key, "@", s.commits, "+", s.base) }

func newWorld(t *testing.T, seed uint64) *world {
	r := rand.New(rand.NewPCG(seed, 0))
	w := &world{t: t, random: r, now: time.Unix(1e9, 0), kills: r.IntN(12)}
	w.policy = Policy{Jobs: 1 + r.IntN(3), Rounds: 1 + r.IntN(5), Timeout: time.Hour, Merge: w.chance(.7), HasCheck: w.chance(.8), HasForge: w.chance(.7)}
	for n := range 1 + r.IntN(7) {
		s := &simulated{key: fmt.Sprint("K-", n), flaws: []float64{0, .15, .6}[r.IntN(3)], cannotCommit: w.chance(.2), heard: map[string]bool{}}
		if n > 0 && w.chance(.3) {
			s.blockers = []string{fmt.Sprint("K-", r.IntN(n))}
		}
		w.issues = append(w.issues, s)
	}
	return w
}

func (w *world) chance(p float64) bool { return w.random.Float64() < p }

func (w *world) soon() time.Time { return w.now.Add(time.Duration(w.random.IntN(120)) * time.Second) }

func (w *world) require(holds bool, format string, args ...any) {
	w.t.Helper()
	if !holds {
		w.t.Fatalf(format, args...)
	}
}

// resume is a new process, which has only the files.
func (w *world) resume() *Backlog {
	b := &Backlog{Policy: w.policy}
	for _, s := range w.issues {
		var stored Progress
		if s.merged && !s.exists {
			stored.Stage = Merged
		} else if s.stored != nil {
			w.require(json.Unmarshal(s.stored, &stored) == nil, "cannot read %s", s.stored)
		}
		s.stepEnds = time.Time{}
		b.Issues = append(b.Issues, Resume(s.key, stored, false))
	}
	return b
}

// run gives the backlog as the last process leaves it.
func (w *world) run() *Backlog {
	b := w.resume()
	for deadline := w.now.Add(200 * time.Hour); !b.Done(); w.now = w.now.Add(30 * time.Second) {
		w.require(w.now.Before(deadline), "the run does not end: %+v", b.Issues)
		facts := make([]Facts, len(w.issues))
		for n, s := range w.issues {
			w.advance(s)
			facts[n] = w.facts(s, b.Issues[n])
		}
		b.Tick(facts, w.now)
		if killed := w.takeSteps(b); killed {
			b = w.resume()
		}
	}
	return b
}

func (w *world) takeSteps(b *Backlog) (killed bool) {
	running := map[Step]int{}
	for n, s := range w.issues {
		issue := b.Issues[n]
		running[issue.Step]++
		if s.exists {
			s.stored, _ = json.Marshal(issue.Progress)
		}
		switch {
		case issue.Step == "":
		case w.killsNow():
			return true
		case s.stepEnds.IsZero() && issue.Step == Check:
			s.stepEnds = w.soon()
		case !w.now.Before(s.stepEnds):
			s.stepEnds = time.Time{}
			outcome := w.take(b, s, issue)
			if w.killsNow() {
				return true
			}
			b.Record(n, outcome, w.now)
		}
	}
	w.require(running[Check] <= 1 && running[Land] <= 1, "these run at once: %v", running)
	return false
}

func (w *world) killsNow() bool {
	if w.kills == 0 || !w.chance(.08) {
		return false
	}
	w.kills--
	return true
}

// advance lets the agent, the user and the reviewers act.
func (w *world) advance(s *simulated) {
	if (s.agent.State != Busy && s.agent.State != Asking) || w.now.Before(s.busyUntil) {
		return
	}
	s.busyUntil = w.soon()
	switch {
	case s.agent.State == Busy && w.chance(s.flaws/3):
		s.agent.State = Asking
		if w.chance(.1) {
			s.busyUntil = w.now.Add(3 * time.Hour)
		}
	case w.chance(s.flaws / 4):
		s.agent = Agent{State: Idle, Turn: s.agent.Turn, Unfinished: true, Limited: true, LimitEnds: w.now.Add(2 * time.Hour)}
	case w.chance(s.flaws / 3):
		s.agent = Agent{State: []AgentState{Idle, NoAgent}[w.random.IntN(2)], Turn: s.agent.Turn, Unfinished: true}
	case w.chance(s.flaws / 2):
		s.agent.State = Idle
	case s.cannotCommit || w.chance(s.flaws/2):
		s.agent.State = Idle
		s.dirty = true
		s.edits++
	default:
		s.agent.State = Idle
		w.commit(s)
	}
}

func (w *world) commit(s *simulated) {
	s.commits++
	s.dirty = false
	s.failsCheck = w.chance(s.flaws)
	s.failsCI = w.chance(s.flaws)
	s.conflicts = w.chance(s.flaws / 2)
}

func (w *world) facts(s *simulated, issue Issue) Facts {
	f := Facts{Exists: s.exists, Agent: s.agent}
	for _, other := range w.issues {
		if slices.Contains(s.blockers, other.key) && !other.merged {
			f.Blockers = append(f.Blockers, other.key)
		}
	}
	f.Agent.Received = issue.Outbox != nil && issue.Outbox.Tried.Equal(s.lastTried)
	f.Work = Work{Head: s.head(), HasCommits: s.commits > 0, Landed: s.merged, Conflicts: s.conflicts && s.base < w.base}
	if s.dirty {
		f.Work.Uncommitted = fmt.Sprint("edit", s.edits)
	}
	f.Pull = Pull{State: Mergeable, HasCI: true, Revision: fmt.Sprint(s.head(), len(s.comments))}
	switch {
	case s.pushed != s.head():
		f.Pull = Pull{}
	case w.now.Before(s.ciEnds):
		f.Pull.State = Pending
	case s.failsCI:
		f.Pull.State = CIFailed
	}
	return f
}

func (w *world) take(b *Backlog, s *simulated, issue Issue) Outcome {
	if slices.Contains([]Step{Start, Sync, Publish, ReadFeedback, Land}, issue.Step) && w.chance(.15) {
		return Outcome{Trouble: "The network is down"}
	}
	switch issue.Step {
	case Start:
		w.require(!s.merged && !s.exists && len(w.facts(s, issue).Blockers) == 0, "%s was started out of turn", s.key)
		s.exists = true
		s.base = w.base
	case Send:
		w.send(b, s, *issue.Outbox)
	case Commit:
		w.commit(s)
	case Check:
		if s.failsCheck {
			return problem("check " + s.head())
		}
		s.passed = s.head()
		return Outcome{Checked: s.head()}
	case Publish:
		w.require(s.pushed != s.head(), "%s was pushed twice", s.head())
		s.pushed = s.head()
		s.ciEnds = w.soon()
		if w.chance(s.flaws) {
			s.comments = append(s.comments, "comment on "+s.head())
		}
	case ReadFeedback:
		ids := issue.unsent(s.comments)
		switch {
		case len(ids) > 0:
			return problem(ids...)
		case s.failsCI && !w.now.Before(s.ciEnds):
			return problem("ci " + s.head())
		}
		return Outcome{Read: w.facts(s, issue).Pull.Revision}
	case Sync, Land:
		return w.land(s, issue)
	case ClearAway:
		s.exists = false
		return Outcome{Merged: true}
	}
	return Outcome{}
}

func problem(ids ...string) Outcome {
	return Outcome{Problem: &Problem{IDs: ids, Summary: "It is wrong", Text: fmt.Sprint("Mend ", ids)}}
}

func (w *world) send(b *Backlog, s *simulated, message Message) {
	open := 1
	for n, other := range w.issues {
		if other.agent.State == Busy && b.Issues[n].Stage != Parked {
			open++
		}
	}
	w.require(open <= w.policy.Jobs, "%d turns are open, with %d jobs", open, w.policy.Jobs)
	w.require(s.agent.State == Idle || s.agent.State == NoAgent, "%s got a message in state %d", s.key, s.agent.State)
	w.require(!s.agent.Limited || !w.now.Before(s.agent.LimitEnds), "%s got a message at its usage limit", s.key)
	w.require(!message.Tried.Equal(s.lastTried), "%s got a message again: %+v", s.key, message)
	if message.Kind == Task || len(message.IDs) > 0 {
		w.require(!s.heard[message.Text], "%s was told twice: %+v", s.key, message)
	}
	if message.Kind == Complaint {
		s.rounds++
	}
	w.require(s.rounds <= w.policy.Rounds, "%s has had %d rounds", s.key, s.rounds)
	s.heard[message.Text] = true
	s.lastTried = message.Tried
	s.turns++
	s.agent = Agent{State: Busy, Turn: fmt.Sprint(s.turns)}
	s.busyUntil = w.soon()
}

func (w *world) land(s *simulated, issue Issue) Outcome {
	switch {
	case s.base < w.base && s.conflicts:
		return problem("conflict " + s.head())
	case s.base < w.base || issue.Step == Sync:
		s.base = w.base
		return Outcome{}
	}
	checkPassed := s.passed == s.head()
	ciPassed := s.pushed == s.head() && !s.failsCI && !w.now.Before(s.ciEnds)
	w.require(w.policy.Merge && !s.merged && !s.dirty, "%s must not be merged", s.key)
	w.require(checkPassed || ciPassed, "nothing has checked %s", s.head())
	w.require(checkPassed == w.policy.HasCheck && ciPassed == w.policy.HasForge, "%s has not passed all that there is", s.head())
	w.require(len(issue.unsent(s.comments)) == 0, "%s has comments that nobody has read", s.key)
	w.base++
	s.merged = true
	s.exists = w.kills > 0 && w.chance(.2) // its removal is yet to come
	return Outcome{Merged: true}
}

func TestEveryRunEndsWithinItsLimitsAndRepeatsNothing(t *testing.T) {
	t.Parallel()
	ends := map[Stage]int{}
	for seed := range uint64(1000) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			w := newWorld(t, seed)
			for n, issue := range w.run().Issues {
				s := w.issues[n]
				ends[issue.Stage]++
				w.require((issue.Stage == Merged) == s.merged, "%s is %s", s.key, issue.Stage)
				w.require(issue.Stage != Parked || (issue.Reason != "" && issue.Hint != ""), "%s is parked without a word", s.key)
				canBeChecked := w.policy.HasCheck || w.policy.HasForge
				w.require(issue.Stage != Parked || s.flaws > 0 || len(s.blockers) > 0 || !canBeChecked, "%s is faultless, and parked: %s", s.key, issue.Reason)
			}
		})
	}
	if ends[Merged] < 500 || ends[Ready] < 200 || ends[Parked] < 200 {
		t.Errorf("the simulation is lopsided: %v", ends)
	}
}
