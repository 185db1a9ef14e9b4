package start

import (
	"strings"
	"testing"

	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/project/projecttest"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/work/remove"
)

// withPullRequest has a remote whose request 9 adds two commits to the branch release.
func withPullRequest(t *testing.T) *projecttest.Fixture {
	t.Helper()
	f := projecttest.New(t, "worktree.copy = [.env]\n")
	f.Sh(`add() { echo $1 >$1; git add $1; git commit -qm $1; }
		git clone -q --bare . ../remote.git; git remote add origin ../remote.git; git switch -q --detach
		add release; git push -q origin HEAD:refs/heads/release
		add evil; add more; git push -q origin HEAD:refs/pull/9/head
		git switch -q main; git fetch -q; touch .env`)
	return f
}

func TestDistrustFollowsTheCommits(t *testing.T) {
	t.Parallel()
	const (
		drop    = "; git worktree remove ../app-PR-9; git branch -qD PR-9"
		advance = "git commit -q --allow-empty -m later; "
	)
	for name, c := range map[string]struct {
		vouched, inside bool
		before          string
		opts            Options
		untrusted       bool
	}{
		"from inside it":         {inside: true, untrusted: true},
		"from its detached HEAD": {before: "git -C ../app-PR-9 switch -q --detach", inside: true, untrusted: true},
		"from an earlier commit": {opts: Options{Base: "PR-9~"}, untrusted: true},
		"under another name":     {before: "git branch --no-track IW-1 PR-9" + drop, untrusted: true},
		"from a tag":             {before: "git tag v1 PR-9" + drop, opts: Options{Base: "v1"}, untrusted: true},
		"pushed, and not yet fetched": {
			before: "git push -q ../remote.git PR-9:refs/heads/IW-1" + drop, untrusted: true,
		},
		"cherry-picked, after a gc": {
			before: advance + "git switch -qc IW-1; git cherry-pick PR-9~; git switch -q main" + drop + "; git reflog expire --expire=now --all; git gc -q --prune=now", untrusted: true,
		},
		"merged into a branch":    {before: "git switch -qc IW-1; git merge -q --no-ff --no-edit PR-9; git switch -q main" + drop, untrusted: true},
		"pulled since the start":  {before: "cd ../app-PR-9; git reset -q --hard main; git commit -q --allow-empty -m forced; git branch IW-1", untrusted: true},
		"started by a release":    {before: "rm .git/iw/distrust.json; git worktree remove ../app-PR-9; git branch --no-track IW-1 PR-9~", untrusted: true},
		"carried after a reset":   {before: "git -C ../app-PR-9 reset -q main", inside: true, opts: Options{Carry: true}, untrusted: true},
		"as worktree.base":        {before: "git tag v1 PR-9; echo 'worktree.base = v1' >>.iw/config.conf", untrusted: true},
		"merged upstream":         {before: "git remote add upstream .; git update-ref refs/remotes/upstream/main PR-9", opts: Options{Base: "upstream/main", NoFetch: true}},
		"with a yes":              {opts: Options{Base: "PR-9", Yes: true}},
		"once it is trusted":      {vouched: true, inside: true},
		"trusted, then removed":   {vouched: true, before: "git worktree remove --force ../app-PR-9", opts: Options{Base: "PR-9"}},
		"once it is merged":       {before: "git merge -q PR-9; " + advance, opts: Options{Base: "PR-9"}},
		"once it is squashed":     {before: "git merge -q --squash PR-9; git commit -qm squash", opts: Options{Base: "PR-9"}},
		"the branch it builds on": {opts: Options{Base: "origin/release"}},
		"from inside, on main":    {inside: true, opts: Options{Base: "main"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := withPullRequest(t)
			mustStart(t, f, "", Options{PR: 9, Yes: c.vouched})
			f.Sh(c.before)
			copied := f.Main + "-IW-1/.env"
			if c.inside {
				f.Main += "-PR-9"
			}
			mustStart(t, f, "IW-1", c.opts)
			if paths.Exists(copied) == c.untrusted {
				t.Errorf("it has .env: %v", c.untrusted)
			}
		})
	}
}

func TestAWorktreeThatGetsAStrangersCodeByHandIsUntrustedUntilAYes(t *testing.T) {
	t.Parallel()
	for name, script := range map[string]string{
		"merged into an issue": "git -C ../app-IW-1 merge -q PR-9",
		"made with git":        "git worktree remove --force ../app-IW-1; git worktree add -q -B IW-1 ../app-IW-1 PR-9",
		"by another tool": `git worktree remove ../app-PR-9; rm .git/iw/distrust.json
			git worktree remove --force ../app-IW-1; git branch -M PR-9 IW-1; git worktree add -q ../app-IW-1 IW-1`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := withPullRequest(t)
			mustStart(t, f, "", Options{PR: 9})
			mustStart(t, f, "IW-1", Options{})
			f.Sh(script)
			for _, yes := range []bool{false, true} {
				if report := openOne(t, f, "IW-1", Options{Yes: yes}); report.Error != nil {
					t.Fatal(report.Error)
				}
				if untrusted := f.Project().Untrusted(t.Context(), f.Checkout("IW-1")); untrusted == yes {
					t.Errorf("after an open with Yes %v, Untrusted is %v", yes, untrusted)
				}
			}
		})
	}
}

func TestAPullRequestThatWasNeverRecordedIsUntrustedInAnIssue(t *testing.T) {
	t.Parallel()
	f := withPullRequest(t)
	mustStart(t, f, "", Options{PR: 9})
	mustStart(t, f, "IW-1", Options{})
	f.Sh("rm .git/iw/distrust.json; git -C ../app-IW-1 merge -q PR-9")
	if !f.Project().Untrusted(t.Context(), f.Checkout("IW-1")) {
		t.Error("it is trusted while the pull request has its branch")
	}
	if _, err := remove.Remove(t.Context(), f.Project(), f.Caller(), remove.TargetOf(f.Checkout("PR-9")), remove.Options{Force: true}); err != nil {
		t.Fatal(err)
	}
	f.Sh("git branch -qD PR-9")
	if !f.Project().Untrusted(t.Context(), f.Checkout("IW-1")) {
		t.Error("it is trusted once that branch is gone")
	}
}

func TestAPlainStartAsksGitNothingAboutStrangers(t *testing.T) {
	t.Parallel()
	f := withPullRequest(t)
	mustStart(t, f, "", Options{PR: 9})
	var trace strings.Builder
	report := startIn(run.WithTrace(t.Context(), &lockedWriter{to: &trace}), f.Project(), f.Caller(), "IW-1", Options{})
	if report.Error != nil || strings.Contains(trace.String(), " log ") || strings.Contains(trace.String(), "--no-contains") {
		t.Errorf("got %v, after:\n%s", report.Error, trace.String())
	}
}
