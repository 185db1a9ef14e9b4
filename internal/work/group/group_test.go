package group

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/iterative-works/iw/internal/consent"
	"github.com/iterative-works/iw/internal/event"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/op/optest"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/trash"
	"github.com/iterative-works/iw/internal/work/check"
	"github.com/iterative-works/iw/internal/work/merge"
	"github.com/iterative-works/iw/internal/work/prune"
	"github.com/iterative-works/iw/internal/work/pulls"
	"github.com/iterative-works/iw/internal/work/remove"
	"github.com/iterative-works/iw/internal/work/start"
	"github.com/iterative-works/iw/internal/work/undo"
	"github.com/iterative-works/iw/port"
)

func TestStartMakesNothingUnlessAllCanBeMade(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		spoil func(scene)
		code  fault.Code
	}{
		"a member's branch is in use": {func(s scene) { s.Run(s.main("docs"), "git", "switch", "-qc", key) }, trash.CodeBranchInUse},
		"the lead's folder is taken":  {func(s scene) { s.Write(filepath.Join(s.dir("app"), "mine"), "") }, trash.CodePathInUse},
		"a path is only a folder in a repository": {func(s scene) {
			s.configure("app", `repos { web.path = "../web", docs.path = ".iw" }`)
		}, project.CodeMemberMissing},
		"two names are one repository": {func(s scene) { s.configure("app", `repos { web.path = "../web", docs.path = "../web" }`) }, codeCannotJoin},
		"two would have one folder":    {func(s scene) { s.configure("docs", `worktree.path = "../app-{key}"`) }, codeCannotJoin},
		"a member lacks consent": {func(s scene) {
			s.Write(filepath.Join(s.main("docs"), ".iw/config.conf"), "hooks.setup = true")
		}, consent.CodeUntrusted},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newScene(t)
			c.spoil(s)
			s.fails(s.tryStart("web", "docs"), c.code, "")
			s.is(s.worktrees(), "")
		})
	}
}

func TestStartThatFailedLateIsFinishedByARerun(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	s.Backend.CreateErr = errors.New("no room")
	s.fails(fault.From(s.tryStart("web", "docs")), fault.Failed, "the same command goes on")
	s.Write(filepath.Join(s.dir("web"), "notes"), "mine")
	s.Backend.CreateErr = nil
	s.started()
	s.is(len(s.issue().Parts), 3)
	s.is(s.having(s.dir, "notes"), "web")
	s.is(s.Backend.Names(), []string{"app-" + key})
}

func TestWorktreeJoinsOnlyOnceItsWorkspaceIsClosed(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	_, err := start.Start(t.Context(), s.project("web"), s.Caller(), start.Issue{Key: key}, start.Options{NoFocus: true})
	s.must(err)
	s.fails(s.tryStart("web"), codeCannotJoin, "workspace of its own")
	s.Backend.Open = nil
	s.must(s.tryStart("web"))
	s.is(optest.Events[event.InRepo](s.User)[0].Event, JoinsAsItIs{Dir: s.dir("web"), Branch: key})
	s.fails(s.tryStart("docs"), project.CodeWorktreeExists, "iw open SHOP-1 --with docs")

	s.configure("docs", `repos.web.path = "../web"`)
	_, err = Start(t.Context(), s.project("docs"), s.Caller(), start.Issue{Key: key}, start.Options{NoFocus: true}, []string{"web"})
	s.fails(err, codeCannotJoin, "belongs to another issue")
}

func TestLeadThatIsMadeAgainKeepsItsMembers(t *testing.T) {
	t.Parallel()
	s := newScene(t).started("app", "web")
	s.Backend.Open = nil
	s.must(os.RemoveAll(s.dir("app")))
	s.must(s.tryStart())

	_, err := Undo(t.Context(), s.Project(), s.Caller(), "", undo.Options{To: s.main("rescue")})
	s.must(err)
	rescued, err := s.Project().Find(t.Context(), s.main("rescue"))
	s.must(err)
	lead, err := s.Project().Find(t.Context(), s.dir("app"))
	s.must(err)
	s.is([]int{len(lead.Record.Members), len(rescued.Record.Members)}, []int{2, 0})
}

func (s scene) merge() (MergeReport, error) {
	return s.issue().Merge(s.t.Context(), merge.Request{Method: project.BySquash}, nil)
}

