package start

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/op/optest"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/project/projecttest"
)

// branches defines "here NAME" and "there NAME", which make a branch with a commit of that
// subject in the project, or on a remote from which it has not been fetched.
const branches = `git clone -q --bare . ../remote.git; git remote add origin ../remote.git
	here() { git branch "$1" "$(git commit-tree -p HEAD -m "$1" HEAD^{tree})"; }
	there() { (cd ../remote.git; here "$1"); }
`

func TestSimilarBranches(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		setUp   string
		answers []string
		opts    Options
		// subject is that of the worktree's commit. says is in a question or a warning.
		subject, says, code string
	}{
		"named":                {setUp: "here ENG-5-login", subject: "Begin", says: "{Key:ENG-5 Branch:ENG-5-login}"},
		"named, not fetched":   {setUp: "there ann/eng-5-login", subject: "Begin", says: "'ann/eng-5-login' on origin"},
		"named, offline":       {setUp: "there 5-login; git fetch -q", opts: Options{NoFetch: true}, subject: "Begin", says: "5-login"},
		"taken":                {setUp: "there ann/eng-5-login", answers: []string{""}, subject: "ann/eng-5-login", says: "Existing:['ann/eng-5-login' on origin]"},
		"declined":             {setUp: "here ENG-5-login", answers: []string{"n"}, subject: "Begin", says: "Existing:['ENG-5-login']"},
		"one of several":       {setUp: "here ENG-5-a; there ENG-5-b", answers: []string{"3", "2"}, subject: "ENG-5-b", says: "Existing:['ENG-5-a' 'ENG-5-b' on origin]"},
		"a base is a choice":   {setUp: "here ENG-5-a", answers: []string{"y"}, opts: Options{Base: "main"}, subject: "Begin", says: "ENG-5-a"},
		"in the main checkout": {setUp: "git switch -qc ENG-5-a", answers: []string{"y"}, subject: "Begin", says: "ENG-5-a"},
		"in a worktree":        {setUp: "git worktree add -q -b ann/eng-5 ../ann", code: "worktree_exists"},
		"the exact one wins":   {setUp: "here ENG-5-a; there ENG-5", subject: "ENG-5"},
		"none":                 {setUp: "here ENG-50; here ENG-5-claude; there eng-5-gone; git fetch -q; git -C ../remote.git branch -qD eng-5-gone", subject: "Begin"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := projecttest.New(t, "tracker.teamPrefix = ENG")
			f.Sh(branches + c.setUp)
			f.User.Present = c.answers != nil
			f.User.Answers = c.answers
			c.opts.NoFocus = true
			report := startOne(t, f, "5", c.opts)
			if projecttest.Code(report) != c.code {
				t.Fatalf("got %v", report.Error)
			}
			said := fmt.Sprintf("%+v%+v%s", f.User.Questions, optest.Events[SimilarBranchUnused](f.User), f.User.Warnings())
			if !strings.Contains(said, c.says) || (c.says == "" && said != "[][]") {
				t.Errorf("it said %q", said)
			}
			if c.code == "" && f.Sh("git -C ../app-ENG-5 log -1 --format=%s") != c.subject {
				t.Errorf("it is not at the commit %s", c.subject)
			}
		})
	}
}

func TestAnIssueAsTheBase(t *testing.T) {
	t.Parallel()
	f := projecttest.New(t, "tracker.teamPrefix = ENG")
	f.Sh(branches + `here login; git worktree add -q ../app-ENG-1 login; here spike/x; git worktree add -q ../x spike/x
		here ENG-2; there ann/eng-3-x; here ENG-4-a; here ENG-4-b; there release-1; git worktree add -q --detach ../app-ENG-6`)
	for n, c := range []struct{ base, want string }{
		{"eng-1", "login"}, {"1", "login"}, {"#1", "login"}, {"../app-ENG-1", "login"}, {"spike-x", "spike/x"},
		{"2", "ENG-2"}, {"ENG-3", "ann/eng-3-x"}, {"ENG-4-a", "ENG-4-a"}, {"release-1", "release-1"},
		{"4", "invalid_base"}, {"6", "invalid_base"}, {"ENG-9", "invalid_base"},
	} {
		key := "NEW-" + strings.Repeat("1", n+1)
		got := projecttest.Code(startOne(t, f, key, Options{Base: c.base}))
		if got == "" {
			got = f.Sh("git log -1 --format=%s " + key)
		}
		if got != c.want {
			t.Errorf("--base %s gives %s, want %s", c.base, got, c.want)
		}
	}
}

