package git

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/store"
)

// A linked worktree and its admin folder name each other, in the files .git and
// gitdir. Moving either of them without git breaks one link, and moving both breaks both.

// CodeBrokenLink is a folder that may be a worktree, but that does not lead to its admin folder.
const CodeBrokenLink fault.Code = "worktree_link_broken"

// Seeker looks for the folders of Missing worktrees. It caches the folders that it reads, so use a new one
// for each listing.
type Seeker struct {
	repo *Repo
	// beside has, for a parent folder, its subfolders by the admin name in their .git file.
	beside map[string]map[string][]string
}

// Seeker returns one with an empty cache.
func (r *Repo) Seeker() *Seeker {
	return &Seeker{repo: r, beside: map[string]map[string][]string{}}
}

// Find returns the folder that is certainly w, although a link between it and its admin folder is broken.
// Failing that, lookalike may be a folder whose .git file names a vanished admin folder with the same name
// as w's.
func (s *Seeker) Find(w Worktree) (dir, lookalike string) {
	for _, dir := range s.candidates(w) {
		target := linkOf(dir)
		switch {
		case filepath.Base(target) != filepath.Base(w.Admin):
		case isOwnFolder(w, dir, target):
			return dir, ""
		case lookalike == "" && paths.Absent(target):
			lookalike = dir
		}
	}
	return "", lookalike
}

// candidates are w's old place, the current folder, its neighbours and the main
// checkout's, and where it would be had it moved along with the repository.
func (s *Seeker) candidates(w Worktree) []string {
	dirs := []string{w.Dir}
	if s.repo.Here != "" {
		dirs = append(dirs, s.repo.Here)
	}
	for _, parent := range []string{filepath.Dir(w.Dir), filepath.Dir(s.repo.Root())} {
		dirs = append(dirs, s.subfoldersByAdmin(parent)[filepath.Base(w.Admin)]...)
	}
	// A worktree is seldom further than this from the folder that it shares with its repository.
	const reach = 4
	above := ancestors(s.repo.Common)
	names := strings.Split(w.Dir, "/")
	for _, shared := range above[:min(reach, len(above))] {
		for n := 1; n <= min(reach, len(names)); n++ {
			dirs = append(dirs, filepath.Join(shared, filepath.Join(names[len(names)-n:]...)))
		}
	}
	return dirs
}

func (s *Seeker) subfoldersByAdmin(parent string) map[string][]string {
	if s.beside[parent] == nil {
		s.beside[parent] = map[string][]string{}
		for _, dir := range subfolders(parent) {
			name := filepath.Base(linkOf(dir))
			s.beside[parent][name] = append(s.beside[parent][name], dir)
		}
	}
	return s.beside[parent]
}

// isOwnFolder reports whether dir, whose .git file names target, is w's folder. It is if target is w's
// admin folder. Otherwise dir must be at its old path or have been moved or copied together with the
// repository, and must not belong to another repository.
func isOwnFolder(w Worktree, dir, target string) bool {
	switch {
	case paths.Same(target, w.Admin):
		return true
	case filepath.Base(filepath.Dir(target)) != "worktrees":
		return false
	case paths.Absent(target):
		return paths.Same(dir, w.Dir) || wentAlong(w, dir, target)
	}
	return registeredDir(target) == w.Dir && !paths.Same(dir, w.Dir) && wentAlong(w, dir, target)
}

// wentAlong reports whether dir has the same relative path from w's admin folder as w.Dir had from
// formerAdmin.
func wentAlong(w Worktree, dir, formerAdmin string) bool {
	way, err := filepath.Rel(formerAdmin, w.Dir)
	return err == nil && paths.Same(dir, filepath.Join(w.Admin, way))
}

// linkOf is the path that the file dir/.git names, whether or not it exists. It is empty if there is no
// such file.
func linkOf(dir string) string {
	if target, ok := strings.CutPrefix(readLine(filepath.Join(dir, ".git")), "gitdir: "); ok {
		return paths.From(dir, target)
	}
	return ""
}

