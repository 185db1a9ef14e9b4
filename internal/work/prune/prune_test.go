package prune

import (
	"cmp"
	"strings"
	"testing"
	"time"

	"github.com/iterative-works/iw/internal/apiclient/cache"
	"github.com/iterative-works/iw/internal/forge"
	"github.com/iterative-works/iw/internal/hosting"
	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/project/projecttest"
)

// planned is the candidate for an issue with its plan, or nil.
func planned(t *testing.T, f *projecttest.Fixture, key string) (*Candidate, error) {
	judge, err := NewJudge(t.Context(), f.Project(), f.Caller(), Request{})
	if err != nil {
		t.Fatal(err)
	}
	candidate, err := judge.Assess(t.Context(), f.Checkout(key))
	if candidate == nil || err != nil {
		return nil, err
	}
	return candidate, candidate.Plan(t.Context())
}

// outcome prunes an issue, and runs a script between the plan and the removal.
func outcome(t *testing.T, f *projecttest.Fixture, key, meanwhile string) string {
	candidate, err := planned(t, f, key)
	if err != nil {
		return projecttest.CodeOf(err)
	}
	if candidate == nil {
		return "pending"
	}
	f.Sh(meanwhile)
	report, err := candidate.Prune(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	if report.Removal.Removed == paths.Exists(f.Main+"-"+key) {
		t.Errorf("the report has removed: %t, and the folder says otherwise", report.Removal.Removed)
	}
	reason, _, _ := strings.Cut(report.Skipped, ":")
	return cmp.Or(reason, "removed")
}

func TestWhatIsPruned(t *testing.T) {
	t.Parallel()
	const merged = "git merge -q IW-1;"
	for name, c := range map[string]struct{ config, script, meanwhile, want string }{
		"merged":                      {script: merged, want: "removed"},
		"not merged":                  {want: "pending"},
		"reset to its start":          {script: "git -C ../app-IW-1 reset -q --hard main", want: "new"},
		"committed to after the plan": {script: merged, meanwhile: "git -C ../app-IW-1 commit -q --allow-empty -m more", want: "changed"},
		"written to after the plan":   {script: merged, meanwhile: "touch ../app-IW-1/notes", want: "dirty"},
		"with an untrusted hook":      {config: `hooks.cleanup = "true"`, script: merged, want: "untrusted"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := projecttest.New(t, c.config)
			f.Commit(f.Stack("IW-1", "main"), "a", "ours")
			f.Sh(c.script)
			if got := outcome(t, f, "IW-1", c.meanwhile); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

// newStack has IW-2, with the commit own, on IW-1, with first and second.
func newStack(t *testing.T) *projecttest.Fixture {
	f := projecttest.New(t, "")
	parent := f.Stack("IW-1", "main")
	f.Commit(parent, "first", "text")
	f.Commit(parent, "second", "text")
	f.Commit(f.Stack("IW-2", "IW-1"), "own", "text")
	return f
}

func TestAChildGoesOnlyOnceAllItsCommitsHaveLanded(t *testing.T) {
	t.Parallel()
	const land = "git merge -q --squash IW-1; git commit -qm squashed; git cherry-pick IW-2"
	for script, want := range map[string]string{
		land: "removed",
		"git -C ../app-IW-1 reset -q --hard HEAD~;" + land: "pending",
	} {
		for _, parentGoesFirst := range []bool{false, true} {
			f := newStack(t)
			f.Sh(script)
			if parentGoesFirst && outcome(t, f, "IW-1", "") != "removed" {
				t.Error("the parent stays")
			}
			if got := outcome(t, f, "IW-2", ""); got != want {
				t.Errorf("after %s, with the parent gone: %t: got %q, want %q", script, parentGoesFirst, got, want)
			}
		}
	}
}

func TestAChildKeepsItsParentsCommitsUntilTheForgesMergeIsFetched(t *testing.T) {
	t.Parallel()
	f := newStack(t)
	unfetched := f.Sh("git commit-tree -p main -m squashed IW-1^{tree}")
	err := hosting.Remember(t.Context(), f.Project(), func(known *cache.Cache) {
		known.Pulls["IW-1"] = cache.Pull{Summary: cache.Summary{Number: 1, State: forge.Merged, AsOf: time.Now()}, Base: "main", Head: f.Sh("git rev-parse IW-1"), MergeCommit: unfetched}
	})
	if got := outcome(t, f, "IW-1", ""); err != nil || got != "removed" {
		t.Fatalf("the parent is %s: %v", got, err)
	}
	start, tip := f.Sh("git rev-parse IW-2~"), f.Sh("git rev-parse IW-2")
	for _, step := range []struct{ script, want string }{{"", ""}, {"git merge -q " + unfetched, start}} {
		f.Sh(step.script)
		if base, err := f.Project().Bases().Destination(t.Context(), f.Checkout("IW-2"), tip); err != nil || base.ForkPoint != step.want {
			t.Errorf("after %q it leaves out up to %q, want %q: %v", step.script, base.ForkPoint, step.want, err)
		}
	}
}
