package history

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/iterative-works/iw/internal/event"
	"github.com/iterative-works/iw/internal/op/optest"
)

func kinds(entries []Entry) (found []Kind) {
	for _, entry := range entries {
		found = append(found, entry.Event)
	}
	return found
}

func TestAnIssuesStoryIsWrittenOnceAndGoesWithAPurge(t *testing.T) {
	t.Parallel()
	log := Log{dir: t.TempDir()}
	var user optest.User
	command := log.Recording(user.Caller())
	supervisor := log.RecordingAgent(user.Caller())
	command.Emit(event.Started{Key: "K-1", Branch: "K-1"})
	command.Emit(event.Started{Key: "K-2", Branch: "K-2"})
	command.Emit(event.Prompted{Key: "K-1", Agent: "claude", Text: "Fix\n\tit " + strings.Repeat("é", 5000)})
	supervisor.Emit(event.TurnEnded{Key: "K-1"})
	command.Emit(event.TurnEnded{Key: "K-1"})
	command.Warn("no part of a history")
	command.Emit(event.Merged{Key: "K-1", Base: "main"})
	entries, err := log.Issue("K-1")
	if err != nil || !slices.Equal(kinds(entries), []Kind{Started, Prompted, TurnEnded, Merged}) {
		t.Fatalf("got %v, %v", entries, err)
	}
	if prompt := entries[1].Detail; !strings.HasPrefix(prompt, "claude: Fix it é") || utf8.RuneCountInString(prompt) != 200 {
		t.Errorf("the prompt is %q", prompt)
	}
	if merged, removed := log.Ending("K-1"); merged == nil || removed != nil {
		t.Errorf("it ended with %v and %v", merged, removed)
	}
	command.Emit(event.Started{Key: "K-1"})
	if merged, _ := log.Ending("K-1"); merged != nil {
		t.Error("an issue that was started again counts as merged")
	}
	command.Emit(event.Removed{Key: "K-1", Purged: true})
	if all, err := log.Since(time.Time{}); err != nil || len(all) != 1 || all[0].Key != "K-2" {
		t.Errorf("after the purge: %v, %v", all, err)
	}
}

func TestOnlyTheMergeOfAForgottenIssueStays(t *testing.T) {
	t.Parallel()
	log := Log{dir: t.TempDir()}
	var user optest.User
	for _, e := range []event.Event{event.Started{Key: "K-1"}, event.Merged{Key: "K-1"}, event.Removed{Key: "K-1"}, event.Started{Key: "K-2"}} {
		log.Recording(user.Caller()).Emit(e)
	}
	err := errors.Join(log.Forget("K-1"), log.Forget("K-2"), log.Forget("K-3"))
	if left, _ := log.Since(time.Time{}); err != nil || !slices.Equal(kinds(left), []Kind{Merged}) || log.Has("K-2") {
		t.Errorf("got %v, %v", left, err)
	}
}

func TestTheLogStaysWithinItsLimits(t *testing.T) {
	t.Parallel()
	log := Log{dir: t.TempDir()}
	for n := range issuesPerLog {
		if err := log.file(fmt.Sprint("OLD-", n)).Write(issueFile{}); err != nil {
			t.Fatal(err)
		}
	}
	if err := log.file("OLD-0").Write(issueFile{Entries: make([]Entry, entriesPerIssue)}); err != nil {
		t.Fatal(err)
	}
	if err := errors.Join(log.add(Entry{Key: "OLD-0", Event: Merged}), log.add(Entry{Key: "NEW-1"})); err != nil {
		t.Fatal(err)
	}
	entries, _ := log.Issue("OLD-0")
	if len(entries) != entriesPerIssue || entries[len(entries)-1].Event != Merged {
		t.Errorf("the issue has %d entries", len(entries))
	}
	if len(log.Keys()) > issuesPerLog || !log.Has("NEW-1") || log.Has("OLD-1") {
		t.Errorf("the log has %d issues", len(log.Keys()))
	}
}
