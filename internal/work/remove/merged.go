package remove

import (
	"context"
	"slices"
	"strings"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/trash"
	"github.com/iterative-works/iw/internal/ui"
	"github.com/iterative-works/iw/internal/work/driver"
)

const skippedInside = "current: you are in it"

// Merged is the removal, with its branch, of a checkout whose work has landed.
// Anything that iw rm would ask about or refuse makes it skip the checkout instead.
type Merged struct {
	removal *removal
	// judged is the checkout as it was when its branch was found to have landed.
	judged *project.Checkout
	bases  *project.Bases
}

// InspectMerged takes no lock. The branch has landed, or is about to, at tip. Of
// opts, NoHooks and Leave count.
func InspectMerged(ctx context.Context, p *project.Project, caller *op.Caller, bases *project.Bases, c *project.Checkout, tip string, opts Options) (*Merged, error) {
	r := newRemoval(p, caller, TargetOf(c), Options{DeleteBranch: true, NoHooks: opts.NoHooks, Leave: opts.Leave})
	r.mergedAt = tip
	m := &Merged{removal: r, judged: c, bases: bases}
	return m, m.inspect(ctx)
}

// Report is the checkout as far as the removal has come. Skipped is set if it stays.
func (m *Merged) Report() project.Report { return m.removal.report }

// Plan is empty for a checkout that stays. It has one step, which looks at the
// checkout again under the key's lock, so it may be run much later.
func (m *Merged) Plan(ctx context.Context) (plan.Plan, error) {
	if m.Report().Skipped != "" {
		return nil, nil
	}
	if _, err := m.removal.requireConsent(ctx); err != nil {
		return nil, err
	}
	var steps plan.Plan
	steps.AddLines(func(ctx context.Context) error { return m.remove(plan.Unobserved(ctx)) }, m.steps().Lines()...)
	return steps, nil
}

func (m *Merged) steps() plan.Plan { return m.removal.deferIfInside(m.removal.planRemoval()) }

func (m *Merged) remove(ctx context.Context) error {
	_, err := driver.Run(ctx, m.removal.project, m.removal.caller, driver.Operation{
		Command: "rm",
		Key:     m.judged.Key,
		Plan: func(ctx context.Context) (plan.Plan, error) {
			if err := m.inspect(ctx); err != nil || m.Report().Skipped != "" {
				return nil, err
			}
			return m.steps(), nil
		},
	})
	return err
}

func (m *Merged) inspect(ctx context.Context) error {
	r := m.removal
	err := r.inspect(ctx)
	if reason := refusalAsReason(err, m.judged); reason != "" {
		r.report = Skipped(r.project, m.judged, reason)
		return nil
	}
	if err != nil {
		return err
	}
	r.report.Skipped, err = m.reasonToStay(ctx)
	return err
}

func refusalAsReason(err error, c *project.Checkout) string {
	switch {
	case fault.Is(err, CodeInsideWorkspace):
		return skippedInside
	case fault.Is(err, trash.CodeLocked) && c.LockReason != "":
		return "locked: " + ui.QuoteIfMultiline(c.LockReason)
	case fault.Is(err, trash.CodeLocked):
		return "locked"
	case fault.Is(err, trash.CodeNested), fault.Is(err, trash.CodeReplaced):
		return err.Error()
	}
	return ""
}

func (m *Merged) reasonToStay(ctx context.Context) (string, error) {
	r := m.removal
	tip, err := r.project.Repo.Tip(ctx, git.Heads+m.judged.Branch)
	if err != nil {
		return "", err
	}
	busy := r.checkout.BusyAgents(r.workspace)
	uncommitted := r.work.AtRisk()
	switch {
	case tip != r.mergedAt || r.checkout.Admin != m.judged.Admin || r.checkout.Branch != m.judged.Branch:
		return "changed: its branch has moved meanwhile", nil
	case r.callerIsInside() && r.opts.Leave == nil:
		return skippedInside, nil
	case len(busy) > 0:
		return "busy: " + strings.Join(busy, " and "), nil
	case len(uncommitted) > 0:
		return "dirty: " + SummariseWork(uncommitted), nil
	}
	if lead, isMember := r.project.LeadOf(ctx, r.checkout); isMember {
		return "member: it goes with its issue in " + lead.Project.Name(), nil
	}
	if reason := r.membersReasonToStay(ctx); reason != "" {
		return reason, nil
	}
	lasting, err := m.bases.Lasting(ctx)
	if slices.Contains(lasting, m.judged.Branch) {
		return "in use: other issues start from its branch", nil
	}
	return "", err
}

// Skipped reports a checkout that stays without having been inspected.
func Skipped(p *project.Project, c *project.Checkout, reason string) project.Report {
	report := p.Report(c, nil)
	report.Workspace.MarkUnknown()
	report.Removal = &project.RemovalReport{Work: []trash.Item{}}
	report.Skipped = reason
	return report
}
