package work

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/iterative-works/iw/internal/config"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/port"
)

// Board is the latest that is known of the issues of one repository, or of all.
// Refresh is cheap and Inspect is not, so each has its own pace. They may run
// at the same time, but neither beside itself.
type Board struct {
	Backend port.Backend
	// All is whether the board covers every repository that iw has seen.
	All bool

	env Env
	// home is the caller's project. With All it may be nil.
	home *Project
	// others are the known repositories that have been loaded, by root.
	others map[string]*Project

	mu        sync.Mutex
	rows      []Row
	checkouts map[string]Checkout
	troubles  []error
}

// Board is a board of this project alone, which is empty until its first Refresh.
func (p *Project) Board(ctx context.Context) *Board {
	p.markSeen(ctx)
	return &Board{Backend: p.Backend, env: p.Env, home: p, checkouts: map[string]Checkout{}}
}

// BoardOfAll covers every repository that iw has seen. It works in any folder.
func BoardOfAll(ctx context.Context, env Env) (*Board, error) {
	b := &Board{All: true, env: env, others: map[string]*Project{}, checkouts: map[string]Checkout{}}
	// Outside a repository there is no home, and the fault of a known one shows with the others'.
	if home, err := Load(ctx, env); err == nil {
		home.markSeen(ctx)
		b.home, b.Backend = home, home.Backend
		return b, nil
	}
	loaded, err := config.Load("")
	if err == nil {
		b.Backend, _, err = env.Connect(loaded.Safe.Backend)
	}
	return b, err
}

// Title names what the board covers.
func (b *Board) Title() string {
	if b.All {
		return "all repositories"
	}
	return b.home.Name
}

// Rows gives the issues, those that need the user first, and whatever kept a
// repository or the backend from answering. It does no I/O.
func (b *Board) Rows() ([]Row, []error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	rows := append([]Row{}, b.rows...)
	for n := range rows {
		checkout := b.checkouts[rows[n].ID()]
		rows[n].Checkout, rows[n].Git = checkout, &checkout.git
	}
	sortRows(rows)
	return rows, b.troubles
}

// Refresh finds the issues, and asks the backend once about them all. It runs no git.
func (b *Board) Refresh(ctx context.Context) {
	rows, troubles := b.scan(ctx)
	b.describe(ctx, rows, troubles)
}

// List is one whole look. The backend and git work at the same time.
func (b *Board) List(ctx context.Context) ([]Row, []error) {
	rows, troubles := b.scan(ctx)
	return b.look(ctx, rows, troubles)
}

func (b *Board) look(ctx context.Context, rows []Row, troubles []error) ([]Row, []error) {
	var wg sync.WaitGroup
	wg.Go(func() { b.describe(ctx, slices.Clone(rows), troubles) })
	b.Inspect(ctx, rows)
	wg.Wait()
	return b.Rows()
}

// scan gives rows that know only their project and issue.
func (b *Board) scan(ctx context.Context) ([]Row, []error) {
	projects, troubles := b.projects(ctx)
	var rows []Row
	for _, p := range projects {
		issues, err := p.Issues(ctx)
		if err != nil {
			troubles = append(troubles, fmt.Errorf("%s: %w", p.Repo.Root(), err))
		}
		for _, issue := range issues {
			rows = append(rows, Row{project: p, issue: issue})
		}
	}
	return rows, troubles
}

func (b *Board) projects(ctx context.Context) (projects []*Project, troubles []error) {
	if b.home != nil {
		projects = append(projects, b.home)
	}
	if !b.All {
		return projects, nil
	}
	roots, err := knownRoots()
	if err != nil {
		troubles = append(troubles, err)
	}
	for _, root := range roots {
		p := b.others[root]
		if p == nil {
			env := b.env
			env.Dir = root
			if p, err = Load(ctx, env); err != nil {
				if !fault.Is(err, git.CodeNoRepo) {
					troubles = append(troubles, fmt.Errorf("%s is left out: %w", root, err))
				}
				continue
			}
			b.others[root] = p
		}
		if !slices.ContainsFunc(projects, func(other *Project) bool { return other.Repo.Common == p.Repo.Common }) {
			projects = append(projects, p)
		}
	}
	return projects, troubles
}

func (b *Board) publish(rows []Row, troubles []error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	present, before := map[string]bool{}, map[string]*AgentReport{}
	for _, row := range b.rows {
		before[row.ID()] = row.Agent
	}
	for _, row := range rows {
		present[row.ID()] = true
		// A backend may not keep the time of a change, but a board that saw it knows.
		if now, was := row.Agent, before[row.ID()]; now != nil && now.Since == nil && was != nil {
			if now.Since = was.Since; now.State != was.State {
				now.Since = new(time.Now())
			}
		}
	}
	b.rows, b.troubles = rows, troubles
	maps.DeleteFunc(b.checkouts, func(id string, _ Checkout) bool { return !present[id] })
}

// Project loads a row's project afresh, so that an operation sees the present
// configuration. For the zero Row it is the caller's project.
func (b *Board) Project(ctx context.Context, row Row) (*Project, error) {
	p := row.project
	if p == nil {
		p = b.home
	}
	if p == nil {
		return nil, fault.New(git.CodeNoRepo, "No repository is selected").WithHint("Run 'iw start KEY' in one")
	}
	env := p.Env
	if !paths.IsDir(env.Dir) {
		env.Dir = p.Repo.Root()
	}
	return Load(ctx, env)
}
