package sync

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/work/driver"
)

const branchHasMoved = "changed: its branch has moved meanwhile"

// job is a sync or an undo of one issue.
type job struct {
	*Run
	issue   *project.Checkout
	req     Request
	result  Result
	history history
	// interrupted is the move that this job has had to finish or take back first, or nil.
	interrupted *move
	// update is the planned move of the worktree, or nil.
	update *git.WorktreeUpdate
}

// drive has the driver make and run a plan for the issue.
func (r *Run) drive(ctx context.Context, issue *project.Checkout, req Request, makePlan func(*job, context.Context) (plan.Plan, error)) (Result, error) {
	j := &job{Run: r, issue: issue, req: req, result: Result{Report: r.project.Failure(issue.Key, nil)}}
	switch {
	case issue.RecordErr != nil:
		return j.result, issue.RecordErr
	case issue.IsMain:
		return j.result, fault.New(project.CodeMainCheckout, "%s is the main checkout, which has no base", issue.Dir).
			WithHint("Update it with 'git pull', or sync every issue with --all")
	}
	planned, err := driver.Run(ctx, r.project, r.caller, driver.Operation{
		Command: "sync",
		Key:     issue.Key,
		Recover: j.planRecovery,
		Plan:    func(ctx context.Context) (plan.Plan, error) { return makePlan(j, ctx) },
	})
	if j.update != nil {
		j.update.Close()
	}
	j.result.Plan = planned
	return j.result, err
}

// lookAgain reads the issue afresh, and says why it must be left alone, if it must.
func (j *job) lookAgain(ctx context.Context) (reason string, err error) {
	seen := j.issue
	if j.issue, err = j.project.Reread(ctx, seen); err != nil {
		return "", err
	}
	where := j.snapshot.Locate(j.project, j.issue)
	j.result.Report = j.project.Report(j.issue, where.First())
	if where.Err != nil && where.Stopped == nil {
		return "", fmt.Errorf("cannot tell whether an agent is at work there: %w", where.Err)
	}
	if j.issue.Branch != seen.Branch {
		return branchHasMoved, nil
	}
	return reasonToSkip(j.issue, j.project.Untrusted(ctx, j.issue), j.busyAgents(ctx, where)), nil
}

func reasonToSkip(issue *project.Checkout, untrusted bool, busyAgents []string) string {
	switch operation := issue.Operation(); {
	case issue.HalfTrashed() != nil:
		return "missing: it is halfway into or out of the trash; run 'iw doctor --fix'"
	case issue.Missing:
		return "missing: its folder is gone"
	case operation != "":
		return "operation: a " + operation + " is in progress"
	case issue.Branch == "":
		return "detached: it is on no branch"
	case untrusted:
		return "untrusted: a pull request that you have not trusted"
	case issue.IndexLock() != "":
		return "locked: a git is at work there; if none is, delete " + run.Quote(issue.IndexLock())
	case len(busyAgents) > 0:
		return "busy: " + strings.Join(busyAgents, " and ")
	}
	return ""
}

// busyAgents describes the agents that are at work in the issue. It gives none if iw sync runs inside that
// issue without --all, since the issue's own agent may be the caller.
func (j *job) busyAgents(ctx context.Context, where project.Whereabouts) (phrases []string) {
	if !j.req.All && j.project.Repo.Here == j.issue.Dir {
		return nil
	}
	if len(where.Open) == 0 {
		return slices.Concat(j.issue.BusyAgents(nil), j.project.BusyLead(ctx, j.issue))
	}
	for _, open := range where.Open {
		phrases = append(phrases, j.issue.BusyAgents(&open.Workspace)...)
	}
	return slices.Compact(phrases)
}
