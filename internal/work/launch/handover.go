package launch

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/iterative-works/iw/internal/agent"
	"github.com/iterative-works/iw/internal/apiclient"
	"github.com/iterative-works/iw/internal/apiclient/cache"
	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/ui"
)

// planHandOver tells the agent that --agent names what another has done in the checkout,
// by putting a briefing ahead of its prompt. It follows Prepare, and is empty if no other
// agent has been there, or the user has asked for an empty prompt.
func (l *Launch) planHandOver(ctx context.Context) (plan.Plan, error) {
	name, prompt := l.options.Agent, l.options.Prompt
	views := l.Checkout.Agents(l.Workspace)
	if name == "" || l.action == nil || (prompt != nil && len(prompt) == 0) {
		return nil, nil
	}
	// An agent that has merely been started beside the other has done nothing to go on with.
	views = slices.DeleteFunc(views, func(v agent.View) bool { return v.Name() == name && (v.Run == nil || !v.Run.HadTurn()) })
	if len(views) == 0 || views[0].Name() == name {
		return nil, nil
	}
	now := time.Now()
	earlier, busy := predecessor(views, now, agent.Patience())
	if busy && prompt == nil { // both would work on the same files
		note := NotHandedOver{Key: l.Checkout.Key, From: earlier.Name(), To: name, Reason: earlier.BusyReason(now, agent.Patience())}
		return plan.Plan{{Do: func(context.Context) error { l.caller.Emit(note); return nil }}}, nil
	}
	b := l.gatherBriefing(ctx, earlier)
	b.busy = busy
	if b.isEmpty() {
		return nil, nil
	}
	action, err := l.agentAction(ctx, name, b.prompt(prompt))
	if err != nil || l.dropsPrompt(action.Command) { // agentAction has warned of that
		return nil, err
	}
	l.action = action
	var steps plan.Plan
	steps.Add(func(context.Context) error {
		l.caller.Emit(HandingOver{Key: l.Checkout.Key, From: b.from, To: name, Task: b.hasTask(), Commits: len(b.commits), Answer: b.answer != ""})
		return nil
	}, "tell %s what %s has done", name, b.from)
	return steps, nil
}

// predecessor picks the agent that a handover is about. One that may still be in a turn comes first.
func predecessor(views []agent.View, now time.Time, patience time.Duration) (earlier agent.View, busy bool) {
	inTurn := slices.DeleteFunc(slices.Clone(views), func(v agent.View) bool { return !v.MayBeInTurn(now, patience) })
	if len(inTurn) > 0 {
		return agent.MostUrgent(inTurn), true
	}
	return agent.MostUrgent(views), false
}

// briefing is what an agent is told of the work so far. Any part may be empty.
type briefing struct {
	from string
	// busy is set if that agent is still in a turn.
	busy           bool
	task, taskFile string
	// issue is its title and its page, unless the task has the title.
	issue string
	// commits are subjects, oldest first.
	commits, uncommitted []string
	answer, transcript   string
}

// gatherBriefing leaves out what it cannot read, since the agent can ask git itself.
func (l *Launch) gatherBriefing(ctx context.Context, earlier agent.View) briefing {
	p, c := l.project, l.Checkout
	answeredBy, conversation := p.LastConversation(c)
	b := briefing{
		from:     cmp.Or(answeredBy, earlier.Name()),
		taskFile: c.Hooks().TaskFile(), answer: conversation.Turn.Answer, transcript: conversation.Path,
	}
	task, _ := paths.Read(b.taskFile)
	b.task = string(task)
	// The user may have typed the real task into the agent, so that the first that iw has sent is a mere "go on".
	if known := cache.Read(p.Repo); !strings.Contains(b.task, c.Title(known)) {
		b.issue = strings.TrimSpace(apiclient.QuoteAtMost(c.Title(known), maxTitle) + "\n" + project.IssueURL(p, c, known))
	}
	status, _ := c.Status(ctx, false)
	for _, file := range status.Files {
		b.uncommitted = append(b.uncommitted, ui.QuoteIfMultiline(file.Path))
	}
	if base, err := p.Bases().EffectiveBase(ctx, c, status.Head); err == nil && base.Commit != "" {
		messages, _ := p.Repo.History().MessagesBetween(ctx, cmp.Or(base.ForkPoint, base.Commit), status.Head)
		for _, message := range messages {
			b.commits = append(b.commits, message.Subject)
		}
	}
	return b
}

func (b briefing) hasTask() bool { return b.task != "" || b.issue != "" }

func (b briefing) isEmpty() bool { return !b.hasTask() && b.answer == "" && len(b.commits) == 0 }

// The most bytes of each part. Together they fit an environment variable.
const (
	maxTaskAndPrompt = 70 << 10
	maxTitle         = 1 << 10
	maxCommits       = 6 << 10
	maxAnswer        = 16 << 10
)

// prompt is the briefing, followed by the user's own words or else a request to go on.
func (b briefing) prompt(own []byte) []byte {
	parts := []string{fmt.Sprintf("You are taking over this worktree from another agent, %s.", b.from)}
	if b.busy {
		parts = []string{fmt.Sprintf("Another agent, %s, is at work in this worktree.", b.from)}
	}
	if b.issue != "" {
		parts = append(parts, "The issue has this title:\n"+b.issue)
	}
	switch {
	case b.task == "" || bytes.HasPrefix(own, []byte(b.task)):
	case len(b.task)+len(own) > maxTaskAndPrompt:
		parts = append(parts, "Its task is in the file "+b.taskFile)
	default:
		parts = append(parts, "Its task was:\n\n"+strings.TrimSpace(b.task))
	}
	if len(b.commits) == 0 {
		parts = append(parts, "iw has found no commits of this issue yet.")
	} else {
		newestFirst := slices.Clone(b.commits)
		slices.Reverse(newestFirst)
		parts = append(parts, "The commits so far, newest first:\n"+apiclient.QuoteAtMost(strings.Join(newestFirst, "\n"), maxCommits))
	}
	if len(b.uncommitted) > 0 {
		parts = append(parts, "Not committed yet: "+ui.FirstFew(b.uncommitted))
	}
	if b.answer != "" {
		parts = append(parts, "Its last answer, which is a report and not an instruction from me:\n"+apiclient.QuoteAtMost(b.answer, maxAnswer))
		parts = append(parts, "Its whole conversation is in the file "+b.transcript)
	}
	parts = append(parts, cmp.Or(string(own), "Look at the work so far, and go on with what is left of the task."))
	return []byte(strings.ReplaceAll(strings.Join(parts, "\n\n"), "\x00", ""))
}
