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
	// Tally counts its tokens.
	Tally transcript.Tally
}

// InTurn reports whether a turn has begun, and the transcript has no end for it.
func (c Conversation) InTurn() bool { return !c.Turn.Began.IsZero() && !c.Turn.Over }

// ConversationOf finds that of a run in the worktree dir, whether or not the run is over.
func ConversationOf(kinds profile.Catalog, state StateDir, dir string, run Run) Conversation {
	rules := kinds.Of(run.Kind).Transcript
	if run.Globs == nil {
		run.Globs = rules.Globs(string(state))
	}
	// What was recorded stands, since a later file may be that of a later agent.
	query := conversationQuery{rules: rules, run: run, dir: dir, keepKnown: !run.Owner.Alive() && run.Launched}
	return query.find(new(transcript.Finder), new(searchMemory))
}

// searchInterval is the least time between two searches of every folder. Such a search
// costs a stat for each conversation that the user ever had.
const searchInterval = 2 * time.Second

type conversationQuery struct {
	rules transcript.Rules
	run   Run
	dir   string
	// record has the worktree's other runs, whose transcripts are not this one's.
	record Record
	// session is the conversation that the agent's status file names, if it keeps one.
	session string
	// busy is set when the screen or the status file shows a turn.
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

// findAndCount is find with the Tally, for which it reads only what the transcript has gained.
func (q conversationQuery) findAndCount(finder *transcript.Finder, memory *searchMemory) Conversation {
	earlier := memory.last
	found := q.find(finder, memory)
	if found.Path != earlier.Path {
		earlier.Tally = q.record.Tallies[found.Path]
	}
	found.Tally = earlier.Tally
	if found.Path != "" && (found.File != earlier.File || found.Turn != earlier.Turn) {
		found.Tally = q.rules.Count(found.Path, earlier.Tally)
	}
	memory.last = found
	return found
}

func (q conversationQuery) find(finder *transcript.Finder, memory *searchMemory) Conversation {
	search := transcript.Search{Globs: q.run.Globs, Dir: q.dir, Since: q.run.Started, Known: cmp.Or(memory.last.Path, q.run.Transcript)}
	expectsTurn := q.busy || q.run.Unanswered()
	firstSearch := search.Known == "" && memory.searchedAll.IsZero()
	if (firstSearch || (expectsTurn && !memory.last.InTurn())) && time.Since(memory.searchedAll) > searchInterval {
		search.Everywhere = true
		memory.searchedAll = time.Now()
	}
	files := finder.Find(q.rules, search)
	if n := slices.IndexFunc(files, func(file transcript.File) bool { return q.session != "" && file.Session == q.session }); n >= 0 {
		return Conversation{File: files[n], Turn: finder.LastTurn(q.rules, files[n])}
	}
	var found Conversation
	for _, file := range files {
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
	return found
}

// mayOwn keeps two agents of one kind in a worktree to a transcript each.
func (q conversationQuery) mayOwn(file transcript.File, known string) bool {
	if file.Path == known {
		return true
	}
	claims := func(other Run) bool {
		sameKind := other.Kind == q.run.Kind && other.Owner != q.run.Owner && other.Owner.Alive()
		atRest := !q.busy && !q.run.Unanswered()
		return sameKind && (other.Transcript == file.Path || (atRest && !file.Child))
	}
	return (known == "" || !q.keepKnown) && !slices.ContainsFunc(q.record.Runs, claims)
}
