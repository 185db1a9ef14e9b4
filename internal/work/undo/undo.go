// Package undo is iw undo: it brings a worktree back from the trash, and reopens it.
package undo

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/trash"
	"github.com/iterative-works/iw/internal/ui"
	"github.com/iterative-works/iw/internal/work/driver"
	"github.com/iterative-works/iw/internal/work/launch"
	"github.com/iterative-works/iw/internal/work/remove"
	"github.com/iterative-works/iw/port"
)

// Options are the flags of iw undo.
type Options struct {
	// To is another folder to restore into, or empty.
	To            string
	NoHooks, Wait bool
	// AsMember leaves the workspace to the worktree's lead.
	AsMember bool
}

// restoration is one entry on its way back.
type restoration struct {
	project *project.Project
	caller  *op.Caller
	trash   *trash.Trash
	launch  *launch.Launch
	entry   trash.Entry
	to      string
	// locked is nil in a dry run.
	locked *trash.LockedEntry
	// restored is set once the worktree is back.
	restored bool
}

// Undo brings a worktree back from the trash, and reopens its workspace without
// moving focus. If it fails with an empty report, nothing came back.
func Undo(ctx context.Context, p *project.Project, caller *op.Caller, entry trash.Entry, opts Options) (project.Report, error) {
	launchOptions := launch.Options{NoFocus: true, NoHooks: opts.NoHooks, Wait: opts.Wait, AsMember: opts.AsMember}
	r := &restoration{project: p, caller: caller, trash: trash.Of(p.Repo), entry: entry, launch: launch.New(p, caller, launchOptions)}
	if opts.To != "" {
		r.to = paths.Real(paths.From(p.Dir, opts.To))
	}
	planned, err := driver.Run(ctx, p, caller, driver.Operation{Command: "undo", Key: entry.Key, Plan: r.plan})
	if r.locked != nil {
		err = r.release(err)
	}
	switch {
	case r.restored:
		if err == nil && !opts.AsMember {
			err = r.launch.Finish(ctx)
		}
		report := r.launch.Report()
		report.Discarded = r.entry.Discarded
		return report, err
	case err != nil:
		return project.Report{}, r.explainFailure(err)
	}
	return r.preview(planned), nil
}

// Find is the entry that name stands for, or the latest for the empty name. It
// prefers an undo that was killed, so that a rerun finishes that one.
func Find(ctx context.Context, p *project.Project, caller *op.Caller, name string) (trash.Entry, error) {
	if err := project.CheckIssueURL(ctx, p, name); err != nil {
		return trash.Entry{}, err
	}
	if !plan.IsDryRun(ctx) { // an undo that was killed at its very end has left only an empty entry
		trash.Of(p.Repo).Tidy(ctx)
	}
	all, unreadable := trash.Of(p.Repo).List()
	found := slices.DeleteFunc(all, func(e trash.Entry) bool { return e.State == trash.Deleting })
	if name != "" {
		found = remove.EntriesNamed(p, found, name)
	}
	switch {
	case len(found) > 0:
		if unreadable != nil {
			caller.Warn("Skipping what cannot be read: %s", unreadable)
		}
		killed := slices.IndexFunc(found, func(e trash.Entry) bool { return e.State == trash.Restoring })
		return found[max(0, killed)], nil
	case unreadable != nil:
		return trash.Entry{}, unreadable
	case name == "":
		return trash.Entry{}, fault.New(trash.CodeNotFound, "Nothing to undo: the trash is empty").WithHint("'iw list' shows the worktrees")
	}
	return trash.Entry{}, remove.NotInTrash(name)
}

// preview is the report of a dry run.
func (r *restoration) preview(planned []string) project.Report {
	c := r.launch.Checkout
	report := project.Report{Key: r.entry.Key, Project: r.project.Name(), Path: &c.Dir, Discarded: r.entry.Discarded, Plan: planned}
	if c.Branch != "" {
		report.Branch = &c.Branch
	}
	return report
}

// lockEntry comes before the plan: until then, a sweep may still discard folders of the entry.
func (r *restoration) lockEntry(ctx context.Context) (err error) {
	if r.locked, err = r.trash.Lock(ctx, r.entry.ID); err == nil {
		r.entry = r.locked.Entry
	}
	return err
}

