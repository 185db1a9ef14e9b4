// Package check is iw check: it runs hooks.check on an issue's commit. Merge and pr create do so too.
package check

import (
	"context"

	"github.com/iterative-works/iw/hooks"
	"github.com/iterative-works/iw/internal/config"
	"github.com/iterative-works/iw/internal/consent"
	"github.com/iterative-works/iw/internal/event"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/work/driver"
)

// The ways in which a check does not pass.
const (
	// CodeFailed is a check that ran. With the others, none did.
	CodeFailed        fault.Code = "check_failed"
	CodeNotConfigured fault.Code = "check_not_configured"
	CodeUncommitted   fault.Code = "uncommitted_work"
)

// Result is a run of hooks.check. Its Commit is empty if there was none.
type Result struct {
	Key string `json:"key"`
	// Commit is the one that was checked. If the check itself has committed, it is the new one.
	Commit string `json:"commit"`
	Passed bool   `json:"passed"`
	// Output is what the commands printed, on both streams. If Truncated, its middle is left out.
	Output    string `json:"output"`
	Truncated bool   `json:"truncated"`
}

// Configured reports whether the project has a hooks.check, trusted or not.
func Configured(p *project.Project) bool {
	return len(p.Config.Hooks.Check) > 0 || p.Config.Withholds(config.ScopeCheck)
}

// Check runs hooks.check in the issue's worktree. The error is nil only if it has passed.
// With CodeFailed, the result has the output. It changes nothing itself, and so takes no
// lock: a pre-push hook may run it while iw pr create holds the issue's.
func Check(ctx context.Context, p *project.Project, caller *op.Caller, issue *project.Checkout) (Result, error) {
	result := Result{Key: issue.Key}
	if err := p.Consent(caller).Essential().Require(ctx, config.ScopeCheck); err != nil {
		return result, err
	}
	if !Configured(p) {
		return result, fault.New(CodeNotConfigured, "%s has no check to run", p.Name()).
			WithHint(`Add one to %s, such as: hooks.check = ["npm test"]`, config.ProjectFile)
	}
	issue, err := p.Reread(ctx, issue)
	if err != nil {
		return result, err
	}
	steps, err := Plan(ctx, p, caller, issue, &result)
	if err != nil {
		return result, err
	}
	err = steps.Run(ctx)
	return result, err
}

// Plan is the check as a step of another operation, and is empty if the project has none. Running it fills in
// result. It lets go of the issue's lock meanwhile, so act on result.Commit, and look at the issue again.
func Plan(ctx context.Context, p *project.Project, caller *op.Caller, issue *project.Checkout, result *Result) (plan.Plan, error) {
	if !Configured(p) {
		return nil, nil
	}
	if p.Untrusted(ctx, issue) {
		return nil, fault.New(consent.CodeUntrusted, "The checks would run the code of %s, a pull request that you have not trusted", issue.Key).
			WithHint("Trust it when 'iw open %s' asks. 'iw merge' goes without the check if you add --no-hooks", run.Quote(issue.Key))
	}
	if err := driver.Unlocked(ctx, func() error { return p.Consent(caller).Require(ctx, config.ScopeCheck) }); err != nil {
		return nil, err
	}
	c := checker{project: p, caller: caller, issue: issue}
	var lines []string
	for _, command := range p.Config.Hooks.Check {
		lines = append(lines, "run check: "+command)
	}
	if len(lines) == 0 {
		return nil, nil
	}
	var steps plan.Plan
	steps.AddLines(func(ctx context.Context) error {
		return driver.Unlocked(ctx, func() (err error) {
			*result, err = c.check(ctx)
			return err
		})
	}, lines...)
	return steps, c.requireCommitted(ctx)
}

type checker struct {
	project *project.Project
	caller  *op.Caller
	issue   *project.Checkout
}

func (c checker) check(ctx context.Context) (Result, error) {
	result := Result{Key: c.issue.Key}
	// A question may have taken long since the plan was made.
	if err := c.requireCommitted(ctx); err != nil {
		return result, err
	}
	var printed output
	commit, err := c.runUntilStable(ctx, &printed)
	if err != nil && !fault.Is(err, CodeFailed) {
		return result, err
	}
	result.Commit = commit
	result.Passed = err == nil
	result.Output, result.Truncated = printed.text()
	c.caller.Emit(event.Checked{Key: result.Key, Commit: commit, Passed: result.Passed})
	return result, err
}

// runUntilStable gives the commit that the commands ran on. If other files were committed
// meanwhile, by a formatter or by an agent, it runs them once more, on those.
func (c checker) runUntilStable(ctx context.Context, printed *output) (string, error) {
	for range 2 {
		before, err := git.Commit(ctx, c.issue.Dir, "HEAD")
		if err != nil {
			return "", err
		}
		if err := c.runCommands(ctx, printed); err != nil {
			return before, err
		}
		if err := c.requireUnedited(ctx); err != nil {
			return before, err
		}
		after, err := git.Commit(ctx, c.issue.Dir, "HEAD")
		if err != nil {
			return "", err
		}
		if changed, err := c.project.Repo.History().ChangedBetween(ctx, before, after); err != nil || len(changed) == 0 {
			return after, err
		}
	}
	return "", fault.New(project.CodeBranchMoved, "%s got new commits during each run of its check, so its latest commit has not been checked", c.issue.Key).
		WithHint("Run it again when the work there is done")
}

func (c checker) runCommands(ctx context.Context, printed *output) error {
	vars, err := c.project.Variables(ctx, c.issue, nil)
	if err != nil {
		return err
	}
	for _, command := range c.project.Config.Hooks.Check {
		c.caller.Emit(Running{Key: c.issue.Key, Command: command})
		err := hooks.Check(ctx, c.issue.Dir, command, vars, c.caller.HookStreams, printed)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err != nil {
			return fault.New(CodeFailed, "Check failed: %s (%w)", command, err).
				WithHint("Fix the cause, and commit. 'iw merge' and 'iw pr create' go without the check if you add --no-hooks")
		}
	}
	return nil
}
