package config

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/iterative-works/iw/internal/paths"
)

// A worktree holds the project's files, and many programs load what they find in
// a certain folder: .git, node_modules, ~/.config. No list of those is complete, so
// this file lists the places that are harmless, and every other needs consent.

// defaultPath is worktree.path where no file sets it.
const defaultPath = "../{project}-{key}"

// anyKey is no file's name, so links are resolved up to the key and no further.
const anyKey = "\x00"

// usualPlace reports whether every key's worktree lands beside the checkout at
// root, or in a folder for worktrees that is beside it or inside it.
func usualPlace(w Worktree, root, project string) bool {
	if w.Path == defaultPath {
		return true
	}
	root = paths.Real(root)
	dir := paths.Real(w.Dir(root, project, anyKey))
	if paths.Within(root, dir) {
		return usualInside(namesBelow(root, dir)) && plainFolders(root, dir)
	}
	parent := filepath.Dir(root)
	return paths.Within(parent, dir) && usualBeside(namesBelow(parent, dir), project) && plainFolders(parent, dir) && !isGitFolder(parent)
}

// usualInside allows nothing below the key, whose folder could be a link that the project ships.
func usualInside(names []string) bool {
	if len(names) == 3 && (names[0] == ".iw" || names[0] == ".claude") {
		names = names[1:]
	}
	return len(names) == 2 && forWorktrees(names[0]) && keyFolder(names[1])
}

func usualBeside(names []string, project string) bool {
	if len(names) > 1 && forWorktrees(names[0]) {
		names = slices.DeleteFunc(names[1:], func(name string) bool { return name == project && !hidden(name) })
	}
	return len(names) == 1 && keyFolder(names[0])
}

// forWorktrees holds for names such as .worktrees, wt and shop-worktrees.
func forWorktrees(name string) bool {
	name = strings.TrimPrefix(name, ".")
	lastWord := name[strings.LastIndexAny(name, ".-_")+1:]
	return !strings.Contains(name, anyKey) && slices.Contains([]string{"worktrees", "worktree", "trees", "wt"}, lastWord)
}

// keyFolder refuses an ending such as .app or .git, by which programs recognise their folders.
func keyFolder(name string) bool {
	_, ending, hasKey := strings.Cut(name, anyKey)
	return hasKey && !hidden(name) && !strings.Contains(ending, ".")
}

// steers reports whether the project's name may take worktrees where the template's
// author did not mean them to go. Under ~/worktrees/{project} an ordinary name
// cannot; under ~/{project} it could be bin.
func steers(w Worktree, root, project string) bool {
	fixed, _, uses := strings.Cut(w.Path, "{project}")
	if !uses {
		return false
	}
	if hidden(project) {
		return true
	}
	// The author has chosen everything down to base.
	base := filepath.Dir(Worktree{Path: fixed + "x"}.Dir(root, "", anyKey))
	dir := w.Dir(root, project, anyKey)
	if !paths.Within(base, dir) {
		return true
	}
	chosen := namesBelow(base, dir)[0]
	switch {
	case isLink(filepath.Join(base, chosen)) || !paths.Within(paths.Real(base), paths.Real(dir)):
		return true
	case project == filepath.Base(root):
		return false
	case !plainFolders(base, dir):
		return true
	case strings.Contains(base, anyKey) || strings.Contains(chosen, anyKey):
		return false
	}
	return !forWorktrees(filepath.Base(base)) && !forWorktrees(chosen) || isGitFolder(base)
}

// plainFolders reports whether no folder between base and dir is a link, a checkout
// or a git folder. A link that dangles today may lead somewhere tomorrow.
func plainFolders(base, dir string) bool {
	for dir = filepath.Dir(dir); len(dir) > len(base); dir = filepath.Dir(dir) {
		if isLink(dir) || isGitFolder(dir) || paths.Exists(filepath.Join(dir, ".git")) {
			return false
		}
	}
	return true
}

func namesBelow(base, dir string) []string {
	return strings.Split(strings.TrimPrefix(dir[len(base):], "/"), "/")
}

func hidden(name string) bool { return strings.HasPrefix(name, ".") }

func isLink(path string) bool {
	_, err := os.Readlink(path)
	return err == nil
}

func isGitFolder(dir string) bool { return paths.Exists(filepath.Join(dir, "HEAD")) }
