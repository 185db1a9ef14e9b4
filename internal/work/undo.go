package work

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/ports"
	"github.com/iterative-works/iw/internal/trash"
)

// UndoOptions are the flags of iw undo.
type UndoOptions struct {
	// To is another folder to restore into, or empty.
	To                    string
	NoHooks, Wait, DryRun bool
}

// Undo brings a worktree back from the trash, and reopens its workspace without
// moving focus. The empty name is the latest. An error means that nothing came
// back; what fails after that is in the report.
func Undo(ctx context.Context, p *Project, name string, opts UndoOptions) (Report, error) {
	if !opts.DryRun {
		p.trash().Tidy(ctx)
	}
	e, err := p.entryToUndo(name)
	if err != nil {
		return Report{}, err
	}
	if opts.To != "" {
		opts.To = paths.Real(paths.From(p.Dir, opts.To))
	}
	if opts.DryRun {
		return p.planUndo(ctx, e, opts)
	}
	l := launcher{Project: p, opts: LaunchOptions{NoFocus: true, NoHooks: opts.NoHooks, Wait: opts.Wait}}
	a, e, err := l.undo(ctx, e, opts.To)
	if err != nil {
		return Report{}, err
	}
	report := l.arrive(ctx, []arrival{a})[0]
	report.Discarded = e.Discarded
	return report, nil
}

// entryToUndo prefers an undo that was killed, so that a rerun finishes that one.
func (p *Project) entryToUndo(name string) (trash.Entry, error) {
	all, err := p.trash().List()
	found := slices.DeleteFunc(all, func(e trash.Entry) bool { return e.State == trash.Deleting })
	if name != "" {
		found = p.named(found, name)
	}
	switch {
	case len(found) > 0:
		if err != nil {
			p.UI.Warn("Passing over what cannot be read: %s", err)
		}
		return found[max(0, slices.IndexFunc(found, func(e trash.Entry) bool { return e.State == trash.Restoring }))], nil
	case err != nil:
		return trash.Entry{}, err
	case name == "":
		return trash.Entry{}, fault.New(trash.CodeNotFound, "Nothing to undo: the trash is empty").WithHint("'iw list' shows the worktrees")
	}
	return trash.Entry{}, notInTrash(name)
}

func (l launcher) undo(ctx context.Context, e trash.Entry, to string) (arrival, trash.Entry, error) {
	lock, err := l.lockKey(ctx, e.Key)
	if err != nil {
		return arrival{}, e, err
	}
	defer lock.Release()
	claim, w, err := l.trash().Restore(ctx, e.ID, to)
	if failed := fault.From(err); failed != nil {
		if failed.Hint == "" {
			failed.Message = fmt.Sprintf("Cannot restore %s: %s", e.Key, failed.Message)
			failed.Hint = "Fix the cause and run the command again, or restore to another folder with --to DIR"
			if paths.Exists(e.Files()) {
				failed.Hint += "\nMeanwhile its files are in " + e.Files()
			}
		}
		return arrival{}, e, failed
	}
	defer claim.Release()
	l.sayRestored(claim.Entry, w)
	var a arrival
	issue, err := l.readmit(context.WithoutCancel(ctx), claim.Entry, w)
	if err == nil {
		a, err = l.open(ctx, issue)
	}
	if err != nil {
		failed := fault.From(err)
		failed.Message = fmt.Sprintf("%s is restored, but not reopened: %s", issue.Key, failed.Message)
		err = failed.WithHint("%s", strings.TrimSpace(failed.Hint+"\nThen run 'iw open "+issue.Key+"'"))
	}
	a.name, a.issue, a.err = issue.Key, issue, errors.Join(err, claim.Done())
	return a, claim.Entry, nil
}

func (p *Project) sayRestored(e trash.Entry, w git.Worktree) {
	p.UI.Say("Restored %s to %s", e.Key, w.Dir)
	if w.Branch != e.Branch {
		p.UI.Say("Branch '%s' is in use, so this worktree is on '%s'", e.Branch, w.Branch)
	}
	if e.Missing {
		p.UI.Say("Its folder had been deleted, so it has only what was committed or staged")
	}
	if len(e.Discarded) > 0 {
		p.UI.Say("Missing, because they were discarded as rebuildable: %s", strings.Join(e.Discarded, ", "))
	}
}

// readmit gives a restored worktree its key and its ports, and has setup run
// again if something that it made may be missing.
func (p *Project) readmit(ctx context.Context, e trash.Entry, w git.Worktree) (*Issue, error) {
	issue := &Issue{Key: e.Key, Worktree: w, Ref: p.ref(e.Key, w.Dir)}
	all, err := p.Issues(ctx)
	if err != nil {
		return issue, err
	}
	// The others keep the keys that they would have without it.
	others := slices.DeleteFunc(all, func(other *Issue) bool { other.Key = ""; return other.Admin == w.Admin })
	assignKeys(p.Name, others)
	for n := 1; slices.ContainsFunc(others, func(other *Issue) bool { return other.Key == issue.Key }); n++ {
		if issue.Key = "restored-" + e.Key; n > 1 {
			issue.Key = "restored" + strconv.Itoa(n) + "-" + e.Key
		}
	}
	if issue.Ref = p.ref(issue.Key, w.Dir); issue.Key != e.Key {
		p.UI.Say("Another worktree has the key %s, so this one is %s", e.Key, issue.Key)
	}
	if err := issue.amend(func(*record) {}); err != nil {
		return issue, err
	}
	if e.Missing || len(e.Discarded) > 0 {
		if err := issue.site().ExpectSetup(ctx, true); err != nil {
			return issue, err
		}
	}
	names := slices.Sorted(maps.Keys(e.Ports))
	reserved, err := ports.Reserve(ctx, w.Admin, names, e.Ports)
	for _, name := range names {
		if err == nil && reserved[name] != e.Ports[name] {
			p.UI.Warn("Port %d is taken, so %s is now %d", e.Ports[name], ports.Variable(name), reserved[name])
		}
	}
	return issue, err
}

func (p *Project) planUndo(ctx context.Context, e trash.Entry, opts UndoOptions) (Report, error) {
	dir, branch, err := p.trash().Destination(ctx, e, opts.To)
	if err != nil {
		return Report{}, err
	}
	report := Report{Key: e.Key, Project: p.Name, Path: &dir, Discarded: e.Discarded, Plan: []string{"restore the worktree to " + dir}}
	if branch != "" {
		report.Branch = &branch
		if exists, _ := p.Repo.HasRef(ctx, git.Heads+branch); !exists && e.Tip != "" {
			report.Plan = append(report.Plan, fmt.Sprintf("create branch '%s' at %.12s", branch, e.Tip))
		}
	}
	report.Plan = append(report.Plan, "reopen its "+p.Backend.Describe().Noun)
	if (e.Missing || len(e.Discarded) > 0) && !opts.NoHooks {
		for _, step := range p.loaded.Full.Hooks.Setup {
			report.Plan = append(report.Plan, "run setup: "+step)
		}
	}
	p.UI.Say("To bring %s back, iw would:\n  %s", e.Key, strings.Join(report.Plan, "\n  "))
	return report, nil
}
