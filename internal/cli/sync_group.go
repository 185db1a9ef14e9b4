package cli

import (
	"context"
	"slices"

	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/work/sync"
)

// spread sorts the worktrees of the batch's issues by repository. Those in p stay in this batch, and it
// returns a new batch for each other repository. If repo is set, only the worktrees in that repository are
// synced.
func (b *syncBatch) spread(ctx context.Context, p *project.Project, repo string) (elsewhere []*syncBatch) {
	chosen := b.issues
	b.issues = nil
	for _, issue := range chosen {
		lead, isMember := p.LeadOf(ctx, issue)
		if !isMember {
			lead = project.Match{Project: p, Checkout: issue}
		}
		if !lead.Checkout.Leads() && repo == "" {
			b.issues = append(b.issues, issue)
			continue
		}
		parts, err := partsToSync(ctx, lead, repo)
		if err != nil && !b.req.All {
			b.reports = append(b.reports, p.Failure(issue.Key, err))
		}
		for _, part := range parts {
			switch {
			case part.Err != nil:
				b.reports = append(b.reports, p.Failure(issue.Key, part.Explain(part.Err)))
			case part.Project.Repo.Common == p.Repo.Common:
				b.take(part)
			default:
				elsewhere = b.handOn(elsewhere, part)
			}
		}
	}
	return elsewhere
}

func partsToSync(ctx context.Context, lead project.Match, repo string) ([]project.Part, error) {
	if repo == "" {
		return lead.Project.Parts(ctx, lead.Checkout), nil
	}
	part, err := lead.Project.PartNamed(ctx, lead.Checkout, repo)
	if err != nil {
		return nil, err
	}
	return []project.Part{part}, nil
}

func (b *syncBatch) take(part project.Part) {
	b.issues = append(b.issues, part.Checkout)
	b.parts[part.Checkout.Dir] = part
}

func (b *syncBatch) handOn(elsewhere []*syncBatch, part project.Part) []*syncBatch {
	n := slices.IndexFunc(elsewhere, func(other *syncBatch) bool { return other.project.Repo.Common == part.Project.Repo.Common })
	if n < 0 {
		n = len(elsewhere)
		elsewhere = append(elsewhere, b.newBatch(part.Project))
		elsewhere[n].caller = part.Caller(b.caller)
	}
	elsewhere[n].take(part)
	return elsewhere
}

// noteMoves lets iw sync --undo find the worktrees that this command has moved in other repositories.
func (b *syncBatch) noteMoves(ctx context.Context, elsewhere []project.Report) (err error) {
	for _, report := range elsewhere {
		moved := report.Sync != nil && report.Sync.To != nil && *report.Sync.To != report.Sync.From
		if moved && err == nil && !b.undoes && !plan.IsDryRun(ctx) {
			err = b.run.NoteElsewhere(*report.Path)
		}
	}
	return err
}

// movedLast narrows the batches to the worktrees that p's last sync has moved.
func movedLast(p *project.Project, elsewhere []*syncBatch) []*syncBatch {
	moved := sync.MovedElsewhere(p)
	return slices.DeleteFunc(elsewhere, func(other *syncBatch) bool {
		other.req.All = false // its own repository may have had a later sync
		other.issues = slices.DeleteFunc(other.issues, func(c *project.Checkout) bool { return !slices.Contains(moved, c.Dir) })
		return len(other.issues) == 0
	})
}
