package config

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/iterative-works/iw/internal/paths"
)

// A project could run code by putting its worktrees in a folder from which programs load files, such as
// .git, node_modules or ~/.config. No list of such folders is complete, so this file lists the locations
// that are harmless. Every other location needs consent.

// defaultPath is worktree.path where no file sets it.
const defaultPath = "../{project}-{key}"

// anyKey stands for an issue's key in a path. No file can have this name, so links are resolved only in
// the part of the path before it.
const anyKey = "\x00"

// isUsualLocation reports whether every worktree would lie beside the checkout at root, or in a folder for
// worktrees that is beside it or inside it.
func isUsualLocation(w Worktree, root, project string) bool {
	if w.Path == defaultPath {
		return true
	}
	root = paths.Real(root)
	dir := paths.Real(w.Dir(root, project, anyKey))
	if paths.Within(root, dir) {
		return usualInside(namesBelow(root, dir)) && onlyPlainFolders(root, dir)
	}
	parent := filepath.Dir(root)
	return paths.Within(parent, dir) && usualBeside(namesBelow(parent, dir), project) && onlyPlainFolders(parent, dir) && !isGitFolder(parent)
}

// usualInside judges a path inside the checkout. The key must be its last part, because the project could
// ship a link with the key's name.
func usualInside(names []string) bool {
	if len(names) == 3 && (names[0] == ".iw" || names[0] == ".claude") {
		names = names[1:]
	}
	return len(names) == 2 && isWorktreesFolder(names[0]) && isKeyFolder(names[1])
}

func usualBeside(names []string, project string) bool {
	if len(names) > 1 && isWorktreesFolder(names[0]) {
		names = slices.DeleteFunc(names[1:], func(name string) bool { return name == project && !isHidden(name) })
	}
	return len(names) == 1 && isKeyFolder(names[0])
}

// isWorktreesFolder is true for names such as .worktrees, wt and shop-worktrees.
func isWorktreesFolder(name string) bool {
	name = strings.TrimPrefix(name, ".")
	lastWord := name[strings.LastIndexAny(name, ".-_")+1:]
	return !strings.Contains(name, anyKey) && slices.Contains([]string{"worktrees", "worktree", "trees", "wt"}, lastWord)
}

// isKeyFolder reports whether name has the key in it, is not hidden, and has no extension. Programs
// recognise their own folders by extensions such as .app or .git.
func isKeyFolder(name string) bool {
	_, ending, hasKey := strings.Cut(name, anyKey)
	return hasKey && !isHidden(name) && !strings.Contains(ending, ".")
}

// nameCanRedirect reports whether project.name could put worktrees somewhere that the author of the path
// template did not intend. With ~/worktrees/{project} an ordinary name cannot, but with ~/{project} the
// name could be "bin".
func nameCanRedirect(w Worktree, root, project string) bool {
	fixed, _, uses := strings.Cut(w.Path, "{project}")
	if !uses {
		return false
	}
	if isHidden(project) {
		return true
	}
	// base is the part of the path that does not depend on the project's name.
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
	case !onlyPlainFolders(base, dir):
		return true
	case strings.Contains(base, anyKey) || strings.Contains(chosen, anyKey):
		return false
	}
	return (!isWorktreesFolder(filepath.Base(base)) && !isWorktreesFolder(chosen)) || isGitFolder(base)
}

// onlyPlainFolders reports whether no folder between base and dir is a link, a checkout or a git folder. A
// dangling link counts too, since its target may appear later.
func onlyPlainFolders(base, dir string) bool {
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

func isHidden(name string) bool { return strings.HasPrefix(name, ".") }

func isLink(path string) bool {
	_, err := os.Readlink(path)
	return err == nil
}

func isGitFolder(dir string) bool { return paths.Exists(filepath.Join(dir, "HEAD")) }
