package diff

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/project/projecttest"
)

func patchOf(t *testing.T, f *projecttest.Fixture, key string, args ...string) (string, error) {
	var patch strings.Builder
	_, err := Diff(t.Context(), f.Project(), f.Caller(), f.Checkout(key), Request{Args: args, Stdout: &patch})
	return patch.String(), err
}

func TestACommitTakenOffTheParentShowsAsTheChilds(t *testing.T) {
	t.Parallel()
	f := projecttest.New(t, "")
	parent := f.Stack("IW-1", "main")
	f.Commit(parent, "first", "text")
	f.Commit(parent, "second", "text")
	f.Commit(f.Stack("IW-2", "IW-1"), "third", "text")
	f.Run(parent, "git", "reset", "-q", "--hard", "HEAD~")
	names, err := patchOf(t, f, "IW-2", "--name-only")
	if err != nil || names != "second\nthird\n" || !strings.Contains(f.User.Warnings(), " second)") {
		t.Errorf("got %q, %v, and the warnings %q", names, err, f.User.Warnings())
	}
}

func TestABaseOutOfReachGivesNoEmptyDiff(t *testing.T) {
	t.Parallel()
	f := projecttest.New(t, "")
	f.Commit(f.Stack("IW-1", "main"), "own", "text")
	f.Sh("git rev-parse IW-1 >.git/shallow")
	if patch, err := patchOf(t, f, "IW-1"); !fault.Is(err, project.CodeBadBase) || !strings.Contains(fault.From(err).Hint, "--unshallow") {
		t.Errorf("got %q, %v", patch, err)
	}
}

func TestANestedRepositorysFiltersDoNotRun(t *testing.T) {
	t.Parallel()
	for state, track := range map[string]string{
		"untracked": "",
		"staged":    "git add new/ne*",
		"committed": "git add new/ne*; git commit -qm nested",
	} {
		t.Run(state, func(t *testing.T) {
			t.Parallel()
			f := projecttest.New(t, "")
			dir := f.Stack("IW-1", "main")
			ran := filepath.Join(f.Main, "ran")
			f.Run(dir, "sh", "-ec", `mkdir new; echo text >new/file; git init -q 'new/ne*ted'; cd 'new/ne*ted'
				echo '* filter=spy' >.gitattributes; echo one >f; git add .; git commit -qm f
				(cd ../..; `+track+`)
				git config filter.spy.clean "touch '$0'; cat"; touch -t 200001010000 f`, ran)
			patch, err := patchOf(t, f, "IW-1")
			if err != nil || paths.Exists(ran) || !strings.Contains(patch, "+++ b/new/file") {
				t.Errorf("the filter ran: %t; %v\n%s", paths.Exists(ran), err, patch)
			}
			if shown := strings.Contains(patch, "Subproject commit"); shown != (track != "") {
				t.Errorf("the patch has its commit: %t\n%s", shown, patch)
			}
		})
	}
}

func TestAnEditInASubmoduleShows(t *testing.T) {
	t.Parallel()
	f := projecttest.New(t, "")
	f.Run(f.Stack("IW-1", "main"), "sh", "-ec", `git init -q ../lib; (cd ../lib; echo one >f; git add f; git commit -qm f)
		git -c protocol.file.allow=always submodule -q add "$PWD/../lib" lib; echo two >lib/f`)
	if patch, err := patchOf(t, f, "IW-1"); err != nil || !strings.Contains(patch, "-dirty") {
		t.Errorf("got %v\n%s", err, patch)
	}
}
