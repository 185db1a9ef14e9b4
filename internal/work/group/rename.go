package group

import (
	"context"

	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/work/driver"
	"github.com/iterative-works/iw/internal/work/rename"
)

// Rename is iw rename for every part. None changes unless all can, and the lead's key changes last.
func Rename(ctx context.Context, p *project.Project, caller *op.Caller, lead *project.Checkout, newName string) (project.Report, error) {
	if !lead.Leads() {
		return rename.Rename(ctx, p, caller, lead, newName)
	}
	newKey, err := rename.KeyOf(ctx, p, lead, newName) // a member may have another prefix for numbers
	if err != nil {
		return project.Report{}, err
	}
	parts := p.Parts(ctx, lead)
	for _, part := range parts {
		if err = part.Err; err == nil {
			_, err = rename.Rename(plan.DryRun(ctx), part.Project, op.Unattended(), part.Checkout, newKey)
		}
		if err != nil {
			return project.Report{}, part.Explain(err)
		}
	}
	for _, part := range parts {
		if !part.IsLead() {
			if err := renameMember(ctx, p, caller, lead, part, newKey); err != nil {
				return project.Report{}, part.Explain(err)
			}
		}
	}
	return rename.Rename(ctx, p, caller, lead, newKey)
}

func renameMember(ctx context.Context, p *project.Project, caller *op.Caller, lead *project.Checkout, member project.Part, newKey string) error {
	report, err := rename.Rename(ctx, member.Project, member.Caller(caller), member.Checkout, newKey)
	if err != nil || report.Branch == nil {
		return err
	}
	member.Branch = *report.Branch
	retie := func(context.Context) error {
		return lead.Amend(func(record *project.Record) { record.Members = project.WithTies(record.Members, member.Tie) })
	}
	_, err = driver.Run(ctx, p, caller, driver.Operation{Key: lead.Key, Plan: func(context.Context) (plan.Plan, error) { return plan.Plan{{Do: retie}}, nil }})
	return err
}
