package trash

import "slices"

// Kind is a kind of work that exists only in a worktree.
type Kind string

// The kinds are stored, and shown in JSON output.
const (
	Conflicted      Kind = "conflicted"
	Staged          Kind = "staged"
	Edited          Kind = "edited"
	Untracked       Kind = "untracked"
	SkipWorktree    Kind = "skip_worktree"
	AssumeUnchanged Kind = "assume_unchanged"
	// Operation is a rebase, merge, cherry-pick, revert, am or bisect in progress.
	Operation Kind = "operation"
	// Commit is a commit that no branch or tag holds.
	Commit Kind = "commit"
	// Submodule is a submodule with commits or stashes that none of its remotes has.
	Submodule Kind = "submodule"
	Ignored   Kind = "ignored"
	// Unknown stands for whatever git could not tell. Its name is git's error.
	Unknown Kind = "unknown"
)

// Item is one piece of work. The name of a file is its path in the worktree, and
// that of a folder ends in a slash.
type Item struct {
	Kind Kind   `json:"kind"`
	Name string `json:"name"`
}

// Work is what Inspect found.
type Work struct {
	Items []Item
	// committed is the state of an index that named no object beyond HEAD's, or
	// zero. While the index is in that state, a backup of HEAD covers it.
	committed indexState
}

// AtRisk is the work to ask about before removal: all but ignored files.
func (w Work) AtRisk() []Item {
	return slices.DeleteFunc(slices.Clone(w.Items), func(i Item) bool { return i.Kind == Ignored })
}

// Unreadable is the Work of a worktree on which Inspect has failed. With it, Put skips whatever git cannot
// read.
func Unreadable(cause error) Work { return Work{Items: []Item{{Unknown, cause.Error()}}} }

func has(items []Item, kinds ...Kind) bool {
	return slices.ContainsFunc(items, func(i Item) bool { return slices.Contains(kinds, i.Kind) })
}

func itemsOf(kind Kind, names []string) []Item {
	items := make([]Item, len(names))
	for i, name := range names {
		items[i] = Item{kind, name}
	}
	return items
}
