package runner

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/iterative-works/iw/internal/backlog"
	"github.com/iterative-works/iw/internal/config"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/hosting"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/work/check"
	"github.com/iterative-works/iw/internal/work/group"
)

// part is what the run knows of an issue in one repository. Package backlog sees only the sum of an issue's parts.
type part struct {
	// Part has no Name for an issue that has only one.
	project.Part
	// forge is nil in a project that has none.
	forge *hosting.Forge
	work  backlog.Work
	// pull is the forge's latest word.
	pull hosting.Pull
}

// parts are in the order in which they land.
type parts []part

// findParts connects to the forge of each member. It fails if the run cannot see all of the issue through.
func (r *Run) findParts(ctx context.Context, caller *op.Caller, c *project.Checkout) (found parts, err error) {
	if tie := c.Record.Lead; tie != nil {
		return nil, fault.New(project.CodeMemberMissing, "It is one part of an issue that is led from %s", tie.Root)
	}
	if !c.Leads() {
		return parts{{Part: project.Part{Match: project.Match{Project: r.project, Checkout: c}}, forge: r.forge}}, nil
	}
	for _, own := range r.project.Parts(ctx, c) {
		next := part{Part: own, forge: r.forge}
		if err = own.Err; err == nil && !own.IsLead() {
			next.forge, err = r.connectMember(ctx, caller, own.Project)
		}
		if err != nil {
			return nil, own.Explain(err)
		}
		found = append(found, next)
	}
	return found, nil
}

// connectMember settles consent and the login, once for each repository.
func (r *Run) connectMember(ctx context.Context, caller *op.Caller, p *project.Project) (*hosting.Forge, error) {
	if forge, known := r.membersForges[p.Repo.Common]; known {
		return forge, nil
	}
	if err := p.Consent(caller).Essential().Require(ctx, config.ScopeHooks, config.ScopeReviewers); err != nil {
		return nil, err
	}
	forge, err := connectForge(ctx, p, caller)
	if err != nil {
		return nil, err
	}
	if (forge == nil) != (r.forge == nil) {
		return nil, fault.New(hosting.CodeNoForge, "Only one of %s and %s has a forge, and iw run needs one for all or for none", r.project.Name(), p.Name()).
			WithHint("Land that issue by hand")
	}
	r.membersForges[p.Repo.Common] = forge
	return forge, nil
}

func (p part) hasWork() bool { return p.work.HasCommits || p.work.Landed }

func (p part) hasPull() bool { return p.pull.Number > 0 }

// isToLand reports whether the part has commits that neither git nor the forge shows as merged.
func (p part) isToLand() bool {
	return p.work.HasCommits && !p.work.Landed && p.pullFacts().State != backlog.PullMerged
}

func (p part) pullFacts() backlog.Pull { return pullFactsOf(p.pull, p.work.Head) }

// label starts a text about the part.
func (p part) label() string {
	if p.Name == "" {
		return ""
	}
	return p.Name + ": "
}

func (ps parts) named(name string) *part {
	if n := slices.IndexFunc(ps, func(p part) bool { return p.Name == name }); n >= 0 {
		return &ps[n]
	}
	return nil
}

func (ps parts) isGroup() bool { return len(ps) > 0 && ps[0].Name != "" }

func (ps parts) heads() group.Heads {
	heads := group.Heads{}
	for _, p := range ps {
		heads[p.Name] = p.work.Head
	}
	return heads
}

// headOf stands for one commit of each part. For a single part it is that commit.
func headOf(commits []string) string { return strings.Join(commits, " ") }

// work has landed only once that of every part has.
func (ps parts) work() (sum backlog.Work) {
	if !ps.isGroup() {
		return ps[0].work
	}
	var heads []string
	isLeft := false
	for _, p := range ps {
		heads = append(heads, p.work.Head)
		sum.Uncommitted += p.work.Uncommitted
		sum.Operation = cmp.Or(sum.Operation, p.work.Operation)
		sum.HasCommits = sum.HasCommits || p.work.HasCommits
		sum.Landed = sum.Landed || p.work.Landed
		sum.Conflicts = sum.Conflicts || (p.work.Conflicts && p.isToLand())
		isLeft = isLeft || (p.work.HasCommits && !p.work.Landed)
	}
	sum.Head = headOf(heads)
	sum.Landed = sum.Landed && !isLeft
	return sum
}

