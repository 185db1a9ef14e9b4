package work

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/trash"
	"github.com/iterative-works/iw/internal/ui"
)

// kindAgent is work that no file shows: an agent in the middle of its turn.
const kindAgent trash.Kind = "agent"

// atRisk is what the user is asked about. A folder that is gone has nothing left
// to be asked about, unless its admin folder is to be destroyed too.
func (r *removal) atRisk() []trash.Item {
	var items []trash.Item
	if r.opts.Purge {
		items = slices.Clone(r.doomed)
	} else if !r.issue.Missing {
		items = r.work.AtRisk()
	}
	return append(items, r.busyAgents()...)
}

func (r *removal) busyAgents() []trash.Item {
	var items []trash.Item
	for _, doing := range r.busyPhrases(r.issue, r.workspace) {
		items = append(items, trash.Item{Kind: kindAgent, Name: doing})
	}
	return items
}

// consent comes before any other question, so that none is asked in vain.
func (r *removal) consent(ctx context.Context) error {
	var needed []string
	if r.runsHooks() {
		needed = append(needed, "hooks.cleanup")
	}
	if r.UI.Interactive() && !r.opts.NoHooks {
		needed = append(needed, "trash")
	}
	_, err := r.consented(ctx, needed...)
	if err == nil && r.trashLacksConsent() {
		r.UI.Warn("The project's trash settings do not apply until you allow them with 'iw trust'")
	}
	return err
}

// runsHooks is false for a pull request that nobody vouched for, since a hook
// would run its code.
func (r *removal) runsHooks() bool {
	return !r.opts.NoHooks && !r.issue.Missing && !r.issue.record.Stranger
}

// confirm shows the work at risk, if there is any, and asks. A no is no error.
func (r *removal) confirm(ctx context.Context) (bool, error) {
	items := r.atRisk()
	if len(items) == 0 || r.opts.Force || r.opts.Yes {
		return true, nil
	}
	switch {
	case r.opts.Purge:
		r.UI.Say("Warning: --purge deletes this for good, with no undo")
	case len(items) == len(r.busyAgents()):
		r.UI.Say("Warning: An agent is at work in %s", r.issue.Key)
	default:
		r.UI.Say("Warning: Worktree has uncommitted changes")
	}
	r.UI.Say("%s", listWork(items))
	declined, shown := errors.New("declined"), r.doomed
	err := r.unlocked(ctx, func() error {
		agreed, err := r.UI.Confirm(ctx, "Continue with removal?")
		if err == nil && !agreed {
			return declined
		}
		return err
	})
	switch {
	case errors.Is(err, declined):
		r.UI.Say("Removal cancelled")
		return false, nil
	case errors.Is(err, ui.ErrNoAnswer):
		return false, fault.New(codeWorkAtRisk, "%s was not removed, because it holds work: %s", r.issue.Key, summariseWork(items)).
			WithHint("Add --force to remove it without a question")
	}
	r.spareNewWork(shown)
	return err == nil, err
}

// spareNewWork calls a purge off if it would destroy more than the user agreed to.
func (r *removal) spareNewWork(agreed []trash.Item) {
	if !r.opts.Purge || r.opts.Force || r.opts.Yes {
		return
	}
	known := map[trash.Item]bool{}
	for _, item := range agreed {
		known[item] = true
	}
	if unseen := slices.DeleteFunc(slices.Clone(r.doomed), func(i trash.Item) bool { return known[i] }); len(unseen) > 0 {
		r.UI.Warn("%s goes to the trash after all, because it has gained work meanwhile: %s", r.issue.Key, summariseWork(unseen))
		r.opts.Purge = false
	}
}

// plan is what execute would do.
func (r *removal) plan() []string {
	var plan []string
	add := func(format string, args ...any) { plan = append(plan, fmt.Sprintf(format, args...)) }
	if items := r.atRisk(); len(items) > 0 && !r.opts.Force && !r.opts.Yes {
		add("ask first, because of: %s", summariseWork(items))
	}
	if r.runsHooks() {
		for _, command := range r.loaded.Full.Hooks.Cleanup {
			add("run cleanup: %s", command)
		}
	}
	if tools, on := r.builtin(); on && len(tools.Tools()) > 0 {
		add("stop what only this worktree uses of: %s", strings.Join(tools.Tools(), ", "))
	}
	what := r.issue.Dir
	if r.issue.Missing {
		what = "the registration of " + what + ", whose folder is gone,"
	}
	if r.opts.Purge {
		add("delete %s for good", what)
	} else {
		add("move %s to the trash", what)
	}
	if r.opts.DeleteBranch && r.issue.Branch != "" {
		add("delete the branch '%s'", r.issue.Branch)
	}
	if info := r.Backend.Describe(); r.workspace != nil {
		add("close the %s %s '%s'", info.Name, info.Noun, r.workspace.Name)
	}
	return plan
}

func (r *removal) showPlan(ctx context.Context) Report {
	report := r.report(ctx)
	report.Plan = r.plan()
	r.UI.Say("To remove %s, iw would:\n  %s", r.issue.Key, strings.Join(report.Plan, "\n  "))
	return report
}

// RemovalReport is what a removal found and did.
type RemovalReport struct {
	Removed bool `json:"removed"`
	// Trash is the entry's id, or null if there is nothing to undo.
	Trash         *string      `json:"trash"`
	BranchDeleted bool         `json:"branch_deleted"`
	Work          []trash.Item `json:"work"`
}

// report describes the issue while it is still there.
func (r *removal) report(ctx context.Context) Report {
	report := r.Project.report(ctx, r.issue, r.workspace)
	report.Removal = &RemovalReport{Work: append([]trash.Item{}, r.atRisk()...)}
	return report
}
