package sync

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/ui"
)

// Undo puts the named branches back where their last sync found them. Without
// names it takes all those that the latest sync moved.
func Undo(ctx context.Context, p *project.Project, caller *op.Caller, names []string, opts Options) ([]project.Report, error) {
	opts.All = len(names) == 0
	s, err := begin(ctx, p, caller, opts)
	if err != nil {
		return nil, err
	}
	defer s.end()
	jobs, err := s.choose(ctx, names)
	if err != nil {
		return nil, err
	}
	if opts.All {
		jobs = s.ofLatestRun(jobs)
	}
	if len(jobs) == 0 && !s.finishedUndo {
		return nil, fault.New(codeNothingToUndo, "There is no sync to undo").WithHint("'git reflog BRANCH' shows where a branch has been")
	}
	s.snapshot.Ask(ctx)
	for _, j := range jobs {
		j.attempt(ctx, j.undo)
		j.tell()
	}
	return s.conclude(ctx, jobs)
}

// ofLatestRun never goes back to an earlier run, so that undoing twice, as after a kill, is harmless.
func (s *session) ofLatestRun(jobs []*job) []*job {
	return slices.DeleteFunc(jobs, func(j *job) bool {
		done, moved := s.journal.now.Done[j.checkout.Branch]
		return !moved || done.Run != s.journal.now.Run
	})
}

func (j *job) undo(ctx context.Context) (err error) {
	c := j.checkout
	done, moved := j.journal.now.Done[c.Branch]
	if !moved {
		return fault.New(codeNothingToUndo, "%s has no sync to undo", c.Key).WithHint("'git reflog %s' shows where its branch has been", run.Quote(c.Branch))
	}
	if j.tip, err = j.project.Repo.Tip(ctx, git.Heads+c.Branch); err != nil {
		return err
	}
	release, err := j.hold(ctx)
	defer release()
	if err != nil {
		return err
	}
	if reason := j.report.Skipped; reason != "" {
		j.report.Skipped = ""
		return fault.New(project.CodeWorkAtRisk, "'%s' was not put back (%s)", c.Branch, reason).WithHint("When that is over, run: iw sync --undo %s", run.Quote(c.Key))
	}
	if j.tip != done.To {
		return fault.New(project.CodeBranchMoved, "'%s' has moved on since the sync, and was left as it is", c.Branch).
			WithHint("Before the sync it was at %.12s. To put the later commits there: git -C %s rebase --onto %.12[1]s %.12[3]s", done.From, run.Quote(c.Dir), done.To)
	}
	j.report.Sync = &project.SyncReport{Base: git.ShortName(done.Before.Base), From: j.tip}
	back := move{Run: done.Run, From: done.To, To: done.From, Before: done.After, After: done.Before, Undoes: true, Reason: "iw sync --undo"}
	j.say("back at %.12s", done.From)
	err = j.move(ctx, back, nil, fmt.Sprintf("put '%s' back at %.12s", c.Branch, done.From))
	if edits, ok := errors.AsType[*git.EditConflict](err); ok {
		j.report.Sync.Conflicts = edits.Files
		return fault.New(codeSyncConflict, "Its uncommitted work in %s builds on the sync. It was left as it is", ui.FirstFew(edits.Files)).
			WithHint("Move that work aside, then run: iw sync --undo %s", run.Quote(c.Key))
	}
	return err
}
