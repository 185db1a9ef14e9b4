package list_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/project/projecttest"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/testenv"
	"github.com/iterative-works/iw/internal/work/list"
)

func TestCountsFollowTheUpstream(t *testing.T) {
	f := projecttest.New(t, "")
	f.Sh("git init -q --bare ../origin; git remote add origin ../origin; git push -qu origin main")
	dir := f.Stack("IW-1", "main")
	f.Commit(dir, "own", "text")
	for _, step := range []struct{ script, want string }{
		{"true", "main +1 -0, 1 unpushed"},
		{"git push -q origin IW-1; git pack-refs --all", "main +1 -0, 0 unpushed"},
		{"git push -q origin $(git commit-tree -p main -m theirs main^{tree}):main", "origin/main +1 -1, 0 unpushed"},
		{"git merge -q --no-edit origin/main", "origin/main +2 -0, 1 unpushed"},
		{"git -C ../app commit -q --allow-empty -m diverging", "origin/main +2 -0, 1 unpushed"},
	} {
		f.Run(dir, "sh", "-ec", step.script)
		rows, _ := listRows(t, f)
		r := rows[0]
		if got := fmt.Sprintf("%s +%d -%d, %d unpushed", *r.Base, *r.Git.Ahead, *r.Git.Behind, *r.Unpushed); got != step.want {
			t.Errorf("after %s: got %s, want %s", step.script, got, step.want)
		}
	}
}

func TestConflictsAreForeseenOnce(t *testing.T) {
	f := projecttest.New(t, "")
	f.Commit(f.Stack("IW-1", "main"), "a", "one")
	two := f.Stack("IW-2", "main")
	f.Commit(two, "a", "two")
	f.Commit(two, "b", "two")
	f.Commit(f.Stack("IW-3", "IW-1"), "c", "three")
	f.Commit(f.Main, "b", "base")

	o := list.New(t.Context(), f.Project(), nil)
	conflicts := func() (all string) {
		rows, _ := o.Rows()
		for _, row := range rows {
			all += fmt.Sprint(row.Conflicts)
		}
		return all
	}
	o.List(t.Context())
	if got := conflicts(); got != "[][{main [b]}][]" {
		t.Errorf("the list has %s", got)
	}
	o.Foresee(t.Context())
	if got := conflicts(); got != "[{IW-2 [a]}][{main [b]} {IW-1 [a]}][]" {
		t.Errorf("the dashboard has %s", got)
	}

	var traced testenv.Buffer
	ctx := run.WithTrace(t.Context(), &traced)
	detail, err := list.Status(ctx, f.Project(), f.Caller(), f.Checkout("IW-2"), 0)
	if got := fmt.Sprint(detail.Conflicts); err != nil || got != "[{main [b]} {IW-1 [a]}]" {
		t.Errorf("status has %s: %v", got, err)
	}
	if trace := traced.String(); strings.Contains(trace, "merge-") || !strings.Contains(trace, "status") {
		t.Errorf("with the same commits, status ran:\n%s", trace)
	}
}

func TestAPartialCloneIsCountedWithoutFetching(t *testing.T) {
	t.Setenv("GIT_NO_LAZY_FETCH", "0")
	f := projecttest.New(t, "")
	f.Sh(`seq 30 >f; git add f; git commit -qm f; git clone -q . ../origin; git -C ../origin config uploadpack.allowFilter true
		git remote add origin "file://$PWD/../origin"; git fetch -q --filter=blob:none origin; git branch -qu origin/main`)
	f.Run(f.Stack("IW-1", "main"), "sh", "-ec", "echo own >>f; git commit -qam own")
	f.Sh("(cd ../origin; seq 0 30 >f; git commit -qam theirs); git fetch -q")

	rows, _ := listRows(t, f)
	r := rows[0]
	if r.Problem != nil || *r.Git.Ahead != 1 || *r.Git.Behind != 1 || r.Git.Merged != nil || r.Conflicts != nil {
		t.Fatalf("without the base's file: %+v, %v, %v", r.Git, r.Conflicts, r.Problem)
	}
	f.Sh("git show origin/main:f")
	rows, _ = listRows(t, f)
	if r = rows[0]; r.Git.Merged == nil || r.Merged() || r.Conflicts == nil {
		t.Errorf("with it: %+v, %v", r.Git, r.Conflicts)
	}
}

func TestNothingIsCountedAgainstAnUnknownBase(t *testing.T) {
	t.Parallel()
	for name, script := range map[string]string{
		"gone from the remote": "git -C ../origin branch -m main trunk; git fetch -qp",
		"out of reach":         "git rev-parse IW-1 >.git/shallow; git commit -q --allow-empty -m new",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := projecttest.New(t, "")
			f.Sh("git init -q --bare ../origin; git remote add origin ../origin; git push -qu origin main")
			f.Commit(f.Stack("IW-1", "main"), "own", "text")
			if r := list.Inspect(t.Context(), f.Project(), f.Checkout("IW-1")); r.Ahead() != 1 || r.Head() != f.Sh("git rev-parse IW-1") {
				t.Fatalf("before: %d ahead at %s, %v", r.Ahead(), r.Head(), r.Problem)
			}
			f.Sh(script)
			r := list.Inspect(t.Context(), f.Project(), f.Checkout("IW-1"))
			if r.Git.Ahead != nil || r.Git.Merged != nil || r.Changes == nil || r.Problem == nil || r.Problem.Code != project.CodeBadBase {
				t.Errorf("got %+v, %v", r.Git, r.Problem)
			}
		})
	}
}

func TestACommitTakenOffTheParentCountsAsTheChilds(t *testing.T) {
	t.Parallel()
	f := projecttest.New(t, "")
	parent := f.Stack("IW-1", "main")
	f.Commit(parent, "first", "text")
	f.Commit(f.Stack("IW-2", "IW-1"), "own", "text")
	f.Run(parent, "git", "reset", "-q", "--hard", "HEAD~")
	detail, err := list.Status(t.Context(), f.Project(), f.Caller(), f.Checkout("IW-2"), 0)
	if err != nil || detail.Ahead() != 2 || !strings.Contains(f.User.Warnings(), " first)") {
		t.Errorf("%d ahead, %v, with the warnings %q", detail.Ahead(), err, f.User.Warnings())
	}
}

func TestMergedIsUnknownWhereOnlyALostReflogCouldTell(t *testing.T) {
	t.Parallel()
	f := projecttest.New(t, "")
	f.Commit(f.Stack("IW-1", "main"), "own", "text")
	f.Sh("git merge -q IW-1; git reflog expire --expire=now --all")
	for _, from := range []string{"git", "the cache"} {
		rows, _ := listRows(t, f)
		if merged := rows[0].Git.Merged; merged != nil {
			t.Errorf("from %s, merged is %t", from, *merged)
		}
	}
}
