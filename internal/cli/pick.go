package cli

import (
	"context"

	"github.com/iterative-works/iw/internal/dash"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/work/list"
)

// pick asks which issue is meant.
func (a *app) pick(ctx context.Context, everywhere bool) (project.Match, error) {
	if !dash.Possible(a.ui) {
		return project.Match{}, fault.New(dash.CodeNoTerminal, "The picker needs a terminal, and has no JSON").
			WithHint("Give a key; 'iw list' shows them")
	}
	b, err := a.boardToPickFrom(ctx, everywhere)
	if err != nil {
		return project.Match{}, err
	}
	if rows, _ := b.Rows(); len(rows) == 0 {
		return project.Match{}, fault.New(project.CodeNotFound, "No worktrees in %s", b.Title()).WithHint("'iw start KEY' makes one")
	}
	return a.pickFrom(ctx, b)
}

// pickIfUnclear asks only if there is a person to ask and something to choose, and
// the folder does not say. Otherwise the match is empty.
func (a *app) pickIfUnclear(ctx context.Context) (project.Match, error) {
	if !dash.Possible(a.ui) {
		return project.Match{}, nil
	}
	if p, err := a.project(ctx); err == nil {
		if _, err := p.Find(ctx, ""); err == nil {
			return project.Match{}, nil
		}
	}
	b, err := a.boardToPickFrom(ctx, false)
	if err != nil {
		return project.Match{}, err
	}
	if rows, _ := b.Rows(); len(rows) == 0 {
		return project.Match{}, nil
	}
	return a.pickFrom(ctx, b)
}

// boardToPickFrom is refreshed. Outside a repository it covers them all.
func (a *app) boardToPickFrom(ctx context.Context, everywhere bool) (*list.Board, error) {
	var b *list.Board
	p, err := a.project(ctx)
	switch {
	case everywhere || fault.Is(err, git.CodeNoRepo):
		b, err = list.OfAll(ctx, a.uncheckedDir(), a.connector(ctx))
	case err == nil:
		b = list.New(ctx, p, a.connector(ctx))
	}
	if err != nil {
		return nil, err
	}
	b.Refresh(ctx)
	return b, nil
}

func (a *app) pickFrom(ctx context.Context, b *list.Board) (project.Match, error) {
	row, err := dash.Pick(ctx, a.ui, b)
	if err != nil {
		return project.Match{}, err
	}
	if row == nil {
		return project.Match{}, exitCode(1)
	}
	p, err := b.Project(ctx, *row)
	if err != nil {
		return project.Match{}, err
	}
	c, err := p.Find(ctx, row.Key)
	return project.Match{Project: p, Checkout: c}, err
}
