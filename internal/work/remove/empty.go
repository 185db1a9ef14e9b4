package remove

import (
	"context"
	"errors"
	"slices"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/trash"
	"github.com/iterative-works/iw/internal/work/driver"
)

// emptying is one run of EmptyTrash.
type emptying struct {
	project *project.Project
	caller  *op.Caller
	entries []trash.Entry
	// described is the entries as they were when the plan was made.
	described []Trashed
	// asked is set once the user has agreed to lose the work that described shows.
	asked bool
	gone  []Trashed
}

// EmptyTrash deletes entries for good, and returns those that went or, in a dry run,
// would go. Unless yes is set, it asks first if any holds work.
func EmptyTrash(ctx context.Context, p *project.Project, caller *op.Caller, entries []trash.Entry, yes bool) ([]Trashed, error) {
	e := &emptying{project: p, caller: caller, entries: entries, gone: []Trashed{}}
	planned, err := driver.Run(ctx, p, caller, driver.Operation{
		Command: "trash empty",
		Plan: func(ctx context.Context) (steps plan.Plan, _ error) {
			e.described = describeEntries(ctx, p, entries)
			if atRisk := holdingWork(e.described); len(atRisk) > 0 && !yes {
				steps.Add(func(ctx context.Context) error { return e.confirm(ctx, atRisk) }, "ask first, because the trash holds work")
			}
			steps.Add(e.delete, "delete the entries for good")
			return steps, ctx.Err()
		},
	})
	if planned != nil {
		return e.described, err
	}
	return e.gone, err
}

func (e *emptying) confirm(ctx context.Context, atRisk []Trashed) error {
	e.asked = true
	unanswered := fault.New(project.CodeWorkAtRisk, "Nothing was deleted, because the trash holds work").
		WithHint("'iw trash' shows it. Add --yes to delete it without a question")
	return e.caller.Require(ctx, DeleteDespiteWork{Entries: atRisk}, unanswered)
}

// delete goes on after an entry that fails.
func (e *emptying) delete(ctx context.Context) (failed error) {
	var deleted []trash.Entry
	for n, t := range e.described {
		var err error
		if e.asked { // the answer may have taken long
			err = checkNoNewWork(ctx, e.project, e.entries[n], t.Work)
		}
		if err == nil {
			err = trash.Of(e.project.Repo).Delete(ctx, t.ID)
		}
		if err != nil {
			failed = errors.Join(failed, err)
			continue
		}
		e.caller.Emit(Deleted{Key: t.Key, ID: t.ID})
		forget(ctx, e.project, e.caller, e.project.CheckoutOf(t.Key, formerWorktree(e.entries[n])))
		e.gone = append(e.gone, t)
		deleted = append(deleted, e.entries[n])
	}
	takeDownStacks(ctx, e.project, e.caller, deleted...)
	return failed
}

// formerWorktree is the entry's worktree at the path that it had.
func formerWorktree(e trash.Entry) git.Worktree {
	w := e.Worktree()
	w.Dir = e.Dir
	return w
}

func checkNoNewWork(ctx context.Context, p *project.Project, e trash.Entry, agreed []trash.Item) error {
	unseen := trash.Gained(agreed, workHeld(ctx, p, e))
	if len(unseen) == 0 {
		return nil
	}
	return fault.New(project.CodeWorkAtRisk, "%s was not deleted, because it has gained work meanwhile: %s", e.Key, SummariseWork(unseen)).
		WithHint("Run the command again")
}

// ChooseEntries picks the entries that the names stand for, each once.
func ChooseEntries(ctx context.Context, p *project.Project, all []trash.Entry, names []string) ([]trash.Entry, error) {
	var chosen []trash.Entry
	for _, name := range names {
		if err := project.CheckIssueURL(ctx, p, name); err != nil {
			return nil, err
		}
		found := EntriesNamed(p, all, name)
		if len(found) == 0 {
			return nil, NotInTrash(name)
		}
		for _, e := range found {
			if !slices.ContainsFunc(chosen, func(other trash.Entry) bool { return other.ID == e.ID }) {
				chosen = append(chosen, e)
			}
		}
	}
	return chosen, nil
}

func holdingWork(entries []Trashed) []Trashed {
	return slices.DeleteFunc(slices.Clone(entries), func(t Trashed) bool { return len(t.Work) == 0 })
}
