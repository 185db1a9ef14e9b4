package agent

import (
	"cmp"
	"context"
	"slices"

	"github.com/iterative-works/iw/internal/proc"
	"github.com/iterative-works/iw/port"
)

// Reader is whoever runs a command that prints a question, or that answers one.
type Reader struct {
	// Person is set for a person at a terminal, as opposed to a script.
	Person bool
	// Session is shared by all commands that run on one terminal, and Job by all commands of one
	// script. Each is the number of a process group.
	Session, Job int
}

// audience is a set of readers for whom iw remembers questions.
type audience struct {
	Kind audienceKind `json:"kind"`
	// Group is the Session or the Job of those readers.
	Group int `json:"group,omitempty"`
}

type audienceKind string

const (
	anyone audienceKind = "anyone"
	people audienceKind = "people"
	// session has the person at a terminal and the scripts that run there, such as 'iw status | less'.
	session audienceKind = "session"
	person  audienceKind = "person"
	script  audienceKind = "script"
)

// alone is the audience that has only this reader.
func (r Reader) alone() audience {
	if r.Person {
		return audience{Kind: person, Group: r.Session}
	}
	return audience{Kind: script, Group: r.Job}
}

func (r Reader) session() audience { return audience{Kind: session, Group: r.Session} }

// audiences are all that the reader belongs to. The reader may have seen what any of them was shown.
func (r Reader) audiences() []audience {
	all := []audience{r.alone(), r.session(), {Kind: anyone}}
	if r.Person {
		all = append(all, audience{Kind: people})
	}
	return all
}

// Asked is a question of one of a worktree's agents.
type Asked struct {
	// Agent is the name of the agent, and ID that of its question.
	Agent, ID string
}

// shownTo is what iw has printed to an audience. An answer or a message from one of its readers
// ends that. Others may not know of the answer, so their audiences keep what they were shown.
type shownTo struct {
	Audience audience `json:"to"`
	// OfAgent has a question's ID, or severalQuestions, for the name of each agent that has asked one.
	OfAgent map[string]string `json:"of_agent"`
	// OfAnyAgent is the same for all agents together.
	OfAnyAgent string `json:"of_any_agent,omitempty"`
	// Requested is the ID of the question that was printed last, if iw answer has printed it.
	Requested string `json:"requested,omitempty"`
}

// severalQuestions is remembered once iw has printed two different questions. It is no question's ID.
const severalQuestions = "several"

// join gives what iw remembers once it has printed both questions. Either may be empty.
func join(one, other string) string {
	if one == "" || other == "" || one == other {
		return cmp.Or(one, other)
	}
	return severalQuestions
}

// Shown is the questions that iw has printed. iw cannot know which of them somebody has read, so an
// answer that names no question is safe only if all that its giver may have seen are the open one.
type Shown []shownTo

// Requested reports whether the question that was last printed to the reader is this one, and
// iw answer has printed it. The reader has then asked for it, and so has read it.
func (s *Shown) Requested(open Asked, by Reader) bool {
	// A script may run each of its commands as a new job, which has been shown nothing.
	alone := s.to(by.alone())
	return s.to(by.session()).Requested == open.ID && (alone.Requested == open.ID || len(alone.OfAgent) == 0)
}

// Earlier reports whether the reader may have seen another question of the agent that asks this one.
func (s *Shown) Earlier(open Asked, reader Reader) bool {
	return slices.ContainsFunc(reader.audiences(), func(a audience) bool { return join(s.to(a).OfAgent[open.Agent], open.ID) != open.ID })
}

// Other reports whether the reader may have seen another question than this one, of any agent.
func (s *Shown) Other(open Asked, reader Reader) bool {
	return slices.ContainsFunc(reader.audiences(), func(a audience) bool { return join(s.to(a).OfAnyAgent, open.ID) != open.ID })
}

// to is what the audience was shown, which may be nothing.
func (s *Shown) to(a audience) shownTo {
	for _, shown := range *s {
		if shown.Audience == a && shown.OfAgent != nil {
			return shown
		}
	}
	return shownTo{Audience: a, OfAgent: map[string]string{}}
}

// put replaces what an audience was shown. It drops an audience that has been shown nothing.
func (s *Shown) put(shown shownTo) {
	*s = slices.DeleteFunc(*s, func(old shownTo) bool { return old.Audience == shown.Audience })
	if len(shown.OfAgent) > 0 {
		*s = append(*s, shown)
	}
}

func (s *Shown) add(question Asked, to audience, onRequest bool) {
	shown := s.to(to)
	shown.OfAgent[question.Agent] = join(shown.OfAgent[question.Agent], question.ID)
	shown.OfAnyAgent = join(shown.OfAnyAgent, question.ID)
	if onRequest {
		shown.Requested = question.ID
	} else if shown.Requested != question.ID {
		shown.Requested = ""
	}
	s.put(shown)
}

// forget drops the questions of one agent. Of the others, only those that are waiting for an
// answer may still be meant by an answer that names no agent.
func (s *Shown) forget(agent string, by audience, waiting []string) {
	shown := s.to(by)
	delete(shown.OfAgent, agent)
	shown.Requested = ""
	shown.OfAnyAgent = ""
	for _, peer := range waiting {
		shown.OfAnyAgent = join(shown.OfAnyAgent, shown.OfAgent[peer])
	}
	s.put(shown)
}

// dropEnded drops the audiences whose terminal or script has ended.
func (s *Shown) dropEnded() {
	*s = slices.DeleteFunc(*s, func(shown shownTo) bool { return shown.Audience.Group != 0 && !proc.GroupAlive(shown.Audience.Group) })
}

// NotePrinted remembers a question that a command is about to print. onRequest is set for iw answer.
func (d StateDir) NotePrinted(ctx context.Context, question Asked, to Reader, onRequest bool) error {
	return d.update(ctx, func(r *Record) error {
		r.Shown.dropEnded()
		for _, audience := range to.audiences() {
			r.Shown.add(question, audience, onRequest)
		}
		return nil
	})
}

// ForgetShown is for a reader who has answered the agent of this name, or has sent it a message.
func (d StateDir) ForgetShown(ctx context.Context, agent string, by Reader) error {
	return d.update(ctx, func(r *Record) error {
		var waiting []string
		for _, run := range r.Runs {
			if run.Current == port.Blocked && run.Owner.Alive() {
				waiting = append(waiting, run.name())
			}
		}
		for _, audience := range by.audiences() {
			r.Shown.forget(agent, audience, waiting)
		}
		return nil
	})
}