// TrashedLink is what the .git file of a worktree in the trash names. It leads
// nowhere, and git shows it in its error.
const TrashedLink = "/dev/null/this worktree is in the trash; see iw undo"

// inTrash is the error for a command that runs in a worktree that has been moved to the trash.
func inTrash(ctx context.Context, top string) error {
	repo, err := Find(ctx, filepath.Dir(top))
	if err != nil {
		return err
	}
	return fault.New(CodeBrokenLink, "This folder has been moved to the trash").
		WithHint("Leave it with: cd %s\nFrom there, 'iw undo' brings it back", run.Quote(repo.Root()))
}

// findFromStranded is Find for a worktree whose repository has been moved. It searches the folders above
// and beside the worktree for a repository that certainly owns it.
func findFromStranded(ctx context.Context, top string) (*Repo, error) {
	target := linkOf(top)
	if target == TrashedLink {
		return nil, inTrash(ctx, top)
	}
	for _, dir := range slices.Concat(ancestors(top), subfolders(filepath.Dir(top))) {
		for _, common := range []string{AdminOf(dir), dir} {
			r := &Repo{Common: common, Here: top}
			admin := filepath.Join(common, "worktrees", filepath.Base(target))
			if common == "" || !isGitFolder(common) {
				continue
			}
			if w, ok := r.WorktreeAt(ctx, admin); ok && w.Missing && isOwnFolder(w, top, target) {
				return open(ctx, top, admin)
			}
		}
	}
	return nil, fault.New(CodeBrokenLink, "%s is a checkout whose git folder is not at %s", top, target).
		WithHint("If the repository was moved, run this in its main checkout: git worktree repair %s", run.Quote(top))
}

// Repair links a worktree, at the folder that a Seeker is certain of, with its admin
// folder again. git worktree repair would also redirect every other registered
// folder, and in a copy of a repository those are the original's.
func (r *Repo) Repair(ctx context.Context, w Worktree) error {
	lock, err := r.Lock(ctx)
	if err != nil {
		return err
	}
	defer lock.Release()
	// The worktree counts as moved until its own links are written, so a rerun gets here again.
	relinkSubmodules(ctx, w)
	back := filepath.Join(w.Admin, "gitdir")
	dotGit := filepath.Join(w.Dir, ".git")
	relative := !filepath.IsAbs(readLine(back))
	if err := w.writeDotGit(relative); err != nil {
		return err
	}
	return store.WriteAtomic(back, []byte(linkText(w.Admin, dotGit, relative)+"\n"), 0o644)
}

func (w Worktree) writeDotGit(relative bool) error {
	line := "gitdir: " + linkText(w.Dir, w.Admin, relative) + "\n"
	return store.WriteAtomic(filepath.Join(w.Dir, ".git"), []byte(line), 0o644)
}

func linkText(from, to string, relative bool) string {
	if way, err := filepath.Rel(from, to); err == nil && relative {
		return way
	}
	return to
}

// relinkSubmodules mends the same pair of links for each submodule whose git folder
// is in w's. One that cannot be mended is for git to complain about.
func relinkSubmodules(ctx context.Context, w Worktree) {
	for _, sub := range submodulesOf(ctx, w.Dir) {
		inner := Worktree{Dir: filepath.Join(w.Dir, sub.path), Admin: filepath.Join(w.Admin, "modules", sub.name)}
		target := linkOf(inner.Dir)
		if target == "" || !isGitFolder(inner.Admin) || (!paths.Absent(target) && !paths.Same(target, inner.Admin)) {
			continue
		}
		_ = inner.Command("config", "--", "core.worktree", linkText(inner.Admin, inner.Dir, true)).Run(ctx)
		_ = inner.writeDotGit(true)
		relinkSubmodules(ctx, inner)
	}
}
