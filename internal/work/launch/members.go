package launch

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/iterative-works/iw/hooks"
	"github.com/iterative-works/iw/internal/agent"
	"github.com/iterative-works/iw/internal/config"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/internal/project"
)

// findMembers keeps those of the checkout's members in which something may run, and warns of the others.
func (l *Launch) findMembers(ctx context.Context) {
	l.members = nil
	for _, member := range l.callers.Members(ctx, l.Checkout) {
		switch {
		case member.ClearedAway():
		case member.Err != nil && plan.IsDryRun(ctx): // a real undo would have brought it back by now
		case member.Err != nil:
			l.caller.Warn("%s\n%s", member.Explain(member.Err), fault.From(member.Err).Hint)
		case member.Project.Untrusted(ctx, member.Checkout):
			l.caller.Warn("%s has the code of a pull request that you have not trusted, so it gets no setup, panes or agent", member.Name)
		default:
			l.members = append(l.members, member)
		}
	}
}

// requireMembersConsent asks each member's own gate, about what is going to run.
func (l *Launch) requireMembersConsent(ctx context.Context, withPanes bool) error {
	if l.options.NoHooks {
		return nil
	}
	for _, member := range l.members {
		var scopes []config.Scope
		if setupIsDue(member) {
			scopes = append(scopes, config.ScopeSetup)
		}
		if withPanes {
			scopes = append(scopes, config.ScopePanes)
		}
		if err := member.Project.Consent(l.caller).Require(ctx, scopes...); err != nil {
			return member.Explain(err)
		}
	}
	return nil
}

func setupIsDue(member project.Part) bool {
	state := member.Checkout.Hooks().Setup().State
	return state != hooks.SetupDone && state != hooks.SetupRunning
}

// membersToSetUp have steps that are still to run.
func (l *Launch) membersToSetUp() []project.Part {
	return slices.DeleteFunc(slices.Clone(l.members), func(member project.Part) bool {
		return l.options.NoHooks || !setupIsDue(member) || len(member.Project.Config.Hooks.Setup) == 0
	})
}

func memberSetups(ctx context.Context, members []project.Part) ([]hooks.MemberSetup, error) {
	var setups []hooks.MemberSetup
	for _, member := range members {
		c := member.Checkout
		vars, err := member.Project.Variables(ctx, c, nil)
		if err != nil {
			return nil, member.Explain(err)
		}
		setups = append(setups, hooks.MemberSetup{Name: member.Name, StateDir: c.Hooks(), Dir: c.Dir, Env: vars, Steps: member.Project.Config.Hooks.Setup})
	}
	return setups, nil
}

// panes are the lead's, and then each member's, under names such as web.dev.
func (l *Launch) panes() []config.Pane {
	panes := panesOf(l.project.Config, l.Checkout.Hooks())
	for _, member := range l.members {
		// The lead's log has the output of every setup.
		for _, pane := range panesOf(member.Project.Config, l.Checkout.Hooks()) {
			pane.Name = member.Name + "." + pane.Name
			pane.Run = cmp.Or(pane.Run, `exec "${SHELL:-sh}"`) // the pane's own shell is in the lead's folder
			panes = append(panes, pane)
		}
	}
	return panes
}

// memberOfPane also gives the name that the pane has in that member's configuration.
func (l *Launch) memberOfPane(name string) (member project.Part, ownName string, found bool) {
	for _, member := range l.members {
		if ownName, found := strings.CutPrefix(name, member.Name+"."); found {
			return member, ownName, true
		}
	}
	return project.Part{}, name, false
}

// paneJob is the named pane's command as it is configured now, with its folder and variables. vars are the lead's.
func (l *Launch) paneJob(ctx context.Context, name string, vars []string) (job hooks.Job, err error) {
	job = hooks.Job{Slot: paneSlot(name), Ref: l.Checkout.Ref, Env: vars, Command: l.paneNamed(name).Run}
	if member, _, found := l.memberOfPane(name); found {
		job.Dir = member.Checkout.Dir
		job.Env, err = member.Project.Variables(ctx, member.Checkout, nil)
	}
	return job, err
}

// withMembers lets an agent of a known kind write in the members. Their folders travel in variables.
func (l *Launch) withMembers(action hooks.Action) hooks.Action {
	kinds := l.project.Config.Kinds
	kind := kinds.Of(agent.KindOf(kinds, action.Command))
	if len(l.members) == 0 || kind.AddDir == "" {
		return action
	}
	var flags string
	for _, member := range l.members {
		flags += fmt.Sprintf(` %s="$%s"`, kind.AddDir, project.RepoVariable(member.Name))
	}
	action.Command = agent.AfterProgram(action.Command, flags)
	action.Env = append(action.Env, strings.Fields(kind.AddDirVariable)...)
	return action
}

// instructionFiles are where agents' makers have a repository keep its instructions.
var instructionFiles = []string{"AGENTS.md", "CLAUDE.md", ".claude/CLAUDE.md", "GEMINI.md", "QWEN.md", ".github/copilot-instructions.md"}

// briefed is the prompt, followed by where the members and their instructions are. Agents load only their own folder's.
func (l *Launch) briefed(prompt []byte) []byte {
	if len(l.members) == 0 {
		return prompt
	}
	lines := []string{"This issue also has a git worktree in each of these repositories. Change and commit there as you do here, once you have read their instructions:"}
	for _, member := range l.members {
		var files []string
		for _, name := range instructionFiles {
			if file := filepath.Join(member.Checkout.Dir, name); paths.Exists(file) {
				files = append(files, file)
			}
		}
		lines = append(lines, fmt.Sprintf("- %s: %s (instructions: %s)", member.Name, member.Checkout.Dir, cmp.Or(strings.Join(files, ", "), "none")))
	}
	briefing := strings.Join(lines, "\n")
	if len(prompt) == 0 {
		return []byte(briefing + "\n\nDo nothing yet. Your task follows in my next message.")
	}
	return slices.Concat(prompt, []byte("\n\n"+briefing))
}
