package runner

import (
	"cmp"
	"context"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/iterative-works/iw/internal/backlog"
	"github.com/iterative-works/iw/internal/event"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/history"
	"github.com/iterative-works/iw/internal/key"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/store"
	"github.com/iterative-works/iw/internal/work/talk"
)

// issue is what the run knows of one issue, beyond its place in the backlog.
// Only the loop touches it. A step gets copies.
type issue struct {
	key      string
	lock     *store.Lock
	blockers []string
	// parkedBefore is set if an earlier run has parked it at a limit.
	parkedBefore bool
	// checkout is nil while the issue has no worktree.
	checkout *project.Checkout
	// existed is set once it has had one in this run.
	existed bool

	agent talk.Status
	work  workFacts
	// parts are empty until git has been asked.
	parts parts
	// pullKnown is set if they have the forge's latest word. pullTrouble is why they do not.
	pullKnown   bool
	pullTrouble string

	// stored is the progress as it was last written, and told as the caller last heard of it.
	stored, told backlog.Progress
	storedAt     time.Time
	// toldOfPrompt is set once the caller has heard that its agent does not get --prompt.
	toldOfPrompt bool
	// cancel ends the step that is running. It is nil if there is none.
	cancel context.CancelFunc
	// stepEnded is when its last step ended.
	stepEnded time.Time
}

// find looks for the issue's worktree afresh. One whose start was killed does not count: the next start deals with it.
func (i *issue) find(ctx context.Context, p *project.Project) (err error) {
	if paths.Exists(p.StartJournal(i.key).Path) {
		i.checkout = nil
		return nil
	}
	i.checkout, err = p.Find(ctx, i.key)
	i.existed = i.existed || i.checkout != nil
	if fault.Is(err, project.CodeNotFound) || fault.Is(err, key.CodeInvalid) {
		return nil
	}
	return err
}

// ending is a step that is over.
type ending struct {
	index   int
	outcome backlog.Outcome
}

// loop is one call of Drive.
type loop struct {
	*Run
	steps   sync.WaitGroup
	endings chan ending
	poller  *poller
	// watched are the indexes of the issues whose agents are being watched.
	watched []int
	// forgeSlots has an element for each step that is talking to the forge.
	forgeSlots chan struct{}
	// renewed is set once this tick has asked git again about an issue that has not moved.
	renewed bool
}

// forgeSteps is how many steps may talk to the forge at once. A forge limits a client that sends many requests together.
const forgeSteps = 3

// Drive works on the issues until each is ready, merged or parked. If the context
// ends first, the agents go on, and a later run takes the issues up where they are.
func (r *Run) Drive(ctx context.Context, caller *op.Caller) ([]project.Report, error) {
	r.caller = caller
	l := &loop{Run: r, endings: make(chan ending, len(r.issues)), poller: newPoller(r), forgeSlots: make(chan struct{}, forgeSteps)}
	working, stop := context.WithCancel(ctx)
	err := l.run(working)
	stop()
	l.steps.Wait()
	return r.reports(), err
}

func (l *loop) run(ctx context.Context) (err error) {
	for err == nil && !l.backlog.Done() {
		var checkouts []*project.Checkout
		l.watched = nil
		for n, i := range l.issues {
			if i.checkout != nil {
				checkouts = append(checkouts, i.checkout)
				l.watched = append(l.watched, n)
			}
		}
		failed := talk.Watch(ctx, l.project, checkouts, func(agents []talk.Status) (lookAfresh bool) {
			lookAfresh, err = l.tick(ctx, agents)
			return lookAfresh || err != nil || l.backlog.Done()
		})
		err = cmp.Or(err, failed)
	}
	return err
}

// tick decides with what is known now, and only then takes in the steps that have
// ended. So the next decision is made on facts that are newer than those steps.
func (l *loop) tick(ctx context.Context, agents []talk.Status) (lookAfresh bool, err error) {
	for at, n := range l.watched {
		l.issues[n].agent = agents[at]
	}
	l.poller.exchange(ctx, &l.steps)
	l.renewed = false
	facts := make([]backlog.Facts, len(l.issues))
	for n, i := range l.issues {
		facts[n] = l.factsOf(ctx, i, l.backlog.Issues[n])
	}
	if ctx.Err() != nil {
		return false, ctx.Err()
	}
	l.backlog.Tick(facts, time.Now())
	if err := l.publish(ctx); err != nil {
		return false, err
	}
	for n := range l.issues {
		l.beginStep(ctx, n)
	}
	for len(l.endings) > 0 && ctx.Err() == nil {
		lookAfresh = true
		if err := l.endStep(ctx, <-l.endings); err != nil {
			return false, err
		}
	}
	return lookAfresh, l.publish(ctx)
}

func (l *loop) beginStep(ctx context.Context, n int) {
	i, state := l.issues[n], l.backlog.Issues[n]
	switch {
	case state.Step == "":
	case i.cancel == nil:
		ctx, i.cancel = context.WithCancel(ctx)
		s := l.newStepper(i, state)
		l.steps.Go(func() {
			if state.Stage == backlog.Review {
				l.forgeSlots <- struct{}{}
				defer func() { <-l.forgeSlots }()
			}
			l.endings <- ending{index: n, outcome: s.take(ctx)}
		})
	case state.Stage == backlog.Parked: // its time is up
		i.cancel()
	}
}

