package work

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/iterative-works/iw/hooks"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/ports"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/trash"
	"github.com/iterative-works/iw/port"
)

// execute runs the cleanup hooks, moves the worktree to the trash, and only then
// closes the workspace. It asks nothing, unless for consent to the hooks.
func (r *removal) execute(ctx context.Context) (Report, error) {
	if err := r.cleanUp(ctx); err != nil {
		return r.report(ctx), err
	}
	if tools, on := r.builtin(); on {
		tools.StopTools(ctx)
	}
	r.spareMovedBranch(ctx)
	sessions := r.sessionsIn(ctx, r.workspace)
	report, stranded := r.report(ctx), r.inRemovedFolder()
	put := trash.Removal{Key: r.issue.Key, Ports: report.Ports, Work: r.work, DeleteBranch: r.opts.DeleteBranch, Purge: r.opts.Purge}
	if r.workspace != nil {
		put.Workspace = r.workspace.Name
	}
	r.UI.Say("Removing worktree '%s'...", r.folder())
	claim, err := r.trash().Put(ctx, r.issue.Worktree, put)
	if err != nil {
		failed := fault.From(err)
		failed.Message = "Failed to remove worktree: " + failed.Message
		return report, failed.WithHint("%s", cmp.Or(failed.Hint, r.afterFailedMove(err)))
	}
	haunts := claim.Haunts()
	err = r.conclude(ctx, claim, r.opts.Purge, &report)
	sessions.End()
	r.nameLingering(sessions, haunts)
	if stranded {
		r.UI.Say("This shell's folder went with it. Leave it with: cd %s", run.Quote(r.Repo.Root()))
	}
	return report, err
}

func (r *removal) afterFailedMove(err error) string {
	again := "run 'iw rm " + r.issue.Key + "' again"
	// Git reports a full disk only in words.
	if !strings.Contains(strings.ToLower(err.Error()), syscall.ENOSPC.Error()) {
		return "Nothing is lost. Fix the cause, then " + again
	}
	hint := "Nothing is lost. Make room on the disk of " + r.Repo.Common + ", as 'iw trash empty' does, then " + again
	if !r.opts.Purge {
		hint += "\nWith --purge, which has no undo, a few kilobytes are enough"
	}
	return hint
}

func (r *removal) cleanUp(ctx context.Context) error {
	if files := r.scalaHooks("rm"); len(files) > 0 && !r.opts.NoHooks {
		r.UI.Warn("These Scala hooks cannot run: %s. %s", strings.Join(files, ", "), scalaRemedy)
	}
	if r.opts.NoHooks || len(r.loaded.Full.Hooks.Cleanup)+len(r.Config.Hooks.Cleanup) == 0 {
		return nil
	}
	if !r.runsHooks() {
		why := "nobody has vouched for this pull request"
		if r.issue.Missing {
			why = "its folder is gone"
		}
		r.UI.Warn("The cleanup hooks of %s do not run, because %s", r.issue.Key, why)
		return nil
	}
	cfg, err := r.consented(ctx, "hooks.cleanup")
	if err != nil {
		return err
	}
	env, err := r.variablesIn(ctx, r.issue, *cmp.Or(r.workspace, &port.Workspace{Name: r.issue.Ref.Name}))
	if err != nil {
		return err
	}
	agreed := r.doomed
	err = r.unlocked(ctx, func() error {
		return hooks.Cleanup(ctx, r.issue.Dir, cfg.Hooks.Cleanup, env, port.Terminal{In: r.UI.In, Out: r.UI.Passthrough(), Err: r.UI.Err})
	})
	r.spareNewWork(agreed)
	return err
}

// conclude does what follows the move to the trash. Each step may be done again,
// so it also finishes a removal that was killed. It needs the key's lock.
func (p *Project) conclude(ctx context.Context, claim *trash.Claim, purge bool, report *Report) error {
	defer claim.Release()
	ctx = context.WithoutCancel(ctx)
	p.UI.Say("Worktree removed")
	report.Removal.Removed, report.Removal.Trash, report.Removal.BranchDeleted = true, &claim.ID, claim.BranchDeleted

	admin := filepath.Join(p.Repo.Common, "worktrees", claim.Admin)
	if _, reused := p.Repo.WorktreeAt(ctx, admin); !reused {
		if _, err := ports.Release(ctx, admin); err != nil {
			p.UI.Warn("The ports of %s were not released: %s", claim.Key, err)
		}
		report.Ports = map[string]int{}
	}
	var closeErr error
	// After a kill the path, and the workspace with it, may be a new worktree's.
	if !paths.Exists(filepath.Join(claim.Dir, ".git")) {
		if closeErr = p.closeRemoved(ctx, claim.Entry); closeErr == nil {
			report.Workspace.Open = new(false)
		}
		if err := p.journal(claim.Key).Remove(); err != nil {
			return err
		}
		if !claim.Missing && !trash.Vacant(claim.Dir) {
			p.UI.Warn("A program that is still running has made %s again. It was left as it is", claim.Dir)
		}
	}
	switch {
	case claim.BranchKept != nil:
		p.UI.Warn("Branch '%s' was not deleted: %s", claim.Branch, claim.BranchKept)
	case claim.BranchDeleted:
		p.UI.Say("Branch '%s' deleted (was %.12s)", claim.Branch, claim.Tip)
	case claim.Branch != "":
		p.UI.Say("Branch '%s' was not deleted (delete manually if needed)", claim.Branch)
	}
	if purge {
		report.Removal.Trash = nil
		return errors.Join(closeErr, claim.Purge(ctx))
	}
	p.UI.Say("Undo with: iw undo %s", run.Quote(claim.Key))
	return errors.Join(closeErr, p.trash().WantSweep(claim.Entry, p.trashPolicy().Discard), claim.Done())
}

// closeRemoved goes by the name that the workspace had, since one that the user
// renamed may have lost its tie along with the folder.
func (p *Project) closeRemoved(ctx context.Context, e trash.Entry) error {
	if e.Workspace == "" {
		return nil
	}
	info, ref := p.Backend.Describe(), p.ref(e.Key, e.Dir)
	ref.Name = e.Workspace
	p.UI.Say("Killing %s %s '%s'...", info.Name, info.Noun, ref.Name)
	if err := p.Backend.Close(ctx, ref); err != nil && !errors.Is(err, port.ErrNotFound) {
		failed := fault.From(fmt.Errorf("the worktree is removed, but its %s is still open: %w", info.Noun, err))
		failed.Message = capitalised(failed.Message)
		return failed
	}
	p.UI.Say("%s killed", capitalised(info.Noun))
	return nil
}
