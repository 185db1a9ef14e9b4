// Package runner is iw run: it takes a backlog of issues as far as it can. Package
// backlog decides each step. This one gathers the facts for that, and takes the
// steps by calling the other operations.
package runner

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/iterative-works/iw/internal/apiclient"
	"github.com/iterative-works/iw/internal/backlog"
	"github.com/iterative-works/iw/internal/config"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/history"
	"github.com/iterative-works/iw/internal/hosting"
	"github.com/iterative-works/iw/internal/key"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/store"
	"github.com/iterative-works/iw/internal/tracker"
	"github.com/iterative-works/iw/internal/work/check"
	"github.com/iterative-works/iw/internal/work/issues"
	"github.com/iterative-works/iw/internal/work/list"
	"github.com/iterative-works/iw/internal/work/remove"
	"github.com/iterative-works/iw/internal/work/start"
)

// Reasons for which a run does not begin.
const (
	codeCycle      fault.Code = "blocker_cycle"
	codeNoAgentSet fault.Code = "agent_not_configured"
)

// Request is the flags of iw run.
type Request struct {
	// Keys are the issues, unless Assigned takes them from the tracker.
	Keys     []string
	Assigned bool
	Labels   []string

	// Jobs is zero for run.jobs.
	Jobs         int
	Agent        string
	Prompt       []byte
	Merge, Retry bool
}

// Run is a backlog that is ready to be worked on.
type Run struct {
	project *project.Project
	request Request
	// promptDigest is that of the request's Prompt.
	promptDigest string
	backlog      backlog.Backlog
	// issues are in the order of the backlog's.
	issues []*issue

	// tracker and forge are nil in a project that has none.
	tracker tracker.Tracker
	forge   *hosting.Forge
	// membersForges are those of the issues' other repositories, by git folder.
	membersForges map[string]*hosting.Forge
	// base is what new branches start from.
	base string
	// landed has the tracker's keys of the issues that are known to be merged.
	landed map[string]bool

	// caller is set by Drive.
	caller *op.Caller
}

// Prepare settles all that could stop a run later for want of a person: consent, logins,
// the agent and the order. It starts nothing. The caller calls Close.
func Prepare(ctx context.Context, p *project.Project, caller *op.Caller, req Request) (*Run, error) {
	r := &Run{project: p, request: req, promptDigest: hosting.Digest(string(req.Prompt)), landed: map[string]bool{}}
	r.membersForges = map[string]*hosting.Forge{}
	if err := p.Consent(caller).Essential().Require(ctx, config.ScopeRun, config.ScopeHooks, config.ScopeCheck, config.ScopeCleanup, config.ScopeReviewers, config.ScopeRepos); err != nil {
		return nil, err
	}
	if err := r.connect(ctx, caller); err != nil {
		return nil, err
	}
	if err := r.setPolicy(ctx); err != nil {
		return nil, err
	}
	keys, blockers, err := r.chooseIssues(ctx, caller)
	if err != nil {
		return nil, err
	}
	keys, cycle := backlog.Order(keys, blockers)
	if cycle != nil {
		return nil, fault.New(codeCycle, "These issues block each other, so none can begin: %s", strings.Join(cycle, " waits for ")).
			WithHint("Remove one of those links in the tracker, or leave one of the issues out")
	}
	for _, key := range keys {
		if err := r.add(ctx, caller, key, blockers[key]); err != nil {
			r.Close()
			return nil, err
		}
	}
	if err := r.checkAgent(ctx, caller); err != nil {
		r.Close()
		return nil, err
	}
	return r, nil
}

// Close lets other runs at the issues.
func (r *Run) Close() {
	for _, i := range r.issues {
		if i.lock != nil {
			i.lock.Release()
			_ = store.RemoveLock(r.project.RunLockPath(i.key)) // one that stays does no harm
		}
	}
}

// connect logs in to the tracker and the forge, where the project has them.
func (r *Run) connect(ctx context.Context, caller *op.Caller) error {
	found, err := hosting.FindTracker(ctx, r.project)
	if err == nil {
		r.tracker, err = found.Connect(ctx, caller)
	} else if !r.request.Assigned && fault.Is(err, tracker.CodeNotConfigured) {
		err = nil
	}
	if err != nil {
		return err
	}
	r.forge, err = connectForge(ctx, r.project, caller)
	return err
}

