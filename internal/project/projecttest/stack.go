package projecttest

import (
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/project"
)

// Stack is AddCheckout from the local branch base, with the record that iw start leaves.
func (f *Fixture) Stack(key, base string) string {
	f.t.Helper()
	dir := f.Main + "-" + key
	f.Run(f.Main, "git", "worktree", "add", "-q", "-b", key, dir, base)
	p := f.Project()
	commit, err := p.Repo.Tip(f.t.Context(), git.Heads+base)
	if err == nil {
		_, err = f.Backend.Create(f.t.Context(), p.Ref(key, dir))
	}
	if err == nil {
		err = p.CheckoutOf(key, git.At(dir)).Amend(func(record *project.Record) {
			record.Base = git.Heads + base
			record.BaseCommit = commit
		})
	}
	if err != nil {
		f.t.Fatal(err)
	}
	return dir
}
