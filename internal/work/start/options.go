package start

import (
	"context"

	"github.com/iterative-works/iw/internal/config"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/work/launch"
)

// Options are a request to start or to open an issue.
type Options struct {
	// Prompt is nil when none was given.
	Prompt []byte
	// FromIssue puts the issue's text, from the tracker, ahead of Prompt.
	FromIssue bool
	Agent     string
	// Yes trusts a pull request.
	NoFocus, Wait, NoHooks, Yes bool

	// The next ones are only for a start.
	// Title names the issue, and gives it a key if it has none. It goes ahead of Prompt, and is the prompt of an Agent.
	Title        string
	Branch, Base string
	// KeepBase applies Base only if the branch is not here yet. One that is keeps the base that it has.
	KeepBase bool
	PR       int
	// PRRemote is the remote that has the pull request, if its address has told.
	PRRemote string
	NoFetch  bool
	// Carry moves the current checkout's uncommitted work to the new one.
	Carry bool

	// Resume and Restoring are only for an open, and are as in launch.Options.
	Resume, Restoring bool

	// Members join the issue. Lead is set for a worktree that is itself a member, and so gets no workspace.
	Members []project.Tie
	Lead    *project.Tie
	// Batch is set when the caller has more issues to start or open, and calls Batch.Finish itself.
	Batch *Batch
}

// Check gets consent for what a start would run, and checks the prompt and each of the
// agents. A command calls it ahead of several starts, so that it makes nothing if one cannot run.
func Check(ctx context.Context, p *project.Project, caller *op.Caller, issue Issue, agents []string, opts Options) error {
	quiet := *caller
	quiet.Emit = op.Unattended().Emit // the start itself gives the warnings
	opts = issue.amend(opts)
	for _, opts.Agent = range agents {
		if err := launch.New(p, &quiet, opts.forLaunch()).Prepare(ctx, opts.scopes(caller)...); err != nil {
			return err
		}
	}
	return nil
}

func (o Options) forLaunch() launch.Options {
	return launch.Options{
		Prompt: o.Prompt, Agent: o.Agent, Resume: o.Resume, Restoring: o.Restoring, AsMember: o.Lead != nil,
		NoFocus: o.NoFocus, Wait: o.Wait, NoHooks: o.NoHooks, Yes: o.Yes,
	}
}

// scopes are the project's settings that a start acts on.
func (o Options) scopes(caller *op.Caller) []config.Scope {
	scopes := []config.Scope{config.ScopeProjectName, config.ScopeWorktreePath}
	// A pull request that nobody can be asked about runs nothing.
	if o.PR == 0 || o.Yes || caller.Interactive() {
		scopes = append(scopes, config.ScopeHooks, config.ScopePanes, config.ScopeAgents)
	}
	return scopes
}