// connectForge gives nil for a project that has none.
func connectForge(ctx context.Context, p *project.Project, caller *op.Caller) (*hosting.Forge, error) {
	forge, err := hosting.ConnectForge(ctx, p, caller)
	if fault.Is(err, hosting.CodeNoForge) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	_, err = forge.HasHadChecks(ctx) // only a request shows that the login works
	return forge, err
}

func (r *Run) setPolicy(ctx context.Context) error {
	limits := r.project.Config.Run
	policy := backlog.Policy{
		Jobs: cmp.Or(r.request.Jobs, limits.Jobs), Rounds: limits.Rounds, Timeout: limits.Timeout,
		Merge: r.request.Merge, HasCheck: check.Configured(r.project), HasForge: r.forge != nil,
	}
	if policy.Merge && !policy.HasCheck && !policy.HasForge {
		return fault.New(check.CodeNotConfigured, "--merge merges only what a check has passed, and %s has neither hooks.check nor CI", r.project.Name()).
			WithHint(`Add one to %s, such as hooks.check = ["npm test"], or leave out --merge`, config.ProjectFile)
	}
	r.backlog.Policy = policy

	// Pull requests land on the remote's copy of the base, so only that has a blocker's work.
	choices, err := r.project.Bases().Choices(ctx, &project.Checkout{})
	r.base = choices.Named.Name()
	if policy.HasForge && choices.Upstream.Commit != "" {
		r.base = choices.Upstream.Name()
	}
	return err
}

// chooseIssues gives the keys, and the open blockers of each.
func (r *Run) chooseIssues(ctx context.Context, caller *op.Caller) (keys []string, blockers map[string][]string, err error) {
	blockers = map[string][]string{}
	if r.request.Assigned {
		return r.chooseAssigned(ctx, caller)
	}
	for _, key := range r.request.Keys {
		if r.isTracked(ctx, key) && !r.wasMerged(key) {
			open, err := r.tracker.Blockers(ctx, keyInTracker(key))
			if err != nil && (r.needsTask(ctx, key) || !apiclient.IsMissing(err)) {
				return nil, nil, err
			}
			blockers[key] = keysOf(open)
		}
	}
	return r.request.Keys, blockers, nil
}

func (r *Run) chooseAssigned(ctx context.Context, caller *op.Caller) (keys []string, blockers map[string][]string, err error) {
	found, err := hosting.FindTracker(ctx, r.project)
	if err != nil {
		return nil, nil, err
	}
	assigned, err := issues.List(ctx, r.project, caller, found, r.request.Labels...)
	blockers = map[string][]string{}
	for _, entry := range assigned {
		if !entry.ByMember {
			caller.Warn("%s is left out, because someone outside the project wrote it. Once you have read it, you can name it: iw run %[1]s", entry.Key)
			continue
		}
		key := cmp.Or(entry.Worktree, entry.Key)
		keys = append(keys, key)
		blockers[key] = keysOf(entry.Blockers)
	}
	slices.SortFunc(keys, list.CompareKeys)
	return keys, blockers, err
}

func keysOf(blockers []tracker.Blocker) (keys []string) {
	for _, blocker := range blockers {
		keys = append(keys, blocker.Key)
	}
	return keys
}

func keyInTracker(checkoutKey string) string { return key.Leading(checkoutKey) }

func (r *Run) isTracked(ctx context.Context, key string) bool {
	found, err := hosting.FindTracker(ctx, r.project)
	return err == nil && found.Owns(keyInTracker(key))
}

// needsTask is false for an issue that has been started, or that is over.
func (r *Run) needsTask(ctx context.Context, key string) bool {
	_, err := r.project.Find(ctx, key)
	return err != nil && !r.wasMerged(key)
}

// wasMerged also counts SHOP-12-fix for SHOP-12, since a tracker may be slow to close the issue.
func (r *Run) wasMerged(key string) bool {
	log := history.Of(r.project.Repo)
	return slices.ContainsFunc(log.Keys(), func(logged string) bool {
		if logged != key && keyInTracker(logged) != key {
			return false
		}
		merged, _ := log.Ending(logged)
		return merged != nil
	})
}

