package list

import (
	"cmp"
	"context"
	"slices"

	"github.com/iterative-works/iw/internal/apiclient/cache"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/project"
)

// Part is what an issue over several repositories has in one of them.
type Part struct {
	Name string
	// Row has only a Path, a Branch and a Problem if the worktree cannot be found.
	Row
}

// rowOf is the row of the whole issue, which for a member is its lead's.
func rowOf(ctx context.Context, p *project.Project, c *project.Checkout) Row {
	if lead, isMember := p.LeadOf(ctx, c); isMember {
		p, c = lead.Project, lead.Checkout
	}
	row := Row{project: p, checkout: c}
	if !c.Leads() {
		return row
	}
	for _, part := range p.Parts(ctx, c) {
		own := Row{project: part.Project, checkout: part.Checkout}
		if part.Err != nil && !part.IsLead() {
			own = Row{Report: project.Report{Path: &part.Dir, Branch: &part.Branch}, GitState: GitState{Problem: fault.From(part.Err)}}
		}
		row.Parts = append(row.Parts, Part{Name: part.Name, Row: own})
	}
	return row
}

// withMembers are the rows, and a row for each member that git can be asked about.
func withMembers(rows []Row) []Row {
	all := slices.Clone(rows)
	for _, row := range rows {
		for _, part := range row.Parts {
			if part.checkout != nil && part.ID() != row.ID() {
				all = append(all, part.Row)
			}
		}
	}
	return all
}

// showParts fills in what needs no git.
func (r *Row) showParts(reserved project.Ports) {
	r.Parts = slices.Clone(r.Parts)
	for n := range r.Parts {
		if part := &r.Parts[n]; part.checkout != nil {
			rows := []Row{part.Row}
			addHosted(rows)
			part.Row = rows[0]
			c := *part.checkout
			part.Report, _ = part.project.ReportWith(&c, nil, reserved)
		}
	}
}

// sumUp gives a lead's row the state of the whole issue: its counts are those of all
// parts together, and its pull request is the one that is furthest from done.
func (r *Row) sumUp(states map[string]GitState) {
	r.Parts = slices.Clone(r.Parts)
	r.Repos = nil
	var total project.GitReport
	var changes Changes
	hasWork, allLanded := false, true
	r.Unpushed = nil
	for n := range r.Parts {
		part := &r.Parts[n]
		if part.checkout != nil {
			part.GitState = states[part.ID()]
		}
		part.Git = &part.git
		r.Repos = append(r.Repos, part.report())
		total.Ahead = sum(total.Ahead, part.git.Ahead)
		total.Behind = sum(total.Behind, part.git.Behind)
		r.Unpushed = sum(r.Unpushed, part.Unpushed)
		changes.add(part.Changes)
		if part.git.Dirty != nil {
			total.Dirty = new(*part.git.Dirty || (total.Dirty != nil && *total.Dirty))
		}
		isEmpty := part.git.Ahead != nil && *part.git.Ahead == 0
		hasWork = hasWork || part.Merged()
		allLanded = allLanded && (part.Merged() || isEmpty)
		if part.checkout != nil && part.ID() != r.ID() && part.ConflictsWithBase() {
			r.Conflicts = append(r.Conflicts, Conflict{With: part.Name, Files: part.Conflicts[0].Files})
		}
		if urgency(part.PR) > urgency(r.PR) {
			r.PR = part.PR
		}
	}
	if r.git.Merged != nil {
		total.Merged = new(hasWork && allLanded)
	}
	if r.Changes != nil {
		r.Changes = &changes
	}
	r.Git = &total
}

func (p Part) report() project.RepoReport {
	return project.RepoReport{
		Name: p.Name, Path: *cmp.Or(p.Path, new("")), Branch: *cmp.Or(p.Branch, new("")),
		Git: p.Git, PR: p.PR, Setup: p.Setup, Ports: p.Ports, Problem: p.Problem,
	}
}

func (c *Changes) add(other *Changes) {
	if other != nil {
		c.Staged += other.Staged
		c.Modified += other.Modified
		c.Untracked += other.Untracked
		c.Conflicted += other.Conflicted
		c.Operation = cmp.Or(c.Operation, other.Operation)
	}
}

// sum is nil if neither is known.
func sum(a, b *int) *int {
	if a == nil || b == nil {
		return cmp.Or(a, b)
	}
	return new(*a + *b)
}

func urgency(pr *cache.Summary) int {
	switch {
	case pr == nil:
		return 0
	case pr.NeedsUser():
		return 4
	case pr.State.Live() && pr.Obstacle != "":
		return 3
	case pr.State.Live():
		return 2
	}
	return 1
}

// LacksMember reports whether a worktree of the issue in another repository cannot be found.
func (r Row) LacksMember() bool {
	return slices.ContainsFunc(r.Parts, func(part Part) bool { return part.checkout == nil })
}
