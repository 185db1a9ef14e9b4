package merge

import (
	"strings"
	"testing"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/project/projecttest"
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

func mergeCode(t *testing.T, f *projecttest.Fixture, key string, opts MergeOptions) fault.Code {
	if opts.Method == "" {
		opts.Method = project.ByMerge
	}
	if _, err := Merge(t.Context(), f.Project(), f.Caller(), key, opts); err != nil {
		t.Log(err)
		return fault.From(err).Code
	}
	return ""
}

func TestTheChildOfASquashedParentLandsOnlyItsOwnWork(t *testing.T) {
	for method, keepParent := range map[project.MergeMethod]bool{project.ByMerge: false, project.BySquash: true, project.ByRebase: false} {
		t.Run(string(method), func(t *testing.T) {
			f := newStack(t)
			codes := mergeCode(t, f, "IW-1", MergeOptions{Method: project.BySquash, Message: "parent", Keep: keepParent})
			codes += mergeCode(t, f, "IW-2", MergeOptions{Method: method, Keep: true})
			if got := f.Sh("echo $(git log --format=%s) $(cat a) $(cat b)"); codes != "" || got != "b parent Begin second child" {
				t.Errorf("%q, and main has %q", codes, got)
			}
			if _, err := Prune(t.Context(), f.Project(), f.Caller(), Options{Yes: true}); err != nil || len(f.Backend.Names()) > 0 {
				t.Errorf("prune left %q: %v", f.Backend.Names(), err)
			}
		})
	}
}

func TestMergeAsksBeforeItLandsOnAnotherIssue(t *testing.T) {
	f := newStack(t)
	f.User.Present = true
	f.User.Answers = []string{"n", "y"}
	for _, want := range []string{"a", "a b"} {
		code := mergeCode(t, f, "IW-2", MergeOptions{})
		if got := f.Sh("echo $(git ls-tree --name-only IW-1)"); code != "" || got != want {
			t.Errorf("%q, and IW-1 has %q, not %q", code, got, want)
		}
	}
}

func TestChecks(t *testing.T) {
	for name, c := range map[string]struct {
		check            string
		trusted, noHooks bool
		want             fault.Code
	}{
		"passes in the worktree": {check: "test -f a && test $IW_KEY = IW-1", trusted: true},
		"fails":                  {check: "false", trusted: true, want: "check_failed"},
		"commits":                {check: "git commit -q --allow-empty -m more", trusted: true, want: project.CodeBranchMoved},
		"moves the base":         {check: "git -C $IW_MAIN commit -q --allow-empty -m more", trusted: true},
		"has no consent":         {check: "true", want: "untrusted"},
		"is skipped":             {check: "false", noHooks: true},
	} {
		t.Run(name, func(t *testing.T) {
			f := projecttest.New(t, `hooks.check = "`+c.check+`"`)
			if c.trusted {
				f.Trust()
			}
			f.Commit(f.AddCheckout("IW-1"), "a", "ours")
			code := mergeCode(t, f, "IW-1", MergeOptions{Options: Options{NoHooks: c.noHooks}})
			if hasLanded := f.Sh("git ls-files a") != ""; code != c.want || hasLanded != (c.want == "") {
				t.Errorf("got %q, want %q; landed: %t", code, c.want, hasLanded)
			}
		})
	}
}

func TestMergeRefusesABranchThatMovedDuringItsQuestion(t *testing.T) {
	f := projecttest.New(t, "")
	dir := f.AddCheckout("IW-1")
	f.Commit(dir, "a", "ours")
	f.Sh("touch ../app-IW-1/notes")
	f.User.Answers = []string{"y"}
	f.User.OnAsk = func() { f.Run(dir, "git", "commit", "-q", "--amend", "-m", "amended") }
	if code := mergeCode(t, f, "IW-1", MergeOptions{}); code != project.CodeBranchMoved || f.Sh("git ls-files a") != "" {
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
		if code := mergeCode(t, f, "IW-1", MergeOptions{Options: Options{DryRun: true}}); code != "" {
			t.Errorf("with %s: %q", dir, code)
		}
	}
}

func TestPruneSaysWhenConsentIsMissing(t *testing.T) {
	f := projecttest.New(t, `hooks.cleanup = "true"`)
	f.Commit(f.AddCheckout("IW-1"), "a", "ours")
	f.Sh("git merge -q IW-1")
	reports, _ := Prune(t.Context(), f.Project(), f.Caller(), Options{Yes: true})
	if said := f.User.Stdout.String(); projecttest.Code(reports[0]) != "untrusted" || strings.Contains(said, "Nothing to prune") {
		t.Errorf("%v, after:\n%s", reports[0].Error, said)
	}
}
