package sync

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/iterative-works/iw/internal/trash"
)

// releasedSync is sync.json as the first release wrote it. Change the code, never this sample.
const releasedSync = `{"version":1,"run":1,"%s":{"IW-1":{"run":1,"from":"%s","to":"%s","before":{"base":"refs/heads/main","baseCommit":"%s"},
"after":{"base":"refs/heads/main","baseCommit":"%s"},"reason":"iw sync (finish): refs/heads/IW-1 onto main",
"shift":{"files":{"before":"%s","after":"%s"},"index":{"before":"%s","after":"%s"}}}}}`

// syncAsReleased does by hand what that release did, and gives the state before.
func (f *fixture) syncAsReleased(list string) string {
	f.start("IW-1", "main", "echo own >own; save own; put 40 edited f; git tag old main")
	f.in("", "put 1 base f; save base")
	before := f.state("IW-1")
	id := func(rev string) string { return f.in("IW-1", "git rev-parse "+rev) }
	const files = "$(git stash create)^{tree}"
	from, filesBefore := id("HEAD"), id(files)
	f.in("IW-1", "git update-ref refs/iw/sync/IW-1 HEAD; git rebase -q --autostash main")
	f.Write(filepath.Join(f.Main, ".git/iw/sync.json"),
		fmt.Sprintf(releasedSync, list, from, id("HEAD"), id("old"), id("main"), filesBefore, id(files), id(from+"^{tree}"), id("HEAD^{tree}")))
	return before
}

func TestAReleasedSyncCanBeUndone(t *testing.T) {
	t.Parallel()
	for _, since := range []string{"true", collectGarbage, "git branch -m IW-1 better"} {
		t.Run(since, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t)
			before := f.syncAsReleased("done")
			f.in("", since)
			f.must(trash.Of(f.Project().Repo).Migrate(t.Context()))
			if since == collectGarbage {
				f.in("", since)
			}
			f.expect("undo", f.undo(), "ok")
			f.expect("the worktree", f.state("IW-1"), before)
			f.expect("again", f.undo(), "nothing_to_undo")
		})
	}
}

func TestAKilledReleasedSyncIsMended(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	before := f.syncAsReleased("pending")
	f.in("IW-1", "git reset -q refs/iw/sync/IW-1; git update-ref -d refs/iw/sync/IW-1; head -n5 f >cut; mv cut f")
	f.expect("sync", f.sync(Request{}), "ok")
	f.expect("the files", f.in("IW-1", "git status --porcelain; grep '[a-z]' f"), " M f\nbase\nedited")
	f.in("", collectGarbage)
	f.expect("undo", f.undo(), "ok")
	f.expect("the worktree", f.state("IW-1"), before)
}
