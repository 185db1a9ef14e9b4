package merge

import (
	"context"
	"errors"
	"strings"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/trash"
	"github.com/iterative-works/iw/internal/ui"
	"github.com/iterative-works/iw/internal/work/remove"
)

// checkReady refuses a branch that is still being worked on. The plan asks about
// changes that would be left out.
func (m *merge) checkReady(ctx context.Context) (plan.Plan, error) {
	c := m.checkout
	if err := checkMergeable(c); err != nil {
		return nil, err
	}
	workspace, err := m.project.WorkspaceIfOpen(ctx, c)
	if err != nil {
		return nil, err
	}
	m.before = m.project.Report(c, workspace)
	work, err := trash.Of(m.project.Repo).Inspect(ctx, c.Worktree)
	if err != nil {
		return nil, err
	}
	// Whoever merges from the inside, an agent included, knows the state of the work.
	stays := m.opts.Keep || workspace != nil && workspace.Current || m.project.Repo.Here == c.Dir
	if busy := c.BusyAgents(workspace); len(busy) > 0 && !stays {
		return nil, fault.New(project.CodeWorkAtRisk, "%s was not merged, because %s", c.Key, strings.Join(busy, " and ")).
			WithHint("Wait for it with 'iw wait %s', or add --keep to land what is committed so far", c.Key)
	}
	uncommitted := work.AtRisk()
	for _, item := range uncommitted {
		if item.Kind == trash.Operation {
			return nil, fault.New(project.CodeWorkAtRisk, "%s was not merged, because it has a %s in progress", c.Key, item.Name).
				WithHint("Finish or abort that first; 'git -C %s status' says how", run.Quote(c.Dir))
		}
	}
	if len(uncommitted) == 0 {
		return nil, nil
	}
	m.caller.Warn("This is not committed, and is left out of the merge:\n%s", remove.ListWork(uncommitted))
	var question plan.Plan
	if !stays && !m.opts.Yes {
		summary := remove.SummariseWork(uncommitted)
		question.Add(func(ctx context.Context) error { return m.confirmLeavingOut(ctx, summary) }, "ask first, because of: %s", summary)
	}
	return question, nil
}

func checkMergeable(c *project.Checkout) error {
	switch {
	case c.RecordErr != nil:
		return c.RecordErr
	case c.IsMain:
		return fault.New(project.CodeMainCheckout, "%s is the main checkout, which has no base", c.Dir).WithHint("'iw list' shows the issues")
	case c.Branch == "":
		return fault.New(codeNothingToMerge, "%s is on no branch", c.Key).WithHint("Give it one: git -C %s switch -c NAME", run.Quote(c.Dir))
	}
	return nil
}

func (m *merge) confirmLeavingOut(ctx context.Context, work string) error {
	agreed, err := m.caller.Confirm(ctx, "Merge without it, and keep the worktree?")
	if errors.Is(err, ui.ErrNoAnswer) {
		return fault.New(project.CodeWorkAtRisk, "%s was not merged, because it holds uncommitted work: %s", m.checkout.Key, work).
			WithHint("Commit it, or add --yes to merge without it and keep the worktree")
	}
	if err == nil && !agreed {
		m.caller.Console.Say("Nothing was merged")
		return plan.ErrCalledOff
	}
	return err
}

// planTargetQuestion makes sure that the user means to land on another issue. A script is only told.
func (m *merge) planTargetQuestion() (question plan.Plan) {
	parent := m.landing.parent
	if parent == "" {
		return nil
	}
	m.caller.Console.Note("%s is stacked on the issue %s, so it lands on '%s'", m.checkout.Key, parent, m.landing.branch)
	if m.opts.Yes || !m.caller.Interactive() {
		return nil
	}
	question.Add(func(ctx context.Context) error {
		agreed, err := m.caller.Confirm(ctx, "Merge it into "+parent+"?")
		if agreed || err != nil && !errors.Is(err, ui.ErrNoAnswer) {
			return err
		}
		m.caller.Console.Say("Nothing was merged. Once %s has landed, %s lands on the same base", parent, m.checkout.Key)
		return plan.ErrCalledOff
	}, "ask first, because the base is the issue %s", parent)
	return question
}