// add takes an issue into the run, as its last run has left it.
func (r *Run) add(ctx context.Context, caller *op.Caller, key string, blockers []string) (err error) {
	i := &issue{key: key, blockers: slices.DeleteFunc(blockers, r.wasMerged)}
	if !plan.IsDryRun(ctx) {
		if i.lock, err = store.TryLock(r.project.RunLockPath(key)); err != nil {
			return err
		}
		if i.lock == nil && r.request.Assigned {
			caller.Warn("%s is left to the other iw run that is working on it", key)
			return nil
		}
		if i.lock == nil {
			return fault.New(project.CodeRunning, "Another iw run is working on %s", key).WithHint("Follow it with 'iw log %s', or stop that run first", key)
		}
	}
	r.issues = append(r.issues, i)
	if err := r.finishKilledRemoval(ctx, caller, key); err != nil {
		return err
	}
	if err := i.find(ctx, r.project); err != nil {
		return err
	}
	if i.checkout != nil { // a member that is missing parks only its own issue
		if _, err := r.findParts(ctx, caller, i.checkout); err != nil && !fault.Is(err, project.CodeMemberMissing) {
			return err
		}
	}
	switch {
	case i.checkout != nil:
		i.stored, _, err = i.checkout.Progress().Read()
	case r.wasMerged(key):
		i.stored.Stage = backlog.Merged
	case !r.isTracked(ctx, key) && len(r.request.Prompt) == 0:
		err = fault.New(fault.Usage, "No tracker has the text of %s, so its agent would have no task", key).WithHint("Give one with --prompt TEXT")
	}
	resumed := backlog.Resume(key, i.stored, r.request.Retry)
	i.told.ReadyAt = resumed.ReadyAt
	i.parkedBefore = resumed.Stage == backlog.Parked
	r.backlog.Issues = append(r.backlog.Issues, resumed)
	return err
}

func (r *Run) finishKilledRemoval(ctx context.Context, caller *op.Caller, key string) error {
	for _, target := range remove.Interrupted(r.project) {
		if target.Key == key {
			_, err := remove.Finish(ctx, r.project, caller, target)
			return err
		}
	}
	return nil
}

// checkAgent makes sure that an agent can be launched, and gets consent to what a start runs.
func (r *Run) checkAgent(ctx context.Context, caller *op.Caller) error {
	if len(r.issues) == 0 {
		return nil
	}
	opts := start.Options{Prompt: r.taskEnding()}
	if err := start.Check(ctx, r.project, caller, start.Issue{Key: r.issues[0].key}, []string{r.request.Agent}, opts); err != nil {
		return err
	}
	cfg := r.project.Config
	startsAny := slices.ContainsFunc(r.backlog.Issues, func(i backlog.Issue) bool { return r.needsTask(ctx, i.Key) })
	if startsAny && cmp.Or(r.request.Agent, cfg.Agent, cfg.Hooks.Action) == "" {
		return fault.New(codeNoAgentSet, "No agent is set to work on the issues").WithHint("Give --agent NAME, or set one for good with 'agent = NAME' in your config")
	}
	return nil
}

// taskEnding is what follows the tracker's text in an agent's first prompt.
func (r *Run) taskEnding() []byte {
	return bytes.TrimSpace(slices.Concat(r.request.Prompt, []byte("\n\n"+backlog.CommitInstruction)))
}

// Plan is what the run would do, an issue at a time and in their order.
func (r *Run) Plan() []project.Report {
	reports := r.reports()
	goal := "until it is ready"
	if r.request.Merge {
		goal = "and merge it"
	}
	for n, state := range r.backlog.Issues {
		i := r.issues[n]
		line := fmt.Sprintf("start it from %s, and take it on %s", r.base, goal)
		switch blockers := r.openBlockers(i); {
		case state.Stage == backlog.Merged:
			line = "leave it, since it has been merged"
		case state.Stage == backlog.Parked:
			line = "leave it parked, unless you add --retry: " + state.Reason
		case i.checkout != nil:
			line = "take it up where it stands, and take it on " + goal
		case len(blockers) > 0:
			line = fmt.Sprintf("wait for %s to land, then %s", strings.Join(blockers, " and "), line)
		}
		reports[n].Plan = []string{line}
	}
	return reports
}
