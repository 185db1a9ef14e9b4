package start

import (
	"errors"
	"slices"
	"testing"

	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/project/projecttest"
)

func TestAFailedStartLeavesAPullRequestsBranchWhereItWas(t *testing.T) {
	for name, spoil := range map[string]func(*projecttest.Fixture){
		"the folder": func(f *projecttest.Fixture) {
			f.Write(".config/iw/config.conf", `worktree.path = "../file/{key}"`)
			f.Sh("touch ../file")
		},
		"the checkout":  func(f *projecttest.Fixture) { f.Sh("git config checkout.workers many") },
		"the workspace": func(f *projecttest.Fixture) { f.Backend.CreateErr = errors.New("no room") },
	} {
		t.Run(name, func(t *testing.T) {
			f := projecttest.New(t, "")
			f.Sh(addPullRequest)
			spoil(f)
			report := startOne(t, f, "", Options{PR: 9})
			if subject := f.Sh("git log -1 --format=%s PR-9"); report.Error == nil || subject != "Begin" {
				t.Errorf("got %v, with the branch at %q", report.Error, subject)
			}
		})
	}
}

func TestAKilledStartIsClearedAwayFirst(t *testing.T) {
	t.Parallel()
	const register = "git worktree add -q --no-checkout -b IW-1 ../app-IW-1"
	for name, left := range map[string]string{
		"nothing":         "",
		"the branch":      "git branch IW-1",
		"a registration":  register,
		"half a checkout": register + "; cd ../app-IW-1; git read-tree HEAD; mkdir .iw-checkout",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := projecttest.New(t, "")
			added := git.Addition{Dir: f.Main + "-IW-1", Branch: "IW-1", Commit: f.Sh("git rev-parse HEAD"), NewBranch: true}
			if err := f.Project().StartJournal("IW-1").Write(project.NewWorktree{Addition: added}); err != nil {
				t.Fatal(err)
			}
			f.Sh(left)
			report := dryRun(t, f, Options{})
			want := []string{"clear away what the interrupted start of IW-1 has left", "then look at IW-1 again"}
			if !slices.Equal(report.Plan, want) {
				t.Errorf("got %q, %v\nwant %q", report.Plan, report.Error, want)
			}
			mustStart(t, f, "IW-1", Options{})
		})
	}
}

func TestOnlyTheUsersOwnBranchKeepsItsBase(t *testing.T) {
	t.Parallel()
	f := projecttest.New(t, "")
	f.Sh("git branch IW-1; git branch IW-2; git switch -qc ahead; git commit -q --allow-empty -m Ahead; git switch -q -")
	killed := git.Addition{Dir: f.Main + "-IW-1", Branch: "IW-1", Commit: f.Sh("git rev-parse HEAD"), NewBranch: true}
	if err := f.Project().StartJournal("IW-1").Write(project.NewWorktree{Addition: killed}); err != nil {
		t.Fatal(err)
	}
	for key, fromBase := range map[string]bool{"IW-1": true, "IW-2": false} {
		mustStart(t, f, key, Options{Base: "ahead", KeepBase: true})
		c, err := f.Project().Find(t.Context(), key)
		if err != nil {
			t.Fatal(err)
		}
		subject := f.Sh("git log -1 --format=%s " + key)
		if (subject == "Ahead") != fromBase || (c.Record.Base == git.Heads+"ahead") != fromBase {
			t.Errorf("%s is at %q, with the base %q", key, subject, c.Record.Base)
		}
	}
}

func TestALaterStartSeesWhatOthersDidMeanwhile(t *testing.T) {
	t.Parallel()
	f := projecttest.New(t, "")
	for _, key := range []string{"IW-1", "IW-2", "IW-3"} {
		mustStart(t, f, key, Options{})
	}
	p := f.Project()
	if _, err := p.Checkouts(t.Context()); err != nil {
		t.Fatal(err)
	}
	f.Backend.Open = nil
	f.Sh("git worktree remove ../app-IW-1; rm -r ../app-IW-2; git worktree add -q -b IW-4 ../elsewhere")
	codes := startBatch(t.Context(), p, f.Caller(), "IW-1", "IW-2", "IW-3", "IW-4", "IW-1")
	if want := []string{"", "", "worktree_exists", "worktree_exists", "worktree_exists"}; !slices.Equal(codes, want) {
		t.Errorf("got %q", codes)
	}
}

func TestFinishingAKilledStartReplacesItsSpare(t *testing.T) {
	t.Parallel()
	f := projecttest.New(t, "worktree.spares = 1")
	f.Trust()
	f.Sh("git worktree add -q -b IW-1 ../app-IW-1")
	killed := project.NewWorktree{Addition: git.Addition{Dir: f.Main + "-IW-1", Branch: "IW-1"}}
	if err := f.Project().StartJournal("IW-1").Write(killed); err != nil {
		t.Fatal(err)
	}
	report := dryRun(t, f, Options{})
	if !slices.Contains(report.Plan, "bring the spare checkouts to 1, in the background") {
		t.Errorf("got %q, %v", report.Plan, report.Error)
	}
}
