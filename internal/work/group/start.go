package group

import (
	"cmp"
	"context"
	"crypto/rand"
	"slices"
	"strings"
	"sync"

	"github.com/iterative-works/iw/internal/agent"
	"github.com/iterative-works/iw/internal/config"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/work/start"
)

// codeCannotJoin is a worktree that cannot be part of an issue over several repositories.
const codeCannotJoin fault.Code = "cannot_join"

// Start is start.Start with a member in each of the named repositories. The members are
// made first, and the lead's record then names them, so a rerun takes up those that exist.
func Start(ctx context.Context, p *project.Project, caller *op.Caller, issue start.Issue, opts start.Options, with []string) (project.Report, error) {
	if len(with) == 0 {
		return start.Start(ctx, p, caller, issue, opts)
	}
	failed := project.Report{Key: issue.Key, Project: p.Name()}
	existing, _ := p.Find(ctx, issue.Key) // the start says what is wrong with one
	joiners, err := findJoiners(ctx, p, caller, issue.Key, existing, with, opts)
	if err != nil {
		return failed, err
	}
	rehearsal := opts
	if existing != nil { // it may get as far as a launch, which the real batch must not finish
		rehearsal.Batch = start.NewBatch(p, caller, opts)
	}
	err = rehearse(ctx, caller, joiners, func(ctx context.Context, quiet *op.Caller) error {
		_, err := start.Start(ctx, p, quiet, issue, rehearsal)
		if existing != nil && !existing.Missing && fault.Is(err, project.CodeWorktreeExists) {
			return fault.From(err).WithHint("To add to it: %s", run.Quote("iw", "open", existing.Key, "--with", strings.Join(with, ",")))
		}
		return err
	})
	if err != nil {
		return failed, err
	}
	if opts.Members, err = join(ctx, caller, joiners); err != nil {
		return failed, err
	}
	report, err := start.Start(ctx, p, caller, issue, opts)
	if err != nil && report.Workspace == nil {
		err = rerunFinishes(err)
	}
	return withPlans(report, joiners), err
}

// Open is start.Open, after the named repositories have joined the issue.
func Open(ctx context.Context, p *project.Project, caller *op.Caller, lead *project.Checkout, opts start.Options, with []string) (project.Report, error) {
	for _, member := range p.Members(ctx, lead) { // only its own open can give one the user's trust
		if member.Err == nil && member.Project.Untrusted(ctx, member.Checkout) && !slices.Contains(with, member.Name) {
			own := memberOptions(opts, *member.Checkout.Record.Lead)
			if _, err := start.Open(ctx, member.Project, member.Caller(caller), member.Checkout, own); err != nil {
				return p.Failure(lead.Key, nil), member.Explain(err)
			}
		}
	}
	if len(with) == 0 {
		return start.Open(ctx, p, caller, lead, opts)
	}
	joiners, err := findJoiners(ctx, p, caller, lead.Key, lead, with, opts)
	if err == nil {
		err = rehearse(ctx, caller, joiners, func(ctx context.Context, _ *op.Caller) error { return p.Locate(ctx, lead).Err })
	}
	if err == nil {
		opts.Members, err = join(ctx, caller, joiners)
	}
	if err != nil {
		return p.Failure(lead.Key, nil), err
	}
	_ = lead.Hooks().AwaitSetup(ctx, lead.Key) // one that is running knows nothing of the new members; the open retries one that has failed
	running := slices.DeleteFunc(lead.Agents(p.Locate(ctx, lead).First()), func(v agent.View) bool { return !v.Running() })
	if len(running) == 0 {
		return start.Open(ctx, p, caller, lead, opts)
	}
	// A prompt for a running agent is only handed over, so the members get an open of their own.
	setUp := start.Options{Members: opts.Members, NoFocus: true, Wait: opts.Wait, NoHooks: opts.NoHooks, Yes: opts.Yes}
	caller.Emit(JoinedWhileRunning{Key: lead.Key, Agent: running[0].Name(), Repos: with})
	if opts.Prompt != nil || opts.Agent != "" {
		if report, err := start.Open(ctx, p, caller, lead, setUp); err != nil {
			return report, err
		}
	}
	return start.Open(ctx, p, caller, lead, opts)
}

