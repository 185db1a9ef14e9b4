package group

import (
	"context"
	"slices"
	"strings"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/work/driver"
	"github.com/iterative-works/iw/internal/work/remove"
	"github.com/iterative-works/iw/port"
)

// Drop is iw rm --repo. It removes one member, if that is still there, and the issue goes on without it.
func Drop(ctx context.Context, p *project.Project, caller *op.Caller, issue remove.Target, repo string, opts remove.Options) (project.Report, error) {
	report := p.Failure(issue.Key, nil)
	lead, err := issue.Checkout(ctx, p)
	if err != nil {
		return report, err
	}
	member, err := p.PartNamed(ctx, lead, repo)
	if err != nil {
		return report, err
	}
	if member.IsLead() {
		return report, fault.New(fault.Usage, "%s leads %s, and has its workspace", repo, lead.Key).WithHint("Leave out --repo to remove the whole issue")
	}
	dropped := Dropped{Key: lead.Key, Repo: repo}
	if member.Checkout != nil {
		report, err = remove.Remove(ctx, member.Project, member.Caller(caller), remove.TargetOf(member.Checkout), opts)
		if err != nil || report.Removal == nil || !report.Removal.Removed {
			return report, member.Explain(err)
		}
		if report.Removal.Trash != nil {
			dropped.Root = member.Project.Repo.Root()
		}
	}
	report.Plan, err = driver.Run(ctx, p, caller, driver.Operation{Command: "rm", Key: lead.Key, Plan: func(ctx context.Context) (steps plan.Plan, err error) {
		if lead, err = p.Reread(ctx, lead); err != nil {
			return nil, err
		}
		steps.Add(func(ctx context.Context) error {
			if err := untie(lead, member); err != nil {
				return err
			}
			caller.Emit(dropped)
			return closePanes(ctx, p, lead, member)
		}, "go on without %s", repo)
		return steps, nil
	}})
	return report, err
}

func untie(lead *project.Checkout, member project.Part) error {
	return lead.Amend(func(record *project.Record) {
		record.Members = slices.DeleteFunc(record.Members, func(tie project.Tie) bool { return tie.ID == member.ID })
		record.OpenedPanes = slices.DeleteFunc(record.OpenedPanes, func(name string) bool { return strings.HasPrefix(name, member.Name+".") })
	})
}

func closePanes(ctx context.Context, p *project.Project, lead *project.Checkout, member project.Part) (err error) {
	for _, workspace := range p.Locate(ctx, lead).Open {
		splitter, able := workspace.Backend.(port.Splitter)
		for _, pane := range workspace.Panes {
			if able && err == nil && strings.HasPrefix(pane.Label, member.Name+".") {
				err = splitter.ClosePane(ctx, workspace.Ref, pane.ID)
			}
		}
	}
	return err
}
