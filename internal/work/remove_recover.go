package work

import (
	"context"
	"errors"
	"slices"

	"github.com/iterative-works/iw/doctor"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/trash"
	"github.com/iterative-works/iw/internal/ui"
)

// finishKilledRemoval ends whatever killed runs left of name in the trash. It is
// finished if that was a removal, and no worktree has the name any more.
func (p *Project) finishKilledRemoval(ctx context.Context, name string, opts RemoveOptions) (report Report, finished bool, err error) {
	p.trash().Tidy(ctx)
	// An entry that cannot be read is for doctor to report.
	unfinished, _ := p.trash().Unfinished()
	for _, e := range slices.Backward(p.named(unfinished, name)) {
		lock, err := p.lockKey(ctx, e.Key)
		if err != nil {
			return Report{}, false, err
		}
		ended, removed, err := p.endKilled(ctx, e, opts)
		if lock.Release(); removed {
			report, finished = ended, true
		}
		if err != nil {
			return report, false, err
		}
	}
	if finished {
		_, err := p.Find(ctx, name)
		finished = err != nil
	}
	return report, finished, nil
}

// endKilled finishes an entry's removal or deletion, or takes back one that had
// moved nothing. It needs the key's lock.
func (p *Project) endKilled(ctx context.Context, e trash.Entry, opts RemoveOptions) (report Report, removed bool, err error) {
	report = p.entryReport(e)
	if e.State != trash.Removing {
		report.Removal.Removed = e.State == trash.Deleting
		return report, report.Removal.Removed, p.trash().Settle(ctx, e.ID)
	}
	claim, err := p.trash().Resume(ctx, e.ID)
	if claim == nil {
		return report, false, err
	}
	p.UI.Say("Finishing the interrupted removal of %s...", e.Key)
	purge := opts.Purge
	if purge && !opts.Force && !opts.Yes {
		if purge, err = p.confirmDeletion(ctx, p.describeTrash(ctx, []trash.Entry{claim.Entry})); errors.Is(err, ui.ErrNoAnswer) {
			err = fault.New(codeWorkAtRisk, "%s stays in the trash, because it holds work", e.Key).WithHint("Delete it with: iw trash empty --yes %s", e.ID)
		}
	}
	return report, true, errors.Join(err, p.conclude(ctx, claim, purge, &report))
}

// endKilledOf does that for every entry of a key, whose lock the caller holds.
func (p *Project) endKilledOf(ctx context.Context, key string) error {
	unfinished, _ := p.trash().Unfinished()
	for _, e := range unfinished {
		if e.Key == key && e.State != trash.Deleting {
			if _, _, err := p.endKilled(ctx, e, RemoveOptions{}); err != nil {
				return err
			}
		}
	}
	return nil
}

// entryReport is an issue of which only the trash knows.
func (p *Project) entryReport(e trash.Entry) Report {
	report := Report{Key: e.Key, Project: p.Name, Path: &e.Dir,
		Workspace: &WorkspaceReport{Backend: p.Backend.Describe().Name, Name: p.ref(e.Key, e.Dir).Name},
		Removal:   &RemovalReport{Work: append([]trash.Item{}, trash.Work{Items: e.Work}.AtRisk()...)},
	}
	if e.Branch != "" {
		report.Branch = &e.Branch
	}
	return report
}

// pointToTrash adds to "not found" that the worktree has been removed already.
func (p *Project) pointToTrash(name string, err error) error {
	if !fault.Is(err, CodeNotFound) {
		return err
	}
	all, _ := p.trash().List()
	if found := p.named(all, name); len(found) > 0 {
		return fault.From(err).WithHint("It is in the trash already; 'iw undo %s' brings it back", found[0].Key)
	}
	return fault.From(err).WithHint("'iw list' shows the worktrees")
}

// trashLeftovers is doctor's part. Finishing a removal also closes its workspace
// and releases its ports.
func (p *Project) trashLeftovers(ctx context.Context, fix bool) (results []doctor.Result) {
	found, err := p.trash().Leftovers(ctx)
	if err != nil {
		results = append(results, doctor.Failure(leftoversName, err))
	}
	for _, leftover := range found {
		if !fix || leftover.Repair == nil {
			results = append(results, warned(leftoversName, leftover.Detail, leftover.Hint))
		} else if err := p.repairTrash(ctx, leftover); err != nil {
			results = append(results, doctor.Failure(leftoversName, err))
		} else {
			results = append(results, passed(leftoversName, "Repaired: %s", leftover.Detail))
		}
	}
	return results
}

func (p *Project) repairTrash(ctx context.Context, leftover trash.Leftover) error {
	e := leftover.Entry
	if e == nil {
		return leftover.Repair(ctx)
	}
	lock, err := p.lockKey(ctx, e.Key)
	if err != nil {
		return err
	}
	defer lock.Release()
	_, _, err = p.endKilled(ctx, *e, RemoveOptions{})
	return err
}
