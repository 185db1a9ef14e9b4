// Package sync is iw sync: it brings a branch up to date with its base, and takes that back.
//
// Git makes the new commits in a scratch checkout. Only then do the worktree's files
// and branch move, so a conflict leaves nothing to abort.
package sync

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/internal/project"
)

// Reasons for which a branch stays where it is.
const (
	// CodeConflict comes with the files in the result's Sync.Conflicts.
	CodeConflict      fault.Code = "sync_conflict"
	codeNothingToUndo fault.Code = "nothing_to_undo"
	// CodeFetchFailed is only for a request with MustFetch.
	CodeFetchFailed fault.Code = "fetch_failed"
)

// Request is how to sync an issue.
type Request struct {
	// Merge merges the base into the branch, in place of a rebase.
	Merge   bool
	NoFetch bool
	// MustFetch makes an error of a remote that does not answer, in place of a warning.
	MustFetch bool
	// All is set if the user has asked for every issue, and has not named this one.
	All bool
}

// Outcome is what has become of a branch.
type Outcome int

// The outcomes. A branch that was skipped, or whose sync has failed, is LeftAlone.
const (
	LeftAlone Outcome = iota
	UpToDate
	// Moved is a branch without commits of its own.
	Moved
	Rebased
	Merged
	Undone
)

// Result is the issue after a sync or an undo. Its Sync has the tips and any conflicting files.
type Result struct {
	project.Report
	Outcome Outcome
	// LandedParent is the key of the parent whose base the issue has taken over, or empty.
	LandedParent string
	// Dropped are the commits whose changes the base has already, each as "ID subject".
	Dropped []string
	// Kept tells of commits that the branch got from its base, and keeps because the base has lost them. It may be empty.
	Kept string
}

// Sync brings one issue up to date with its base, in a run of its own.
func Sync(ctx context.Context, p *project.Project, caller *op.Caller, issue *project.Checkout, req Request) (result Result, err error) {
	r, err := Begin(ctx, p, caller)
	if err != nil {
		return result, err
	}
	defer func() { err = cmp.Or(err, r.End(ctx)) }()
	issues := []*project.Checkout{issue}
	if _, err := r.Fetch(ctx, issues, req); err != nil {
		return result, err
	}
	r.Inspect(ctx, issues)
	r.WarnOfDivergedBases()
	return r.Sync(ctx, issue, req)
}

// Sync brings an inspected issue up to date with its base.
func (r *Run) Sync(ctx context.Context, issue *project.Checkout, req Request) (Result, error) {
	result, err := r.drive(ctx, issue, req, (*job).planSync)
	if err != nil {
		r.newTips.Delete(git.Heads + issue.Branch)
		result.Outcome = LeftAlone
	}
	if errors.Is(err, git.ErrHeadMoved) {
		result.Skipped = branchHasMoved
		return result, nil
	}
	return result, err
}

func (j *job) planSync(ctx context.Context) (plan.Plan, error) {
	var err error
	if j.result.Skipped, err = j.lookAgain(ctx); err != nil || j.result.Skipped != "" {
		return nil, err
	}
	t := j.targets[j.issue.Admin]
	if j.interrupted != nil {
		t = j.findTarget(ctx, j.project.Bases(), j.issue)
	}
	if t.err != nil {
		return nil, t.err
	}
	if j.result.Skipped, err = j.reasonToStay(ctx, t); err != nil || j.result.Skipped != "" {
		return nil, err
	}
	if err := j.warnIfBehindRemote(ctx, t.tip); err != nil {
		return nil, err
	}
	c, err := j.newCatchUp(ctx, t)
	if err != nil {
		return nil, err
	}
	steps, err := c.plan(ctx)
	return steps, c.explain(err)
}

// reasonToStay is why the branch is not one to sync, or empty.
func (j *job) reasonToStay(ctx context.Context, t target) (string, error) {
	tip, err := j.project.Repo.Tip(ctx, git.Heads+j.issue.Branch)
	if err != nil {
		return "", err
	}
	lasting, err := t.bases.Lasting(ctx)
	switch {
	case err != nil:
		return "", err
	case t.tip == "":
		return "detached: it is on no branch", nil
	case tip != t.tip:
		return branchHasMoved, nil
	case slices.Contains(lasting, j.issue.Branch):
		return "in use: other issues start from its branch", nil
	case t.destination.Guessed && j.req.All:
		return fmt.Sprintf("no base: to put it on %s, run 'iw sync %s'", t.destination.Name(), j.issue.Key), nil
	}
	return "", nil
}

// warnIfBehindRemote warns of commits that someone else has pushed to the branch.
func (j *job) warnIfBehindRemote(ctx context.Context, tip string) error {
	pushed, err := j.pushed(ctx)
	if err != nil || slices.Contains([]string{"", tip, j.issue.Record.Superseded}, pushed.Commit) {
		return err
	}
	if held, err := git.IsAncestor(ctx, j.issue.Dir, pushed.Commit, tip); err != nil || held {
		return err
	}
	if held, err := j.project.Repo.History().EverHeld(ctx, j.issue.Branch, pushed.Commit); err != nil || held {
		return err
	}
	j.caller.Warn("'%s' is behind %s, whose new commits a sync does not bring in. Get them with 'git pull --rebase' in its worktree", j.issue.Branch, pushed.Name())
	return nil
}