// release lets go of the entry, and deletes it if the worktree is back.
func (r *restoration) release(err error) error {
	defer r.locked.Release()
	if !r.restored {
		return err
	}
	return errors.Join(notReopened(r.launch.Checkout.Key, err), r.locked.Done())
}

func (r *restoration) plan(ctx context.Context) (plan.Plan, error) {
	if err := (plan.Plan{{Do: r.lockEntry}}).RunUnlessDry(ctx); err != nil {
		return nil, err
	}
	preview, err := r.trash.Preview(ctx, r.entry, r.to)
	if err != nil {
		return nil, err
	}
	if r.launch.Checkout, err = checkoutFor(ctx, r.project, r.entry.Key, preview.Worktree); err != nil {
		return nil, err
	}
	var steps plan.Plan
	if preview.NeverArrived {
		steps.Add(r.restore, "take back the interrupted removal of %s, and restore nothing: its files have not reached the trash", r.entry.Key)
		return steps, nil
	}
	r.launch.SetupAgain = preview.Incomplete
	// Its record is still in the trash.
	for _, w := range r.entry.Workspaces {
		r.launch.Checkout.Record.Servers = append(r.launch.Checkout.Record.Servers, port.Server{Backend: w.Backend, Address: w.Server})
	}

	lines := []string{"restore the worktree to " + preview.Dir}
	if preview.Branch != "" && r.entry.Tip != "" {
		if exists, _ := r.project.Repo.HasRef(ctx, git.Heads+preview.Branch); !exists {
			lines = append(lines, fmt.Sprintf("create branch '%s' at %.12s", preview.Branch, r.entry.Tip))
		}
	}
	steps.AddLines(r.restore, lines...)
	// The work comes back even if the backend is down or consent is missing.
	reopen, obstacle := r.launch.PlanOpen(ctx, r.launch.Checkout)
	if obstacle != nil {
		steps.Add(func(context.Context) error { return obstacle }, "not reopen it: %s", strings.TrimSuffix(ui.FirstLine(obstacle), ":"))
	}
	// That was planned from records which still lie in the trash.
	for _, step := range reopen {
		for n, line := range step.Says {
			step.Says[n] = strings.ReplaceAll(line, preview.Admin, preview.FinalAdmin)
		}
	}
	steps.Append(reopen)
	return steps, ctx.Err()
}

func (r *restoration) restore(ctx context.Context) error {
	w, err := r.locked.Restore(ctx, r.to)
	if err != nil {
		return err
	}
	r.restored = true
	r.entry = r.locked.Entry
	back := project.Checkout{Worktree: w}
	r.caller.Emit(Restored{Entry: r.entry, Dir: w.Dir, Branch: w.Branch, PromptWaits: back.Hooks().PromptWaits()})
	return r.readmit(context.WithoutCancel(ctx), w)
}

// explainFailure gives a next step to an error that has none.
func (r *restoration) explainFailure(err error) error {
	failed := fault.From(err)
	if failed.Code == fault.Interrupted {
		failed.Message = fmt.Sprintf("Interrupted. %s is still in the trash", r.entry.Key)
		return failed.WithHint("Bring it back with: %s", r.command())
	}
	if failed.Hint != "" {
		return failed
	}
	failed.Message = fmt.Sprintf("Cannot restore %s: %s", r.entry.Key, failed.Message)
	failed.Hint = "Fix the cause and run the command again, or restore to another folder with --to DIR"
	if paths.Exists(r.entry.Files()) {
		failed.Hint += "\nMeanwhile its files are in " + r.entry.Files()
	}
	return failed
}

// command is the undo of this very entry.
func (r *restoration) command() string {
	if r.to != "" {
		return run.Quote("iw", "undo", r.entry.ID, "--to", r.to)
	}
	return run.Quote("iw", "undo", r.entry.ID)
}

func notReopened(key string, err error) error {
	if err == nil {
		return nil
	}
	failed := fault.From(err)
	failed.Message = fmt.Sprintf("%s is restored, but not reopened: %s", key, failed.Message)
	return failed.WithHint("%s", strings.TrimSpace(failed.Hint+"\nThen run 'iw open "+key+"'"))
}
