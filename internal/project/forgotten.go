package project

import (
	"path/filepath"
	"strings"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/run"
)

// ForgottenFolders gives an error for each folder, in the places that worktree.path gives,
// that was a worktree of this repository until git lost its record of it.
func (p *Project) ForgottenFolders() []error {
	const anyKey = "\x00"
	pattern := p.Config.Worktree.Dir(p.Repo.Root(), p.Name(), anyKey)
	pattern = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, anyKey, "*").Replace(pattern)
	dirs, _ := filepath.Glob(pattern) // the pattern is well formed
	var forgotten []error
	for _, dir := range dirs {
		if err := p.CheckNotForgotten(dir); err != nil {
			forgotten = append(forgotten, err)
		}
	}
	return forgotten
}

// CheckNotForgotten fails if dir leads to a worktree's git folder that this repository no longer has.
func (p *Project) CheckNotForgotten(dir string) error {
	admin := git.AdminOf(dir)
	if admin == "" || paths.Exists(filepath.Join(admin, "gitdir")) || !paths.Same(filepath.Dir(filepath.Dir(admin)), p.Repo.Common) {
		return nil
	}
	return fault.New(git.CodeBrokenLink, "Git has no record of the worktree %s any more, but its files are still there", dir).
		WithHint("Keep what you need of them, close its workspace, and then delete the folder: rm -r %s", run.Quote(dir))
}
