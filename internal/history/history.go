// Package history keeps what has happened to each issue of a repository, for iw log.
// It outlives the worktrees.
package history

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/iterative-works/iw/internal/event"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/notify"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/store"
)

// Past these limits, the log drops an issue's oldest entries, and the issues that have been quiet the longest.
const (
	entriesPerIssue = 500
	issuesPerLog    = 1000
)

// Entry is one thing that has happened.
type Entry struct {
	Time   time.Time `json:"time"`
	Key    string    `json:"key"`
	Event  Kind      `json:"event"`
	Detail string    `json:"detail"`
	// Repo is set if it concerns only one of the issue's repositories.
	Repo string `json:"repo,omitempty"`
}

type issueFile struct {
	Entries []Entry `json:"entries"`
}

// Log is a repository's history, a file for each issue.
type Log struct {
	repo *git.Repo
	dir  string
}

// Of is the repository's log.
func Of(repo *git.Repo) Log { return Log{repo: repo, dir: filepath.Join(repo.StateDir(), "log")} }

func (l Log) file(key string) store.File[issueFile] {
	return store.File[issueFile]{Path: filepath.Join(l.dir, key+".json"), Version: 1}
}

// Recording wraps a caller so that what operations do to issues is also logged, and passed to
// hooks.notify. What agents do is logged only by RecordingAgent, so it appears once however many commands
// watch the agent.
func (l Log) Recording(caller *op.Caller) *op.Caller { return l.recording(caller, describeAction) }

// RecordingAgent wraps the caller of an agent's supervisor, and logs what the agent does.
func (l Log) RecordingAgent(caller *op.Caller) *op.Caller { return l.recording(caller, describeAgent) }

func (l Log) recording(caller *op.Caller, describe func(event.Event) Entry) *op.Caller {
	recording := *caller
	recording.Emit = func(e event.Event) {
		var err error
		if removed, ok := e.(event.Removed); ok && removed.Purged {
			err = l.file(removed.Key).Remove()
		} else if entry := describe(e); entry.Key != "" {
			entry.Time = time.Now().UTC().Truncate(time.Millisecond)
			err = l.add(entry)
			if err := notify.RunHooks(l.repo, e); err != nil {
				caller.Warn("hooks.notify did not start: %s", err)
			}
		}
		caller.Emit(e)
		if err != nil {
			caller.Warn("This event could not be added to 'iw log': %s", err)
		}
	}
	return &recording
}

func (l Log) add(entry Entry) error {
	lock, err := store.Acquire(context.Background(), filepath.Join(l.dir, "lock")) // a Ctrl-C must not lose the entry
	if err != nil {
		return err
	}
	defer lock.Release()
	file := l.file(entry.Key)
	stored, found, err := file.Read()
	if err != nil {
		return err
	}
	stored.Entries = append(stored.Entries, entry)
	stored.Entries = stored.Entries[max(0, len(stored.Entries)-entriesPerIssue):]
	if err := file.Write(stored); err != nil || found {
		return err
	}
	return l.forgetOldest()
}

// Forget deletes an issue's entries. Only that of its merge stays, since iw run would otherwise begin it again.
func (l Log) Forget(key string) error {
	if merged, _ := l.Ending(key); merged != nil {
		return l.file(key).Write(issueFile{Entries: []Entry{*merged}})
	}
	return l.file(key).Remove()
}

// Keys are the issues that have a history.
func (l Log) Keys() (keys []string) {
	files, _ := os.ReadDir(l.dir) // there is none before the first entry
	for _, file := range files {
		if key, ok := strings.CutSuffix(file.Name(), ".json"); ok {
			keys = append(keys, key)
		}
	}
	return keys
}

func (l Log) changedAt(key string) time.Time {
	info, err := os.Stat(l.file(key).Path)
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}

// forgetOldest deletes a tenth of the issues once the log is full, so that few starts have to do this work.
func (l Log) forgetOldest() (err error) {
	keys := l.Keys()
	if len(keys) <= issuesPerLog {
		return nil
	}
	changed := map[string]time.Time{}
	for _, key := range keys {
		changed[key] = l.changedAt(key)
	}
	slices.SortFunc(keys, func(a, b string) int { return changed[b].Compare(changed[a]) })
	for _, key := range keys[issuesPerLog*9/10:] {
		err = errors.Join(err, l.file(key).Remove())
	}
	return err
}

// Has reports whether anything is on record for exactly this key.
func (l Log) Has(key string) bool { return key == filepath.Base(key) && paths.Exists(l.file(key).Path) }

// Issue is one issue's entries, oldest first.
func (l Log) Issue(key string) ([]Entry, error) {
	stored, _, err := l.file(key).Read()
	return stored.Entries, err
}

// Since is every issue's entries from a time on. It goes on after a file that cannot be read.
func (l Log) Since(since time.Time) (entries []Entry, unreadable error) {
	for _, key := range l.Keys() {
		if l.changedAt(key).Before(since.Add(-time.Minute)) { // a file's time is coarser than an entry's
			continue
		}
		own, err := l.Issue(key)
		unreadable = errors.Join(unreadable, err)
		entries = append(entries, After(own, since)...)
	}
	return entries, unreadable
}

// After is the entries from a time on.
func After(entries []Entry, since time.Time) []Entry {
	return slices.DeleteFunc(entries, func(e Entry) bool { return e.Time.Before(since) })
}

// Ending is how an issue has ended since it was last started: its merge, and its removal. Either may be nil.
func (l Log) Ending(key string) (merged, removed *Entry) {
	entries, _ := l.Issue(key) // iw log says what is wrong with the file
	for _, entry := range entries {
		if entry.Repo != "" {
			continue
		}
		switch entry.Event {
		case Started, Renamed:
			merged = nil
			removed = nil
		case Merged:
			merged = &entry
		case Removed:
			removed = &entry
		default:
		}
	}
	return merged, removed
}

// CheckOf is the outcome of the issue's latest check of a commit. It is nil if there has been none.
func (l Log) CheckOf(key, commit string) (passed *bool) {
	entries, _ := l.Issue(key) // iw log says what is wrong with the file
	for _, entry := range slices.Backward(entries) {
		for _, outcome := range []bool{true, false} {
			if entry.Event == Checked && entry.Detail == Describe(event.Checked{Key: key, Commit: commit, Passed: outcome}).Detail {
				return &outcome
			}
		}
	}
	return nil
}

// Move files an issue's entries under its new key, among any that the key has from an
// earlier issue. It may be called again after a kill.
func (l Log) Move(from, to string) error {
	if !l.Has(from) {
		return nil
	}
	lock, err := store.Acquire(context.Background(), filepath.Join(l.dir, "lock"))
	if err != nil {
		return err
	}
	defer lock.Release()
	moved, err := l.Issue(from)
	if err != nil {
		return err
	}
	all, err := l.Issue(to)
	if err != nil {
		return err
	}
	for _, entry := range moved {
		entry.Key = to
		if !slices.Contains(all, entry) {
			all = append(all, entry)
		}
	}
	slices.SortStableFunc(all, func(a, b Entry) int { return a.Time.Compare(b.Time) })
	if err := l.file(to).Write(issueFile{Entries: all}); err != nil || paths.Same(l.file(from).Path, l.file(to).Path) {
		return err
	}
	return l.file(from).Remove()
}
