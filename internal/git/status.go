package git

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/iterative-works/iw/internal/paths"
)

// Status is a checkout compared with its HEAD.
type Status struct {
	// Head is the commit's id, or empty on a branch without commits.
	Head  string
	Files []Change
}

// Change is a file that differs, or a folder that holds only untracked files.
type Change struct {
	// Code is the two letters of git status --short.
	Code       string
	Path       string
	Conflicted bool
}

// Untracked is the Code of a file that git neither tracks nor ignores.
const Untracked = "??"

// Status usually costs one git. Set crowded if other gits keep all cores busy, in which case git's threads
// would only slow it down.
func (w Worktree) Status(ctx context.Context, crowded bool) (Status, error) {
	var args []string
	if crowded {
		args = []string{"-c", "core.preloadIndex=false", "-c", "index.threads=1"}
	}
	args = append(args, "status", "--porcelain=v2", "--branch", "-z", "--no-ahead-behind", "--no-renames", "--untracked-files=normal")
	if index := w.linkIndex(); index != nil {
		if status, ok := index.status(ctx, args); ok {
			index.keep()
			return status, nil
		}
		index.discard()
	}
	out, err := w.Command(args...).Output(ctx)
	return parseStatus(string(out)), err
}

func (s Status) untracked() []string {
	var names []string
	for _, change := range s.Files {
		if change.Code == Untracked {
			names = append(names, change.Path)
		}
	}
	return names
}

func parseStatus(out string) Status {
	var s Status
	for _, entry := range splitNUL(out) {
		kind, rest, _ := strings.Cut(entry, " ")
		switch kind {
		case "#":
			if id, ok := strings.CutPrefix(rest, "branch.oid "); ok && id != "(initial)" {
				s.Head = id
			}
		case "?":
			s.Files = append(s.Files, Change{Code: Untracked, Path: rest})
		case "1", "u":
			columns := 8
			if kind == "u" {
				columns = 10
			}
			if col := strings.SplitN(rest, " ", columns); len(col) == columns {
				s.Files = append(s.Files, Change{Code: strings.ReplaceAll(col[0], ".", " "), Path: col[columns-1], Conflicted: kind == "u"})
			}
		}
	}
	return s
}

// Operation names the rebase, merge or the like that is in progress, if any.
func (w Worktree) Operation() string {
	for _, op := range []struct{ file, name string }{
		{"rebase-merge", "rebase"}, {"rebase-apply/applying", "am"}, {"rebase-apply", "rebase"},
		{"MERGE_HEAD", "merge"}, {"CHERRY_PICK_HEAD", "cherry-pick"}, {"REVERT_HEAD", "revert"},
		{"sequencer", "cherry-pick or revert"}, {"BISECT_LOG", "bisect"},
	} {
		if paths.Exists(filepath.Join(w.Admin, op.file)) || (strings.HasSuffix(op.file, "_HEAD") && w.hasTableRef(op.file)) {
			return op.name
		}
	}
	return ""
}
