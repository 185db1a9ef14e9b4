package agent

import (
	"context"
	"slices"

	"github.com/iterative-works/iw/internal/proc"
)

// This file remembers the questions that iw has printed. iw cannot know which of them somebody has
// read, so an answer that names no question is safe only if all of them are the open one.

// Reader is whoever runs a command that prints a question, or that answers one.
type Reader struct {
	// Person is set for a person at a terminal, as opposed to a script.
	Person bool
	// Session is shared by all commands of one terminal, and Job by all commands of one script.
	// Each is the number of a process group.
	Session, Job int
}

// Audience is a set of readers for whom iw remembers a question.
type Audience struct {
	Kind AudienceKind `json:"kind"`
	// Group is the Session or the Job of those readers.
	Group int `json:"group,omitempty"`
}

// AudienceKind says what the readers of an Audience have in common.
type AudienceKind string

const (
	people  AudienceKind = "people"
	session AudienceKind = "session"
	job     AudienceKind = "job"
)

// own is the smallest audience that has the reader.
func (r Reader) own() Audience {
	if r.Person {
		return Audience{Kind: session, Group: r.Session}
	}
	return Audience{Kind: job, Group: r.Job}
}

// audiences are those whose questions the reader may mean.
func (r Reader) audiences() []Audience {
	if r.Person {
		return []Audience{r.own(), {Kind: people}}
	}
	return []Audience{r.own()}
}

// witnesses are the audiences that may see what the reader is shown. The output of a script
// may reach the person at its terminal, as that of 'iw status | less' does.
func (r Reader) witnesses() []Audience {
	if r.Person {
		return r.audiences()
	}
	return []Audience{r.own(), {Kind: session, Group: r.Session}}
}

// Shown is a question that iw has printed to an audience.
type Shown struct {
	To Audience `json:"to"`
	// Question is its ID, or severalQuestions.
	Question string `json:"question"`
}

// severalQuestions is remembered once iw has printed two different questions. It is no question's ID.
const severalQuestions = "several"

// Printed is a question that a command is about to print.
type Printed struct {
	Question string
	To       Reader
	// OnRequest is set for iw answer. Its reader has asked for just this question, and so has read it.
	OnRequest bool
}

// NotePrinted remembers a question of the agent that has this owner.
func (d StateDir) NotePrinted(ctx context.Context, owner proc.ID, p Printed) error {
	return d.update(ctx, func(r *Record) error {
		r.notePrinted(owner, p, proc.GroupAlive)
		return nil
	})
}

// ForgetShown is for a reader who has answered the agent that has this owner, or has sent it
// a message. Other readers may not know of that, so iw goes on remembering what they were shown.
func (d StateDir) ForgetShown(ctx context.Context, owner proc.ID, by Reader) error {
	return d.update(ctx, func(r *Record) error {
		r.forgetShown(owner, by)
		return nil
	})
}

func (r *Record) notePrinted(owner proc.ID, p Printed, groupAlive func(int) bool) {
	if p.OnRequest {
		r.Requested = Shown{To: p.To.own(), Question: p.Question}
	} else if p.Question != r.Requested.Question {
		r.Requested = Shown{}
	}
	run := r.Of(owner)
	if run == nil {
		return
	}
	run.Turn.Shown = joinQuestions(run.Turn.Shown, p.Question)
	run.ShownTo = slices.DeleteFunc(run.ShownTo, func(s Shown) bool { return s.To.Kind != people && !groupAlive(s.To.Group) })
	for _, audience := range p.To.witnesses() {
		if n := slices.IndexFunc(run.ShownTo, func(s Shown) bool { return s.To == audience }); n >= 0 {
			run.ShownTo[n].Question = joinQuestions(run.ShownTo[n].Question, p.Question)
		} else {
			run.ShownTo = append(run.ShownTo, Shown{To: audience, Question: p.Question})
		}
	}
}

func (r *Record) forgetShown(owner proc.ID, by Reader) {
	if run := r.Of(owner); run != nil {
		run.Turn.Shown = ""
		run.ShownTo = slices.DeleteFunc(run.ShownTo, func(s Shown) bool { return slices.Contains(by.audiences(), s.To) })
	}
}

// joinQuestions gives what iw remembers once it has printed both questions. earlier may be empty.
func joinQuestions(earlier, later string) string {
	if earlier == "" || earlier == later {
		return later
	}
	return severalQuestions
}

// WasRequested reports whether iw answer has printed this question to the reader, and iw has printed
// no other question of the worktree's agents since.
func (r *Record) WasRequested(question string, by Reader) bool {
	return r.Requested == Shown{To: by.own(), Question: question}
}

// ShowedOtherThan reports whether the reader may have seen a question of this run besides the given one.
func (r Run) ShowedOtherThan(question string, reader Reader) bool {
	if joinQuestions(r.Turn.Shown, question) != question {
		return true
	}
	return slices.ContainsFunc(r.ShownTo, func(s Shown) bool {
		return s.Question != question && slices.Contains(reader.audiences(), s.To)
	})
}
