package runner

import (
	"context"
	"strings"

	"github.com/iterative-works/iw/internal/backlog"
	"github.com/iterative-works/iw/internal/event"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/work/check"
)

func (s stepper) commitAll(ctx context.Context) (backlog.Outcome, error) {
	return s.each(ctx, func(p part) bool { return p.work.Uncommitted != "" || p.work.Operation == "merge" }, stepper.commit)
}

func (s stepper) commit(ctx context.Context) (backlog.Outcome, error) {
	edits, err := s.checkout.Uncommitted(ctx)
	if err != nil {
		return backlog.Outcome{}, err
	}
	merging := s.checkout.Operation() == "merge"
	var files, unresolved []string
	for _, edit := range edits {
		if merging && !edit.Conflicted { // as a rule these are the base's
			continue
		}
		if merging && !s.checkout.IsResolved(edit.Path) {
			unresolved = append(unresolved, edit.Path)
		}
		if edit.Repository || (edit.Conflicted && !merging) {
			return backlog.Outcome{}, fault.New(check.CodeUncommitted, "Its agent has left %s uncommitted, which is a repository or has a conflict", edit.Path).
				WithHint("Commit it yourself, or remove it")
		}
		files = append(files, edit.Path)
	}
	if len(unresolved) > 0 {
		const request = "These files still have conflicts. Edit or delete each. To keep one as it is, touch it."
		return problem(nil, "Its conflicts are not resolved", request, strings.Join(unresolved, "\n")), nil
	}
	subject := "commit what the agent left uncommitted"
	if merging {
		subject = "merge its base, with the conflicts as the agent resolved them"
	}
	message := s.state.Key + ": " + subject + "\n\n" + strings.Join(files, "\n")
	if err := s.checkout.CommitAll(ctx, message); err != nil {
		return problem(nil, "Its work cannot be committed", "I tried to commit your work, and git refused. Fix the cause.", err.Error()), ctx.Err()
	}
	s.caller.Emit(event.Committed{Key: s.state.Key, Files: files})
	return backlog.Outcome{}, nil
}
