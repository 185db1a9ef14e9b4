package project

import (
	"context"
	"strings"

	"github.com/iterative-works/iw/internal/apiclient/cache"
	"github.com/iterative-works/iw/internal/consent"
	"github.com/iterative-works/iw/internal/event"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/landed"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/internal/run"
)

// Part is what an issue has in one repository: its lead, or a member. The Project is nil
// if the repository cannot be read, and the Checkout if that has no such worktree.
type Part struct {
	Match
	// Tie has no ID for the lead.
	Tie
	// Err is why nothing can be done in the worktree, or nil.
	Err error

	clearedAway bool
}

// IsLead is false for a member.
func (p Part) IsLead() bool { return p.ID == "" }

// ClearedAway reports whether the member has been removed because the issue has landed.
func (p Part) ClearedAway() bool { return p.clearedAway }

// Explain makes an error say which repository it is about.
func (p Part) Explain(err error) error {
	if plan.Failure(err) == nil {
		return err
	}
	failed := fault.From(err)
	failed.Message = p.Name + ": " + failed.Message
	if failed.Code == consent.CodeUntrusted && !p.IsLead() && p.Project != nil { // each repository has its own consent
		failed.Hint = strings.Replace(failed.Hint, "iw trust", run.Quote("iw", "-C", p.Project.Repo.Root(), "trust"), 1)
	}
	return failed
}

// Caller is the caller of an operation on this part. Its events and questions name the repository.
func (p Part) Caller(caller *op.Caller) *op.Caller {
	named := *caller
	named.Asker = partAsker{Asker: caller.Asker, repo: p.Name}
	named.Emit = func(e event.Event) {
		if warning, ok := e.(event.Warning); ok {
			caller.Warn("%s: %s", p.Name, warning.Message)
		} else {
			caller.Emit(event.InRepo{Repo: p.Name, Event: e})
		}
	}
	return &named
}

type partAsker struct {
	op.Asker
	repo string
}

func (a partAsker) Ask(ctx context.Context, q op.Question) (string, error) {
	return a.Asker.Ask(ctx, op.InRepo{Repo: a.repo, Question: q})
}

func (a partAsker) Confirm(ctx context.Context, q op.Question) (bool, error) {
	return a.Asker.Confirm(ctx, op.InRepo{Repo: a.repo, Question: q})
}

// BranchState is a part's last commit, and what has become of its own commits on its base.
type BranchState struct {
	Tip    string
	Status landed.Status
}

// HasWorkToLand is also true where iw cannot tell.
func (s BranchState) HasWorkToLand() bool { return s.Status != landed.Landed && !s.Status.LooksEmpty() }

// BranchState goes by git, and by what the forge has last said.
func (p Part) BranchState(ctx context.Context) (s BranchState, err error) {
	if p.Err != nil {
		return s, p.Err
	}
	c := p.Checkout
	if c.Branch == "" {
		return s, fault.New(CodeBadBranch, "%s is on no branch", c.Dir).WithHint("'git -C %s status' says why", run.Quote(c.Dir))
	}
	if s.Tip, err = p.Project.Repo.Tip(ctx, git.Heads+c.Branch); err != nil || s.Tip == "" {
		return BranchState{Status: landed.Empty}, err
	}
	if _, merged := cache.Read(p.Project.Repo).MergedAt(c.Branch, s.Tip); merged {
		return BranchState{Tip: s.Tip, Status: landed.Landed}, nil
	}
	bases := p.Project.Bases()
	base, err := bases.Destination(ctx, c, s.Tip)
	if err == nil {
		err = bases.Require(ctx, c, s.Tip, base)
	}
	if err == nil {
		s.Status, err = bases.Status(ctx, c, s.Tip, base)
	}
	return s, err
}
