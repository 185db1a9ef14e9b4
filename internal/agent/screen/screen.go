// Package screen reads what an agent's terminal shows, by rules that are data.
// It does no I/O.
package screen

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/iterative-works/iw/port"
)

// Rules are regular expressions, of which any one in a list may match. Those for
// the screen see its rows without colours, trailing spaces or trailing blank rows,
// and ^ and $ match at each row. A group named edge limits the group named text to
// its own columns, which keeps a side panel out. A rule with a group named heading
// matches only where that is bold on a background of its own, which no answer is.
type Rules struct {
	// Input matches the box for messages, whose content is the group text. A group
	// named shell matches while the box would run its content as a shell command.
	Input []string
	// Pasted matches what that box shows in place of a long paste.
	Pasted []string
	// Hint matches what an empty box shows. Dim text is a hint without any rule.
	Hint []string
	// Question matches a dialog, which is the group text. Its choices are the
	// numbered rows, the rows of a group named list, or the words of a group named
	// buttons.
	Question []string
	// Working matches during a turn, and Failed after one that ended in an error.
	Working, Failed []string
	// Retrying matches while the agent waits to ask its model again.
	Retrying []string
	// Restarting matches while the program starts over. It takes no keys then.
	Restarting []string
	// Entry matches any entry of the conversation. It is for a program that shows
	// its box before it has loaded the conversation that it resumes.
	Entry []string
	// WorkingTitle, QuestionTitle and RestingTitle match the pane's title.
	WorkingTitle, QuestionTitle, RestingTitle []string

	// Asked matches the whole of a dialog whose choices the model wrote. None of those
	// is ever a yes or a no.
	Asked []string
	// Cut matches the whole of a dialog that does not show all of its text.
	Cut []string
	// Typed matches the whole of a dialog that is answered by typing a choice's number.
	Typed []string
	// Trust matches the text of a question that only the user may settle.
	Trust []string
	// Confirm matches the text of a question that follows a refusal, has no choices, and that Enter ends.
	Confirm []string
	// Yes matches the choice that agrees once, and No the one that refuses.
	Yes, No []string
}

// Reading is what the rules make of a screen.
type Reading struct {
	// Question is nil when none is open.
	Question *Question
	// HasInput is whether the box for messages shows. Input is its content, or the
	// hint that an empty one has.
	HasInput bool
	Input    string
	// Draft is set when Input is somebody's text, and not a hint.
	Draft bool
	// Shell is set when the box would run Input as a shell command.
	Shell bool

	Working, Failed, Retrying, Restarting bool
	// LacksEntry is set when the rules know an entry of the conversation, and none shows.
	LacksEntry bool
	// Resting is set when the agent's own title says that it is in no turn, and its screen shows no work.
	Resting bool
	// LastRow is the last that is not blank.
	LastRow string
}

// State is Unknown for a screen that matches no rule.
func (r Reading) State() port.AgentState {
	switch {
	case r.Question != nil:
		return port.Blocked
	case r.Working:
		return port.Working
	case r.HasInput:
		return port.Idle
	}
	return port.Unknown
}

// HasInputOrQuestion reports whether the screen shows a place to type or to answer.
func (r Reading) HasInputOrQuestion() bool { return r.HasInput || r.Question != nil }

// Exist reports whether there are rules enough to tell that an agent is ready.
func (r Rules) Exist() bool { return len(r.Input) > 0 }

// Read applies the rules.
func (r Rules) Read(s port.Screen) Reading {
	p := newPage(s.Text)
	reading := Reading{
		Working:    matches(r.WorkingTitle, s.Title) || matches(r.Working, p.text),
		Failed:     matches(r.Failed, p.text),
		Retrying:   matches(r.Retrying, p.text),
		Restarting: matches(r.Restarting, p.text),
		LacksEntry: len(r.Entry) > 0 && !matches(r.Entry, p.text),
		LastRow:    strings.TrimSpace(p.text[strings.LastIndexByte(p.text, '\n')+1:]),
	}
	reading.Working = reading.Working || reading.Retrying
	reading.Resting = matches(r.RestingTitle, s.Title) && !reading.Working
	dialog, asks := p.find(r.Question)
	// A menu may look like a box that holds a numbered list.
	if box, found := p.find(r.Input); found && (!asks || !dialog.shares("text", box)) {
		rows := box.rows("text")
		reading.HasInput = true
		reading.Input = joinRows(rows)
		reading.Shell = box.group("shell") != nil
		reading.Draft = reading.Input != "" && !matches(r.Hint, reading.Input) && !p.isHint(rows[0])
	}
	if asks {
		reading.Question = r.questionIn(dialog)
	} else if !reading.HasInput && matches(r.QuestionTitle, s.Title) {
		reading.Question = &Question{Text: strings.TrimSpace(s.Title), FromTitle: true, Highlighted: None, Yes: None, No: None}
	}
	return reading
}

// compiled holds the patterns that have been used, so that a command pays only for
// the kinds that it meets.
var compiled sync.Map

// compile takes a pattern that a test or the config's reader has checked.
func compile(pattern string) *regexp.Regexp {
	re, known := compiled.Load(pattern)
	if !known {
		re, _ = compiled.LoadOrStore(pattern, regexp.MustCompile("(?m)"+pattern))
	}
	return re.(*regexp.Regexp)
}

func matches(patterns []string, text string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return compile(pattern).MatchString(text) })
}
