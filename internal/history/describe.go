package history

import (
	"fmt"
	"strings"

	"github.com/iterative-works/iw/internal/event"
	"github.com/iterative-works/iw/internal/ui"
)

// Kind is the name of an event in the log.
type Kind string

// The kinds of entry.
const (
	Started   Kind = "started"
	Renamed   Kind = "renamed"
	Prompted  Kind = "prompted"
	Asked     Kind = "asked"
	Answered  Kind = "answered"
	TurnEnded Kind = "turn_ended"
	Exited    Kind = "exited"
	Committed Kind = "committed"
	Checked   Kind = "checked"
	Synced    Kind = "synced"
	Pushed    Kind = "pushed"
	Ready     Kind = "ready"
	Parked    Kind = "parked"
	Merged    Kind = "merged"
	Removed   Kind = "removed"
)

func entryOf(key string, kind Kind, format string, args ...any) Entry {
	const longest = 200
	detail := []rune(strings.Join(strings.Fields(fmt.Sprintf(format, args...)), " "))
	if len(detail) > longest {
		detail = append(detail[:longest-1], '…')
	}
	return Entry{Key: key, Event: kind, Detail: string(detail)}
}

// Describe is an event as an entry without a time. Its Key is empty if the event is no part of a history.
func Describe(e event.Event) Entry {
	if entry := describeAction(e); entry.Key != "" {
		return entry
	}
	return describeAgent(e)
}

func describeAction(e event.Event) Entry {
	switch e := e.(type) {
	case event.InRepo:
		entry := describeAction(e.Event)
		entry.Repo = e.Repo
		return entry
	case event.AllMerged:
		return entryOf(e.Key, Merged, "in %s", strings.Join(e.Repos, ", "))
	case event.Started:
		return entryOf(e.Key, Started, "on the branch %s%s", e.Branch, labelled(", from ", e.Base))
	case event.Renamed:
		return entryOf(e.Key, Renamed, "from %s", e.From)
	case event.Prompted:
		return entryOf(e.Key, Prompted, "%s%s", to(e.Agent), e.Text)
	case event.Answered:
		return entryOf(e.Key, Answered, "through iw: %s%s", e.Answer, labelled(", to: ", e.Question))
	case event.Committed:
		return entryOf(e.Key, Committed, "by iw, since the agent did not: %s", ui.FirstFew(e.Files))
	case event.Checked:
		if !e.Passed {
			return entryOf(e.Key, Checked, "%.12s failed", e.Commit)
		}
		return entryOf(e.Key, Checked, "%.12s passed", e.Commit)
	case event.Synced:
		return entryOf(e.Key, Synced, "with %s, from %.12s to %.12s", e.Base, e.From, e.To)
	case event.Pushed:
		return entryOf(e.Key, Pushed, "%.12s to %s/%s", e.Commit, e.Remote, e.Branch)
	case event.Ready:
		return entryOf(e.Key, Ready, "")
	case event.Parked:
		return entryOf(e.Key, Parked, "%s", e.Reason)
	case event.Merged:
		if e.PullRequest > 0 {
			return entryOf(e.Key, Merged, "into %s, by pull request #%d", e.Base, e.PullRequest)
		}
		return entryOf(e.Key, Merged, "into %s", e.Base)
	case event.Removed:
		if e.BranchDeleted {
			return entryOf(e.Key, Removed, "to the trash, with its branch")
		}
		return entryOf(e.Key, Removed, "to the trash")
	}
	return Entry{}
}

func describeAgent(e event.Event) Entry {
	switch e := e.(type) {
	case event.Asked:
		return entryOf(e.Key, Asked, "%s%s", e.Agent, labelled(": ", e.Question))
	case event.Exited:
		return entryOf(e.Key, Exited, "%s, in the middle of a turn or with an error", e.Agent)
	case event.TurnEnded:
		if e.InputTokens+e.OutputTokens > 0 {
			return entryOf(e.Key, TurnEnded, "%s %s, with %d tokens in and %d out", e.Agent, endOf(e), e.InputTokens, e.OutputTokens)
		}
		return entryOf(e.Key, TurnEnded, "%s %s", e.Agent, endOf(e))
	case event.Answered:
		return entryOf(e.Key, Answered, "by hand, in the pane of %s", e.Agent)
	}
	return Entry{}
}

func endOf(turn event.TurnEnded) string {
	switch {
	case turn.Interrupted:
		return "was interrupted"
	case turn.Failed:
		return "failed"
	}
	return "finished"
}

func labelled(label, text string) string {
	if text == "" {
		return ""
	}
	return label + text
}

func to(agent string) string {
	if agent == "" {
		return ""
	}
	return agent + ": "
}
