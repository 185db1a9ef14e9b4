package git

import (
	"context"
	"strings"
)

// Blob is a path's entry in a commit or in the index. The zero value is none.
type Blob struct{ Mode, ID string }

// Edit is how one path differs from HEAD, in the index or as a file.
type Edit struct {
	Path        string
	Head, Index Blob
	// OnDisk is false for a file that was deleted.
	OnDisk bool
	// IntentToAdd is set after git add -N. Index is then none.
	IntentToAdd bool
	Conflicted  bool
	// Repository is set for a submodule, and for an untracked repository.
	Repository bool
}

// Staged reports whether the index has something other than HEAD's.
func (e Edit) Staged() bool { return e.Index != e.Head || e.IntentToAdd }

// Uncommitted lists each staged, edited or untracked file by itself.
func (w Worktree) Uncommitted(ctx context.Context) ([]Edit, error) {
	entries, err := fieldsOf(ctx, w.Command("status", "--porcelain=v2", "-z", "--no-renames", "--untracked-files=all"))
	return parseEdits(entries), err
}

func parseEdits(entries []string) []Edit {
	var edits []Edit
	// A file that was taken out of the index alone comes twice.
	position := map[string]int{}
	for _, entry := range entries {
		kind, rest, _ := strings.Cut(entry, " ")
		switch kind {
		case "1":
			edit := parseTracked(rest)
			position[edit.Path] = len(edits)
			edits = append(edits, edit)
		case "u":
			edits = append(edits, Edit{Path: strings.SplitN(rest, " ", 10)[9], Conflicted: true})
		case "?":
			if n, tracked := position[rest]; tracked {
				edits[n].OnDisk = true
			} else {
				edits = append(edits, Edit{Path: rest, OnDisk: true, Repository: strings.HasSuffix(rest, "/")})
			}
		}
	}
	return edits
}

// parseTracked reads "XY sub mH mI mW hH hI path".
func parseTracked(line string) Edit {
	const absent = "000000"
	col := strings.SplitN(line, " ", 8)
	edit := Edit{Path: col[7], OnDisk: col[4] != absent, IntentToAdd: col[0][1] == 'A', Repository: col[1][0] == 'S'}
	if col[2] != absent {
		edit.Head = Blob{Mode: col[2], ID: col[5]}
	}
	if col[3] != absent {
		edit.Index = Blob{Mode: col[3], ID: col[6]}
	}
	return edit
}
