package work

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/landed"
	"github.com/iterative-works/iw/internal/trash"
	"github.com/iterative-works/iw/internal/ui"
)

const codeUnconfirmed fault.Code = "confirmation_required"

// verdict is what prune makes of one issue. Without a report, there is nothing to say.
type verdict struct {
	issue *Issue
	tip   string
	// on is the base that the branch has landed on.
	on     base
	report *Report
}

func (v verdict) doomed() bool {
	return v.report != nil && v.report.Error == nil && v.report.Skipped == ""
}

// Prune removes the worktrees whose branch has landed on the default branch,
// with their branches. It reports those, and the ones that it skipped.
func Prune(ctx context.Context, p *Project, opts RetireOptions) ([]Report, error) {
	reports, err := p.finishKilledPrune(ctx, opts)
	if err != nil {
		return nil, err
	}
	verdicts, err := p.assessAll(ctx, opts)
	if err != nil {
		return nil, err
	}
	agreed, err := p.confirmPrune(ctx, verdicts, opts)
	if err != nil {
		return nil, err
	}
	for _, v := range verdicts {
		report := *v.report
		if agreed && v.doomed() {
			// The question may have taken long, so each is looked at afresh.
			report, err = p.retire(ctx, v.issue, v.tip, opts)
			if report.Error = fault.From(err); report.Skipped != "" {
				p.UI.Say("Skipping %s (%s)", report.Key, report.Skipped)
			}
		}
		reports = append(reports, report)
	}
	return reports, nil
}

func (p *Project) finishKilledPrune(ctx context.Context, opts RetireOptions) (reports []Report, err error) {
	unfinished, _ := p.trash().Unfinished()
	for _, e := range unfinished {
		if opts.DryRun || e.State != trash.Removing {
			continue
		}
		if report, finished, err := p.finishKilledRemoval(ctx, e.Key, RemoveOptions{}); err != nil {
			return nil, err
		} else if finished {
			reports = append(reports, report)
		}
	}
	return reports, nil
}

func (p *Project) assessAll(ctx context.Context, opts RetireOptions) ([]verdict, error) {
	issues, err := p.Issues(ctx)
	if err != nil {
		return nil, err
	}
	bases, err := p.defaultBases(ctx)
	if err != nil {
		return nil, err
	} else if len(bases) == 0 && len(issues) > 0 {
		return nil, fault.New(codeBadBase, "This repository has no default branch to compare with").
			WithHint("Name it with 'git remote set-head origin BRANCH', or check it out in the main checkout")
	}
	opts.DryRun = true
	verdicts, slots := make([]verdict, len(issues)), make(chan struct{}, 2*runtime.NumCPU())
	var wg sync.WaitGroup
	for n, issue := range issues {
		slots <- struct{}{}
		wg.Go(func() {
			defer func() { <-slots }()
			v := verdict{issue: issue}
			if err := p.assess(ctx, &v, bases, opts); err != nil {
				v.report = new(p.failure(issue.Key, err))
			}
			verdicts[n] = v
		})
	}
	wg.Wait()
	return slices.DeleteFunc(verdicts, func(v verdict) bool { return v.report == nil }), ctx.Err()
}

func (p *Project) assess(ctx context.Context, v *verdict, bases []base, opts RetireOptions) (err error) {
	issue := v.issue
	if issue.IsMain || issue.Branch == "" || bases[0].Ref == git.Heads+issue.Branch {
		return nil
	}
	if v.tip, err = git.Commit(ctx, p.Repo.Root(), git.Heads+issue.Branch); err != nil || v.tip == "" {
		return err
	}
	for _, b := range bases {
		switch status, err := landed.Of(ctx, p.Repo.Root(), issue.lineOfWork(v.tip), b.Commit); {
		case err != nil:
			return err
		case status == landed.Empty:
			v.report = new(p.skipped(ctx, issue, "new: its branch has no commits of its own yet"))
		case status == landed.Landed:
			report, err := p.retire(ctx, issue, v.tip, opts)
			v.on, v.report = b, &report
			return err
		}
	}
	return nil
}

// confirmPrune shows the plan, and reports whether to carry it out.
func (p *Project) confirmPrune(ctx context.Context, verdicts []verdict, opts RetireOptions) (bool, error) {
	var keys, lines []string
	for _, v := range verdicts {
		if v.doomed() {
			keys = append(keys, v.issue.Key)
			lines = append(lines, fmt.Sprintf("%s has landed on %s, so iw would:\n  %s", v.issue.Key, v.on.name(), strings.Join(v.report.Plan, "\n  ")))
		} else if v.report.Skipped != "" {
			p.UI.Say("Skipping %s (%s)", v.issue.Key, v.report.Skipped)
		}
	}
	if len(keys) == 0 {
		p.UI.Say("Nothing to prune")
		return false, nil
	}
	p.UI.Say("%s", strings.Join(lines, "\n"))
	if opts.DryRun || opts.Yes {
		return !opts.DryRun, nil
	}
	agreed, err := p.UI.Confirm(ctx, fmt.Sprintf("Remove %s?", strings.Join(keys, ", ")))
	if errors.Is(err, ui.ErrNoAnswer) {
		err = fault.New(codeUnconfirmed, "Nothing was pruned, because nobody agreed to remove %s", some(keys)).
			WithHint("Add --yes to prune without a question, or --dry-run to see the plan")
	} else if err == nil && !agreed {
		p.UI.Say("Nothing was pruned")
	}
	return agreed, err
}
