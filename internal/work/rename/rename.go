// Package rename gives an issue another key, with the branch and the workspace's name
// that go with it. Its folder stays, and so does all that iw keeps by folder.
package rename

import (
	"context"
	"slices"
	"strings"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/key"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/store"
	"github.com/iterative-works/iw/internal/trash"
	"github.com/iterative-works/iw/internal/work/driver"
	"github.com/iterative-works/iw/port"
)

// Find is Project.Find, which also takes the key that an issue had before it was renamed
// to newName. So the command that was killed can be run again as it was.
func Find(ctx context.Context, p *project.Project, name, newName string) (*project.Checkout, error) {
	c, err := p.Find(ctx, name)
	if renamed := project.RenamedFrom(ctx, p, name); err != nil && renamed != nil {
		if newKey, _ := readKey(ctx, p, newName); renamed.Key == newKey || renamed.Record.Renaming != nil {
			return renamed, nil
		}
	}
	return c, err
}

// KeyOf is the key that Rename would give the issue.
func KeyOf(ctx context.Context, p *project.Project, issue *project.Checkout, newName string) (string, error) {
	if newName == issue.Key {
		return newName, nil
	}
	return readKey(ctx, p, newName)
}

// readKey takes an issue's key in any form, or else a name that can be a key as it is.
func readKey(ctx context.Context, p *project.Project, name string) (string, error) {
	parsed, err := project.ReadKey(ctx, p, name)
	switch {
	case err == nil && !project.GoesOnAfter(parsed, name):
		return parsed, nil
	case strings.Contains(name, "://"), strings.Trim(name, "#0123456789") == "":
		return "", err
	case key.Slug(name) != name || strings.HasPrefix(name, "-"):
		return "", fault.New(key.CodeInvalid, "'%s' cannot be a key", name).
			WithHint("Use up to 100 letters, digits, '_' and '-', as in %s", key.ForTitle(name, 0))
	}
	return parsed + name[len(parsed):], nil
}

// renamer is one run of Rename.
type renamer struct {
	project *project.Project
	caller  *op.Caller
	issue   *project.Checkout
	newKey  string
	// locks are held beside the driver's, until the end.
	locks []*store.Lock
}

// Rename first finishes an earlier rename that was killed. To do only that, give the issue's own key.
func Rename(ctx context.Context, p *project.Project, caller *op.Caller, issue *project.Checkout, newName string) (project.Report, error) {
	newKey, err := KeyOf(ctx, p, issue, newName)
	if err != nil {
		return project.Report{}, err
	}
	r := &renamer{project: p, caller: caller, issue: issue, newKey: newKey}
	defer r.unlock()
	planned, err := driver.Run(ctx, p, caller, driver.Operation{Command: "rename", Key: issue.Key, Recover: r.planRecovery, Plan: r.plan})
	if err != nil {
		return project.Report{}, err
	}
	report := p.Report(r.issue, p.Locate(ctx, r.issue).First())
	report.Plan = planned
	return report, nil
}

func (r *renamer) planRecovery(ctx context.Context) (_ plan.Plan, err error) {
	if r.issue, err = r.project.Reread(ctx, r.issue); err != nil || r.issue.Record.Renaming == nil {
		return nil, err
	}
	return r.planRest(ctx, r.issue.Key, *r.issue.Record.Renaming)
}

func (r *renamer) plan(ctx context.Context) (steps plan.Plan, err error) {
	p, c := r.project, r.issue
	if c.Key == r.newKey {
		r.caller.Emit(HasKey{Key: c.Key})
		return nil, nil
	}
	if err := r.checkIssue(ctx); err != nil {
		return nil, err
	}
	if err := r.lockNewKey(ctx); err != nil {
		return nil, err
	}
	renaming := project.Renaming{From: project.FormerName{Key: c.Key, Branch: c.Branch}}
	if c.Branch != "" {
		renaming.Branch = p.Config.Worktree.BranchName(p.Name(), r.newKey)
		if renaming.Commit, err = p.Repo.Tip(ctx, git.Heads+c.Branch); err != nil {
			return nil, err
		}
	}
	if err := r.checkNamesAreFree(ctx, renaming.Branch); err != nil {
		return nil, err
	}
	rest, err := r.planRest(ctx, r.newKey, renaming)
	steps = p.PlanRepair(c)
	// One write both changes the key and begins the journal.
	steps.Add(func(context.Context) error { return r.setKey(r.newKey, &renaming) }, "change its key to %s", r.newKey)
	return append(steps, rest...), err
}

// checkIssue refuses one whose branch is being used by its present name.
func (r *renamer) checkIssue(ctx context.Context) error {
	p, c := r.project, r.issue
	lasting, err := p.Bases().Lasting(ctx)
	switch {
	case err != nil:
		return err
	case c.IsMain:
		return fault.New(project.CodeMainCheckout, "%s is the main checkout, not an issue", c.Dir).WithHint("'iw list' shows the issues")
	case c.Missing:
		return project.Absence(p, c)
	case c.Branch != "" && slices.Contains(lasting, c.Branch):
		return fault.New(project.CodeBadBranch, "%s is on '%s', the branch that issues land on", c.Key, c.Branch).
			WithHint("Give it a branch of its own first: git -C %s switch -c NAME", run.Quote(c.Dir))
	case c.Operation() != "":
		return fault.New(project.CodeWorkAtRisk, "%s has a %s in progress", c.Key, c.Operation()).
			WithHint("Finish or abort that first; 'git -C %s status' says how", run.Quote(c.Dir))
	case c.HasUnfinishedUpdate():
		return fault.New(project.CodeWorkAtRisk, "%s was interrupted while its files moved", c.Key).WithHint("Finish that with 'iw sync %s'", c.Key)
	case paths.Exists(p.StartJournal(c.Key).Path):
		return fault.New(project.CodeWorkAtRisk, "The start of %s was interrupted", c.Key).WithHint("Finish it with 'iw open %s'", c.Key)
	}
	return nil
}

