package remove

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"syscall"

	"github.com/iterative-works/iw/hooks"
	"github.com/iterative-works/iw/internal/config"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/teardown"
	"github.com/iterative-works/iw/internal/trash"
)

// planRemoval runs the cleanup hooks, moves the worktree to the trash, and only
// then closes the workspace, so that this stays alive if the move fails.
func (r *removal) planRemoval() plan.Plan {
	c := r.checkout
	steps := r.project.PlanRepair(c)
	if r.untrusted {
		steps.AddLines(r.keepDistrust)
	}
	steps.Append(r.planCleanup())
	steps.Append(r.planMembers())
	stillOpen := r.where.Open
	if len(r.removable()) > 0 {
		stillOpen = nil
	}
	steps.Append(r.project.PlanInterrupt(c, stillOpen))
	if r.project.Config.BuiltinCleanup && !c.Missing {
		steps.Append(r.planStopTools())
	}

	var locked *trash.LockedEntry
	end := &conclusion{project: r.project, caller: r.caller, report: &r.report}
	steps.AddLines(func(ctx context.Context) (err error) {
		end.sessions = sessionsIn(ctx, r.where.Open...)
		locked, err = r.moveToTrash(ctx, end)
		return err
	}, r.moveLines()...)

	callerIsInside := r.callerIsInside()
	steps.AddLines(func(ctx context.Context) error {
		formerPaths := locked.FormerPaths()
		end.purges = func(e trash.Entry) bool { return r.stillPurgesEntry(ctx, e) }
		err := end.run(ctx, locked)
		warnOfLingering(r.caller, end.sessions, formerPaths)
		if callerIsInside {
			r.caller.Emit(FolderLost{MainCheckout: r.project.Repo.Root()})
		}
		return err
	}, closeLines(stillOpen)...)
	return steps
}

// keepDistrust records a stranger's commits, since the worktree and its branch may be all
// that shows them to be such. A failure is only a warning, so that a full disk can be freed.
func (r *removal) keepDistrust(ctx context.Context) error {
	stranger, err := r.project.StrangerAt(ctx, r.checkout)
	if err == nil && stranger != (project.Stranger{}) {
		err = r.project.Distrust(ctx, stranger)
	}
	if err != nil {
		r.caller.Warn("Other copies of the commits of %s may not be known as untrusted: %s", r.checkout.Key, err)
	}
	return nil
}

// runsHooks is false for an untrusted pull request, since a hook would run its code.
func (r *removal) runsHooks() bool {
	return !r.opts.NoHooks && !r.checkout.Missing && !r.untrusted
}

func (r *removal) planCleanup() plan.Plan {
	if r.opts.NoHooks {
		return nil
	}
	var commands, lines []string
	if r.runsHooks() {
		commands = r.project.Config.Hooks.Cleanup
	}
	for _, command := range commands {
		lines = append(lines, "run cleanup: "+command)
	}
	var steps plan.Plan
	steps.AddLines(func(ctx context.Context) error {
		r.warnOfSkippedHooks()
		if len(commands) == 0 || !r.runsHooks() { // the folder may have gone during the question
			return nil
		}
		return r.cleanUp(ctx, commands)
	}, lines...)
	return steps
}

func (r *removal) warnOfSkippedHooks() {
	if files := project.ScalaHooks(r.project.Repo.Root(), "rm"); len(files) > 0 {
		r.caller.Warn("These Scala hooks cannot run: %s. %s", strings.Join(files, ", "), project.ScalaRemedy)
	}
	cfg := r.project.Config
	if r.runsHooks() || (len(cfg.Hooks.Cleanup) == 0 && !cfg.Withholds(config.ScopeCleanup)) {
		return
	}
	why := "nobody has vouched for this pull request"
	if r.checkout.Missing {
		why = "its folder is gone"
	}
	r.caller.Warn("The cleanup hooks of %s do not run, because %s", r.checkout.Key, why)
}

