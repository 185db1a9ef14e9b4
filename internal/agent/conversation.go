package agent

import (
	"cmp"
	"slices"
	"time"

	"github.com/iterative-works/iw/internal/agent/profile"
	"github.com/iterative-works/iw/internal/agent/transcript"
)

// Conversation is what an agent's transcripts tell. It is zero if none was found.
type Conversation struct {
	transcript.File
	// Turn is the latest.
	Turn transcript.Turn
	// SubAgents is set while one of them is in a turn.
	SubAgents bool
}

// InTurn reports whether a turn has begun, and the transcript has no end for it.
func (c Conversation) InTurn() bool { return !c.Turn.Began.IsZero() && !c.Turn.Over }

// turnID changes when a turn begins, and when the agent says something.
func (c Conversation) turnID() string {
	return Fingerprint(c.Turn.Began.UTC().String() + c.Turn.Answer)
}

// ConversationOf finds that of a run in the worktree dir, whether or not the run is over.
func ConversationOf(kinds profile.Catalog, site StateDir, dir string, run Run) Conversation {
	query := conversationQuery{rules: kinds.Of(run.Kind).Transcript, run: run, subject: Subject{StateDir: site, Dir: dir}}
	// What was recorded stands, since a later file may be that of a later agent.
	query.keepKnown = !run.Owner.Alive() && run.Followed
	return query.find(new(transcript.Finder), new(searchMemory))
}

type conversationQuery struct {
	rules   transcript.Rules
	run     Run
	subject Subject
	// others are the worktree's runs, whose transcripts are not this one's.
	others []Run
	// busy is set when the screen shows a turn.
	busy bool
	// keepKnown rules out that the agent has turned to another conversation.
	keepKnown bool
}

// searchMemory carries a search's result to the next.
type searchMemory struct {
	last Conversation
	// searchedAll is when every folder was last looked in.
	searchedAll time.Time
}

func (q conversationQuery) find(finder *transcript.Finder, memory *searchMemory) Conversation {
	search := transcript.Search{Globs: q.run.Globs, Dir: q.subject.Dir, Since: q.run.Started, Known: cmp.Or(memory.last.Path, q.run.Transcript)}
	if search.Globs == nil {
		search.Globs = q.rules.Globs(string(q.subject.StateDir))
	}
	// Looking everywhere costs a stat for each conversation that the user ever had.
	unexplained := (q.busy || q.run.Turn.Unanswered) && !memory.last.InTurn() || search.Known == "" && memory.searchedAll.IsZero()
	if unexplained && time.Since(memory.searchedAll) > 2*time.Second {
		search.Everywhere = true
		memory.searchedAll = time.Now()
	}
	var found Conversation
	for _, file := range finder.Find(q.rules, search) {
		if !q.mayOwn(file, search.Known) {
			continue
		}
		candidate := Conversation{File: file, Turn: finder.LastTurn(q.rules, file)}
		if file.Child {
			found.SubAgents = found.SubAgents || candidate.InTurn()
			continue
		}
		// Not the latest to be written: an agent may still add a summary to an earlier one.
		if found.Path == "" || candidate.Turn.Began.After(found.Turn.Began) {
			found.File = file
			found.Turn = candidate.Turn
		}
	}
	memory.last = found
	return found
}

// mayOwn keeps two agents of one kind in a worktree to a transcript each.
func (q conversationQuery) mayOwn(file transcript.File, known string) bool {
	if file.Path == known {
		return true
	}
	claims := func(other Run) bool {
		twin := other.Kind == q.run.Kind && other.Owner != q.run.Owner && other.Owner.Alive()
		return twin && (other.Transcript == file.Path || !q.busy && !q.run.Turn.Unanswered && !file.Child)
	}
	return (known == "" || !q.keepKnown) && !slices.ContainsFunc(q.others, claims)
}