// lockNewKey also keeps iw run away from both keys. It waits for none of these locks, since the driver holds one.
func (r *renamer) lockNewKey(ctx context.Context) error {
	p := r.project
	if !r.tryLock(ctx, p.RunLockPath(r.issue.Key)) {
		return fault.New(project.CodeRunning, "iw run is working on %s", r.issue.Key).WithHint("Stop that run first. After the rename, go on with 'iw run %s'", r.newKey)
	}
	// Where case sets no files apart, the old key's locks are those of the new key too.
	if strings.EqualFold(r.issue.Key, r.newKey) {
		return nil
	}
	if !r.tryLock(ctx, p.RunLockPath(r.newKey)) {
		return fault.New(project.CodeRunning, "iw run is working on %s", r.newKey).WithHint("Choose another key")
	}
	if !r.tryLock(ctx, p.KeyLockPath(r.newKey)) {
		return fault.New(project.CodeWorktreeExists, "Another iw is working on %s", r.newKey).WithHint("Choose another key, or try again when that has ended")
	}
	return nil
}

func (r *renamer) tryLock(ctx context.Context, path string) bool {
	if plan.IsDryRun(ctx) {
		return !store.Held(path)
	}
	lock, _ := store.TryLock(path) // the driver's own lock has shown that the folder takes one
	if lock != nil {
		r.locks = append(r.locks, lock)
	}
	return lock != nil
}

func (r *renamer) unlock() {
	for _, lock := range r.locks {
		lock.Release()
	}
}

// checkNamesAreFree takes the empty branch for a checkout that is on none.
func (r *renamer) checkNamesAreFree(ctx context.Context, branch string) error {
	p, c := r.project, r.issue
	all, err := p.Checkouts(ctx)
	if err != nil {
		return err
	}
	hasKey := func(other *project.Checkout) bool {
		return other.Admin != c.Admin && strings.EqualFold(other.Key, r.newKey)
	}
	if slices.ContainsFunc(all, hasKey) || paths.Exists(p.StartJournal(r.newKey).Path) {
		return fault.New(project.CodeWorktreeExists, "%s is the key of another worktree", r.newKey).WithHint("Choose another key")
	}
	others := slices.DeleteFunc(slices.Clone(all), func(other *project.Checkout) bool { return other.Admin == c.Admin })
	if err := p.CheckNotFormerKey(others, r.newKey); err != nil {
		return err
	}
	stray := p.Ref(r.newKey, p.DirFor(r.newKey))
	if taken, _ := p.Backend.Exists(ctx, stray); taken && stray.Dir != c.Dir { // planRest tells of a backend that is down
		return port.Fail(port.ErrExists, "Close it, or choose another key", "A %s named '%s' is open already", p.Backend.Describe().Noun, stray.Name)
	}
	if branch == c.Branch {
		return nil
	}
	if !git.ValidBranch(branch) {
		return fault.New(project.CodeBadBranch, "'%s' is not a valid branch name", branch).WithHint("Choose another key, or check worktree.branch")
	}
	if holder, held := p.HolderOf(ctx, all, branch); held {
		return fault.New(trash.CodeBranchInUse, "Branch '%s' is already checked out at %s", branch, holder.Dir).WithHint("Choose another key")
	}
	exists, err := p.Repo.HasRef(ctx, git.Heads+branch)
	if err != nil {
		return err
	}
	if exists {
		return fault.New(trash.CodeBranchInUse, "A branch '%s' exists already", branch).
			WithHint("Choose another key, or move that branch away with: git branch -m %s NAME", run.Quote(branch))
	}
	return r.checkNoRemoteHas(ctx, branch)
}

// checkNoRemoteHas refuses the name of other work on a remote, whose pull request would pass for the issue's.
func (r *renamer) checkNoRemoteHas(ctx context.Context, branch string) error {
	p, c := r.project, r.issue
	cfg, err := p.Repo.Config(ctx)
	if err != nil {
		return err
	}
	for _, remote := range cfg.Remotes() {
		theirs := git.Upstream{Remote: remote, Ref: git.Heads + branch}
		tip, err := p.Repo.Tip(ctx, theirs.Tracking())
		if err != nil {
			return err
		}
		isOwn := cfg.Upstream(c.Branch) == theirs || c.FollowsFormerName(theirs)
		if tip != "" && !isOwn {
			return fault.New(trash.CodeBranchInUse, "%s has a branch '%s' already", remote, branch).
				WithHint("Choose another key. If that branch has been deleted since, run: git fetch --prune %s", run.Quote(remote))
		}
	}
	return nil
}

// setKey writes the key together with the journal, which may be nil.
func (r *renamer) setKey(issueKey string, renaming *project.Renaming) error {
	r.issue.Key = issueKey
	r.issue.Ref = r.project.Ref(issueKey, r.issue.Dir)
	return r.issue.Amend(func(record *project.Record) { record.Renaming = renaming })
}