func TestMergeLandsNothingUntilAllCan(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		spoil func(scene)
		code  fault.Code
	}{
		"a conflict":             {func(s scene) { s.Commit(s.main("web"), "work", "other") }, "merge_conflict"},
		"a failed check":         {func(s scene) { s.configure("web", "hooks.check = false") }, check.CodeFailed},
		"a file in the way":      {func(s scene) { s.Write(filepath.Join(s.main("web"), "work"), "mine") }, "base_busy"},
		"only uncommitted work":  {func(s scene) { s.Write(filepath.Join(s.dir("docs"), "page"), "") }, project.CodeWorkAtRisk},
		"a repository has moved": {func(s scene) { s.must(os.Rename(s.main("docs"), s.main("moved"))) }, project.CodeMemberMissing},
		"a commit during a check": {func(s scene) {
			s.configure("web", `hooks.check = "git -C $IW_REPO_APP commit -qm late --allow-empty"`)
		}, project.CodeBranchMoved},
		"an order that nobody has agreed to": {func(s scene) {
			s.Write(filepath.Join(s.Main, ".iw/config.conf"), `repos { web.path = "../web", app.path = "." }`)
		}, consent.CodeUntrusted},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newScene(t).started("app", "web")
			c.spoil(s)
			_, err := s.merge()
			s.fails(err, c.code, "")
			s.is(s.Sh("git log --format=%s -1 main -- work"), "")
		})
	}
}

func TestMergeFromInsideAsksAboutTheOtherWorktrees(t *testing.T) {
	t.Parallel()
	s := newScene(t).started("app")
	s.Write(filepath.Join(s.dir("app"), "seen"), "")
	s.Write(filepath.Join(s.dir("web"), "unseen"), "")
	inside, err := project.Load(t.Context(), s.dir("app"), s.Project().Connect())
	s.must(err)
	_, err = Of(t.Context(), inside, s.Caller(), s.Checkout(key)).Merge(t.Context(), merge.Request{Method: project.ByMerge}, nil)
	s.fails(err, project.CodeWorkAtRisk, "web: SHOP-1 was not merged")
}

func TestMemberThatIsBackAfterAMergeCountsAgain(t *testing.T) {
	t.Parallel()
	for name, lose := range map[string]func(scene){
		"its repository has moved": func(s scene) { s.must(os.Rename(s.main("web"), s.main("moved"))) },
		"its worktree is removed":  func(s scene) { s.Run(s.main("web"), "git", "worktree", "remove", s.dir("web")) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newScene(t).started("web")
			_, err := s.merge()
			s.must(err)
			_, err = Undo(t.Context(), s.Project(), s.Caller(), key, undo.Options{})
			s.must(err)
			s.Commit(s.dir("app"), "more", "app")
			s.Commit(s.dir("web"), "more", "web")
			lose(s)
			_, err = s.merge()
			s.fails(err, project.CodeMemberMissing, "web: ")
		})
	}
}

func TestMergeSaysWhatHasLandedAndGoesOn(t *testing.T) {
	t.Parallel()
	s := newScene(t).started("app", "web")
	obstacle := filepath.Join(s.main("web"), "work")
	s.must(os.Chmod(s.Write(filepath.Join(s.Main, ".git/hooks/post-merge"), "#!/bin/sh\necho mine >"+obstacle), 0o755))
	report, err := s.merge()
	s.fails(err, "base_busy", "has landed only in app")
	s.is([]any{report.Repos[0].Merge != nil, report.Repos[1].Merge != nil, s.worktrees()}, []any{true, false, "app web docs"})
	s.is(len(optest.Events[event.AllMerged](s.User)), 0)

	s.must(os.Remove(obstacle))
	_, err = s.merge()
	s.must(err)
	s.is([]string{s.having(s.main, "work"), s.worktrees(), s.Sh("git rev-list --count main")}, []string{"app web", "", "2"})
}

// prune judges the issue from a repository, and gives the reason for which it stays.
func (s scene) prune(repo string) string {
	p := s.project(repo)
	judge, err := prune.NewJudge(s.t.Context(), p, s.Caller(), prune.Request{})
	s.must(err)
	issue, err := p.Find(s.t.Context(), key)
	s.must(err)
	candidate, err := judge.Assess(s.t.Context(), issue)
	s.must(err)
	s.must(candidate.Plan(s.t.Context()))
	report, err := candidate.Prune(s.t.Context())
	s.must(err)
	return report.Skipped
}

func TestPruneWaitsForEveryMember(t *testing.T) {
	t.Parallel()
	s := newScene(t).started("web", "docs")
	s.Run(s.main("web"), "git", "merge", "-q", key)
	s.is(s.prune("web"), "waiting: docs has yet to land")
	s.Run(s.main("docs"), "git", "merge", "-q", key)
	notes := s.Write(filepath.Join(s.dir("docs"), "notes"), "")
	s.is(s.prune("app"), "dirty: untracked docs: notes")
	s.must(os.Remove(notes))
	s.is([]string{s.prune("docs"), s.worktrees()}, []string{"", ""})
}