// joiner is a repository that is to have a member. The Checkout is nil unless it has a whole worktree already.
type joiner struct {
	project.Part
	issue start.Issue
	opts  start.Options
	// adopted is set for a worktree that is there already, and not yet part of the issue.
	adopted bool
	// planned is set by a dry run.
	planned []string
}

func memberOptions(lead start.Options, tie project.Tie) start.Options {
	return start.Options{Lead: &tie, NoFocus: true, NoHooks: lead.NoHooks, Yes: lead.Yes, NoFetch: lead.NoFetch}
}

// findJoiners loads the named repositories, and gets each one's consent. The lead is nil if it is yet to be made.
func findJoiners(ctx context.Context, p *project.Project, caller *op.Caller, key string, lead *project.Checkout, names []string, opts start.Options) ([]*joiner, error) {
	if lead != nil && (lead.IsMain || lead.Record.AttemptAt != "") {
		return nil, fault.New(codeCannotJoin, "%s is the main checkout or an attempt, so it can have no other repository", lead.Key).
			WithHint("Start an issue of its own: iw start KEY --with %s", run.Quote(names[0]))
	}
	if err := p.Consent(caller).Essential().Require(ctx, config.ScopeRepos); err != nil {
		return nil, err
	}
	taken := []project.Part{{Match: project.Match{Project: p}, Tie: project.Tie{Name: p.LeadName(), Dir: p.DirFor(key)}}}
	if lead != nil {
		taken = p.Parts(ctx, lead)
	}
	var joiners []*joiner
	for _, name := range names {
		other, err := p.Repository(ctx, name)
		if err != nil {
			return nil, err
		}
		isListed := func(j *joiner) bool { return j.Name == name }
		if (name == p.LeadName() && other.Repo.Common == p.Repo.Common) || slices.ContainsFunc(joiners, isListed) {
			continue
		}
		j := &joiner{issue: start.Issue{Key: key}}
		j.Part = project.Part{Match: project.Match{Project: other}, Tie: project.Tie{ID: rand.Text(), Name: name, Root: other.Repo.Root(), Dir: other.DirFor(key)}}
		cannotJoin := j.findWorktree(ctx, lead)
		if err := cmp.Or(j.checkDistinct(taken), cannotJoin); err != nil {
			return nil, j.Explain(err)
		}
		j.opts = memberOptions(opts, project.Tie{ID: j.ID, Name: name, Root: p.Repo.Root()})
		j.opts.Batch = start.NewBatch(other, j.Caller(caller), j.opts)
		if err := start.Check(ctx, other, caller, j.issue, []string{""}, j.opts); err != nil {
			return nil, j.Explain(err)
		}
		joiners = append(joiners, j)
		taken = append(taken, j.Part)
	}
	return joiners, nil
}

// checkDistinct refuses a repository, a name or a folder that another part of the issue has.
func (j *joiner) checkDistinct(others []project.Part) error {
	for _, other := range others {
		sameRepo := other.Project != nil && other.Project.Repo.Common == j.Project.Repo.Common
		switch {
		case other.Name == j.Name && !other.IsLead() && (sameRepo || other.Checkout == nil):
		case sameRepo:
			return fault.New(codeCannotJoin, "It is the same repository as %s", other.Name).WithHint("Leave it out, or correct repos.%s.path", j.Name)
		case project.RepoVariable(other.Name) == project.RepoVariable(j.Name):
			return fault.New(codeCannotJoin, "The issue has another repository named %s", other.Name).WithHint("Give this one another name in repos")
		case paths.Inside(other.Dir, j.Dir) || paths.Inside(j.Dir, other.Dir):
			return fault.New(codeCannotJoin, "Its worktree would share the folder %s with that of %s", j.Dir, other.Name).
				WithHint("Give them a worktree.path that keeps them apart, such as one with {project} in it")
		}
	}
	return nil
}

