package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/work/group"
	"github.com/iterative-works/iw/internal/work/remove"
)

// whole is the project in which to look for name, and what to call it there. A member stands for its lead.
func (a *app) whole(ctx context.Context, p *project.Project, name string) (*project.Project, string) {
	if lead, isMember := p.FindLead(ctx, name); isMember {
		p = lead.Project
		if name != "" || lead.Checkout.Missing { // or else the caller counts as being in the lead
			name = lead.Checkout.ExactName()
		}
	}
	if a.repo != nil { // the lead's repository has the issue's log
		a.repo = p.Repo
	}
	return p, name
}

// onWhole is whole for an operation whose first argument, if it has any, is a key.
func (a *app) onWhole(do operation) operation {
	return func(ctx context.Context, p *project.Project, args []string) error {
		p, name := a.whole(ctx, p, optional(args))
		if len(args) > 0 {
			args = append([]string{name}, args[1:]...)
		} else if name != "" {
			args = []string{name}
		}
		return do(ctx, p, args)
	}
}

func addRepoFlag(cmd *cobra.Command, usage string) *string {
	return cmd.Flags().String("repo", "", usage+" `NAME`, of an issue that has several")
}

func addWithFlag(cmd *cobra.Command) *[]string {
	return cmd.Flags().StringSlice("with", nil, "give the issue a worktree in each of these `repos` too")
}

// presentPart is the worktree that --repo names.
func presentPart(ctx context.Context, p *project.Project, lead *project.Checkout, repo string) (*project.Project, *project.Checkout, error) {
	part, err := p.PartNamed(ctx, lead, repo)
	if err == nil {
		err = part.Explain(part.Err)
	}
	return part.Project, part.Checkout, err
}

// groupOf is nil for an issue in one repository.
func (a *app) groupOf(ctx context.Context, p *project.Project, issue *project.Checkout, repo string) (*group.Issue, error) {
	if !issue.Leads() && repo == "" {
		return nil, nil
	}
	whole := group.Of(ctx, p, a.caller(), issue)
	if err := whole.Only(ctx, repo); err != nil || !issue.Leads() {
		return nil, err
	}
	return whole, nil
}

// groupToMerge is groupOf for a target, which may be only what a killed removal has left.
func (a *app) groupToMerge(ctx context.Context, p *project.Project, target remove.Target, repo string, yes bool) (*group.Issue, error) {
	issue, err := target.Checkout(ctx, p)
	if err != nil || issue.Missing {
		return nil, nil // the merge finishes that removal, or says what is wrong
	}
	if err := group.RequireLead(ctx, a.caller(), issue, yes); err != nil {
		return nil, err
	}
	return a.groupOf(ctx, p, issue, repo)
}

// finishGroup prints the results under --json, and fails if any part did.
func (a *app) finishGroup(results any, failed failures, err error) error {
	if err := a.emit(results, err); err != nil || len(failed) == 0 {
		return err
	}
	return failed
}

// finishGroupMerge has the report in the JSON after a failure too, since it tells what has landed.
func (a *app) finishGroupMerge(ctx context.Context, p *project.Project, leaving *leaveFlag, report group.MergeReport, err error) error {
	if err == nil {
		a.words().GroupMerged(report)
		err = a.depart(ctx, p, leaving)
	}
	return a.emitPartial(report.Report, err)
}
