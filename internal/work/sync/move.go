package sync

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/iterative-works/iw/internal/event"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/internal/project"
)

// planMove plans the move that the line says describes.
func (j *job) planMove(ctx context.Context, combiner git.Combiner, m move, says string) (steps plan.Plan, err error) {
	req := git.UpdateRequest{Worktree: j.issue.Worktree, From: m.From, To: m.To, Reason: m.Reason, Undoable: !m.Undoes, MayFetch: !j.req.NoFetch}
	if m.Undoes {
		req.Undoes = j.history.Done.Contents
	}
	if j.update, err = combiner.PlanUpdate(ctx, req); err != nil {
		return nil, err
	}
	m.Branch = j.issue.Branch
	m.Contents = j.update.Contents
	steps = j.project.PlanRepair(j.issue)
	steps.AddLines(func(ctx context.Context) error { return j.explainMove(j.move(ctx, m)) }, says)
	return steps, nil
}

func (j *job) move(ctx context.Context, m move) error {
	if err := j.begin(ctx, &m); err != nil {
		return errors.Join(err, j.abandon(m))
	}
	err := j.update.Apply(ctx)
	switch {
	case errors.Is(err, git.ErrUnfinished):
		return err
	case err != nil:
		return errors.Join(err, j.abandon(m))
	}
	j.result.Sync.To = &m.To
	return j.complete(context.WithoutCancel(ctx), m)
}

func (j *job) explainMove(err error) error {
	switch {
	case err == nil || errors.Is(err, context.Canceled):
		return err
	case errors.Is(err, git.ErrHeadMoved):
		return fault.New(project.CodeBranchMoved, "'%s' was left as it is, because %w", j.issue.Branch, err).WithHint("Run the same command again")
	}
	return fault.New(fault.Failed, "Cannot move '%s': %w", j.issue.Branch, err).
		WithHint("Nothing is lost. Fix the cause, then run the same command again")
}

// begin keeps what an undo will need, and stores the move as pending.
func (j *job) begin(ctx context.Context, m *move) (err error) {
	if !m.Undoes {
		if m.Run, err = j.counter.current(); err != nil {
			return err
		}
		m.Backup = fmt.Sprint("sync-objects-", m.Run)
		if err := m.backup(j.project.Repo, j.issue).Add(ctx, append(m.Contents.Trees(), m.From)...); err != nil {
			return err
		}
	}
	return historyFile(j.issue).Write(history{Pending: m, Done: j.history.Done})
}

// abandon forgets a pending move that has changed nothing.
func (j *job) abandon(m move) error {
	var err error
	if done := j.history.Done; m.Backup != "" && (done == nil || done.Backup != m.Backup) {
		err = m.backup(j.project.Repo, j.issue).Drop()
	}
	j.history.Pending = nil
	return errors.Join(err, historyFile(j.issue).Write(j.history))
}

// complete records a move that has been made.
func (j *job) complete(ctx context.Context, m move) error {
	superseded, err := j.pushedWithin(ctx, m.From)
	if err != nil {
		return err
	}
	err = j.issue.Amend(func(record *project.Record) {
		m.After.applyTo(record)
		if superseded != "" {
			record.Superseded = superseded
		}
	})
	if err != nil {
		return err
	}
	earlier := j.history.Done
	j.history = history{Done: undoable(earlier, m)}
	if err := historyFile(j.issue).Write(j.history); err != nil {
		return err
	}
	if !m.Undoes {
		j.caller.Emit(event.Synced{Key: j.issue.Key, Base: cmp.Or(m.Onto, git.ShortName(m.After.Base)), From: m.From, To: m.To})
	}
	if earlier != nil && (m.Undoes || earlier.Backup != m.Backup) {
		return earlier.backup(j.project.Repo, j.issue).Drop()
	}
	return nil
}

// undoable is the move that an undo would take back once m is complete. Two moves of one run, as before
// and after a kill, are joined into one. They stay apart if either had to merge uncommitted edits, since
// undoing the joined move would not restore those.
func undoable(earlier *move, m move) *move {
	if m.Undoes {
		return nil
	}
	if earlier != nil && earlier.Backup == m.Backup && earlier.To == m.From && !earlier.Contents.MergesEdits() && !m.Contents.MergesEdits() {
		m.From = earlier.From
		m.Before = earlier.Before
	}
	return &m
}

// pushed is the branch's copy on its remote, as last fetched. Its Commit is empty if there is none.
func (j *job) pushed(ctx context.Context) (project.Base, error) {
	cfg, err := j.project.Repo.Config(ctx)
	ref := cfg.PushedRef(j.issue.Branch)
	if err != nil || ref == "" {
		return project.Base{}, err
	}
	commit, err := j.project.Repo.Tip(ctx, ref)
	return project.Base{Ref: ref, Commit: commit}, err
}

// pushedWithin is the branch's commit on its remote, if the history of tip has that.
func (j *job) pushedWithin(ctx context.Context, tip string) (string, error) {
	pushed, err := j.pushed(ctx)
	if err != nil || pushed.Commit == "" || pushed.Commit == tip {
		return pushed.Commit, err
	}
	if held, err := git.IsAncestor(ctx, j.project.Repo.Root(), pushed.Commit, tip); !held {
		return "", err
	}
	return pushed.Commit, nil
}

// planRecovery deals with a move that a killed or failed run has left pending.
func (j *job) planRecovery(context.Context) (steps plan.Plan, err error) {
	if j.history, err = j.historyOf(j.issue); err != nil {
		return nil, err
	}
	unfinished := j.history.Pending != nil || j.issue.HasUnfinishedUpdate()
	if unfinished && !j.issue.Missing && j.issue.Operation() == "" {
		steps.Add(j.recover, "finish the interrupted move of '%s'", j.issue.Branch)
	}
	return steps, nil
}

func (j *job) recover(ctx context.Context) error {
	j.caller.Emit(Recovering{Branch: j.issue.Branch})
	if err := j.project.Repo.RecoverUpdate(ctx, j.issue.Worktree); err != nil {
		return j.explainMove(err)
	}
	j.interrupted = j.history.Pending
	if j.interrupted == nil { // it was a merge's
		j.interrupted = &move{}
		return nil
	}
	m := *j.interrupted
	head, err := j.issue.Head(ctx)
	if err != nil {
		return err
	}
	// The user may have committed since, on top of either tip.
	if moved, _ := git.IsAncestor(ctx, j.issue.Dir, m.To, head); moved && head != m.From {
		return j.complete(ctx, m)
	}
	return j.abandon(m)
}