func (l *loop) endStep(ctx context.Context, e ending) error {
	i := l.issues[e.index]
	i.cancel()
	i.cancel = nil
	i.stepEnded = time.Now()
	i.work.stale = true
	if step := l.backlog.Issues[e.index].Step; step == backlog.Publish || step == backlog.Land {
		i.pullKnown = false
	}
	l.backlog.Record(e.index, e.outcome, time.Now())
	return i.find(ctx, l.project)
}

// stepCaller answers no question, and passes on only warnings and the facts of an issue's history.
func (l *loop) stepCaller() *op.Caller {
	caller := op.Unattended()
	caller.Emit = func(e event.Event) {
		if _, isWarning := e.(event.Warning); isWarning || history.Describe(e).Key != "" {
			l.caller.Emit(e)
		}
	}
	return caller
}

// publish stores each issue's progress, and tells the caller what has changed.
func (l *loop) publish(ctx context.Context) error {
	changed := false
	for n, i := range l.issues {
		state := &l.backlog.Issues[n]
		if state.Reason == backlog.NoCommit {
			state.Reason += l.lastAnswer(ctx, i)
		}
		stageBefore := i.stored.Stage
		l.followPrompt(i, state)
		if err := i.store(*state); err != nil {
			return fault.New(fault.Failed, "Cannot save the progress of %s, so the run stops: %w", i.key, err).
				WithHint("The agents go on working. Fix the cause, and run the same command again")
		}
		if i.stored.Stage != stageBefore {
			l.project.ShowStanding(ctx, i.checkout)
		}
		changed = l.tell(i, *state) || changed
	}
	if changed {
		l.caller.Emit(Standings{Issues: slices.Clone(l.backlog.Issues)})
	}
	return nil
}

// followPrompt notes which --prompt goes with the task, and warns of one that comes too late for that.
func (l *loop) followPrompt(i *issue, state *backlog.Issue) {
	switch {
	case len(l.request.Prompt) == 0 || i.toldOfPrompt:
	case state.Outbox != nil && state.Outbox.Kind == backlog.Task:
		state.Prompt = l.promptDigest
	case state.Briefed && state.Prompt != l.promptDigest:
		i.toldOfPrompt = true
		l.caller.Warn("%s has had its task already, so its agent does not get this --prompt. Give it with: iw send %[1]s TEXT", i.key)
	}
}

func (l *loop) lastAnswer(ctx context.Context, i *issue) string {
	answer, err := talk.ReadAnswer(ctx, l.project, op.Unattended(), i.checkout, "")
	if err != nil {
		return ", and gave no answer"
	}
	const longest = 600
	text := []rune(strings.Join(strings.Fields(answer.Text), " "))
	return ". It said: " + string(text[max(0, len(text)-longest):])
}

// clockSaving is how often progress is written if only its time has changed.
const clockSaving = 30 * time.Second

func (i *issue) store(state backlog.Issue) error {
	// A write would make the git folder of a removed worktree again.
	leaving := i.cancel != nil && (state.Step == backlog.Land || state.Step == backlog.ClearAway)
	if i.checkout == nil || leaving {
		return nil
	}
	before := i.stored
	if time.Since(i.storedAt) < clockSaving {
		before.Spent = state.Spent
	}
	if reflect.DeepEqual(before, state.Progress) || !paths.Exists(i.checkout.Admin) {
		return nil
	}
	i.stored = state.Progress
	i.storedAt = time.Now()
	return i.checkout.Progress().Write(state.Progress)
}

func (l *loop) tell(i *issue, state backlog.Issue) (changed bool) {
	before := i.told
	i.told = state.Progress
	if state.Withdrawn {
		i.told = backlog.Progress{Reason: withdrawn}
	}
	switch {
	case i.told.Stage == before.Stage && i.told.Reason == before.Reason && i.told.ReadyAt == before.ReadyAt:
		return i.told.Rounds != before.Rounds
	case state.Withdrawn:
		l.caller.Warn("%s has been removed, so this run leaves it out", i.key)
	case state.Stage == backlog.Parked && !i.parkedBefore:
		l.caller.Emit(event.Parked{Key: i.key, Reason: state.Reason, Hint: state.Hint})
	case state.Stage == backlog.Ready && state.ReadyAt != before.ReadyAt:
		l.caller.Emit(event.Ready{Key: i.key})
		if state.Reason != "" {
			l.caller.Emit(Advanced{Key: i.key, Stage: state.Stage, Reason: state.Reason})
		}
	case state.Question != nil:
		l.caller.Emit(AgentAsks{Key: i.key, Question: *state.Question})
	case state.Stage == backlog.Merged:
		l.landed[keyInTracker(i.key)] = true
	default:
		l.caller.Emit(Advanced{Key: i.key, Stage: state.Stage, Reason: state.Reason})
	}
	return true
}

// reports are the issues as they stand.
func (r *Run) reports() []project.Report {
	reports := make([]project.Report, len(r.issues))
	for n, i := range r.issues {
		state := r.backlog.Issues[n]
		reports[n] = project.Report{Key: i.key, Project: r.project.Name()}
		if state.Withdrawn {
			reports[n].Skipped = withdrawn
			continue
		}
		if i.checkout != nil {
			reports[n] = r.project.Report(i.checkout, i.agent.Workspace)
		}
		reports[n].Run = project.ReportRun(state.Progress)
	}
	return reports
}
