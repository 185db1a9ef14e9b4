package trash

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/run"
)

// link is the pair of paths by which a submodule's folder and its repository name each other. Both break
// if the worktree is restored to another folder or under another admin name.
type link struct {
	// Config is the file that sets core.worktree, from the admin folder.
	Config string `json:"config"`
	// Dir is the submodule's folder, from the top of the worktree.
	Dir string `json:"dir"`
}

// links finds the links in the trashed worktree's admin folder.
func (c restoration) links(ctx context.Context) ([]link, error) {
	var found []link
	for _, module := range append(modulesIn(c.adminDir()), ".") {
		for _, name := range []string{"config", "config.worktree"} {
			config := filepath.Join(module, name)
			if !paths.Exists(filepath.Join(c.adminDir(), config)) {
				continue
			}
			value, err := git.Text(ctx, "/", "config", "--file", filepath.Join(c.adminDir(), config), "core.worktree")
			if run.ExitCode(err) == 1 {
				continue
			}
			if err != nil {
				return nil, err
			}
			dir := paths.From(filepath.Join(c.Repo, "worktrees", c.Admin, module), value)
			if rel, err := filepath.Rel(c.Dir, dir); err == nil && filepath.IsLocal(rel) {
				found = append(found, link{config, rel})
			}
		}
	}
	return found, nil
}

// relink rewrites the links for the target's paths. It changes nothing in a
// worktree that is back where it was.
func (c restoration) relink(ctx context.Context, admin string) error {
	to := c.journal.Target
	if to.Dir == c.Dir && admin == filepath.Join(c.Repo, "worktrees", c.Admin) {
		return nil
	}
	for _, l := range to.Links {
		config := filepath.Join(admin, l.Config)
		dir := filepath.Join(to.Dir, l.Dir)
		there, err := filepath.Rel(filepath.Dir(config), dir)
		if err != nil {
			return err
		}
		_ = os.Remove(config + ".lock") // only a killed run can have left one in a locked worktree
		if err := c.write(ctx, git.Command("/", "config", "--file", config, "core.worktree", there)); err != nil {
			return err
		}
		dotGit := filepath.Join(dir, ".git")
		if info, err := os.Lstat(dotGit); err == nil && info.Mode().IsRegular() && paths.Real(dir) == dir {
			if err := writePointer(dotGit, "gitdir: ", dir, filepath.Dir(config)); err != nil {
				return err
			}
		}
	}
	return nil
}

// switchBranch puts the worktree, or its rebase, on the target's new branch.
func (c restoration) switchBranch(ctx context.Context, admin string) error {
	ref := git.Heads + c.journal.Target.Branch
	if c.journal.Target.Branch == c.Branch {
		return nil
	}
	if !c.Detached {
		_ = os.Remove(filepath.Join(admin, "HEAD.lock")) // as in relink
		return c.write(ctx, plumbing(admin, "symbolic-ref", "HEAD", ref))
	}
	var err error
	for _, rebase := range []string{"rebase-merge", "rebase-apply"} {
		if file := filepath.Join(admin, rebase, "head-name"); paths.Exists(file) {
			err = errors.Join(err, writeLine(file, ref))
		}
	}
	return err
}

// writePointer makes one of git's pointer files lead to target, unless it would already
// when read from the folder base. A relative one stays relative.
func writePointer(file, prefix, base, target string) error {
	old, ok := strings.CutPrefix(firstLine(file), prefix)
	ok = ok && old != ""
	if ok && samePath(paths.Real(paths.From(base, old)), target) {
		return ignoreAbsent(os.Remove(file + draft))
	}
	if relative, err := filepath.Rel(base, target); err == nil && ok && !filepath.IsAbs(old) {
		target = relative
	}
	return writeLine(file, prefix+target)
}

// draft ends the name of a file that writeLine has not finished. It is always the
// same, so that a rerun clears it from among the user's files.
const draft = ".iw-draft"

// writeLine replaces one of git's one-line files atomically.
func writeLine(file, line string) error {
	if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o777), ignoreAbsent(os.Remove(file+draft))); err != nil {
		return err
	}
	if err := os.WriteFile(file+draft, []byte(line+"\n"), 0o666); err != nil {
		return errors.Join(err, ignoreAbsent(os.Remove(file+draft)))
	}
	return os.Rename(file+draft, file)
}
