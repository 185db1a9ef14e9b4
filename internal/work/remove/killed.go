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
)

// Recovery ends what killed runs have left in the trash. It finishes a removal or
// a deletion, and takes back one that had moved nothing. An entry that cannot be
// read is for doctor to report.
type Recovery struct {
	project *project.Project
	caller  *op.Caller
	trash   *trash.Trash
	opts    Options

	// Removed reports the removals that its plans have finished.
	Removed []project.Report
}

// NewRecovery heeds Purge, and the flags that answer its question.
func NewRecovery(p *project.Project, caller *op.Caller, opts Options) *Recovery {
	return &Recovery{project: p, caller: caller, trash: trash.Of(p.Repo), opts: opts}
}

// Plan covers the entries that name stands for. Each step takes its key's lock.
func (r *Recovery) Plan(name string) plan.Plan {
	return r.planEach(r.named(name), r.lockAndSettle)
}

func (r *Recovery) named(name string) []trash.Entry {
	unfinished, _ := r.trash.Unfinished()
	return EntriesNamed(r.project, unfinished, name)
}

// Forecast is what a recovery would leave. It is for a dry run, which cannot do that
// and look again.
type Forecast struct {
	// Known is false while a folder is in transit.
	Known bool
	// Gone is the removal that would be finished, unless a new worktree has taken its place.
	Gone *trash.Entry
}

// Forecast is that of Plan.
func (r *Recovery) Forecast(name string) Forecast {
	forecast := Forecast{Known: true}
	for _, e := range r.named(name) {
		switch r.trash.FateOf(e) {
		case trash.Moves:
			return Forecast{}
		case trash.Goes:
			if forecast.Gone == nil && !pathReused(e) {
				forecast.Gone = &e
			}
		case trash.Stays:
		}
	}
	return forecast
}

// pathReused reports whether the entry's path, and the workspace with it, is a new worktree's.
func pathReused(e trash.Entry) bool { return paths.Exists(filepath.Join(e.Dir, ".git")) }

// PlanRemovals covers every entry that was being removed. Each step takes its key's lock.
func (r *Recovery) PlanRemovals() plan.Plan {
	unfinished, _ := r.trash.Unfinished()
	return r.planEach(slices.DeleteFunc(unfinished, func(e trash.Entry) bool { return e.State != trash.Removing }), r.lockAndSettle)
}

// PlanRecoveryOfKey is for a caller that holds the key's lock.
func PlanRecoveryOfKey(p *project.Project, caller *op.Caller, key string) plan.Plan {
	r := NewRecovery(p, caller, Options{})
	unfinished, _ := r.trash.Unfinished()
	return r.planEach(slices.DeleteFunc(unfinished, func(e trash.Entry) bool { return e.Key != key || e.State == trash.Deleting }), r.settle)
}

// SettleKilled ends one entry's killed run, for doctor.
func SettleKilled(ctx context.Context, p *project.Project, caller *op.Caller, e trash.Entry) error {
	return NewRecovery(p, caller, Options{}).lockAndSettle(ctx, e)
}

// planEach goes from the oldest entry to the newest.
func (r *Recovery) planEach(entries []trash.Entry, settle func(context.Context, trash.Entry) error) plan.Plan {
	var steps plan.Plan
	for _, e := range slices.Backward(entries) {
		steps.AddLines(func(ctx context.Context) error { return settle(ctx, e) }, r.describe(e)...)
	}
	return steps
}

func (r *Recovery) describe(e trash.Entry) []string {
	nouns := map[trash.State]string{trash.Removing: "removal", trash.Restoring: "undo", trash.Deleting: "deletion"}
	interrupted := "the interrupted " + nouns[e.State] + " of " + e.Key
	switch r.trash.FateOf(e) {
	case trash.Moves:
		return []string{"finish or take back " + interrupted}
	case trash.Stays:
		return []string{"take back " + interrupted + ", which had moved nothing"}
	case trash.Goes:
	}
	lines := []string{"finish " + interrupted}
	if e.DeletesBranch() {
		lines = append(lines, deleteBranchLine(e.Branch))
	}
	if e.State == trash.Removing && r.opts.Purge {
		lines = append(lines, purgeLine(e.Dir))
	}
	return lines
}

func (r *Recovery) lockAndSettle(ctx context.Context, e trash.Entry) error {
	lock, err := r.project.LockKey(ctx, e.Key)
	if err != nil {
		return err
	}
	defer lock.Release()
	return r.settle(ctx, e)
}

func (r *Recovery) settle(ctx context.Context, e trash.Entry) error {
	report := r.reportOf(e)
	if e.State != trash.Removing {
		err := r.trash.Settle(ctx, e.ID)
		if e.State == trash.Deleting {
			report.Removal.Removed = true
			r.Removed = append(r.Removed, report)
			takeDownStacks(ctx, r.project, r.caller, e)
		}
		return err
	}
	claim, err := r.trash.Resume(ctx, e.ID)
	if claim == nil {
		return err
	}
	r.caller.Console.Say("Finishing the interrupted removal of %s...", e.Key)
	var refusal error
	end := conclusion{project: r.project, caller: r.caller, report: &report, sessions: sessionsLeftBy(ctx, r.project, claim.Entry)}
	end.purges = func(e trash.Entry) (agreed bool) {
		agreed, refusal = r.confirmPurge(ctx, e)
		return agreed
	}
	err = end.run(ctx, claim)
	r.Removed = append(r.Removed, report)
	return errors.Join(refusal, err)
}

func (r *Recovery) confirmPurge(ctx context.Context, e trash.Entry) (bool, error) {
	if !r.opts.Purge || !r.opts.asks() {
		return r.opts.Purge, nil
	}
	agreed, err := confirmDeletion(ctx, r.caller, describeEntries(ctx, r.project, []trash.Entry{e}))
	if errors.Is(err, ui.ErrNoAnswer) {
		err = fault.New(project.CodeWorkAtRisk, "%s stays in the trash, because it holds work", e.Key).WithHint("Delete it with: iw trash empty --yes %s", e.ID)
	}
	return agreed, err
}

// reportOf is a checkout of which only the trash knows.
func (r *Recovery) reportOf(e trash.Entry) project.Report {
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