func TestPurgeAsksOnceAndKeepsWhatCameLater(t *testing.T) {
	t.Parallel()
	s := newScene(t).started()
	s.Write(filepath.Join(s.dir("app"), "known"), "")
	s.Write(filepath.Join(s.dir("web"), "known"), "")
	s.User.Present, s.User.Answers = true, []string{"y"}
	s.User.OnAsk = func() { s.Write(filepath.Join(s.dir("docs"), "late"), "") }
	_, err := s.remove(remove.Options{Purge: true})
	s.must(err)
	s.is([]any{len(s.User.Questions), s.worktrees()}, []any{1, ""})

	_, err = Undo(t.Context(), s.Project(), s.Caller(), "", undo.Options{})
	s.must(err)
	s.is(s.having(s.dir, "late"), "docs")
}

func TestPurgeDoesNotClaimToKeepAMember(t *testing.T) {
	t.Parallel()
	s := newScene(t).started()
	s.configure("web", "hooks.cleanup = true")
	s.Write(filepath.Join(s.dir("web"), "known"), "")
	s.User.Present, s.User.Answers = true, []string{"y"}
	_, err := s.remove(remove.Options{Purge: true})
	s.must(err)
	s.is([]string{s.worktrees(), s.User.Warnings()}, []string{"", ""})
}

func TestFailedCleanupInAMemberLeavesAllInPlace(t *testing.T) {
	t.Parallel()
	s := newScene(t).started()
	s.configure("docs", "hooks.cleanup = false")
	_, err := s.remove(remove.Options{})
	s.fails(err, "cleanup_failed", "docs: ")
	s.is([]any{s.worktrees(), len(s.Backend.Open)}, []any{"app web docs", 1})
}

func TestUndoPairsEachLeadWithItsOwnMembers(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	var first string
	for _, file := range []string{"first", "second"} {
		s.started().Write(filepath.Join(s.dir("web"), file), "")
		report, err := s.remove(remove.Options{Yes: true, DeleteBranch: true})
		s.must(err)
		if first == "" {
			first = *report.Removal.Trash
		}
	}
	_, err := Undo(t.Context(), s.Project(), s.Caller(), first, undo.Options{})
	s.must(err)
	s.is([]string{s.having(s.dir, "first"), s.having(s.dir, "second")}, []string{"web", ""})
}

func TestMovedRepositorySpoilsOnlyItsOwnPart(t *testing.T) {
	t.Parallel()
	s := newScene(t).started("docs")
	s.must(os.Rename(s.main("docs"), s.main("moved")))
	s.fails(s.issue().Parts[2].Err, project.CodeMemberMissing, "correct repos.docs.path")

	_, err := s.remove(remove.Options{})
	s.must(err)
	s.is([]any{s.worktrees(), strings.Contains(s.User.Warnings(), "docs: Its repository is no longer at")}, []any{"docs", true})

	s.configure("app", `repos { web.path = "../web", docs.path = "../moved" }`)
	p := s.Project()
	p.MayMend = true
	_, err = Undo(t.Context(), p, s.Caller(), key, undo.Options{})
	s.must(err)
	_, err = s.merge()
	s.must(err)
	s.is(s.Run(s.main("moved"), "cat", "work"), "docs")
}

func TestMemberCountsItsLeadsAgentAsItsOwn(t *testing.T) {
	t.Parallel()
	s := newScene(t).started()
	s.Backend.Open[0].Panes[0].Agent = &port.Agent{Kind: "claude", State: port.Working}
	_, err := Drop(t.Context(), s.Project(), s.Caller(), remove.TargetOf(s.Checkout(key)), "web", remove.Options{})
	s.fails(err, project.CodeWorkAtRisk, "claude is working")
}

func TestDroppedMemberComesBackAsItsHintSays(t *testing.T) {
	t.Parallel()
	s := newScene(t).started("web")
	_, err := Drop(t.Context(), s.Project(), s.Caller(), remove.TargetOf(s.Checkout(key)), "web", remove.Options{})
	s.must(err)
	_, err = Undo(t.Context(), s.project("web"), s.Caller(), key, undo.Options{})
	s.must(err)
	_, err = Open(t.Context(), s.Project(), s.Caller(), s.Checkout(key), start.Options{NoFocus: true}, []string{"web"})
	s.must(err)
	s.is([]any{len(s.issue().Parts), s.having(s.dir, "work")}, []any{3, "web"})
}

func TestMemberWithoutItsLeadIsNotMergedUnasked(t *testing.T) {
	t.Parallel()
	s := newScene(t).started()
	web := s.project("web")
	s.must(os.Rename(s.Main, s.main("moved")))
	member, err := web.Find(t.Context(), key)
	s.must(err)
	_, hasLead := web.LeadOf(t.Context(), member)
	s.is(hasLead, false)
	s.fails(RequireLead(t.Context(), s.Caller(), member, false), pulls.CodeUnconfirmed, "iw open SHOP-1 --with web")
}
