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
	"slices"

	"github.com/iterative-works/iw/internal/config"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/ui"
)

const codeCannotCarry fault.Code = "cannot_carry"

// Load is what a worktree has to carry.
type Load struct {
	// Files can be carried. Repositories are submodules and nested ones, which stay.
	Files        []git.Edit
	Repositories []string
	// Settings is set if the main checkout has an untracked project file. That stays
	// too, since iw reads it nowhere else.
	Settings bool

	repo *git.Repo
	head string
}

// Inspect writes nothing. It refuses a worktree that is in the middle of something.
func Inspect(ctx context.Context, repo *git.Repo, from git.Worktree) (Load, error) {
	finishFirst := "Finish or abort that first; 'git -C " + run.Quote(from.Dir) + " status' says how"
	if operation := from.Operation(); operation != "" {
		return Load{}, fault.New(codeCannotCarry, "Nothing can be carried while a %s is in progress", operation).WithHint("%s", finishFirst)
	}
	edits, err := from.Uncommitted(ctx)
	if err != nil {
		return Load{}, err
	}
	load := Load{repo: repo}
	for _, edit := range edits {
		switch {
		case edit.Conflicted:
			return Load{}, fault.New(codeCannotCarry, "Nothing can be carried while %s has a conflict", edit.Path).WithHint("%s", finishFirst)
		case edit.Repository:
			load.Repositories = append(load.Repositories, edit.Path)
		case from.Dir == repo.Main && edit == git.Edit{Path: config.ProjectFile, OnDisk: true}:
			load.Settings = true
		default:
			load.Files = append(load.Files, edit)
		}
	}
	load.head, err = from.Head(ctx)
	return load, err
}

// Paths are those of the Files.
func (l Load) Paths() []string {
	paths := make([]string, len(l.Files))
	for n, edit := range l.Files {
		paths[n] = edit.Path
	}
	return paths
}

// CheckFits refuses a commit at which a file of the load is not as at the source's
// HEAD. There, the carried file would undo that difference.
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

// overlap gives the paths that are among others, below one of them, or above one.
func overlap(paths, others []string) []string {
	files := map[string]bool{}
	folders := map[string]bool{}
	for _, other := range others {
		files[other] = true
		for _, folder := range foldersOf(other) {
			folders[folder] = true
		}
	}
	isFile := func(name string) bool { return files[name] }
	return slices.DeleteFunc(slices.Clone(paths), func(name string) bool {
		return !files[name] && !folders[name] && !slices.ContainsFunc(foldersOf(name), isFile)
	})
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
func Begin(ctx context.Context, repo *git.Repo, from, to git.Worktree, lock *os.File) (*Move, error) {
	load, err := Inspect(ctx, repo, from)
	if err != nil {
		return nil, err
	}
	target, err := Inspect(ctx, repo, to)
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
	if m.from, err = openSide(from, lock); err != nil {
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
