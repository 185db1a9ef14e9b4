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
	// session has the person at a terminal and the scripts that run there.
	session audienceKind = "session"
	person  audienceKind = "person"
	script  audienceKind = "script"
)

// alone is the audience that has only this reader.
func (r Reader) alone() audience {
	if r.Person {
		return r.personAtTerminal()
	}
	return audience{Kind: script, Group: r.Job}
}

func (r Reader) personAtTerminal() audience { return audience{Kind: person, Group: r.Session} }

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
	// OfAgent is keyed by the name of each agent that has asked a question.
	OfAgent map[string]printed `json:"of_agent"`
	// OfAnyAgent is for all agents together.
	OfAnyAgent printed `json:"of_any_agent,omitzero"`
}

// AnyAgent stands for an agent's name where the questions of all agents count.
const AnyAgent = ""

func (s shownTo) of(agent string) printed {
	if agent == AnyAgent {
		return s.OfAnyAgent
	}
	return s.OfAgent[agent]
}

// printed sums up some questions that iw has printed.
type printed struct {
	// ID is that of the only question, or severalQuestions.
	ID string `json:"id"`
	// Requested is the ID of the question that was printed last, if iw answer has printed it.
	Requested string `json:"requested,omitempty"`
}

func (p printed) with(id string, onRequest bool) printed {
	next := printed{ID: join(p.ID, id)}
	if onRequest || p.Requested == id {
		next.Requested = id
	}
	return next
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

// Requested reports whether, of the agent's questions, the one with this ID was printed to the reader
// last, and by iw answer. The reader has then asked for it, and so has read it.
func (s *Shown) Requested(id, agent string, by Reader) bool {
	own := s.to(by.alone()).of(agent)
	onTerminal := s.to(by.session()).of(agent)
	// A script may run each of its commands as a new job, which has been shown nothing.
	return onTerminal.Requested == id && (own.Requested == id || own.ID == "")
}

// Other reports whether the reader may have seen a question of the agent that does not have this ID.
func (s *Shown) Other(id, agent string, reader Reader) bool {
	return slices.ContainsFunc(reader.audiences(), func(a audience) bool { return join(s.to(a).of(agent).ID, id) != id })
}

// to is what the audience was shown, which may be nothing.
func (s *Shown) to(a audience) shownTo {
	for _, shown := range *s {
		if shown.Audience == a && shown.OfAgent != nil {
			return shown
		}
	}
	return shownTo{Audience: a, OfAgent: map[string]printed{}}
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
	shown.OfAgent[question.Agent] = shown.OfAgent[question.Agent].with(question.ID, onRequest)
	shown.OfAnyAgent = shown.OfAnyAgent.with(question.ID, onRequest)
	s.put(shown)
}

func (s *Shown) notePrinted(question Asked, to Reader, onRequest bool) {
	for _, audience := range to.audiences() {
		s.add(question, audience, onRequest)
	}
	if !to.Person { // the person may read a script's output, as that of 'iw status | less'
		s.add(question, to.personAtTerminal(), false)
	}
}

// forget drops the questions of one agent. Of the others, only those that are waiting for an
// answer may still be meant by an answer that names no agent.
func (s *Shown) forget(agent string, by Reader, waiting []string) {
	for _, audience := range by.audiences() {
		shown := s.to(audience)
		delete(shown.OfAgent, agent)
		shown.OfAnyAgent = printed{}
		for _, peer := range waiting {
			shown.OfAnyAgent.ID = join(shown.OfAnyAgent.ID, shown.OfAgent[peer].ID)
		}
		s.put(shown)
	}
}

// dropEnded drops the audiences whose terminal or script has ended.
func (s *Shown) dropEnded() {
	*s = slices.DeleteFunc(*s, func(shown shownTo) bool { return shown.Audience.Group != 0 && !proc.GroupAlive(shown.Audience.Group) })
}

// NotePrinted remembers a question that a command is about to print. onRequest is set for iw answer.
func (d StateDir) NotePrinted(ctx context.Context, question Asked, to Reader, onRequest bool) error {
	return d.update(ctx, func(r *Record) error {
		r.Shown.dropEnded()
		r.Shown.notePrinted(question, to, onRequest)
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
		r.Shown.forget(agent, by, waiting)
		return nil
	})
}
