package cli

import (
	"context"
	"slices"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/work/sync"
)

// syncBatch is the issues of one iw sync in one repository. One that fails does not stop the others.
type syncBatch struct {
	syncing
	project *project.Project
	caller  *op.Caller
	// parts has, by folder, those of the issues that have other repositories too.
	parts map[string]project.Part
	// hasOthers is set if some of those are in other batches.
	hasOthers bool
	run       *sync.Run
	req       sync.Request
	issues    []*project.Checkout
	// reports begin with those of the names that were not found.
	reports []project.Report
}

// choose finds each issue once. The empty name is the current one.
func (b *syncBatch) choose(ctx context.Context, p *project.Project, names []string) error {
	if b.req.All {
		all, err := p.Checkouts(ctx)
		b.issues = slices.DeleteFunc(all, func(c *project.Checkout) bool { return c.IsMain })
		if len(b.issues) == 0 && err == nil {
			b.words().NothingToSync(p.Name())
		}
		return err
	}
	for _, name := range names {
		issue, err := p.Find(ctx, name)
		switch {
		case err != nil && name == "":
			return fault.From(err).WithHint("Give a key, or --all for every issue")
		case err != nil:
			b.reports = append(b.reports, p.Failure(name, err))
		case !slices.ContainsFunc(b.issues, func(c *project.Checkout) bool { return c.Admin == issue.Admin }):
			b.issues = append(b.issues, issue)
		}
	}
	return nil
}

func (b *syncBatch) add(result sync.Result, err error) {
	words := b.words()
	if result.Path != nil && b.parts[*result.Path].Name != "" {
		part := b.parts[*result.Path]
		words, err = words.In(part.Name), part.Explain(err)
	}
	if err == nil {
		words.SyncResult(result)
	}
	result.Error = fault.From(err)
	b.reports = append(b.reports, result.Report)
}

func (b *syncBatch) undo(ctx context.Context) (err error) {
	if b.req.All {
		b.issues, err = b.run.MovedLast(b.issues)
		if err != nil && !b.hasOthers {
			return err
		}
	}
	b.run.Inspect(ctx, b.issues)
	for _, issue := range b.issues {
		b.add(b.run.Undo(ctx, issue, b.req))
	}
	return nil
}

func (b *syncBatch) sync(ctx context.Context) error {
	planned, err := b.run.Fetch(ctx, b.issues, b.req)
	if err != nil {
		return err
	}
	b.words().PlannedFetches(planned)
	b.run.Inspect(ctx, b.issues)
	b.run.WarnOfDivergedBases()
	ordered := parentsFirst(b.issues, b.run.BaseOf)
	if !plan.IsDryRun(ctx) {
		b.syncInParallel(ctx, ordered)
		return nil
	}
	for _, next := range ordered { // one at a time, since the driver prints the plans
		b.add(b.run.Sync(ctx, next.issue, b.req))
	}
	return nil
}

// syncInParallel works on separate stacks at the same time, and tells of the issues in the order given.
func (b *syncBatch) syncInParallel(ctx context.Context, ordered []*stackedIssue) {
	results := make([]sync.Result, len(ordered))
	errs := make([]error, len(ordered))
	slots := make(chan struct{}, sync.Parallel())
	for n, next := range ordered {
		go func() {
			defer close(next.done)
			if next.parent != nil {
				<-next.parent.done
			}
			slots <- struct{}{}
			defer func() { <-slots }()
			results[n], errs[n] = b.run.Sync(ctx, next.issue, b.req)
		}()
	}
	for n, next := range ordered {
		<-next.done
		b.add(results[n], errs[n])
	}
}

// stackedIssue waits for its parent, if that is in the batch.
type stackedIssue struct {
	issue  *project.Checkout
	parent *stackedIssue
	done   chan struct{}
}

// parentsFirst puts each issue after the one whose branch is its base. If the bases form a cycle, one link
// of it is ignored.
func parentsFirst(issues []*project.Checkout, baseOf func(*project.Checkout) string) (ordered []*stackedIssue) {
	byRef := map[string]*project.Checkout{}
	for _, issue := range issues {
		byRef[git.Heads+issue.Branch] = issue
	}
	met := map[*project.Checkout]bool{}
	placed := map[*project.Checkout]*stackedIssue{}
	var place func(*project.Checkout)
	place = func(issue *project.Checkout) {
		if issue == nil || met[issue] {
			return
		}
		met[issue] = true
		parent := byRef[baseOf(issue)]
		place(parent)
		placed[issue] = &stackedIssue{issue: issue, parent: placed[parent], done: make(chan struct{})}
		ordered = append(ordered, placed[issue])
	}
	for _, issue := range issues {
		place(issue)
	}
	return ordered
}
