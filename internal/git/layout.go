package git

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/store"
)

// mainSearch finds a repository's main checkout.
type mainSearch struct{ repo *Repo }

func (r *Repo) mainSearch() mainSearch { return mainSearch{repo: r} }

// findMain fills in Main and Bare. admin is the git folder from which the search came.
func (s mainSearch) findMain(ctx context.Context, admin string) error {
	if !isOrdinary(s.repo.Common) {
		cfg, err := s.repo.Config(ctx)
		if err != nil {
			return err
		}
		if cfg.Bool("core.bare") {
			return s.findMainOfBare(ctx, admin)
		}
		// An absolute core.worktree names no folder once the repository has been moved.
		if tree := cfg.Get("core.worktree"); tree != "" && paths.IsDir(paths.From(s.repo.Common, tree)) {
			s.repo.Main = paths.Real(paths.From(s.repo.Common, tree))
			if admin == s.repo.Common && s.repo.Here != "" {
				s.repo.Here = s.repo.Main
			}
			return nil
		}
	}
	if admin == s.repo.Common && s.repo.Here != "" {
		s.repo.Main = s.repo.Here
		return nil
	}
	s.repo.Main = s.searchMain()
	return nil
}

// knownSpelling is the path of a common git folder as its worktrees' .git files spell it. Consent, ports
// and workspaces are stored under that path, so it must not depend on which link led iw here.
func knownSpelling(common string) string {
	admins, err := os.Open(filepath.Join(common, "worktrees"))
	if err != nil {
		return common
	}
	defer admins.Close()
	const enough = 3 // in case the folder of one is gone
	names, _ := admins.Readdirnames(enough)
	for _, name := range names {
		dir := registeredDir(filepath.Join(admins.Name(), name))
		if dir == "" {
			continue
		}
		if known := filepath.Dir(filepath.Dir(linkOf(dir))); filepath.IsAbs(known) && paths.Same(known, common) {
			return paths.Real(known)
		}
	}
	return common
}

// isOrdinary reports, without running git, that a repository is not bare and sets no core.worktree. Git
// reads both settings only from these files. In doubt the answer is false.
func isOrdinary(common string) bool {
	for _, name := range []string{"config", "config.worktree"} {
		text, _ := paths.Read(filepath.Join(common, name))
		for line := range strings.Lines(strings.ToLower(string(text))) {
			setting := strings.TrimPrefix(strings.Join(strings.Fields(line), ""), "[core]")
			if strings.HasPrefix(setting, "worktree=") || (strings.HasPrefix(setting, "bare") && setting != "bare=false") {
				return false
			}
		}
	}
	return true
}

func (s mainSearch) findMainOfBare(ctx context.Context, admin string) error {
	s.repo.Bare = true
	if admin == s.repo.Common {
		s.repo.Here = ""
	}
	all, err := s.repo.Worktrees(ctx)
	head := s.repo.headBranch(ctx, s.repo.Common)
	for _, w := range all {
		if head == "" || w.Branch != head {
			continue
		}
		dir := w.Dir
		if w.Missing {
			dir, _ = s.repo.Seeker().Find(w)
		}
		if dir != "" {
			s.repo.Main = dir
			s.repo.linkedMain = w.Admin
		}
	}
	return err
}

// mainNote says where the main checkout of a separate git folder is, which git does not record.
type mainNote struct {
	Dir string `json:"dir"`
}

func (s mainSearch) mainNoteFile() store.File[mainNote] {
	return store.File[mainNote]{Path: filepath.Join(s.repo.StateDir(), "main.json"), Version: 1}
}

// noteMain stores where the main checkout is, if the linked worktrees could not find it otherwise.
func (s mainSearch) noteMain() error {
	if s.repo.Bare || s.repo.Main == "" || filepath.Join(s.repo.Main, ".git") == s.repo.Common {
		return nil
	}
	return s.mainNoteFile().Write(mainNote{Dir: s.repo.Main})
}

// searchMain looks for the folder whose .git is or leads to Common, or gives empty.
func (s mainSearch) searchMain() string {
	isMain := func(dir string) bool { return dir != "" && paths.Same(AdminOf(dir), s.repo.Common) }
	if note, _, _ := s.mainNoteFile().Read(); isMain(note.Dir) {
		return note.Dir
	}
	if filepath.Base(s.repo.Common) == ".git" {
		return filepath.Dir(s.repo.Common)
	}
	if s.repo.Here == "" {
		return ""
	}
	for _, dir := range append(ancestors(s.repo.Here), subfolders(filepath.Dir(s.repo.Here))...) {
		if isMain(dir) {
			return dir
		}
	}
	return ""
}

// CheckMainKnown fails if the repository has a main checkout that cannot be found from here.
func (r *Repo) CheckMainKnown() error {
	if r.Main != "" || r.Bare {
		return nil
	}
	return fault.New(fault.Failed, "Git does not record where the main checkout of %s is, and iw has not found it", r.Common).
		WithHint("Run this command in the main checkout. After one 'iw start' there, it works from every worktree")
}

// checkOwner has git apply safe.directory to a repository that another user owns. Git skips that check
// when it is given the git folder, as iw does, and would then run that user's hooks.
func (r *Repo) checkOwner(ctx context.Context) error {
	var stat syscall.Stat_t
	if syscall.Stat(r.Common, &stat) != nil || int(stat.Uid) == os.Geteuid() {
		return nil
	}
	_, err := Text(ctx, cmp.Or(r.Here, r.Common), "rev-parse", "--git-dir")
	return err
}

// ancestors lists the folders above path, the nearest first.
func ancestors(path string) []string {
	var above []string
	for parent := filepath.Dir(path); parent != path; parent = filepath.Dir(path) {
		above = append(above, parent)
		path = parent
	}
	return above
}

func subfolders(parent string) []string {
	entries, _ := os.ReadDir(parent)
	var dirs []string
	for _, entry := range entries {
		if entry.IsDir() {
			dirs = append(dirs, filepath.Join(parent, entry.Name()))
		}
	}
	return dirs
}

// SharesWorkTree reports whether git applies the main checkout's core.worktree in
// every worktree, so that a git which is run in any of them acts on the main one.
func (r *Repo) SharesWorkTree(ctx context.Context) bool {
	cfg, _ := r.Config(ctx)
	if !cfg.Bool("extensions.worktreeconfig") || cfg.Get("core.worktree") == "" {
		return false
	}
	shared, _ := r.Text(ctx, "config", "--local", "core.worktree")
	return shared != ""
}