// findWorktree takes up a worktree that has the key already, unless that has a life of its own.
func (j *joiner) findWorktree(ctx context.Context, lead *project.Checkout) error {
	all, err := j.Project.Checkouts(ctx)
	n := slices.IndexFunc(all, func(c *project.Checkout) bool { return c.Key == j.issue.Key && !c.Missing && !c.IsMain })
	if n < 0 {
		return err
	}
	c := all[n]
	j.Dir = c.Dir
	if tie := c.Record.Lead; tie != nil && lead != nil && lead.Record.HasMember(tie.ID) {
		j.ID = tie.ID
	} else if _, hasLead := j.Project.LeadOf(ctx, c); hasLead || c.Leads() || c.Record.AttemptAt != "" {
		return fault.New(codeCannotJoin, "%s belongs to another issue", c.Dir).WithHint("See it with: %s", j.command("status", c.Key))
	} else if len(j.Project.Locate(ctx, c).Open) > 0 {
		return fault.New(codeCannotJoin, "%s has a workspace of its own", c.Dir).
			WithHint("Close that, and the worktree joins as it is: %s", j.command("close", c.Key))
	}
	if !paths.Exists(j.Project.StartJournal(c.Key).Path) { // or else its start was killed, and the next one finishes that
		j.Checkout = c
		j.adopted = lead == nil || !lead.Record.HasMember(j.ID)
	}
	return c.RecordErr
}

func (j *joiner) command(args ...string) string {
	return run.Quote(append([]string{"iw", "-C", j.Root}, args...)...)
}

// make gives the repository its member.
func (j *joiner) make(ctx context.Context, caller *op.Caller) (project.Report, error) {
	if j.Checkout != nil {
		return start.Open(ctx, j.Project, caller, j.Checkout, j.opts)
	}
	return start.Start(ctx, j.Project, caller, j.issue, j.opts)
}

// rehearse has the lead and every joiner make their plans, side by side, so that nothing is made if one cannot be.
func rehearse(ctx context.Context, caller *op.Caller, joiners []*joiner, lead func(context.Context, *op.Caller) error) error {
	if plan.IsDryRun(ctx) {
		return nil
	}
	quiet := *caller
	quiet.Emit = op.Unattended().Emit // the real plans give the warnings
	errs := make([]error, 1+len(joiners))
	var planning sync.WaitGroup
	for n, j := range joiners {
		planning.Go(func() {
			_, err := j.make(plan.DryRun(ctx), &quiet)
			errs[1+n] = j.Explain(err)
		})
	}
	errs[0] = lead(plan.DryRun(ctx), &quiet)
	planning.Wait()
	return cmp.Or(errs...)
}

// join makes the members, and gives the ties for the lead's record. A dry run has none.
func join(ctx context.Context, caller *op.Caller, joiners []*joiner) (ties []project.Tie, err error) {
	for _, j := range joiners {
		if j.adopted {
			j.Caller(caller).Emit(JoinsAsItIs{Dir: j.Dir, Branch: j.Checkout.Branch})
		}
		report, err := j.make(ctx, j.Caller(caller))
		if err != nil {
			return nil, rerunFinishes(j.Explain(err))
		}
		if plan.IsDryRun(ctx) {
			j.planned = report.Plan
			continue
		}
		c, err := j.Project.Find(ctx, j.issue.Key)
		if err != nil {
			return nil, j.Explain(err)
		}
		j.Dir, j.Branch = c.Dir, c.Branch
		ties = append(ties, j.Tie)
	}
	return ties, nil
}

func rerunFinishes(err error) error {
	failed := fault.From(err)
	const rerun = "The worktrees that were made in the other repositories stay, and the same command goes on from there"
	if failed.Hint == "" {
		return failed.WithHint(rerun)
	}
	return failed.WithHint("%s\n%s", failed.Hint, rerun)
}

// withPlans adds the members to the report of a dry run.
func withPlans(report project.Report, joiners []*joiner) project.Report {
	for _, j := range joiners {
		if j.planned != nil {
			report.Repos = append(report.Repos, project.RepoReport{Name: j.Name, Path: j.Dir, Plan: j.planned})
		}
	}
	return report
}
