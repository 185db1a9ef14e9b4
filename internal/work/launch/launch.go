// Package launch takes a checkout from its bare files to a running workspace, and
// takes the user there. start, open and undo share it.
package launch

import (
	"context"
	"errors"
	"slices"

	"github.com/iterative-works/iw/hooks"
	"github.com/iterative-works/iw/internal/config"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/ui"
	"github.com/iterative-works/iw/port"
)

// Options are the flags that start and open share.
type Options struct {
	// Prompt is nil when none was given.
	Prompt []byte
	Agent  string
	// Resume goes on with the checkout's last conversation.
	Resume bool
	// Yes trusts a pull request.
	NoFocus, Wait, NoHooks, Yes bool
}

// Launcher plans launches with one set of options.
//
// A question that decides what the plan holds is asked while planning. A dry run
// asks nothing: it lists the question, and plans for a yes.
type Launcher struct {
	Project *project.Project
	Caller  *op.Caller
	Options Options
	DryRun  bool
	// Restoring is for open --all. It resumes agents, and asks nothing about single checkouts.
	Restoring bool

	// action is set by Prepare. It is nil if nothing is to run after setup.
	action *hooks.Action
}

// Result is one checkout's launch. Its plan fills it in.
type Result struct {
	// Name is what to report a failure under, while Checkout is nil.
	Name     string
	Checkout *project.Checkout
	// Workspace is nil until there is one.
	Workspace *port.Workspace
	// Started is set when the worktree is new.
	Started bool
	// SetupAgain has setup run though it has run before.
	SetupAgain bool
	Err        error

	// to is where it is opened.
	to project.Destination
	// slots are the jobs to wait for.
	slots []string
	// acts is whether an action is among them.
	acts bool
	// agent is the name of the agent that this action is, if it is one.
	agent string
}

// Fail records err. Without a workspace, there is nothing to report but that.
func (r *Result) Fail(err error) {
	r.Err = err
	if err != nil && r.Workspace == nil {
		r.Checkout = nil
	}
}

// Prepare gets consent for the scopes, as far as the options let them run, and
// checks the action. The plan is a dry run's question.
func (l *Launcher) Prepare(ctx context.Context, scopes ...config.Scope) (plan.Plan, error) {
	scopes = slices.DeleteFunc(scopes, func(scope config.Scope) bool { return !l.Options.uses(scope) })
	question, err := l.Project.Consent(l.Caller).Settle(ctx, l.DryRun, scopes...)
	if err != nil {
		return nil, err
	}
	l.action, err = l.chooseAction(ctx)
	return question, err
}

// staysAway reports whether the user is left where they are.
func (o Options) staysAway() bool { return o.NoFocus || o.Prompt != nil }

func (o Options) uses(scope config.Scope) bool {
	switch scope {
	case config.ScopeProjectName, config.ScopeWorktreePath:
		return true
	case config.ScopeAgents:
		return !o.NoHooks || o.Agent != ""
	default:
		return !o.NoHooks
	}
}

// ConfirmTrust settles whether a pull request's code may be run. Without a yes it
// says what the user goes without. The plan is a dry run's question.
func (l *Launcher) ConfirmTrust(ctx context.Context, key string) (trusted bool, question plan.Plan, err error) {
	if l.Options.Yes {
		return true, nil, nil
	}
	if l.Caller.Interactive() && !l.Restoring {
		question.Add(func(ctx context.Context) (err error) {
			l.Caller.Console.Say("%s is a pull request, which may be a stranger's code.", key)
			trusted, err = l.Caller.Confirm(ctx, "Copy your files into it, and run hooks, panes and agents there?")
			return err
		}, "ask before the rest, since this is a pull request")
	}
	if l.DryRun && len(question) > 0 {
		return true, question, nil
	}
	if err := question.Run(ctx); err != nil && !errors.Is(err, ui.ErrNoAnswer) {
		return false, nil, err
	}
	if !trusted {
		l.Caller.Warn("%s is a pull request, so it gets no files, hooks, panes or agents. Read it, then run 'iw open %s --yes'", key, key)
	}
	return trusted, nil, nil
}

