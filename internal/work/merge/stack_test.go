package merge

import (
	"strings"
	"testing"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/project/projecttest"
	"github.com/iterative-works/iw/internal/work/check"
	"github.com/iterative-works/iw/internal/work/remove"
)

// newStack has IW-2 on IW-1, which has changed its own file again since.
func newStack(t *testing.T) *projecttest.Fixture {
	f := projecttest.New(t, "")
	parent := f.AddCheckout("IW-1")
	f.Commit(parent, "a", "first")
	f.Commit(f.Stack("IW-2", "IW-1"), "b", "child")
	f.Commit(parent, "a", "second")
	return f
}

func mergeCode(t *testing.T, f *projecttest.Fixture, key string, opts Request) fault.Code {
	if opts.Method == "" {
		opts.Method = project.ByMerge
	}
	if _, err := Merge(t.Context(), f.Project(), f.Caller(), remove.TargetOf(f.Checkout(key)), opts); err != nil {
		t.Log(err)
		return fault.From(err).Code
	}
	return ""
}

func TestTheChildOfASquashedParentLandsOnlyItsOwnWork(t *testing.T) {
	t.Parallel()
	for method, keepParent := range map[project.MergeMethod]bool{project.ByMerge: false, project.BySquash: true, project.ByRebase: false} {
		t.Run(string(method), func(t *testing.T) {
			t.Parallel()
			f := newStack(t)
			codes := mergeCode(t, f, "IW-1", Request{Method: project.BySquash, Message: "parent", Keep: keepParent})
			codes += mergeCode(t, f, "IW-2", Request{Method: method, Keep: true})
			if got := f.Sh("echo $(git log --format=%s) $(cat a) $(cat b)"); codes != "" || got != "b parent Begin second child" {
				t.Errorf("%q, and main has %q", codes, got)
			}
		})
	}
}

func TestMergeAsksBeforeItLandsOnAnotherIssue(t *testing.T) {
	t.Parallel()
	f := newStack(t)
	f.User.Present = true
	f.User.Answers = []string{"n", "y"}
	for _, want := range []string{"a", "a b"} {
		code := mergeCode(t, f, "IW-2", Request{})
		if got := f.Sh("echo $(git ls-tree --name-only IW-1)"); code != "" || got != want {
			t.Errorf("%q, and IW-1 has %q, not %q", code, got, want)
		}
	}
}

func TestChecks(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		check, script    string
		trusted, noHooks bool
		want             fault.Code
	}{
		"passes in the worktree": {check: "test -f a && test $IW_KEY = IW-1", trusted: true},
		"fails":                  {check: "false", trusted: true, want: "check_failed"},
		"commits":                {check: "git commit -q --allow-empty -m more", trusted: true, want: project.CodeBranchMoved},
		"moves the base":         {check: "git -C $IW_MAIN commit -q --allow-empty -m more", trusted: true},
		"needs a stray file":     {check: "test -f b", script: "touch ../app-IW-1/b", trusted: true, want: check.CodeUncommitted},
		"has no consent":         {check: "true", want: "untrusted"},
		"is skipped":             {check: "false", noHooks: true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := projecttest.New(t, `hooks.check = "`+c.check+`"`)
			if c.trusted {
				f.Trust()
			}
			f.Commit(f.AddCheckout("IW-1"), "a", "ours")
			f.Sh(c.script)
			code := mergeCode(t, f, "IW-1", Request{Options: Options{Yes: true, NoHooks: c.noHooks}})
			if hasLanded := f.Sh("git ls-files a") != ""; code != c.want || hasLanded != (c.want == "") {
				t.Errorf("got %q, want %q; landed: %t", code, c.want, hasLanded)
			}
		})
	}
}

func TestMergeRefusesABranchThatMovedDuringItsQuestion(t *testing.T) {
	t.Parallel()
	f := projecttest.New(t, "")
	dir := f.AddCheckout("IW-1")
	f.Commit(dir, "a", "ours")
	f.Sh("touch ../app-IW-1/notes")
	f.User.Answers = []string{"y"}
	f.User.OnAsk = func() { f.Run(dir, "git", "commit", "-q", "--amend", "-m", "amended") }
	if code := mergeCode(t, f, "IW-1", Request{}); code != project.CodeBranchMoved || f.Sh("git ls-files a") != "" {
		t.Errorf("got %q", code)
	}
}

func TestADryRunTakesAnyTMPDIR(t *testing.T) {
	f := projecttest.New(t, "")
	f.Commit(f.AddCheckout("IW-1"), "a", "ours")
	f.Commit(f.Main, "b", "theirs")
	f.Sh("mkdir ../relative")
	t.Chdir(f.Main + "/..")
	for _, dir := range []string{"relative", f.Main + "/missing"} {
		t.Setenv("TMPDIR", dir)
		_, err := Merge(plan.DryRun(t.Context()), f.Project(), f.Caller(), remove.TargetOf(f.Checkout("IW-1")), Request{Method: project.ByMerge})
		if err != nil {
			t.Errorf("with %s: %v", dir, err)
		}
	}
}

func TestACommitTakenOffTheParentLandsWithTheChild(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		method  project.MergeMethod
		ownWork bool
		want    string
	}{
		"merge":                {project.ByMerge, true, "first own second"},
		"squash":               {project.BySquash, true, "first own second"},
		"rebase":               {project.ByRebase, true, "first own second"},
		"with no other commit": {project.ByMerge, false, "first second"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := projecttest.New(t, "")
			parent := f.Stack("IW-1", "main")
			f.Commit(parent, "first", "text")
			f.Commit(parent, "second", "text")
			if child := f.Stack("IW-2", "IW-1"); c.ownWork {
				f.Commit(child, "own", "text")
			}
			f.Run(parent, "git", "reset", "-q", "--hard", "HEAD~")
			codes := mergeCode(t, f, "IW-1", Request{Method: project.BySquash, Keep: !c.ownWork})
			codes += mergeCode(t, f, "IW-2", Request{Method: c.method})
			if got := f.Sh("echo $(git ls-files)"); codes != "" || got != c.want || !strings.Contains(f.User.Warnings(), " second)") {
				t.Errorf("%q, main has %q, and the warnings are %q", codes, got, f.User.Warnings())
			}
		})
	}
}
