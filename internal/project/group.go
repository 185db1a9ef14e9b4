package project

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/iterative-works/iw/internal/config"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/trash"
)

// An issue over several repositories is a group. Its lead is the checkout that has the workspace, and
// each member is an ordinary checkout of another repository. Their records tie them to each other.

// The failures of a group.
const (
	CodeUnknownRepo   fault.Code = "unknown_repo"
	CodeMemberMissing fault.Code = "member_missing"
)

// Tie leads from a lead to one of its members, or from that member back.
type Tie struct {
	// ID is the same at both ends. A tie holds only while both checkouts have it.
	ID string `json:"id"`
	// Name is the member's, as in the lead's repos.
	Name string `json:"name"`
	// Root is the repository at the other end.
	Root string `json:"root"`
	// Dir and Branch are the member's, as they were when it joined.
	Dir    string `json:"dir,omitempty"`
	Branch string `json:"branch,omitempty"`
	// LandedAt is the member's last commit. It is set before the member is removed because the whole issue has landed.
	LandedAt string `json:"landedAt,omitempty"`
}

// WithTies gives ties with more added. Each of those takes the place of one that has its name.
func WithTies(ties []Tie, more ...Tie) []Tie {
	ties = slices.Clone(ties)
	for _, tie := range more {
		if n := slices.IndexFunc(ties, func(other Tie) bool { return other.Name == tie.Name }); n >= 0 {
			ties[n] = tie
		} else {
			ties = append(ties, tie)
		}
	}
	return ties
}

// Leads reports whether the checkout has members.
func (c *Checkout) Leads() bool { return len(c.Record.Members) > 0 }

// Repository loads the project that repos has under this name. Get consent to config.ScopeRepos first.
func (p *Project) Repository(ctx context.Context, name string) (*Project, error) {
	var names []string
	for _, repo := range p.Config.Repos {
		names = append(names, repo.Name)
		if repo.Name != name {
			continue
		}
		dir := paths.Real(repo.Dir(p.Repo.Root()))
		other, err := p.other(ctx, dir)
		if fault.Is(err, git.CodeNoRepo) {
			return nil, fault.New(CodeMemberMissing, "repos.%s.path is %s, which is not a git repository", name, dir).
				WithHint("Clone it there, or correct the path. iw clones nothing")
		}
		return other, err
	}
	unknown := fault.New(CodeUnknownRepo, "%s knows no repository named '%s'", p.Name(), name)
	if len(names) > 0 {
		return nil, unknown.WithHint("Use one of %s, or add repos.NAME.path to %s", strings.Join(names, ", "), config.ProjectFile)
	}
	return nil, unknown.WithHint(`Add it to %s, as in: repos.%s.path = "../%[2]s"`, config.ProjectFile, name)
}

// other loads, once, the project that has a checkout or its git folder at dir. A repository
// that merely lies above dir does not count.
func (p *Project) other(ctx context.Context, dir string) (*Project, error) {
	if known, loaded := p.others.Load(dir); loaded && paths.IsDir(dir) {
		return known.(*Project), nil
	}
	other, err := Load(ctx, dir, p.Connect())
	if err != nil {
		return nil, err
	}
	if !paths.Same(dir, other.Repo.Here) && !paths.Same(dir, other.Repo.Root()) && !paths.Same(dir, other.Repo.Common) {
		return nil, fault.New(git.CodeNoRepo, "Not a git repository: %s", dir)
	}
	other.Dir = p.Dir
	other.MayMend = p.MayMend
	known, _ := p.others.LoadOrStore(dir, other)
	return known.(*Project), nil
}

// follow finds the checkout at the other end of one of c's ties. The Checkout is nil if the repository has none.
func (p *Project) follow(ctx context.Context, c *Checkout, root string, isEnd func(*Checkout) bool) (Match, error) {
	other, err := p.other(ctx, root)
	if err != nil {
		return Match{}, err
	}
	all, err := other.Checkouts(ctx)
	if err != nil {
		return Match{}, err
	}
	end := first(all, isEnd)
	// A caller who is in one of an issue's worktrees counts as being in all of them.
	if end != nil && !end.Missing && p.Repo.Here == c.Dir {
		if inside, err := p.other(ctx, end.Dir); err == nil {
			other = inside
		}
	}
	return Match{Project: other, Checkout: end}, nil
}

// LeadOf finds the lead of a member. A member whose lead is gone is an issue by itself.
func (p *Project) LeadOf(ctx context.Context, c *Checkout) (lead Match, found bool) {
	tie := c.Record.Lead
	if tie == nil {
		return Match{}, false
	}
	lead, _ = p.follow(ctx, c, tie.Root, func(other *Checkout) bool { return other.Record.HasMember(tie.ID) })
	return lead, lead.Checkout != nil
}

// HasMember reports whether the record is that of the lead at one end of this tie.
func (r Record) HasMember(id string) bool {
	return slices.ContainsFunc(r.Members, func(tie Tie) bool { return tie.ID == id })
}

// IsMember reports whether the record is that of the member at one end of this tie.
func (r Record) IsMember(id string) bool { return r.Lead != nil && r.Lead.ID == id }

