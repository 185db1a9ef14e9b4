package runner

import (
	"cmp"
	"context"
	"fmt"

	"github.com/iterative-works/iw/internal/backlog"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/ui"
	"github.com/iterative-works/iw/internal/work/check"
	"github.com/iterative-works/iw/internal/work/remove"
)

func (s stepper) checkAll(ctx context.Context) (backlog.Outcome, error) {
	return s.each(ctx, func(p part) bool { return p.isToLand() && check.Configured(p.Project) }, stepper.check)
}

func (s stepper) check(ctx context.Context) (backlog.Outcome, error) {
	result, err := check.Check(ctx, s.project, s.caller, s.checkout)
	if fault.Is(err, check.CodeFailed) {
		request := fmt.Sprintf("%s\nFix the cause, and commit. This is the end of its output:", ui.FirstLine(err))
		return problem([]string{"check/" + result.Commit}, "The check fails", request, result.Output), nil
	}
	if err != nil && !fault.Is(err, check.CodeUncommitted) {
		return backlog.Outcome{}, err
	}
	left, lookErr := check.Uncommitted(ctx, s.project, s.checkout)
	if len(left) > 0 {
		request := "The project's check leaves these files changed. Commit those that belong to the task, and have git ignore the rest:"
		return problem(nil, "The check leaves uncommitted files", request, remove.ListWork(left)), nil
	}
	return backlog.Outcome{Checked: result.Commit}, cmp.Or(err, lookErr)
}