// byUrgency has first the states that the run has to deal with first.
var byUrgency = []backlog.PullState{
	backlog.PullClosed, backlog.InMergeQueue, backlog.Conflicting, backlog.Unpublished, backlog.CIFailed,
	backlog.Pending, backlog.NeedsPerson, backlog.AwaitsReview, backlog.Mergeable, backlog.PullMerged,
}

// pull is the most urgent of the pull requests that are still to land.
func (ps parts) pull() backlog.Pull {
	if !ps.isGroup() {
		return ps[0].pullFacts()
	}
	if !slices.ContainsFunc(ps, part.hasWork) {
		return backlog.Pull{State: backlog.Unpublished}
	}
	sum := backlog.Pull{State: backlog.PullMerged}
	for _, p := range ps {
		if !p.isToLand() {
			continue
		}
		own := p.pullFacts()
		sum.Revision += own.Revision
		sum.HasCI = sum.HasCI || own.HasCI
		if slices.Index(byUrgency, own.State) < slices.Index(byUrgency, sum.State) {
			sum.State = own.State
			sum.Reason = p.label() + own.Reason
		}
	}
	return sum
}

// members tells package backlog of the checks of an issue that has several parts.
func (ps parts) members() (facts backlog.Members) {
	for _, p := range ps {
		hasCheck := check.Configured(p.Project)
		facts.HaveCheck = facts.HaveCheck || (hasCheck && !p.IsLead())
		if ps.isGroup() && p.isToLand() && !hasCheck && !p.pullFacts().HasCI {
			facts.Unchecked = p.Name
		}
	}
	return facts
}

// in is the stepper for one part.
func (s stepper) in(p part) stepper {
	s.project, s.forge, s.checkout = p.Project, p.forge, p.Checkout
	s.head, s.pull = p.work.Head, p.pull
	if p.Name != "" {
		s.caller = p.Caller(s.caller)
	}
	if !p.IsLead() { // two forges may give the same id
		var sent []string
		for _, id := range s.state.Sent {
			if own, found := strings.CutPrefix(id, p.label()); found {
				sent = append(sent, own)
			}
		}
		s.state.Sent = sent
	}
	return s
}

// each takes a step in every part that wants it, and sums the outcomes up. An issue in one repository always does.
func (s stepper) each(ctx context.Context, wants func(part) bool, step func(stepper, context.Context) (backlog.Outcome, error)) (sum backlog.Outcome, err error) {
	if !s.parts.isGroup() {
		return step(s, ctx)
	}
	var checked []string
	for _, p := range s.parts {
		var own backlog.Outcome
		if wants(p) {
			if own, err = step(s.in(p), ctx); err != nil {
				return sum, p.Explain(err)
			}
		}
		checked = append(checked, cmp.Or(own.Checked, p.work.Head))
		sum.MayBeOpposed = sum.MayBeOpposed || own.MayBeOpposed
		sum.Trouble = cmp.Or(sum.Trouble, own.Trouble)
		sum.Problem = together(sum.Problem, p.located(own.Problem))
		if sum.Problem != nil && sum.Problem.Merge != "" { // iw begins one merge at a time
			break
		}
	}
	if sum.Problem != nil {
		return backlog.Outcome{Problem: sum.Problem}, nil
	}
	sum.Checked = headOf(checked)
	sum.Read = s.parts.pull().Revision
	return sum, nil
}

// located has a problem say which repository it is about.
func (p part) located(problem *backlog.Problem) *backlog.Problem {
	if problem == nil || p.Name == "" {
		return problem
	}
	named := *problem
	named.Summary += " in " + p.Name
	named.Text = group.About(p.Part) + named.Text
	named.MergeIn = p.Name
	if !p.IsLead() {
		named.IDs = nil
		for _, id := range problem.IDs {
			named.IDs = append(named.IDs, p.label()+id)
		}
	}
	return &named
}

// together makes one round of two problems, either of which may be nil. One that has been sent before gives way to a new one.
func together(first, second *backlog.Problem) *backlog.Problem {
	switch {
	case first == nil || (first.Repeated && second != nil):
		return second
	case second == nil || second.Repeated:
		return first
	}
	both := *second
	both.IDs = slices.Concat(first.IDs, second.IDs)
	both.Summary = first.Summary + ". " + second.Summary
	both.Text = first.Text + "\n\n" + second.Text
	both.FromMember = first.FromMember || second.FromMember
	return &both
}
