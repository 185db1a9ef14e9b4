package merge

import (
	"context"
	"slices"
	"testing"

	"github.com/iterative-works/iw/internal/event"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/op/optest"
	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/project/projecttest"
	"github.com/iterative-works/iw/internal/work/remove"
)

func TestMergeDecisions(t *testing.T) {
	t.Parallel()
	type outcome struct {
		code            fault.Code
		landed, removed bool
	}
	for name, c := range map[string]struct {
		config, script string
		keep           bool
		answers        []string
		want           outcome
	}{
		"plain":                  {want: outcome{landed: true, removed: true}},
		"kept":                   {keep: true, want: outcome{landed: true}},
		"conflict":               {script: "echo other >a; git add a; git commit -qm other", want: outcome{code: codeMergeConflict}},
		"dirty, yes":             {script: "touch ../app-IW-1/notes", answers: []string{"y"}, want: outcome{landed: true}},
		"dirty, no":              {script: "touch ../app-IW-1/notes", answers: []string{"n"}},
		"dirty, no answer":       {script: "touch ../app-IW-1/notes", want: outcome{code: project.CodeWorkAtRisk}},
		"untrusted cleanup hook": {config: `hooks.cleanup = "true"`, want: outcome{code: "untrusted"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := projecttest.New(t, c.config)
			dir := f.AddCheckout("IW-1")
			f.Commit(dir, "a", "ours")
			f.Sh(c.script)
			f.User.Answers = c.answers
			code := mergeCode(t, f, "IW-1", Request{Method: project.BySquash, Keep: c.keep})
			got := outcome{code: code, landed: f.Sh("cat a 2>&1 || true") == "ours", removed: !paths.Exists(dir)}
			if got != c.want {
				t.Errorf("got %+v, want %+v", got, c.want)
			}
		})
	}
}

func TestTheMergedEventNeverComesInADryRun(t *testing.T) {
	t.Parallel()
	f := projecttest.New(t, "")
	f.Commit(f.AddCheckout("IW-1"), "a", "ours")
	for _, ctx := range []context.Context{plan.DryRun(t.Context()), t.Context(), t.Context()} {
		if _, err := Merge(ctx, f.Project(), f.Caller(), remove.TargetOf(f.Checkout("IW-1")), Request{Method: project.ByMerge, Keep: true}); err != nil {
			t.Fatal(err)
		}
	}
	landed := event.Merged{Key: "IW-1", Branch: "IW-1", Base: "main", Commit: f.Sh("git rev-parse IW-1")}
	again := landed
	again.Already = true
	if got := optest.Events[event.Merged](f.User); !slices.Equal(got, []event.Merged{landed, again}) {
		t.Errorf("the events are %+v", optest.Events[event.Event](f.User))
	}
}

func TestMergeRefusesABaseThatIsGoneFromTheRemote(t *testing.T) {
	t.Parallel()
	f := projecttest.New(t, "")
	f.Commit(f.Stack("IW-1", "main"), "a", "ours")
	f.Sh("git init -q --bare ../origin; git remote add origin ../origin; git push -qu origin main; git -C ../origin branch -m main trunk; git fetch -qp")
	if code := mergeCode(t, f, "IW-1", Request{}); code != project.CodeBadBase || f.Sh("git ls-files a") != "" {
		t.Errorf("got %q", code)
	}
}

func TestNothingLandsUncheckedWhenTheBaseLosesTheWorkMeanwhile(t *testing.T) {
	t.Parallel()
	f := projecttest.New(t, `hooks.check = "false"`)
	f.Trust()
	f.Commit(f.AddCheckout("IW-1"), "a", "ours")
	f.Sh("git merge -q IW-1; touch ../app-IW-1/notes")
	f.User.Answers = []string{"y"}
	f.User.OnAsk = func() { f.Sh("git reset -q --hard HEAD~") }
	if code := mergeCode(t, f, "IW-1", Request{}); code != project.CodeBranchMoved || f.Sh("git ls-files a") != "" {
		t.Errorf("got %q", code)
	}
}

func TestACheckedCommitLandsAsItIsOrNotAtAll(t *testing.T) {
	t.Parallel()
	f := projecttest.New(t, `hooks.check = "false"`)
	f.Trust()
	f.Commit(f.AddCheckout("IW-1"), "a", "ours")
	stale := mergeCode(t, f, "IW-1", Request{Options: Options{Checked: f.Sh("git rev-parse IW-1~")}})
	checked := Request{Options: Options{Checked: f.Sh("git rev-parse IW-1")}}
	f.Sh("git commit -q --allow-empty -m Meanwhile")
	behind := mergeCode(t, f, "IW-1", checked)
	f.Sh("git reset -q HEAD~")
	current := mergeCode(t, f, "IW-1", checked)
	if stale != project.CodeBranchMoved || behind != project.CodeBranchMoved || current != "" || f.Sh("git ls-files") != "a" {
		t.Errorf("got %q, %q and %q", stale, behind, current)
	}
}

func TestTheCommitsOfADeletedBaseLandOnlyAfterAYes(t *testing.T) {
	t.Parallel()
	f := projecttest.New(t, "")
	f.Sh("git switch -qc release; touch backport; git add backport; git commit -qm backport; git switch -q main")
	f.Commit(f.Stack("IW-1", "release"), "fix", "ours")
	f.Sh("git branch -qD release")
	if code := mergeCode(t, f, "IW-1", Request{}); code != project.CodeBadBase || f.Sh("git ls-files") != "" {
		t.Errorf("with no answer: %q", code)
	}
	f.User.Answers = []string{"y"}
	if code := mergeCode(t, f, "IW-1", Request{}); code != "" || f.Sh("git ls-files") != "backport\nfix" {
		t.Errorf("after a yes: %q", code)
	}
}
