// Package carry moves uncommitted work from one worktree to another: staged,
// edited and untracked files, as they are.
//
// It keeps no state. Copy adds to the target only where that overwrites nothing of
// the target's own. Release takes from the source only what it has just seen in
// the target. So either may be killed, and both then run again.
package carry

import (
	"context"
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/ui"
)

const codeCannotCarry fault.Code = "cannot_carry"

// Source is the worktree to carry from.
type Source struct {
	git.Worktree
	// Reserved are files and folders that must stay in this worktree. Untracked files among them are not carried.
	Reserved []string
}

// Load is what a worktree has to carry.
type Load struct {
	// Files can be carried. Repositories are submodules and nested ones, which stay.
	Files        []git.Edit
	Repositories []string
	// Reserved are the untracked files within Source.Reserved, which stay too.
	Reserved []string

	repo *git.Repo
	head string
}

// Inspect writes nothing. It refuses a worktree that is in the middle of something.
func Inspect(ctx context.Context, repo *git.Repo, from Source) (Load, error) {
	finishFirst := "Finish or abort that first; 'git -C " + run.Quote(from.Dir) + " status' says how"
	if operation := from.Operation(); operation != "" {
		return Load{}, fault.New(codeCannotCarry, "Nothing can be carried while a %s is in progress", operation).WithHint("%s", finishFirst)
	}
	edits, err := from.Uncommitted(ctx)
	if err != nil {
		return Load{}, err
	}
	reserved := setOf(from.Reserved)
	load := Load{repo: repo}
	for _, edit := range edits {
		untracked := edit.Head == git.Blob{} && !edit.Staged()
		switch {
		case edit.Conflicted:
			return Load{}, fault.New(codeCannotCarry, "Nothing can be carried while %s has a conflict", edit.Path).WithHint("%s", finishFirst)
		case edit.Repository && untracked && isCheckoutOf(repo, filepath.Join(from.Dir, edit.Path)):
		case edit.Repository:
			load.Repositories = append(load.Repositories, edit.Path)
		case untracked && reserved.covers(edit.Path):
			load.Reserved = append(load.Reserved, edit.Path)
		default:
			load.Files = append(load.Files, edit)
		}
	}
	load.head, err = from.Head(ctx)
	return load, err
}

// isCheckoutOf reports whether dir is a worktree or a spare of the repository, which nobody expects to be carried.
func isCheckoutOf(repo *git.Repo, dir string) bool {
	admin := git.AdminOf(dir)
	return admin != "" && paths.Inside(repo.Common, admin)
}

// Paths lists the paths of the Files.
func (l Load) Paths() []string {
	names := make([]string, len(l.Files))
	for n, edit := range l.Files {
		names[n] = edit.Path
	}
	return names
}

// CheckFits fails if a file of the load differs between the source's HEAD and commit. Carrying the file there
// would undo that difference.
func (l Load) CheckFits(ctx context.Context, commit string) error {
	misfits, err := l.misfits(ctx, commit)
	if err != nil || len(misfits) == 0 {
		return err
	}
	return fault.New(codeCannotCarry, "The new branch has another version of %s than this checkout's HEAD", ui.FirstFew(misfits)).
		WithHint("Start from here with --base HEAD and a new branch, or commit the changes and cherry-pick them")
}

func (l Load) misfits(ctx context.Context, commit string) ([]string, error) {
	changed, err := l.repo.History().ChangedBetween(ctx, l.head, commit)
	return overlap(l.Paths(), changed), err
}

// overlap gives the names that are among others, below one of them, or above one.
func overlap(names, others []string) []string {
	files := setOf(others)
	folders := pathSet{}
	for _, other := range others {
		for _, folder := range foldersOf(other) {
			folders[folder] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !files.covers(name) && !folders[name] })
}

type pathSet map[string]bool

func setOf(names []string) pathSet {
	set := pathSet{}
	for _, name := range names {
		set[name] = true
	}
	return set
}

// covers reports whether name is in the set, or below a folder that is.
func (s pathSet) covers(name string) bool {
	return s[name] || slices.ContainsFunc(foldersOf(name), func(folder string) bool { return s[folder] })
}

// foldersOf is a/b and a for a/b/c.
func foldersOf(name string) []string {
	var folders []string
	for folder := path.Dir(name); folder != "."; folder = path.Dir(folder) {
		folders = append(folders, folder)
	}
	return folders
}

// Move is a load between two worktrees of one repository.
type Move struct {
	from, to side
	// files are those that fit the target's commit.
	files []git.Edit
	// theirs are the target's own edits, by path, as they were before Copy.
	theirs map[string]git.Edit
	// Left are the paths that stay in the source, because the target has something else there.
	Left []string
}

// Begin looks at both worktrees afresh. Each git that writes holds lock. The caller calls Close.
func Begin(ctx context.Context, repo *git.Repo, from Source, to git.Worktree, lock *os.File) (*Move, error) {
	load, err := Inspect(ctx, repo, from)
	if err != nil {
		return nil, err
	}
	target, err := Inspect(ctx, repo, Source{Worktree: to})
	if err != nil {
		return nil, err
	}
	m := &Move{theirs: map[string]git.Edit{}}
	for _, edit := range target.Files {
		m.theirs[edit.Path] = edit
	}
	if m.Left, err = load.misfits(ctx, target.head); err != nil {
		return nil, err
	}
	m.files = slices.DeleteFunc(load.Files, func(edit git.Edit) bool { return slices.Contains(m.Left, edit.Path) })
	if m.from, err = openSide(from.Worktree, lock); err != nil {
		return nil, err
	}
	if m.to, err = openSide(to, lock); err != nil {
		return nil, errors.Join(err, m.from.root.Close())
	}
	return m, nil
}

// Close ends the move, finished or not.
func (m *Move) Close() {
	m.from.root.Close()
	m.to.root.Close()
}