func TestDifferentBranchesGetDifferentKeys(t *testing.T) {
	t.Parallel()
	f := projecttest.New(t, "")
	names := []string{"feat/foo", "feat-foo", "feat+foo", "Feat=Foo", "ENG-5-login", "ENG-5-logout", "fix/登录", "fix/注册", "починка", "修复"}
	keys := make([]string, len(names))
	var wg sync.WaitGroup
	for n, branch := range names {
		p := f.Project()
		wg.Go(func() {
			report := startIn(t.Context(), p, op.Unattended(), "", Options{Branch: branch})
			if report.Error != nil {
				t.Errorf("%s: %v", branch, report.Error)
			}
			keys[n] = report.Key
		})
	}
	wg.Wait()
	for n, branch := range names {
		if c, err := f.Project().Find(t.Context(), keys[n]); err != nil || c.Branch != branch {
			t.Errorf("the key %s of %s finds %+v, %v", keys[n], branch, c, err)
		}
		if again := startOne(t, f, "", Options{Branch: branch}); again.Key != keys[n] || projecttest.Code(again) != "worktree_exists" {
			t.Errorf("%s again: %s, %v", branch, again.Key, again.Error)
		}
	}
	if (!slices.Contains(keys, "feat-foo") && !slices.Contains(keys, "Feat-Foo")) || !slices.Contains(keys, "ENG-5") {
		t.Errorf("the usual keys are not among %q", keys)
	}
}

func TestASecondBranchOfAnIssueGetsAKeyOfItsOwn(t *testing.T) {
	t.Parallel()
	f := projecttest.New(t, "")
	for _, c := range []struct{ name, key, code string }{
		{"WEB-8-api", "WEB-8", ""},
		{"WEB-8-ui", "WEB-8-ui", ""},
		{"WEB-8-api", "WEB-8", "worktree_exists"},
		{"WEB-8-ui", "WEB-8-ui", "worktree_exists"},
	} {
		if report := startOne(t, f, c.name, Options{}); report.Key != c.key || projecttest.Code(report) != c.code {
			t.Errorf("%s: got %s, %v", c.name, report.Key, report.Error)
		}
	}
	if report := openOne(t, f, "WEB-8-docs", Options{}); projecttest.Code(report) != "worktree_not_found" {
		t.Errorf("a name that was never started opened %s: %v", report.Key, report.Error)
	}
}

func TestAStartDoesNotFinishThatOfAnotherBranch(t *testing.T) {
	t.Parallel()
	f := projecttest.New(t, "")
	f.Sh("git worktree add -q -b api ../app-IW-1")
	killed := project.NewWorktree{Addition: git.Addition{Dir: f.Main + "-IW-1", Branch: "api"}}
	if err := f.Project().StartJournal("IW-1").Write(killed); err != nil {
		t.Fatal(err)
	}
	if report := startOne(t, f, "IW-1", Options{Branch: "ui"}); projecttest.Code(report) != "worktree_exists" {
		t.Errorf("got %v", report.Error)
	}
	mustStart(t, f, "IW-1", Options{Branch: "api"})
}

func TestAFolderThatGitHasForgottenIsNamed(t *testing.T) {
	t.Parallel()
	f := projecttest.New(t, "")
	dir := mustStart(t, f, "IW-1", Options{})
	mustStart(t, f, "", Options{Branch: "spike/x"})
	mustStart(t, projecttest.New(t, ""), "IW-1", Options{}) // another repository has the same key
	f.Sh("rm -r .git/worktrees; git worktree add -q ../app-IW-2; git clone -q . ../app-IW-3")
	for name, folder := range map[string]string{"IW-1": dir, "spike/x": f.Main + "-spike-x"} {
		if _, err := f.Project().Find(t.Context(), name); !strings.Contains(fmt.Sprint(err), folder) {
			t.Errorf("%s: got %v", name, err)
		}
	}
	if forgotten := f.Project().ForgottenFolders(); len(forgotten) != 2 {
		t.Errorf("got %v", forgotten)
	}
}
