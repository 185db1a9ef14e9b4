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
		return project.Match{}, fault.New(dash.CodeNoTerminal, "The picker needs a terminal, and does not work with --json").
			WithHint("Give a key; 'iw list' shows them")
	}
	o, err := a.overviewToPickFrom(ctx, everywhere)
	if err != nil {
		return project.Match{}, err
	}
	if rows, _ := o.Rows(); len(rows) == 0 {
		return project.Match{}, fault.New(project.CodeNotFound, "No worktrees in %s", o.Title()).WithHint("'iw start KEY' makes one")
	}
	return a.pickFrom(ctx, o)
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
	o, err := a.overviewToPickFrom(ctx, false)
	if err != nil {
		return project.Match{}, err
	}
	if rows, _ := o.Rows(); len(rows) == 0 {
		return project.Match{}, nil
	}
	return a.pickFrom(ctx, o)
}

// overviewToPickFrom loads the issues to choose from. Outside a repository it takes those of all repositories.
func (a *app) overviewToPickFrom(ctx context.Context, everywhere bool) (*list.Overview, error) {
	var o *list.Overview
	p, err := a.project(ctx)
	switch {
	case everywhere || fault.Is(err, git.CodeNoRepo):
		o, err = list.OfAll(ctx, a.uncheckedDir(), a.connector(ctx))
	case err == nil:
		o = list.New(ctx, p, a.connector(ctx))
	}
	if err != nil {
		return nil, err
	}
	o.Refresh(ctx)
	return o, nil
}

func (a *app) pickFrom(ctx context.Context, o *list.Overview) (project.Match, error) {
	row, err := dash.Pick(ctx, a.ui, o)
	if err != nil {
		return project.Match{}, err
	}
	if row == nil {
		return project.Match{}, exitCode(1)
	}
	p, err := o.Project(ctx, *row)
	if err != nil {
		return project.Match{}, err
	}
	c, err := p.Find(ctx, row.Key)
	return project.Match{Project: p, Checkout: c}, err
}
