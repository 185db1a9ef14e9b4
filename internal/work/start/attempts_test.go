package start

import (
	"slices"
	"testing"

	"github.com/iterative-works/iw/internal/op/optest"
	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/project/projecttest"
)

// startAttempts gives the error codes of the first so many attempts, as if the command were killed after them.
func startAttempts(t *testing.T, f *projecttest.Fixture, limit int) (codes []string) {
	t.Helper()
	p := f.Project()
	opts := Options{Prompt: []byte("task"), NoHooks: true, Batch: NewBatch(p, f.Caller(), Options{})}
	for _, issue := range Attempts(t.Context(), p, Issue{Key: "IW-1"}, []string{"a", "b"}, opts)[:limit] {
		_, err := Start(t.Context(), p, f.Caller(), issue, opts)
		codes = append(codes, projecttest.CodeOf(err))
	}
	return codes
}

func TestInterruptedAttemptsFinishFromOneCommit(t *testing.T) {
	t.Parallel()
	f := projecttest.New(t, `agents { a.run = "true", b.run = "true" }`)
	f.Trust()
	first := f.Sh("git rev-parse HEAD")
	startAttempts(t, f, 1)
	f.Sh("git switch -qc elsewhere; git commit -q --allow-empty -m later")

	if codes := startAttempts(t, f, 2); !slices.Equal(codes, []string{"", ""}) {
		t.Fatalf("the rerun gave %q", codes)
	}
	if second := f.Checkout("IW-1-b"); f.Sh("git rev-parse IW-1-b") != first || second.Record.Base != "refs/heads/main" {
		t.Errorf("the second did not start from main at %s: %+v", first, second.Record)
	}
	if kept := optest.Events[AttemptKept](f.User); !slices.Equal(kept, []AttemptKept{{Key: "IW-1-a"}}) {
		t.Errorf("kept %v", kept)
	}
	if paths.Exists(f.Main + "/.git/iw/attempts/IW-1.json") {
		t.Error("the journal is left")
	}
}

func TestAttemptsThatWereAllRemovedDoNotPinTheCommit(t *testing.T) {
	t.Parallel()
	f := projecttest.New(t, `agents { a.run = "true", b.run = "true" }`)
	f.Trust()
	startAttempts(t, f, 1)
	f.Backend.Open = nil
	later := f.Sh("git worktree remove --force ../app-IW-1-a; git branch -qD IW-1-a; git commit -q --allow-empty -m later; git rev-parse HEAD")
	if codes := startAttempts(t, f, 2); f.Sh("git rev-parse IW-1-a IW-1-b | uniq") != later {
		t.Errorf("they did not start from %s: %q", later, codes)
	}
}
