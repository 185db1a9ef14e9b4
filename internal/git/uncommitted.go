package git

import (
	"context"
	"fmt"
	"os"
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

// Head is the commit that the worktree is at.
func (w Worktree) Head(ctx context.Context) (string, error) {
	return textOf(ctx, w.Command("rev-parse", "--verify", "HEAD"))
}

// ChangedBetween lists the files that differ between two commits.
func (h History) ChangedBetween(ctx context.Context, one, other string) ([]string, error) {
	if one == other {
		return nil, nil
	}
	return Combiner{Dir: h.repo.Root()}.changed(ctx, one, other)
}

// Editor changes a worktree's index and files. Each git that it starts holds the
// lock, and runs to its end even if iw is killed.
type Editor struct {
	Worktree Worktree
	Lock     *os.File
}

// SetIndex gives the paths these entries, all at once. It touches no file.
func (e Editor) SetIndex(ctx context.Context, entries map[string]Blob) error {
	if len(entries) == 0 {
		return nil
	}
	head, err := e.Worktree.Head(ctx)
	if err != nil {
		return err
	}
	var lines []string
	for path, blob := range entries {
		if blob == (Blob{}) {
			blob = Blob{Mode: "0", ID: strings.Repeat("0", len(head))}
		}
		lines = append(lines, fmt.Sprintf("%s %s\t%s", blob.Mode, blob.ID, path))
	}
	return e.feed(ctx, lines, "update-index", "-z", "--index-info")
}

// IntendToAdd is git add -N.
func (e Editor) IntendToAdd(ctx context.Context, paths []string) error {
	return e.feed(ctx, paths, "--literal-pathspecs", "add", "--intent-to-add", "--force", "--pathspec-from-file=-", "--pathspec-file-nul")
}

// RestoreMissing writes files from the index. It fails rather than overwrite one.
func (e Editor) RestoreMissing(ctx context.Context, paths []string) error {
	return e.feed(ctx, paths, "checkout-index", "--index", "-z", "--stdin")
}

func (e Editor) feed(ctx context.Context, lines []string, args ...string) error {
	if len(lines) == 0 {
		return nil
	}
	input, err := unnamedFile([]byte(strings.Join(lines, "\x00") + "\x00"))
	if err != nil {
		return err
	}
	defer input.Close()
	cmd := e.command(args...)
	cmd.Stdin = input
	return e.finish(ctx, cmd)
}
