package merge

import (
	"context"
	"strings"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/trash"
	"github.com/iterative-works/iw/internal/work/remove"
)

// looseWork is what a worktree holds beyond its branch.
type looseWork struct {
	uncommitted []trash.Item
	// known is set if the user keeps the worktree, or merges from inside it, and so knows its state.
	known bool
}

// inspectWork refuses an issue that is still being worked on.
func (m *merge) inspectWork(ctx context.Context) (looseWork, error) {
	c := m.issue
	if err := m.requireBranch(); err != nil {
		return looseWork{}, err
	}
	workspace, err := m.project.WorkspaceIfOpen(ctx, c)
	if err != nil {
		return looseWork{}, err
	}
	m.before = m.project.Report(c, workspace)
	found, err := trash.Of(m.project.Repo).Inspect(ctx, c.Worktree)
	if err != nil {
		return looseWork{}, err
	}
	inside := (workspace != nil && workspace.Current) || m.project.Repo.Here == c.Dir
	work := looseWork{uncommitted: found.AtRisk(), known: m.req.Keep || inside}
	if busy := c.BusyAgents(workspace); len(busy) > 0 && !work.known {
		return work, fault.New(project.CodeWorkAtRisk, "%s was not merged, because %s", c.Key, strings.Join(busy, " and ")).
			WithHint("Wait for it with 'iw wait %s', or add --keep to land what is committed so far", c.Key)
	}
	if operation := c.Operation(); operation != "" {
		return work, fault.New(project.CodeWorkAtRisk, "%s was not merged, because it has a %s in progress", c.Key, operation).
			WithHint("Finish or abort that first; 'git -C %s status' says how", run.Quote(c.Dir))
	}
	return work, nil
}

func (m *merge) requireBranch() error {
	switch c := m.issue; {
	case c.Missing:
		return project.Absence(m.project, c)
	case c.RecordErr != nil:
		return c.RecordErr
	case c.IsMain:
		return fault.New(project.CodeMainCheckout, "%s is the main checkout, which has no base", c.Dir).WithHint("'iw list' shows the issues")
	case c.Branch == "":
		return fault.New(codeNothingToMerge, "%s is on no branch", c.Key).WithHint("Give it one: git -C %s switch -c NAME", run.Quote(c.Dir))
	}
	return nil
}

// planLeftOutQuestion warns of uncommitted work, and asks unless the user knows of it.
func (m *merge) planLeftOutQuestion(work looseWork) (question plan.Plan) {
	if len(work.uncommitted) == 0 {
		return nil
	}
	m.caller.Warn("This is not committed, and is left out of the merge:\n%s", remove.ListWork(work.uncommitted))
	if work.known || m.req.Yes {
		return nil
	}
	summary := remove.SummariseWork(work.uncommitted)
	unanswered := fault.New(project.CodeWorkAtRisk, "%s was not merged, because it holds uncommitted work: %s", m.issue.Key, summary).
		WithHint("Commit it, or add --yes to merge without it and keep the worktree")
	question.Add(m.require(LandWithoutWork{}, unanswered), "ask first, because of: %s", summary)
	return question
}

// planParentQuestion makes sure that the user means to land on another issue. A script is only told.
func (m *merge) planParentQuestion() (question plan.Plan) {
	parent := m.landing.parent
	if parent == "" {
		return nil
	}
	m.caller.Emit(LandsOnParent{Key: m.issue.Key, Parent: parent, Branch: m.landing.branch})
	if m.req.Yes || !m.caller.Interactive() {
		return nil
	}
	question.Add(m.require(ChangeParent{Key: m.issue.Key, Parent: parent}, plan.ErrCalledOff), "ask first, because the base is the issue %s", parent)
	return question
}

// planGuessQuestion keeps the commits of a base that was deleted or renamed from landing on another by default.
func (m *merge) planGuessQuestion() (question plan.Plan) {
	base := m.landing.destination
	if !base.Guessed || len(base.Kept) == 0 || m.req.Yes {
		return nil
	}
	unanswered := fault.New(project.CodeBadBase, "%s was not merged, because its base is gone, and %s", m.issue.Key, base.KeptNote()).
		WithHint("Bring that branch back, or add --yes to land those commits too")
	question.Add(m.require(LandOnGuess{Base: m.landing.branch}, unanswered), "ask first, because its base is gone")
	return question
}

// require is a step that goes on only after a yes.
func (m *merge) require(q op.Question, unanswered error) func(context.Context) error {
	return unlocked(func(ctx context.Context) error { return m.caller.Require(ctx, q, unanswered) })
}
