package merge

import (
	"context"
	"slices"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/work/driver"
)

// Prepared is one part of an issue over several repositories, of which only the landing is left.
type Prepared struct {
	merge
	// Plan is set in a dry run, and has the landing too.
	Plan []string
}

// Prepare is all of Merge that comes before the landing: its refusals, its questions and
// its check. A no is plan.ErrCalledOff. A branch without commits is no failure.
func Prepare(ctx context.Context, p *project.Project, caller *op.Caller, issue *project.Checkout, req Request) (*Prepared, error) {
	m := &Prepared{merge: merge{project: p, caller: caller, req: req, issue: issue}}
	var ended, err error
	m.Plan, err = driver.Run(ctx, p, caller, driver.Operation{
		Command: "merge",
		Key:     issue.Key,
		Plan:    m.planAllButLanding,
		Finish: func(_ context.Context, err error) error {
			ended = err
			return err
		},
	})
	if err != nil {
		return nil, err
	}
	return m, ended
}

func (m *Prepared) planAllButLanding(ctx context.Context) (_ plan.Plan, err error) {
	if m.issue, err = m.project.Reread(ctx, m.issue); err != nil {
		return nil, err
	}
	work, err := m.inspectWork(ctx)
	if err != nil {
		return nil, err
	}
	// Being in one of the issue's worktrees shows nothing of what the others hold.
	work.known = m.req.Keep || paths.Inside(m.issue.Dir, paths.Real(m.project.Dir))
	m.landing, err = inspectLanding(ctx, m.project, m.issue, m.req)
	if fault.Is(err, codeNothingToMerge) {
		m.landing = nil
		return m.planLeftOutQuestion(work), nil
	}
	if err != nil {
		return nil, err
	}
	steps, err := m.planQuestionsAndCheck(ctx, work)
	return slices.Concat(steps, plan.Plan{{Says: []string{m.landing.line()}, Do: unlocked(m.landing.rehearse)}}), err
}

// HasCommits is false for a branch that has nothing to land, and never had.
func (m *Prepared) HasCommits() bool { return m.landing != nil }

// Land moves the base and, unless the issue is to be kept, gives that to the issues that are stacked on the branch.
func (m *Prepared) Land(ctx context.Context) (*project.MergeReport, error) {
	report := &project.MergeReport{Base: m.landing.branch, Method: m.req.Method}
	if plan.IsDryRun(ctx) {
		return report, nil
	}
	if err := m.landing.land(ctx, m.caller); err != nil {
		return nil, err
	}
	report.Commit = &m.landing.result
	if m.req.Keep {
		return report, nil
	}
	children, err := PlanHandOver(ctx, m.project, m.caller, HandOver{Parent: m.issue, Tip: m.landing.tip, Onto: m.landing.newBase})
	if err != nil {
		return report, err
	}
	return report, children.Run(ctx)
}
