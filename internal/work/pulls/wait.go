package pulls

import (
	"context"
	"errors"
	"time"

	"github.com/iterative-works/iw/internal/apiclient"
	"github.com/iterative-works/iw/internal/apiclient/cache"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/forge"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/run"
)

const exitTimedOut = 124

// The pace of a wait.
const (
	firstPause   = 500 * time.Millisecond
	longestPause = 15 * time.Second
	// A commit's first check may take this long to appear: less where iw has never seen one.
	firstCheck      = 2 * time.Minute
	firstCheckIfAny = 20 * time.Second
	// mostFailures in a row end a wait, where each might have passed.
	mostFailures = 3
)

// WaitReport is the result of iw pr wait.
type WaitReport struct {
	Report
	// Error is set unless the checks passed, or there are none.
	Error *fault.Error `json:"error,omitempty"`
}

// waiting is one run of iw pr wait.
type waiting struct {
	*request
	// commit is the one that was pushed. Checks are no longer expected after noneAfter.
	commit    string
	noneAfter time.Time
	said      string
}

// Wait follows the checks of the pushed commit, until one fails or all have passed.
// A timeout of zero is none.
func Wait(ctx context.Context, p *project.Project, caller *op.Caller, name string, timeout time.Duration) (WaitReport, error) {
	if timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, timeout)
		defer cancel()
	}
	timedOut := func(err error) error {
		if !errors.Is(err, context.DeadlineExceeded) {
			return err
		}
		failed := fault.New(codeTimedOut, "The checks did not end within %s", timeout).WithHint("Wait again, or see them with 'iw pr'")
		failed.Exit = exitTimedOut
		return failed
	}
	r, err := lookAtExisting(ctx, p, caller, name)
	if err != nil {
		return WaitReport{}, timedOut(err)
	}
	w := &waiting{request: r}
	if err = w.begin(ctx); err == nil {
		err = w.follow(ctx)
	}
	return WaitReport{Report: w.report(), Error: fault.From(timedOut(err))}, nil
}

// begin settles which commit is meant. Just after a push, the forge may still name the one before.
func (w *waiting) begin(ctx context.Context) error {
	w.commit = w.pr.Head
	if w.pr.State.Live() && w.pr.Head != w.tip && w.pr.Branch == w.checkout.Branch {
		pushed, err := w.remoteTip(ctx, w.destination())
		if err != nil {
			return err
		}
		if pushed != "" {
			w.commit = pushed
		}
	}
	if w.commit != w.tip {
		w.caller.Warn("Waiting for the pushed commit %s, though the branch here is at %s", short(w.commit), short(w.tip))
	}
	known := cache.Read(w.project.Repo)
	w.noneAfter = checksDueBy(known, known.Pushes[w.checkout.Branch], w.commit, time.Now())
	return nil
}

// checksDueBy is when a commit that still has no checks is taken to get none.
func checksDueBy(known cache.Cache, last cache.Push, commit string, now time.Time) time.Time {
	pushed := now
	if last.Commit == commit {
		pushed = last.At
	}
	if known.HasChecks {
		return pushed.Add(firstCheck)
	}
	return pushed.Add(firstCheckIfAny)
}

func (w *waiting) follow(ctx context.Context) error {
	failures := 0
	for pause := firstPause; ; pause = min(pause*3/2, longestPause) {
		if done, err := w.judge(time.Now()); done {
			return err
		}
		if err := run.Pause(ctx, pause); err != nil {
			return err
		}
		err := w.poll(ctx)
		failures++
		if err == nil {
			failures = 0
		} else if !apiclient.Passing(err) || failures == mostFailures {
			return err
		}
	}
}

// poll takes in the pull request and its checks together, or neither.
func (w *waiting) poll(ctx context.Context) error {
	next := *w.request
	if err := next.reread(ctx); err != nil {
		return err
	}
	if err := next.readChecks(ctx); err != nil {
		return err
	}
	moved := next.pr.Head != w.pr.Head && next.pr.Head != w.commit
	*w.request = next
	if moved {
		return fault.New(codeNotReady, "Pull request #%d has moved on to %s meanwhile", w.pr.Number, short(w.pr.Head)).
			WithHint("Run '%s' again to wait for that commit", w.command("wait"))
	}
	return nil
}

func (w *waiting) judge(now time.Time) (done bool, err error) {
	commit := short(w.commit)
	switch {
	case w.pr.State == forge.Closed:
		return true, w.closed()
	case w.pr.Head != w.commit && now.After(w.noneAfter.Add(firstCheck)):
		return true, fault.New(codeNotReady, "Pull request #%d stays at %s, though %s was pushed", w.pr.Number, short(w.pr.Head), commit).WithHint("See %s", w.pr.URL)
	case w.pr.Head != w.commit:
		w.progress("Waiting for the forge to see " + commit)
	case w.pr.Checks == forge.Failed:
		return true, w.failedChecks()
	case w.pr.Checks == forge.Passed:
		w.caller.Console.Say("The checks of %s passed: %s", commit, namesOf(w.checks, forge.Passed))
		return true, nil
	case w.pr.Checks == forge.Pending:
		w.progress("Waiting for " + namesOf(w.checks, forge.Pending))
	case now.After(w.noneAfter) || w.pr.State == forge.Merged:
		w.caller.Console.Say("%s has no checks", commit)
		return true, nil
	default:
		w.progress("Waiting for the first check of " + commit)
	}
	return false, nil
}

func (w *waiting) progress(line string) {
	if line != w.said {
		w.said = line
		w.caller.Console.Note("%s...", line)
	}
}

func (r *request) failedChecks() error {
	return fault.New(codeChecksFailed, "Checks failed on %s: %s", short(r.pr.Head), namesOf(r.checks, forge.Failed)).
		WithHint("See why with '%[1]s', or tell the agent with '%[1]s --send'", r.command("feedback"))
}

func (r *request) closed() error {
	return fault.New(codeNotReady, "Pull request #%d was closed without being merged", r.pr.Number).WithHint("Reopen it, or open another with '%s'", r.command("create"))
}
