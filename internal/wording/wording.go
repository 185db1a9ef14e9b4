// Package wording puts the events, questions and results of operations into words
// on a console. It has one file for each family of operations.
package wording

import (
	"context"
	"fmt"
	"strings"

	"github.com/iterative-works/iw/internal/event"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/ui"
	"github.com/iterative-works/iw/internal/work/driver"
	"github.com/iterative-works/iw/port"
)

// Console prints events, and asks questions.
type Console struct{ *ui.Console }

// Caller is the user of a console, as an operation sees them.
func Caller(console *ui.Console) *op.Caller {
	c := Console{console}
	return &op.Caller{
		Asker:       c,
		Emit:        c.Tell,
		Terminal:    port.Terminal(console.Files),
		HookStreams: port.Terminal(console.HookFiles()),
		Progress:    console.Err,
	}
}

// Tell prints an event. Each family passes over the events that are not its own.
func (c Console) Tell(e event.Event) {
	switch e := e.(type) {
	case event.Warning:
		c.Warn("%s", e.Message)
	case event.InRepo:
		c.In(e.Repo).Tell(e.Event)
	case driver.Planned:
		c.tellPlan(e)
	default:
		c.tellConsent(e)
		c.tellGroup(e)
		c.tellInitconfig(e)
		c.tellLaunch(e)
		c.tellMerge(e)
		c.tellPulls(e)
		c.tellRemove(e)
		c.tellRename(e)
		c.tellStart(e)
		c.tellSync(e)
		c.tellTalk(e)
		c.tellUndo(e)
		c.tellWarm(e)
	}
}

// planHeadings has the heading of each command's plan. KEY stands for the key.
var planHeadings = map[string]string{
	"close":     "To close KEY, iw would:",
	"merge":     "To merge KEY, iw would:",
	"pr create": "For KEY, iw would:",
	"pr merge":  "To merge KEY, iw would:",
	"rename":    "To rename KEY, iw would:",
	"rm":        "To remove KEY, iw would:",
	"start":     "To start KEY, iw would:",
	"sync":      "For KEY, iw would:",
	"undo":      "To bring KEY back, iw would:",
	"warm":      "iw would:",
}

// tellPlan prints the plan of a dry run. If there is no heading for the command, or no step, it prints
// nothing, and the command does.
func (c Console) tellPlan(e driver.Planned) {
	if heading := planHeadings[e.Command]; heading != "" && len(e.Lines) > 0 {
		c.Say("%s\n  %s", strings.Replace(heading, "KEY", e.Key, 1), strings.Join(e.Lines, "\n  "))
	}
}

// prompt is a question in words.
type prompt struct {
	// intro is printed ahead of the question, and declined after a no. Either may be empty.
	intro, question, declined string
}

var questionWordings = []func(op.Question) prompt{
	consentQuestion,
	groupQuestion,
	initconfigQuestion,
	launchQuestion,
	mergeQuestion,
	pullsQuestion,
	removeQuestion,
	startQuestion,
}

// introduce finds the words of a question, and prints those that come ahead of it.
func (c Console) introduce(q op.Question) prompt {
	if named, ok := q.(op.InRepo); ok {
		p := c.In(named.Repo).introduce(named.Question)
		p.question = named.Repo + ": " + p.question
		return p
	}
	for _, word := range questionWordings {
		p := word(q)
		if p.intro != "" {
			c.Say("%s", p.intro)
		}
		if p.question != "" {
			return p
		}
	}
	panic(fmt.Sprintf("no words for the question %T", q))
}

// Ask implements op.Asker.
func (c Console) Ask(ctx context.Context, q op.Question) (string, error) {
	return c.Console.Ask(ctx, c.introduce(q).question)
}

// Confirm implements op.Asker.
func (c Console) Confirm(ctx context.Context, q op.Question) (bool, error) {
	p := c.introduce(q)
	agreed, err := c.Console.Confirm(ctx, p.question)
	if err == nil && !agreed && p.declined != "" {
		c.Say("%s", p.declined)
	}
	return agreed, err
}
