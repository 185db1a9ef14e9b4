package remove

import (
	"context"
	"errors"
	"path/filepath"
	"slices"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/trash"
	"github.com/iterative-works/iw/internal/ui"
	"github.com/iterative-works/iw/internal/work/driver"
)

// recovery ends what killed runs have left in the trash. It finishes a removal or
// a deletion, and takes back one that had moved nothing. An entry that cannot be
// read is for doctor to report.
type recovery struct {
	project *project.Project
	caller  *op.Caller
	// Of opts, only Purge, Force and Yes are used.
	opts Options

	// finished is the last removal that it has finished, or nil.
	finished *project.Report
}

// PlanRecovery ends the key's killed removals and undos. It is for an operation's Recover.
func PlanRecovery(p *project.Project, caller *op.Caller, key string) plan.Plan {
	r := recovery{project: p, caller: caller}
	return r.plan(key, trash.Removing, trash.Restoring)
}

// TargetOfEntry is the target for an entry on which a killed run was at work.
func TargetOfEntry(e trash.Entry) Target { return Target{Key: e.Key, name: e.Key} }

// Interrupted lists the issues whose removal was killed, the oldest first.
func Interrupted(p *project.Project) []Target {
	unfinished, _ := trash.Of(p.Repo).Unfinished()
	var targets []Target
	for _, e := range slices.Backward(unfinished) {
		if target := TargetOfEntry(e); e.State == trash.Removing && !slices.Contains(targets, target) {
			targets = append(targets, target)
		}
	}
	return targets
}

// Finish ends the target's killed runs, and begins no new removal. The report's
// Removal is nil unless a worktree has gone.
func Finish(ctx context.Context, p *project.Project, caller *op.Caller, target Target) (project.Report, error) {
	r := recovery{project: p, caller: caller}
	planned, err := driver.Run(ctx, p, caller, driver.Operation{
		Key: target.Key,
		Plan: func(context.Context) (plan.Plan, error) {
			return r.plan(target.Key, trash.Removing, trash.Restoring, trash.Deleting), nil
		},
	})
	if r.finished != nil {
		return *r.finished, err
	}
	report := p.Failure(target.Key, nil)
	report.Plan = planned
	return report, err
}

// pathReused reports whether the entry's path, and the workspace with it, is a new worktree's.
func pathReused(e trash.Entry) bool { return paths.Exists(filepath.Join(e.Dir, ".git")) }

// plan covers the key's entries that are in one of these states, the oldest first.
func (r *recovery) plan(key string, states ...trash.State) plan.Plan {
	unfinished, _ := trash.Of(r.project.Repo).Unfinished()
	var steps plan.Plan
	for _, e := range slices.Backward(unfinished) {
		if e.Key == key && slices.Contains(states, e.State) {
			steps.AddLines(func(ctx context.Context) error { return r.settle(ctx, e) }, r.describe(e)...)
		}
	}
	return steps
}

func (r *recovery) describe(e trash.Entry) []string {
	nouns := map[trash.State]string{trash.Removing: "removal", trash.Restoring: "undo", trash.Deleting: "deletion"}
	lines := []string{"finish or take back the interrupted " + nouns[e.State] + " of " + e.Key}
	if e.State == trash.Removing && r.opts.Purge {
		lines = append(lines, purgeLine(e.Dir))
	}
	return lines
}

func (r *recovery) settle(ctx context.Context, e trash.Entry) error {
	bin := trash.Of(r.project.Repo)
	report := r.reportOf(e)
	if e.State != trash.Removing {
		err := bin.Settle(ctx, e.ID)
		if e.State == trash.Deleting {
			report.Removal.Removed = true
			r.finished = &report
			takeDownStacks(ctx, r.project, r.caller, e)
		}
		return err
	}
	locked, err := bin.Resume(ctx, e.ID)
	if locked == nil {
		return err
	}
	r.caller.Emit(Resuming{Key: e.Key})
	var refusal error
	end := conclusion{project: r.project, caller: r.caller, report: &report, sessions: sessionsLeftBy(ctx, r.project, locked.Entry)}
	end.purges = func(e trash.Entry) (agreed bool) {
		agreed, refusal = r.confirmPurge(ctx, e)
		return agreed
	}
	err = end.run(ctx, locked)
	r.finished = &report
	return errors.Join(refusal, err)
}

func (r *recovery) confirmPurge(ctx context.Context, e trash.Entry) (bool, error) {
	if !r.opts.Purge || !r.opts.asks() {
		return r.opts.Purge, nil
	}
	atRisk := holdingWork(describeEntries(ctx, r.project, []trash.Entry{e}))
	if len(atRisk) == 0 {
		return ctx.Err() == nil, ctx.Err()
	}
	agreed, err := r.caller.Confirm(ctx, DeleteDespiteWork{Entries: atRisk})
	if errors.Is(err, ui.ErrNoAnswer) {
		err = fault.New(project.CodeWorkAtRisk, "%s stays in the trash, because it holds work", e.Key).WithHint("Delete it with: iw trash empty --yes %s", e.ID)
	}
	return agreed, err
}

// reportOf is a checkout of which only the trash knows.
func (r *recovery) reportOf(e trash.Entry) project.Report {
	p := r.project
	report := project.Report{
		Key: e.Key, Project: p.Name(), Path: &e.Dir,
		Workspace: &project.WorkspaceReport{Backend: p.Backend.Describe().Name, Name: p.Ref(e.Key, e.Dir).Name},
		Removal:   &project.RemovalReport{Work: append([]trash.Item{}, trash.Work{Items: e.Work}.AtRisk()...)},
	}
	if e.Branch != "" {
		report.Branch = &e.Branch
	}
	return report
}