// FindLead is the lead of the checkout that Find would give, if that is a member.
func (p *Project) FindLead(ctx context.Context, name string) (lead Match, found bool) {
	if name == "" { // one record tells, so the other worktrees need not be read
		if p.Repo.Here == "" || p.Repo.Here == p.Repo.Main {
			return Match{}, false
		}
		here := &Checkout{Worktree: git.At(p.Repo.Here)}
		here.Record, _, _ = recordFile(here.Worktree).Read() // Find tells of a failure
		return p.LeadOf(ctx, here)
	}
	c, _ := findOwn(ctx, p, name) // likewise
	if c != nil {
		return p.LeadOf(ctx, c)
	}
	// A removal that was killed may have taken the member, and left its lead.
	entries, _ := trash.Of(p.Repo).List() // it gives those that it can read
	for _, entry := range entries {
		if entry.Key == name || entry.Key == KeyMeant(ctx, p, name) {
			return p.LeadOf(ctx, p.CheckoutOf(entry.Key, entry.Worktree()))
		}
	}
	return Match{}, false
}

// Members are those of a lead, in the order in which they joined. Any other checkout has none.
func (p *Project) Members(ctx context.Context, lead *Checkout) []Part {
	var members []Part
	for _, tie := range lead.Record.Members {
		members = append(members, p.member(ctx, lead, tie))
	}
	return members
}

// member looks where the repository was, and then where repos has it now.
func (p *Project) member(ctx context.Context, lead *Checkout, tie Tie) Part {
	isEnd := func(c *Checkout) bool { return c.Record.IsMember(tie.ID) }
	found, err := p.follow(ctx, lead, tie.Root, isEnd)
	if found.Checkout == nil {
		if moved, unknown := p.Repository(ctx, tie.Name); unknown == nil {
			found, err = p.follow(ctx, lead, moved.Repo.Root(), isEnd)
		}
	}
	part := Part{Match: found, Tie: tie}
	if tie.LandedAt != "" && err == nil && found.Checkout == nil {
		// An undo may have brought it back since, and its branch may have gained commits.
		tip, err := found.Project.Repo.Tip(ctx, git.Heads+tie.Branch)
		part.clearedAway = err == nil && (tip == "" || tip == tie.LandedAt)
	}
	goOn := "To go on without it: " + run.Quote("iw", "rm", lead.Key, "--repo", tie.Name)
	switch {
	case fault.Is(err, git.CodeNoRepo):
		part.Err = fault.New(CodeMemberMissing, "Its repository is no longer at %s", tie.Root).
			WithHint("If it has moved, correct repos.%s.path and run 'iw trust'. %s", tie.Name, goOn)
	case err != nil:
		part.Err = err
	case found.Checkout == nil || found.Checkout.Missing:
		gone := fault.New(CodeMemberMissing, "Its worktree is no longer at %s", tie.Dir).
			WithHint("Bring it back with 'iw undo %s' if it is in the trash, or else with 'iw open %[1]s --with %s'. %s", lead.Key, tie.Name, goOn)
		part.Err = gone
		if found.Checkout != nil {
			part.Err = cmp.Or(found.Checkout.BrokenLink(), part.Err)
		}
	}
	return part
}

// Parts are the lead and its members, in the order in which they land. Members that have
// been cleared away after landing are left out.
func (p *Project) Parts(ctx context.Context, lead *Checkout) []Part {
	own := Part{Match: Match{Project: p, Checkout: lead}, Tie: Tie{Name: p.LeadName(), Root: p.Repo.Root(), Dir: lead.Dir, Branch: lead.Branch}}
	if lead.Missing {
		own.Err = Absence(p, lead)
	}
	parts := append([]Part{own}, slices.DeleteFunc(p.Members(ctx, lead), Part.ClearedAway)...)
	slices.SortStableFunc(parts, func(a, b Part) int { return p.landingRank(a.Name) - p.landingRank(b.Name) })
	return parts
}

// PartNamed is the part that --repo names.
func (p *Project) PartNamed(ctx context.Context, lead *Checkout, name string) (Part, error) {
	var names []string
	for _, part := range p.Parts(ctx, lead) {
		if part.Name == name {
			return part, nil
		}
		names = append(names, part.Name)
	}
	return Part{}, fault.New(CodeUnknownRepo, "%s has no worktree in a repository named '%s'", lead.Key, name).
		WithHint("Use one of: %s", strings.Join(names, ", "))
}

// LeadName is what this repository is called beside its members: its own entry in repos, or else the project.
func (p *Project) LeadName() string {
	for _, repo := range p.Config.Repos {
		if paths.Same(repo.Dir(p.Repo.Root()), p.Repo.Root()) {
			return repo.Name
		}
	}
	return p.Name()
}

// landingRank follows repos. If that does not list them, the lead comes first, and a member last.
func (p *Project) landingRank(name string) int {
	rank := slices.IndexFunc(p.Config.Repos, func(repo config.Repo) bool { return repo.Name == name })
	if rank < 0 && name != p.LeadName() {
		return len(p.Config.Repos)
	}
	return rank
}

// BusyLead is BusyAgents for the lead of a member, whose agent works in the member too.
func (p *Project) BusyLead(ctx context.Context, c *Checkout) (phrases []string) {
	lead, found := p.LeadOf(ctx, c)
	if !found {
		return nil
	}
	where := lead.Project.Locate(ctx, lead.Checkout)
	if where.Err != nil && where.Stopped == nil {
		return []string{fmt.Sprintf("an agent may be at work in %s", lead.Checkout.Ref.Name)}
	}
	return lead.Checkout.BusyAgents(where.First())
}
