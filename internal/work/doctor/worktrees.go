package doctor

import (
	"context"

	"github.com/iterative-works/iw/doctor"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/ui"
	"github.com/iterative-works/iw/internal/work/driver"
	"github.com/iterative-works/iw/internal/work/launch"
)

// displacedFolders reports worktrees that were moved or deleted outside iw. Only a move is
// repaired, because a folder that seems gone may be on a disk that is not mounted.
func displacedFolders(ctx context.Context, p *project.Project, fix bool) (results []doctor.Result) {
	checkouts, err := p.Checkouts(ctx)
	if err != nil {
		return []doctor.Result{doctor.Failure(leftoversName, err)}
	}
	for _, forgotten := range p.ForgottenFolders() {
		results = append(results, warned(leftoversName, forgotten.Error(), fault.From(forgotten).Hint))
	}
	for _, c := range checkouts {
		switch broken := c.BrokenLink(); {
		case c.Locked:
		case c.MovedFrom != "":
			results = append(results, movedFolder(ctx, p, c, fix))
		case broken != nil:
			results = append(results, warned(leftoversName, broken.Error(), fault.From(broken).Hint))
		case c.Missing:
			results = append(results, warned(leftoversName, "The folder of "+c.Key+" is gone: "+c.Dir, "Tidy up with: iw rm "+c.Key+"\n"+project.IfMoved))
		}
	}
	return results
}

func movedFolder(ctx context.Context, p *project.Project, c *project.Checkout, fix bool) doctor.Result {
	if !fix {
		return warned(leftoversName, "A move has broken the link between "+c.Dir+" and the repository", "Repair it with: iw doctor --fix")
	}
	_, err := driver.Run(ctx, p, op.Unattended(), driver.Operation{Command: "doctor", Key: c.Key, Plan: func(ctx context.Context) (plan.Plan, error) {
		now, err := p.Reread(ctx, c)
		if err != nil {
			return nil, err
		}
		return p.PlanRepair(now), nil
	}})
	if err != nil {
		return doctor.Failure(leftoversName, err)
	}
	return passed(leftoversName, "Repaired the link between %s and the repository", c.Dir)
}

// checkGitHooks has no result unless a relative core.hooksPath leaves worktrees without hooks.
func checkGitHooks(p *project.Project) doctor.Check {
	return func(ctx context.Context) []doctor.Result {
		checkouts, _ := p.Checkouts(ctx)
		var folder string
		var keys []string
		for _, c := range checkouts {
			if left := p.Repo.Hooks().HooksLeftBehind(ctx, c.Dir); left != "" && !c.Missing {
				folder = left
				keys = append(keys, c.Key)
			}
		}
		if len(keys) == 0 {
			return nil
		}
		return []doctor.Result{warned("Git hooks", "Commits skip the hooks in "+folder+", which these worktrees lack: "+ui.FirstFew(keys), launch.HooksCure(folder))}
	}
}
