// Package launch takes a checkout from its bare files to a running workspace, and
// takes the user there. start, open and undo share it.
package launch

import (
	"context"
	"slices"
	"time"

	"github.com/iterative-works/iw/hooks"
	"github.com/iterative-works/iw/internal/config"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/port"
)

// Options say what runs in the workspace, and where the user ends up.
type Options struct {
	// Prompt is nil when none was given.
	Prompt []byte
	Agent  string
	// Resume goes on with the checkout's last conversation.
	Resume bool
	// Restoring is for open --all. It resumes agents, and asks nothing about single checkouts.
	Restoring bool
	// AsMember gives the checkout only its files, ports and trust. Its lead's launch does the rest.
	AsMember bool
	// Yes trusts a pull request.
	NoFocus, Wait, NoHooks, Yes bool
}

// Launch brings one checkout to a running workspace. Make its plan with PlanFirst or PlanOpen, run that
// under the key's lock, and then call Finish without the lock.
type Launch struct {
	// Checkout is the one that was planned for.
	Checkout *project.Checkout
	// Workspace is nil until there is one.
	Workspace *port.Workspace
	// SetupAgain has setup run though it has run before. Set it before planning.
	SetupAgain bool

	// CheckedOut is when the tracked files were written, if that was ahead of time, in a spare.
	CheckedOut time.Time

	// callers is the project with the caller's backend. project is the same project with the backend on which
	// the checkout is opened.
	callers, project *project.Project
	caller           *op.Caller
	options          Options

	// action is set by Prepare. It is nil if nothing is to run after setup.
	action *hooks.Action
	// members are those of the checkout's in which something may run.
	members []project.Part
	// to is where the checkout is opened.
	to project.Destination
	// newWorktree is set for a worktree that start is making.
	newWorktree bool
	// queued is the action that has been handed to the workspace, or nil.
	queued *hooks.Action
	// slots are the jobs to wait for.
	slots []string
}

// New looks at nothing yet.
func New(p *project.Project, caller *op.Caller, options Options) *Launch {
	return &Launch{callers: p, project: p, caller: caller, options: options}
}

// Prepare gets consent for the scopes, as far as the options let them run, and chooses the action.
func (l *Launch) Prepare(ctx context.Context, scopes ...config.Scope) (err error) {
	scopes = slices.DeleteFunc(scopes, func(scope config.Scope) bool { return !l.options.uses(scope) })
	if err := l.project.Consent(l.caller).Require(ctx, scopes...); err != nil {
		return err
	}
	l.action, err = l.chooseAction(ctx)
	return err
}

// PlanFirst is the launch of a worktree that start is making, after Prepare. The
// worktree need not exist yet. Each step may be done again.
func (l *Launch) PlanFirst(ctx context.Context, c *project.Checkout) (_ plan.Plan, err error) {
	l.Checkout = c
	l.newWorktree = true
	if !l.exists() {
		l.setDestination(l.callers.FirstDestination())
	} else if err := l.locate(ctx); err != nil {
		return nil, err
	}
	l.findMembers(ctx)
	if err := l.requireMembersConsent(ctx, true); err != nil {
		return nil, err
	}
	// Choose the action again. Prepare did not know the members, nor that a killed start may have used another
	// backend.
	if l.action != nil && len(l.members)+len(c.Record.Servers) > 0 {
		if l.action, err = l.chooseAction(ctx); err != nil {
			return nil, err
		}
	}
	if c.Record.Untrusted {
		return l.planUntrusted(), nil
	}
	populate, err := l.planPopulate(ctx)
	if err != nil {
		return nil, err
	}
	return slices.Concat(populate, l.planWorkspace(true), l.planJobs(l.action)), nil
}

// PlanOpen is the launch of a worktree that exists, as far as it is still due.
func (l *Launch) PlanOpen(ctx context.Context, c *project.Checkout) (steps plan.Plan, err error) {
	l.Checkout = c
	if err := l.locate(ctx); err != nil {
		return nil, err
	}
	l.findMembers(ctx)
	if reuse := l.planReuseElsewhere(ctx); len(reuse) > 0 {
		return reuse, nil
	}
	if reuse := l.planReuse(c, l.Workspace); len(reuse) > 0 {
		return reuse, nil
	}
	stranger, err := l.project.StrangerAt(ctx, c)
	if err != nil {
		return nil, err
	}
	suspect := c.Record.Untrusted || stranger != project.Stranger{}
	trusted := !suspect
	if suspect && (!l.options.NoHooks || l.options.Agent != "") {
		if trusted, err = l.ConfirmTrust(ctx, c.Key); err != nil {
			return nil, err
		}
	}
	if !trusted {
		return append(l.planDistrust(stranger), l.planUntrusted()...), nil
	}
	l.options.Resume = l.options.Resume || (!l.agentRuns() && l.promptGoesOn())
	if err := l.Prepare(ctx, l.scopesToOpen()...); err != nil {
		return nil, err
	}
	if err := l.requireMembersConsent(ctx, slices.Contains(l.scopesToOpen(), config.ScopePanes)); err != nil {
		return nil, err
	}
	if suspect {
		if steps, err = l.planTrust(ctx); err != nil {
			return nil, err
		}
	}
	if l.isToBeAdopted() {
		adoption, err := l.planAdoption(ctx)
		if err != nil {
			return nil, err
		}
		steps.Append(adoption)
	} else if !suspect && l.wantsSetup() {
		l.warnOfLackingFiles(ctx)
	}
	steps.Append(l.planWorkspace(true))
	if l.options.Resume || (l.options.Restoring && !l.options.NoHooks) {
		return append(steps, l.planResume(ctx)...), nil
	}
	handOver, err := l.planHandOver(ctx)
	if err != nil {
		return nil, err
	}
	return slices.Concat(steps, handOver, l.planResumeHint(), l.planJobs(l.action)), nil
}

// Report is the checkout as the launch has left it.
func (l *Launch) Report() project.Report { return l.callers.Report(l.Checkout, l.Workspace) }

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

// scopesToOpen has only what is going to run, so that no consent is asked for in vain.
func (l *Launch) scopesToOpen() []config.Scope {
	var scopes []config.Scope
	if l.wantsSetup() {
		scopes = append(scopes, config.ScopeSetup)
	}
	if l.isFirstWorkspace() || l.to.Inherits || l.options.Restoring {
		scopes = append(scopes, config.ScopePanes)
	}
	if l.options.Prompt != nil || l.options.Agent != "" {
		scopes = append(scopes, config.ScopeAction, config.ScopeAgents)
	}
	return scopes
}

// exists is false for a worktree that is only planned.
func (l *Launch) exists() bool { return l.Checkout.Admin != "" }

// isFirstWorkspace reports whether the checkout has none yet, on any server.
func (l *Launch) isFirstWorkspace() bool { return l.Workspace == nil && !l.to.Shared() }

// wantsSetup reports whether setup is still to run. A worktree that iw did not
// make, and that somebody already has a workspace for, counts as set up.
func (l *Launch) wantsSetup() bool {
	if !l.exists() || l.SetupAgain {
		return true
	}
	c := l.Checkout
	state := c.Hooks().Setup().State
	if state == hooks.SetupNone {
		return !c.IsMain && (l.isFirstWorkspace() || c.Record.MadeByStart)
	}
	return state == hooks.SetupPending || state == hooks.SetupFailed
}
