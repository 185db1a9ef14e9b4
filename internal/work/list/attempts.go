package list

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/iterative-works/iw/internal/git"
	issuelog "github.com/iterative-works/iw/internal/history"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/project"
)

// issueKey is the row's key, or for an attempt that of its issue.
func (r Row) issueKey() string { return cmp.Or(r.AttemptAt, r.Key) }

// groupAttempts moves the attempts at each issue up to the first of them.
func groupAttempts(rows []Row) {
	for n := range rows {
		if rows[n].AttemptAt == "" {
			continue
		}
		for later := n + 1; later < len(rows); later++ {
			if next := rows[later]; next.AttemptAt == rows[n].AttemptAt && next.Project == rows[n].Project {
				copy(rows[n+2:later+1], rows[n+1:later])
				rows[n+1] = next
				break
			}
		}
	}
}

// Attempts is the result of iw status for an issue that has only attempts.
type Attempts struct {
	Key      string    `json:"key"`
	Attempts []Attempt `json:"attempts"`
}

// Attempt is what it takes to choose among attempts. What is unknown is null.
type Attempt struct {
	Row
	// Diff covers uncommitted work too, as iw diff does.
	Diff *git.DiffStat `json:"diff"`
	// CheckPassed is the outcome of hooks.check on the present commit.
	CheckPassed *bool   `json:"check_passed"`
	Answer      *string `json:"answer"`
}

// StatusOfAttempts describes the attempts at one issue, in the order of their keys.
func StatusOfAttempts(ctx context.Context, p *project.Project, caller *op.Caller, checkouts []*project.Checkout) (Attempts, error) {
	var rows []Row
	for _, c := range checkouts {
		rows = append(rows, Row{project: p, checkout: c})
	}
	rows, problems := New(ctx, p, nil).look(ctx, rows, nil) // it loads no other project
	slices.SortFunc(rows, func(a, b Row) int { return CompareKeys(a.Key, b.Key) })
	set := Attempts{Key: checkouts[0].IssueKey()}
	for _, row := range rows {
		diff, err := row.diffStat(ctx)
		if err != nil {
			problems = append(problems, fmt.Errorf("%s: %w", row.Key, err))
		}
		set.Attempts = append(set.Attempts, Attempt{Row: row, Diff: diff, CheckPassed: issuelog.Of(p.Repo).CheckOf(row.Key, row.head), Answer: row.lastAnswer()})
	}
	if ctx.Err() != nil {
		return Attempts{}, ctx.Err()
	}
	for _, problem := range problems {
		caller.Warn("%s", problem)
	}
	return set, nil
}

func (r Row) diffStat(ctx context.Context) (*git.DiffStat, error) {
	if r.Problem != nil {
		return nil, r.Problem
	}
	diff, err := r.project.Repo.History().DiffSince(ctx, r.checkout.Worktree, r.measured.BaseCommit, r.measured.ForkPoint)
	if err != nil {
		return nil, err
	}
	defer diff.Close()
	stat, err := diff.Stat(ctx)
	if err != nil {
		return nil, err
	}
	return &stat, nil
}
