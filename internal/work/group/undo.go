package group

import (
	"cmp"
	"context"
	"slices"

	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/trash"
	"github.com/iterative-works/iw/internal/work/start"
	"github.com/iterative-works/iw/internal/work/undo"
)

// Undo is iw undo. The members come back first, so that the lead's entry is still there to
// finish an undo that was killed. With Options.To, only the named entry comes back.
func Undo(ctx context.Context, p *project.Project, caller *op.Caller, name string, opts undo.Options) (project.Report, error) {
	entry, err := undo.Find(ctx, p, caller, name)
	if opts.To != "" && err == nil {
		return undo.Undo(ctx, p, caller, entry, opts)
	}
	if lead, halfRemoved := halfRemovedLead(ctx, p, name); halfRemoved && opts.To == "" {
		return reunite(ctx, lead, caller, opts)
	}
	if err != nil {
		return project.Report{}, err
	}
	removed := checkoutIn(p, entry)
	if lead, isThere := p.LeadOf(ctx, removed); isThere {
		return reunite(ctx, lead, caller, opts)
	}
	if owner, leads, found := leadsEntry(ctx, p, removed); found {
		p, entry, removed = owner, leads, checkoutIn(owner, leads)
	}
	// A member that iw rm --repo has dropped had no workspace, and could not join again if it got one.
	opts.AsMember = removed.Record.Lead != nil && len(entry.AllWorkspaces()) == 0
	failure := restoreMembers(ctx, p, caller, removed, opts)
	if ctx.Err() != nil {
		return project.Report{}, ctx.Err()
	}
	report, err := undo.Undo(ctx, p, caller, entry, opts)
	return report, cmp.Or(err, failure)
}

// checkoutIn is the removed checkout, with the record that went to the trash with it.
func checkoutIn(p *project.Project, entry trash.Entry) *project.Checkout {
	return p.CheckoutOf(entry.Key, entry.Worktree())
}

// halfRemovedLead is the named issue if that is still there, and a member of it is in the trash.
func halfRemovedLead(ctx context.Context, p *project.Project, name string) (project.Match, bool) {
	if name == "" {
		return project.Match{}, false
	}
	c, err := p.Find(ctx, name)
	if err != nil {
		return project.Match{}, false
	}
	inTrash := func(member project.Part) bool {
		_, found := entryOf(member, c.Key)
		return found
	}
	return project.Match{Project: p, Checkout: c}, slices.ContainsFunc(p.Members(ctx, c), inTrash)
}

// reunite brings back the members of a lead that is in its place.
func reunite(ctx context.Context, lead project.Match, caller *op.Caller, opts undo.Options) (project.Report, error) {
	p, c := lead.Project, lead.Checkout
	if err := restoreMembers(ctx, p, caller, c, opts); err != nil || plan.IsDryRun(ctx) {
		return p.Report(c, nil), err
	}
	return start.Open(ctx, p, caller, c, start.Options{NoFocus: true, NoHooks: opts.NoHooks, Wait: opts.Wait})
}

// leadsEntry finds the lead of a removed member in the trash of its own repository.
func leadsEntry(ctx context.Context, p *project.Project, member *project.Checkout) (*project.Project, trash.Entry, bool) {
	tie := member.Record.Lead
	if tie == nil {
		return nil, trash.Entry{}, false
	}
	owner, err := project.Load(ctx, tie.Root, p.Connect())
	if err != nil {
		return nil, trash.Entry{}, false
	}
	entries, _ := trash.Of(owner.Repo).List() // it gives those that it can read
	for _, entry := range entries {
		if entry.State != trash.Deleting && checkoutIn(owner, entry).Record.HasMember(tie.ID) {
			return owner, entry, true
		}
	}
	return nil, trash.Entry{}, false
}

// entryOf finds a member in the trash of its repository. The record of one whose undo or removal was killed may be on either side.
func entryOf(member project.Part, key string) (trash.Entry, bool) {
	if member.Project == nil {
		return trash.Entry{}, false
	}
	entries, _ := trash.Of(member.Project.Repo).List() // it gives those that it can read
	for _, entry := range entries {
		underway := entry.Key == key && (entry.State == trash.Restoring || entry.State == trash.Removing)
		if underway || (entry.State == trash.Kept && checkoutIn(member.Project, entry).Record.IsMember(member.ID)) {
			return entry, true
		}
	}
	return trash.Entry{}, false
}

// restoreMembers goes on after one that fails, and gives the first failure. The lead's launch tells of those that are missing.
func restoreMembers(ctx context.Context, p *project.Project, caller *op.Caller, lead *project.Checkout, opts undo.Options) (failure error) {
	for _, member := range p.Members(ctx, lead) {
		if entry, found := entryOf(member, lead.Key); found {
			_, err := undo.Undo(ctx, member.Project, member.Caller(caller), entry, undo.Options{NoHooks: opts.NoHooks, AsMember: true})
			failure = cmp.Or(failure, member.Explain(err))
		}
	}
	return failure
}