// PlanFirst is the launch of a worktree that start is making, after Prepare. The
// worktree need not exist yet. Each step may be done again.
func (l *Launcher) PlanFirst(ctx context.Context, r *Result) (_ plan.Plan, err error) {
	l = l.at(r)
	if l.action != nil && len(r.Checkout.Record.Servers) > 0 { // a killed start may have been in another backend
		if l.action, err = l.chooseAction(ctx); err != nil {
			return nil, err
		}
	}
	if r.Checkout.Record.Untrusted {
		return l.planUntrusted(r), nil
	}
	steps, err := l.populator().planPopulate(ctx, r.Checkout)
	if err != nil {
		return nil, err
	}
	steps.Append(l.planWorkspace(r, true))
	steps.Append(l.planJobs(r, l.action))
	return steps, nil
}

// PlanOpen is the launch of a worktree that exists, as far as it is still due.
func (l *Launcher) PlanOpen(ctx context.Context, r *Result) (steps plan.Plan, err error) {
	if err := l.Locate(ctx, r); err != nil {
		return nil, err
	}
	l = l.at(r)
	if handOver := l.planHandOverElsewhere(r); len(handOver) > 0 {
		return handOver, nil
	}
	if handOver := l.planHandOver(r); len(handOver) > 0 {
		return handOver, nil
	}
	c := r.Checkout
	trusted := !c.Record.Untrusted
	if !trusted && (!l.Options.NoHooks || l.Options.Agent != "") {
		if trusted, steps, err = l.ConfirmTrust(ctx, c.Key); err != nil {
			return nil, err
		}
	}
	if !trusted {
		return l.planUntrusted(r), nil
	}
	question, err := l.Prepare(ctx, l.scopesToOpen(r)...)
	if err != nil {
		return nil, err
	}
	steps.Append(question)
	if c.Record.Untrusted {
		populate, err := l.populator().planPopulate(ctx, c)
		if err != nil {
			return nil, err
		}
		steps.Append(populate)
		steps.AddLines(func(context.Context) error {
			return c.Amend(func(record *project.Record) { record.Untrusted = false })
		})
	} else if r.wantsSetup() {
		l.populator().warnOfLackingFiles(ctx, c)
	}
	steps.Append(l.planWorkspace(r, true))
	if l.Restoring && !l.Options.NoHooks || l.Options.Resume {
		steps.Append(l.planResume(ctx, r))
	} else {
		steps.Append(l.planResumeHint(r))
		steps.Append(l.planJobs(r, l.action))
	}
	return steps, nil
}

// planUntrusted opens a pull request in which nothing may run.
func (l *Launcher) planUntrusted(r *Result) plan.Plan {
	steps := l.planWorkspace(r, false)
	if l.Options.Prompt != nil {
		steps.AddLines(func(context.Context) error {
			l.Caller.Warn("The prompt will not run in %s. Give it again with 'iw open %[1]s --yes'", r.Checkout.Key)
			return nil
		})
	}
	return steps
}

// scopesToOpen has only what is going to run, so that no consent is asked for in vain.
func (l *Launcher) scopesToOpen(r *Result) []config.Scope {
	var scopes []config.Scope
	if r.wantsSetup() {
		scopes = append(scopes, config.ScopeSetup)
	}
	if r.Workspace == nil && !r.to.Shared() || r.to.Inherits || l.Restoring {
		scopes = append(scopes, config.ScopePanes)
	}
	if l.Options.Prompt != nil || l.Options.Agent != "" {
		scopes = append(scopes, config.ScopeAction, config.ScopeAgents)
	}
	return scopes
}

// exists is false for a worktree that is only planned.
func (r *Result) exists() bool { return r.Checkout.Admin != "" }

// wantsSetup reports whether setup is still to run. A worktree that iw did not
// make, and that somebody already has a workspace for, counts as set up.
func (r *Result) wantsSetup() bool {
	if !r.exists() || r.SetupAgain {
		return true
	}
	c := r.Checkout
	state := c.Hooks().Setup().State
	if state == hooks.SetupNone {
		return !c.IsMain && (r.Workspace == nil && !r.to.Shared() || c.Record.MadeByStart)
	}
	return state == hooks.SetupPending || state == hooks.SetupFailed
}
