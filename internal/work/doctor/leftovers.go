package doctor

import (
	"context"

	"github.com/iterative-works/iw/doctor"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/trash"
	"github.com/iterative-works/iw/internal/work/remove"
	"github.com/iterative-works/iw/internal/work/rename"
	"github.com/iterative-works/iw/internal/work/start"
)

const leftoversName = "Leftovers"

// checkLeftovers reports what killed commands have left, and with fix repairs it.
func checkLeftovers(p *project.Project, caller *op.Caller, fix bool) doctor.Check {
	return func(ctx context.Context) []doctor.Result {
		results := startLeftovers(ctx, p, caller, fix)
		results = append(results, renameLeftovers(ctx, p, caller, fix)...)
		results = append(results, trashLeftovers(ctx, p, caller, fix)...)
		results = append(results, displacedFolders(ctx, p, fix)...)
		if len(results) == 0 {
			return []doctor.Result{quiet(passed(leftoversName, "None"))}
		}
		return results
	}
}

func startLeftovers(ctx context.Context, p *project.Project, caller *op.Caller, fix bool) (results []doctor.Result) {
	for _, key := range p.KilledStarts() {
		if !fix {
			results = append(results, warned(leftoversName, "The start of "+key+" was interrupted", "Run the same 'iw start' again to finish it, or take it back with 'iw doctor --fix'"))
			continue
		}
		whole, err := start.TakeBackKilled(ctx, p, caller, key)
		switch {
		case err != nil:
			results = append(results, doctor.Failure(leftoversName, err))
		case whole:
			results = append(results, warned(leftoversName, "The start of "+key+" was interrupted after its checkout, which may hold work by now", "Finish it with 'iw open "+key+"', or remove it with 'iw rm "+key+"'"))
		default:
			results = append(results, passed(leftoversName, "Took back the interrupted start of %s", key))
		}
	}
	return results
}

func renameLeftovers(ctx context.Context, p *project.Project, caller *op.Caller, fix bool) (results []doctor.Result) {
	all, _ := p.Checkouts(ctx) // the check of the worktrees reports a failure
	for _, c := range all {
		if c.Record.Renaming == nil {
			continue
		}
		what := "rename of " + c.Record.Renaming.From.Key + " to " + c.Key
		if !fix {
			results = append(results, warned(leftoversName, "The "+what+" was interrupted", "Finish it with 'iw doctor --fix'"))
		} else if _, err := rename.Rename(ctx, p, caller, c, c.Key); err != nil {
			results = append(results, doctor.Failure(leftoversName, err))
		} else {
			results = append(results, passed(leftoversName, "Finished the interrupted %s", what))
		}
	}
	return results
}

// trashLeftovers reports what killed removals have left. Finishing a removal also closes its workspace
// and releases its ports.
func trashLeftovers(ctx context.Context, p *project.Project, caller *op.Caller, fix bool) (results []doctor.Result) {
	found, err := trash.Of(p.Repo).Leftovers(ctx)
	if err != nil {
		results = append(results, doctor.Failure(leftoversName, err))
	}
	for _, leftover := range found {
		if !fix || leftover.Repair == nil {
			results = append(results, warned(leftoversName, leftover.Detail, leftover.Hint))
		} else if err := repairTrash(ctx, p, caller, leftover); err != nil {
			results = append(results, doctor.Failure(leftoversName, err))
		} else {
			results = append(results, passed(leftoversName, "Repaired: %s", leftover.Detail))
		}
	}
	return results
}

func repairTrash(ctx context.Context, p *project.Project, caller *op.Caller, leftover trash.Leftover) error {
	e := leftover.Entry
	if e == nil {
		return leftover.Repair(ctx)
	}
	_, err := remove.Finish(ctx, p, caller, remove.TargetOfEntry(*e))
	return err
}
