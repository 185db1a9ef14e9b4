package work

import (
	"context"
	"errors"
	"fmt"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/ui"
	"github.com/iterative-works/iw/port"
)

// CloseOptions are the flags of iw close.
type CloseOptions struct{ Yes, DryRun bool }

// Close closes each name's workspace, and keeps its worktree.
func Close(ctx context.Context, p *Project, names []string, opts CloseOptions) []Report {
	reports := make([]Report, len(names))
	// Closing the caller's own workspace may end iw, so that one comes last.
	own := -1
	if len(names) > 1 {
		own = slices.IndexFunc(names, func(name string) bool {
			issue, err := p.Find(ctx, name)
			if err != nil {
				return false
			}
			workspace, err := p.workspaceOf(ctx, issue)
			return err == nil && workspace.Current
		})
	}
	closeNth := func(n int) {
		report, err := p.close(ctx, names[n], opts)
		if report.Key == "" {
			report = p.failure(names[n], err)
		}
		report.Error = fault.From(err)
		reports[n] = report
	}
	for n := range names {
		if n != own {
			closeNth(n)
		}
	}
	if own >= 0 {
		closeNth(own)
	}
	return reports
}

func (p *Project) close(ctx context.Context, name string, opts CloseOptions) (Report, error) {
	issue, err := p.Find(ctx, name)
	if err != nil {
		return Report{}, err
	}
	var workspace *port.Workspace
	if found, err := p.workspaceOf(ctx, issue); err == nil {
		workspace = &found
	} else if !errors.Is(err, port.ErrNotFound) {
		return Report{}, err
	}
	report, info, busy := p.report(ctx, issue, workspace), p.Backend.Describe(), p.busyWords(issue, workspace)
	report.Agent, _ = p.agentOf(issue, workspace)
	switch {
	case workspace == nil:
		p.UI.Say("%s has no open %s", issue.Key, info.Noun)
	case opts.DryRun:
		if busy != "" && !opts.Yes {
			report.Plan = append(report.Plan, "ask first, because "+busy)
		}
		report.Plan = append(report.Plan, fmt.Sprintf("close the %s %s '%s'", info.Name, info.Noun, workspace.Name))
		p.UI.Say("To close %s, iw would:\n  %s", issue.Key, strings.Join(report.Plan, "\n  "))
	case busy != "" && !opts.Yes:
		agreed, err := p.UI.Confirm(ctx, fmt.Sprintf("In %s, %s. Close its %s anyway?", issue.Key, busy, info.Noun))
		if errors.Is(err, ui.ErrNoAnswer) {
			err = fault.New(codeWorkAtRisk, "%s was not closed, because %s", issue.Key, busy).WithHint("Add --yes to close it without a question")
		} else if err == nil && !agreed {
			p.UI.Say("%s stays open", issue.Key)
		}
		if !agreed {
			return report, err
		}
	}
	if opts.DryRun {
		return report, nil
	}
	if err := p.shut(ctx, name, workspace); err != nil || workspace == nil {
		return report, err
	}
	p.UI.Say("Closed %s '%s'. Its worktree stays; 'iw open %s' brings it back", info.Noun, workspace.Name, issue.Key)
	report = p.report(ctx, issue, nil)
	report.Agent, _ = p.agentOf(issue, nil)
	return report, nil
}

// shut takes the issue off the list for iw open --all, and then closes the
// workspace, if there is one.
func (p *Project) shut(ctx context.Context, name string, workspace *port.Workspace) error {
	issue, lock, err := p.Hold(ctx, name)
	if err != nil {
		return err
	}
	defer lock.Release()
	wasOpen := issue.record.Open
	if wasOpen {
		err = issue.amend(func(r *record) { r.Open = false })
	}
	if err != nil || workspace == nil {
		return err
	}
	if workspace.Current {
		signal.Ignore(syscall.SIGHUP)
	}
	sessions := p.sessionsIn(ctx, workspace)
	if err = p.Backend.Close(ctx, issue.Ref); err == nil || errors.Is(err, port.ErrNotFound) {
		sessions.End()
		return nil
	}
	// From inside, success too cuts the call off.
	if wasOpen && !workspace.Current {
		err = errors.Join(err, issue.amend(func(r *record) { r.Open = true }))
	}
	return err
}

// busyPhrases has, for instance, "claude is working" for each busy agent.
func (p *Project) busyPhrases(issue *Issue, workspace *port.Workspace) (each []string) {
	for _, a := range p.busyAgentsOf(issue, workspace) {
		each = append(each, fmt.Sprintf("%s is %s", a.Kind, a.State))
	}
	return each
}

// busyWords is empty if no agent is busy.
func (p *Project) busyWords(issue *Issue, workspace *port.Workspace) string {
	return strings.Join(p.busyPhrases(issue, workspace), " and ")
}
