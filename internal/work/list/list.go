// Package list gathers what list, status and the dashboard show.
package list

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
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/port"
)

// Overview is the latest that is known of the checkouts of one repository, or of all. Refresh is cheap and
// Inspect is not, so each has its own pace. One Refresh and one Inspect may run at the same time, but not
// two of either.
type Overview struct {
	Backend port.Backend
	// All is whether the overview covers every repository that iw has seen.
	All bool

	connect project.Connect
	// home is the caller's project. With All it may be nil.
	home *project.Project
	// others are the known repositories that have been loaded, by root.
	others map[string]*project.Project

	mu       sync.Mutex
	rows     []Row
	states   map[string]GitState
	problems []error
	backends []port.Backend
	// rivalries are the rows' conflicts with each other, as of the commits in foreseen.
	rivalries map[string][]Conflict
	foreseen  string
	// forgeProblems outlast a Refresh, which asks no forge.
	forgeProblems []error
}

// New is an overview of one project, which is empty until its first Refresh.
func New(ctx context.Context, p *project.Project, connect project.Connect) *Overview {
	project.Remember(ctx, p.Repo)
	return &Overview{Backend: p.Backend, connect: connect, home: p, states: map[string]GitState{}}
}

// OfAll covers every repository that iw has seen. It works in any folder.
func OfAll(ctx context.Context, dir string, connect project.Connect) (*Overview, error) {
	o := &Overview{All: true, connect: connect, others: map[string]*project.Project{}, states: map[string]GitState{}}
	// Outside a repository there is no home, and the fault of a known one shows with the others'.
	if home, err := project.Load(ctx, dir, connect); err == nil {
		project.Remember(ctx, home.Repo)
		o.home = home
		o.Backend = home.Backend
		return o, nil
	}
	loaded, err := config.Load("")
	if err == nil {
		o.Backend, _, err = connect(loaded.Backend)
	}
	return o, err
}

// Title names what the overview covers.
func (o *Overview) Title() string {
	if o.All {
		return "all repositories"
	}
	return o.home.Name()
}

// Rows gives the checkouts, those that need the user first, and whatever kept a
// repository or the backend from answering. It does no I/O.
func (o *Overview) Rows() ([]Row, []error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	rows := append([]Row{}, o.rows...)
	for n := range rows {
		state := o.states[rows[n].ID()]
		rows[n].GitState = state
		rows[n].Git = &state.git
		rows[n].Conflicts = append(slices.Clip(state.Conflicts), o.rivalries[rows[n].ID()]...)
		if len(rows[n].Parts) > 0 {
			rows[n].sumUp(o.states)
		}
	}
	sortRows(rows)
	return rows, slices.Concat(o.problems, o.forgeProblems)
}

// Refresh finds the checkouts, and asks each of their servers once. It runs no git.
func (o *Overview) Refresh(ctx context.Context) {
	rows, problems := o.scan(ctx)
	o.addWorkspaces(ctx, rows, problems)
}

// List is one whole look. The backend and git work at the same time.
func (o *Overview) List(ctx context.Context) ([]Row, []error) {
	rows, problems := o.scan(ctx)
	return o.look(ctx, rows, problems)
}

func (o *Overview) look(ctx context.Context, rows []Row, problems []error) ([]Row, []error) {
	var wg sync.WaitGroup
	wg.Go(func() { o.addWorkspaces(ctx, slices.Clone(rows), problems) })
	o.Inspect(ctx, rows)
	wg.Wait()
	return o.Rows()
}

// scan gives rows that know only their project and checkout.
func (o *Overview) scan(ctx context.Context) ([]Row, []error) {
	projects, problems := o.projects(ctx)
	var rows []Row
	listed := map[string]bool{}
	for _, p := range projects {
		checkouts, err := p.Checkouts(ctx)
		if err != nil {
			problems = append(problems, fmt.Errorf("%s: %w", p.Repo.Root(), err))
		}
		for _, checkout := range checkouts {
			if row := rowOf(ctx, p, checkout); !listed[row.ID()] {
				listed[row.ID()] = true
				rows = append(rows, row)
			}
		}
	}
	return rows, problems
}

func (o *Overview) projects(ctx context.Context) (projects []*project.Project, problems []error) {
	if o.home != nil {
		projects = append(projects, o.home)
	}
	if !o.All {
		return projects, nil
	}
	roots, err := project.KnownRoots()
	if err != nil {
		problems = append(problems, err)
	}
	for _, root := range roots {
		p := o.others[root]
		if p == nil {
			if p, err = project.Load(ctx, root, o.connect); err != nil {
				if !fault.Is(err, git.CodeNoRepo) {
					problems = append(problems, fmt.Errorf("%s is left out: %w", root, err))
				}
				continue
			}
			o.others[root] = p
		}
		if !slices.ContainsFunc(projects, func(other *project.Project) bool { return other.Repo.Common == p.Repo.Common }) {
			projects = append(projects, p)
		}
	}
	return projects, problems
}

func (o *Overview) publish(rows []Row, problems []error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	present := map[string]bool{}
	before := map[string]*project.AgentReport{}
	for _, row := range o.rows {
		before[row.ID()] = row.Agent
	}
	for _, row := range withMembers(rows) {
		present[row.ID()] = true
		dateAgent(row.Agent, before[row.ID()])
	}
	o.rows = rows
	o.problems = problems
	maps.DeleteFunc(o.states, func(id string, _ GitState) bool { return !present[id] })
}

// dateAgent fills in when an agent's state began, for a backend that does not record that. It uses the
// time at which the overview first saw the state.
func dateAgent(now, was *project.AgentReport) {
	if now == nil || now.Since != nil || was == nil {
		return
	}
	now.Since = was.Since
	if now.State != was.State {
		now.Since = new(time.Now())
	}
}

// Project loads a row's project afresh, so that an operation sees the present
// configuration. For the zero Row it is the caller's project.
func (o *Overview) Project(ctx context.Context, row Row) (*project.Project, error) {
	p := row.project
	if p == nil {
		p = o.home
	}
	if p == nil {
		return nil, fault.New(git.CodeNoRepo, "No repository is selected").WithHint("Run 'iw start KEY' in one")
	}
	dir := p.Dir
	if p != o.home || !paths.IsDir(dir) {
		dir = p.Repo.Root()
	}
	return project.Load(ctx, dir, o.connect)
}
