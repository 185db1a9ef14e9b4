package sync

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/run"
)

// Reasons for which a branch stays where it is.
const (
	codeSyncConflict  fault.Code = "sync_conflict"
	codeNothingToUndo fault.Code = "nothing_to_undo"
)

// job is one issue in a session. It is over once its report has Skipped or an Error.
type job struct {
	*session
	checkout *project.Checkout
	report   project.Report
	// tip and destination are as they were before any branch moved.
	tip         string
	destination project.EffectiveBase
	// newTip is where the branch has gone, or would go in a dry run. It is empty if it stays.
	newTip string
	// outcome is what the user is told.
	outcome []string

	// parent is the job whose branch is the destination, or nil.
	parent *job
	done   chan struct{}
}

func (s *session) newJob(c *project.Checkout) *job {
	s.snapshot.Add(s.project, c)
	// Locating changes a checkout, and other jobs read this one as their parent.
	own := *c
	return &job{session: s, checkout: &own, report: s.project.Failure(c.Key, nil), done: make(chan struct{})}
}

// attempt runs a stage, unless the job is over.
func (j *job) attempt(ctx context.Context, stage func(context.Context) error) {
	if j.report.Error == nil && j.report.Skipped == "" {
		j.report.Error = fault.From(stage(ctx))
	}
}

func (j *job) say(format string, args ...any) {
	j.outcome = append(j.outcome, fmt.Sprintf(format, args...))
}

// tell leaves an error to the caller, who has the report.
func (j *job) tell() {
	switch {
	case j.report.Skipped != "":
		j.caller.Console.Say("Skipping %s (%s)", j.report.Key, j.report.Skipped)
	case len(j.report.Plan) > 0:
		j.caller.Console.Say("For %s, iw would:\n  %s", j.report.Key, strings.Join(j.report.Plan, "\n  "))
	case j.report.Error == nil:
		j.caller.Console.Say("%s: %s", j.report.Key, strings.Join(j.outcome, "; "))
	}
}

func (j *job) inspect(ctx context.Context) (err error) {
	c := j.checkout
	switch {
	case c.RecordErr != nil:
		return c.RecordErr
	case c.IsMain:
		return fault.New(project.CodeMainCheckout, "%s is the main checkout, which has no base", c.Dir).
			WithHint("Update it with 'git pull', or sync every issue with --all")
	case c.Branch == "":
		return nil
	}
	if j.tip, err = j.project.Repo.Tip(ctx, git.Heads+c.Branch); err != nil {
		return err
	}
	j.destination, err = j.bases.Destination(ctx, c, j.tip)
	return err
}

// hold locks the key and looks at the checkout afresh. It sets Skipped if that must be left alone.
func (j *job) hold(ctx context.Context) (release func(), err error) {
	release = func() {}
	if !j.opts.DryRun {
		lock, err := j.project.LockKey(ctx, j.checkout.Key)
		if err != nil {
			return release, err
		}
		release = lock.Release
	}
	where := j.snapshot.Locate(j.project, j.checkout)
	j.report = j.project.Report(j.checkout, where.First())
	if slices.Contains(j.unfinished, j.checkout.Branch) {
		return release, fault.New(fault.Failed, "An earlier move of '%s' is not finished", j.checkout.Branch).
			WithHint("Nothing is lost. Fix what the warning reports, then run the same command again")
	}
	if where.Err != nil && where.Stopped == nil {
		return release, fmt.Errorf("cannot tell whether an agent is at work there: %w", where.Err)
	}
	j.report.Skipped, err = j.reasonToSkip(ctx, where)
	return release, err
}

func (j *job) reasonToSkip(ctx context.Context, where project.Whereabouts) (string, error) {
	c := j.checkout
	switch operation := c.Operation(); {
	case c.Missing:
		return "missing: its folder is gone", nil
	case operation != "":
		return "operation: a " + operation + " is in progress", nil
	case j.tip == "":
		return "detached: it is on no branch", nil
	case c.Record.Untrusted:
		return "untrusted: a pull request that you have not trusted", nil
	case c.IndexLock() != "":
		return "locked: a git is at work there; if none is, delete " + run.Quote(c.IndexLock()), nil
	}
	if busy := j.busyAgents(where); len(busy) > 0 {
		return "busy: " + strings.Join(busy, " and "), nil
	}
	tip, err := j.project.Repo.Tip(ctx, git.Heads+c.Branch)
	now, present := j.project.Repo.WorktreeAt(ctx, c.Admin)
	if err == nil && (tip != j.tip || !present || now.Branch != c.Branch) {
		return "changed: its branch has moved meanwhile", nil
	}
	return "", err
}

// busyAgents is empty for the issue that was synced from the inside, as by its own agent.
func (j *job) busyAgents(where project.Whereabouts) (phrases []string) {
	if !j.opts.All && j.project.Repo.Here == j.checkout.Dir {
		return nil
	}
	if len(where.Open) == 0 {
		return j.checkout.BusyAgents(nil)
	}
	for _, open := range where.Open {
		phrases = append(phrases, j.checkout.BusyAgents(&open.Workspace)...)
	}
	return slices.Compact(phrases)
}

// combinerHere has the attributes of the job's worktree. It is not for commits that stay.
func (j *job) combinerHere() git.Combiner {
	combiner := j.combiner
	combiner.Dir = j.checkout.Dir
	return combiner
}

// committingHere is combinerHere that signs and encodes as git would in that worktree.
func (j *job) committingHere(ctx context.Context) (git.Combiner, error) {
	cfg, err := j.project.Repo.ConfigIn(ctx, j.checkout.Worktree)
	rules := cfg.MergeRules("")
	combiner := j.combinerHere()
	combiner.Sign = rules.Sign && !j.opts.DryRun
	combiner.Encoding = rules.Encoding
	return combiner, err
}