func (r *removal) cleanUp(ctx context.Context, commands []string) error {
	env, err := r.project.Variables(ctx, r.checkout, r.workspace)
	if err != nil {
		return err
	}
	return r.whileUnlocked(ctx, func() error {
		return hooks.Cleanup(ctx, r.checkout.Dir, commands, env, r.caller.HookStreams)
	})
}

func (r *removal) planStopTools() plan.Plan {
	worktree := teardown.Worktree{
		Dir: r.checkout.Dir, Caller: r.caller,
		Others: func(ctx context.Context) []string { return allCheckoutDirs(ctx, r.project.Repo) },
	}
	var steps plan.Plan
	if tools := worktree.Tools(); len(tools) > 0 {
		steps.Add(func(ctx context.Context) error {
			worktree.StopTools(ctx)
			r.stacks = worktree.Stacks
			return nil
		}, "stop what only this worktree uses of: %s", strings.Join(tools, ", "))
	}
	return steps
}

func (r *removal) moveLines() []string {
	what := r.checkout.Dir
	if r.checkout.Missing {
		what = "the registration of " + what + ", whose folder is gone,"
	}
	lines := []string{"move " + what + " to the trash"}
	if r.opts.Purge {
		lines = []string{purgeLine(what)}
	}
	if r.opts.DeleteBranch && r.checkout.Branch != "" {
		lines = append(lines, deleteBranchLine(r.checkout.Branch))
	}
	return lines
}

func purgeLine(what string) string { return "delete " + what + " for good" }

func deleteBranchLine(branch string) string { return fmt.Sprintf("delete the branch '%s'", branch) }

func (r *removal) moveToTrash(ctx context.Context, end *conclusion) (*trash.LockedEntry, error) {
	c := r.checkout
	put := trash.Removal{
		Key: c.Key, Ports: r.report.Ports, Stacks: r.stacks, Policy: PolicyOf(r.project),
		Work: r.work, DeleteBranch: r.opts.DeleteBranch, Purge: r.opts.Purge,
		EndPrograms:  func(e trash.Entry) { end.endPrograms(ctx, e) },
		KeepAfterAll: func(dir string) bool { return !r.stillPurgesFolder(ctx, dir) },
	}
	for _, w := range r.where.Open {
		put.Workspaces = append(put.Workspaces, trash.Workspace{Backend: w.Server.Backend, Server: w.Server.Address, Name: w.Name})
	}
	if r.mergedAt != "" {
		// A hook may have committed.
		if now, _ := r.project.Repo.Tip(ctx, git.Heads+c.Branch); now != r.mergedAt {
			r.caller.Warn("Branch '%s' stays, because it has moved since it landed", c.Branch)
			put.DeleteBranch = false
		}
	}
	r.trash.Tidy(ctx)
	r.caller.Emit(Moving{Dir: c.Dir})
	promptWaits := c.Hooks().PromptWaits()
	locked, err := r.trash.Put(ctx, c.Worktree, put)
	if err != nil {
		failed := fault.From(err)
		failed.Message = "Failed to remove worktree: " + failed.Message
		failed.Hint = cmp.Or(failed.Hint, r.hintAfterFailedMove(err))
		if end.closed && len(r.where.Open) > 0 {
			failed.Hint += "\nIts workspace had been closed by then; 'iw open " + c.Key + "' brings that back"
		}
		return nil, failed
	}
	if promptWaits {
		r.caller.Warn("A prompt was still waiting in %s, and will not run", c.Key)
	}
	return locked, nil
}

func (r *removal) hintAfterFailedMove(err error) string {
	again := "run 'iw rm " + r.checkout.Key + "' again"
	// Git reports a full disk only in words.
	if !strings.Contains(strings.ToLower(err.Error()), syscall.ENOSPC.Error()) {
		return "Nothing is lost. Fix the cause, then " + again
	}
	hint := "Nothing is lost. Make room on the disk of " + r.project.Repo.Common + ", as 'iw trash empty' does, then " + again
	if !r.opts.Purge {
		hint += "\nWith --purge, which has no undo, a few kilobytes are enough"
	}
	return hint
}
