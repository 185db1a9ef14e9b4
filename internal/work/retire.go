package work

import (
	"context"
	"slices"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/trash"
)

// RetireOptions are the flags that iw prune and iw merge share.
type RetireOptions struct{ Yes, NoHooks, DryRun bool }

// retire removes, with its branch, an issue whose work landed when the branch
// was at tip. Anything that iw rm would ask about or refuse makes it skip the
// issue instead. Under DryRun it gives the plan, and prints nothing.
func (p *Project) retire(ctx context.Context, issue *Issue, tip string, opts RetireOptions) (Report, error) {
	r, err := p.inspectRemoval(ctx, issue.Key, RemoveOptions{DeleteBranch: true, NoHooks: opts.NoHooks, DryRun: opts.DryRun})
	if reason := refusalWords(err, issue); reason != "" {
		return p.skipped(ctx, issue, reason), nil
	} else if err != nil {
		return p.failure(issue.Key, err), err
	}
	defer r.release()
	report := r.report(ctx)
	if report.Skipped, err = r.reasonToStay(ctx, issue, tip); err != nil || report.Skipped != "" {
		return report, err
	}
	if opts.DryRun {
		report.Plan = r.plan()
		return report, nil
	}
	if err := r.consent(ctx); err != nil {
		return report, err
	}
	r.landedAt = tip
	return r.execute(ctx)
}

// spareMovedBranch keeps a branch that has gained commits while the hooks ran.
func (r *removal) spareMovedBranch(ctx context.Context) {
	if r.landedAt == "" {
		return
	}
	if now, _ := r.Repo.Tip(ctx, git.Heads+r.issue.Branch); now != r.landedAt {
		r.UI.Warn("Branch '%s' stays, because it has moved since it landed", r.issue.Branch)
		r.opts.DeleteBranch = false
	}
}

const insideWords = "current: you are in it"

func refusalWords(err error, issue *Issue) string {
	switch {
	case fault.Is(err, codeInsideWorkspace):
		return insideWords
	case fault.Is(err, trash.CodeLocked) && issue.LockReason != "":
		return "locked: " + oneLine(issue.LockReason)
	case fault.Is(err, trash.CodeLocked):
		return "locked"
	case fault.Is(err, trash.CodeNested), fault.Is(err, trash.CodeReplaced):
		return err.Error()
	}
	return ""
}

func (r *removal) reasonToStay(ctx context.Context, judged *Issue, tip string) (string, error) {
	now, err := git.Commit(ctx, r.Repo.Root(), git.Heads+judged.Branch)
	if err != nil {
		return "", err
	}
	switch busy, risk := r.busyWords(r.issue, r.workspace), r.work.AtRisk(); {
	case now != tip || r.issue.Admin != judged.Admin || r.issue.Branch != judged.Branch:
		return "changed: its branch has moved meanwhile", nil
	case r.inRemovedFolder():
		return insideWords, nil
	case busy != "":
		return "busy: " + busy, nil
	case len(risk) > 0:
		return "dirty: " + summariseWork(risk), nil
	}
	lasting, err := r.lastingBranches(ctx)
	if slices.Contains(lasting, judged.Branch) {
		return "in use: other issues start from its branch", nil
	}
	return "", err
}

// lastingBranches are never finished, however often they are merged: the default
// branch, and that of worktree.base.
func (p *Project) lastingBranches(ctx context.Context) (names []string, err error) {
	configured, err := p.baseOf(ctx, &Issue{})
	if err != nil {
		return nil, err
	}
	defaults, err := p.defaultBases(ctx)
	if err != nil {
		return nil, err
	}
	cfg, err := p.Repo.Config(ctx)
	for _, b := range append([]base{configured}, defaults...) {
		names = append(names, localBranch(cfg, b.Ref))
	}
	return names, err
}

// skipped reports an issue that was not inspected, so its workspace is unknown.
func (p *Project) skipped(ctx context.Context, issue *Issue, reason string) Report {
	report := p.report(ctx, issue, nil)
	report.Workspace.Open, report.Workspace.Current, report.Workspace.Owned = nil, nil, nil
	report.Removal, report.Skipped = &RemovalReport{Work: []trash.Item{}}, reason
	return report
}
