package runner

import (
	"context"
	"fmt"
	"strings"

	"github.com/iterative-works/iw/internal/backlog"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/work/sync"
)

// sync gives a conflict as the outcome's Problem.
func (s stepper) sync(ctx context.Context) (moved bool, conflict backlog.Outcome, err error) {
	request := sync.Request{Merge: s.project.Config.SyncByMerge || s.state.MergesBase, NoFetch: s.forge == nil, MustFetch: s.forge != nil}
	result, err := sync.Sync(ctx, s.project, s.caller, s.checkout, request)
	switch {
	case fault.Is(err, sync.CodeConflict):
		return false, s.conflict(*result.Sync, fault.From(err).Hint), nil
	case err == nil && result.Skipped != "" && !strings.HasPrefix(result.Skipped, "landed"):
		err = fault.New(project.CodeBranchMoved, "It cannot be synced now (%s)", result.Skipped)
	}
	return result.Outcome != sync.UpToDate, backlog.Outcome{}, err
}

// conflict has the agent catch up with the base. For one that may not write to git's folder, iw begins a merge.
func (s stepper) conflict(failed project.SyncReport, hint string) backlog.Outcome {
	commands, _, _ := strings.Cut(hint, "\n  iw sync") // the run does that, and for this issue alone
	request := "Catch up with it, resolve the conflicts, and commit.\n" + commands
	if s.state.CannotCommit {
		request = "I have begun to merge it in. Edit the files so that no conflict marker is left, and leave the commit to me."
	}
	text := fmt.Sprintf("This branch conflicts with its base, %s. %s\nThe conflicts are in:", failed.Base, request)
	outcome := problem([]string{"conflict/" + failed.From}, "It conflicts with "+failed.Base, text, strings.Join(failed.Conflicts, "\n"))
	if s.state.CannotCommit {
		outcome.Problem.Merge = failed.Base
	}
	return outcome
}

func (s stepper) syncAllConflicting(ctx context.Context) (backlog.Outcome, error) {
	conflicts := func(p part) bool {
		return p.isToLand() && (p.work.Conflicts || p.pullFacts().State == backlog.Conflicting)
	}
	return s.each(ctx, conflicts, stepper.syncConflicting)
}

func (s stepper) syncConflicting(ctx context.Context) (backlog.Outcome, error) {
	moved, conflict, err := s.sync(ctx)
	if err == nil && !moved && conflict.Problem == nil {
		conflict.Trouble = "The forge sees a conflict with the base, and git does not"
	}
	return conflict, err
}
