package pulls

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/iterative-works/iw/internal/apiclient"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/forge"
	"github.com/iterative-works/iw/internal/hosting"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/run"
)

// The exit codes that tell these ends of a wait from a failed check.
const (
	exitNoAnswer = 5
	exitTimedOut = 124
)

// The pace of a wait.
const (
	firstPause   = 500 * time.Millisecond
	longestPause = 15 * time.Second
	// settlingPause is for what ends within seconds.
	settlingPause = 2 * time.Second
	// longestTrouble is how long the forge may fail to answer. The time that it asks iw to wait does not count.
	longestTrouble = 10 * time.Minute
	// longestLag is how long the forge may take to show a push.
	longestLag = 4 * time.Minute
)

// rereader is what a wait needs of the forge.
type rereader interface {
	Reread(ctx context.Context, pr hosting.Pull) (hosting.Pull, error)
}

// Wait follows the pushed commit until its checks have passed, or until waiting cannot help. It follows a
// pull request in a merge queue until it leaves. A timeout of zero is none. Once the pull request has been
// found, the report is filled in even with an error.
func Wait(ctx context.Context, p *project.Project, caller *op.Caller, issue *project.Checkout, timeout time.Duration) (Report, error) {
	if timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, timeout)
		defer cancel()
	}
	w := waiting{caller: caller, issueKey: issue.Key}
	err := outlastTrouble(ctx, caller, func() error {
		s, err := lookAtExisting(ctx, p, caller, issue)
		if err == nil {
			w.forge, w.pr = s.forge, s.pr
			w.commit, err = s.pushedCommit(ctx)
		}
		return err
	})
	if err == nil {
		err = w.follow(ctx)
	}
	if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		timedOut := fault.New(CodeTimedOut, "The checks did not end within %s", timeout).WithHint("Wait again, or see them with 'iw pr %s'", issue.Key)
		timedOut.Exit = exitTimedOut
		err = timedOut
	}
	return reportOf(issue.Key, w.pr), err
}

// pushedCommit is the commit to wait for. It asks the git remote, because just after a push the forge's
// API may still name the commit before.
func (s *subject) pushedCommit(ctx context.Context) (string, error) {
	commit := s.pr.Head
	isStrangers := s.pr.IsCopy && s.pr.FromFork
	if s.pr.State.Live() && s.pr.Head != s.tip && !isStrangers {
		pushed, err := s.remoteTip(ctx, s.destination())
		if err != nil {
			return "", err
		}
		commit = cmp.Or(pushed, commit)
	}
	if commit != s.tip {
		s.caller.Warn("Waiting for the pushed commit %s, though the branch here is at %s", short(commit), short(s.tip))
	}
	return commit, nil
}

// outlastTrouble retries a read for as long as it fails for a temporary reason, up to longestTrouble.
func outlastTrouble(ctx context.Context, caller *op.Caller, read func() error) error {
	giveUp := time.Now().Add(longestTrouble)
	for pause := 2 * firstPause; ; pause = min(pause*3/2, longestPause) {
		err := read()
		if !apiclient.Passing(err) {
			return err
		}
		if time.Now().After(giveUp) {
			failed := fault.From(err)
			failed.Exit = exitNoAnswer
			return failed
		}
		asked := max(0, apiclient.RetryAfter(err))
		giveUp = giveUp.Add(asked)
		caller.Emit(Retrying{Err: err, After: max(pause, asked)})
		if err := run.Pause(ctx, max(pause, asked)); err != nil {
			return err
		}
	}
}

// waiting is one run of iw pr wait.
type waiting struct {
	forge    rereader
	caller   *op.Caller
	issueKey string
	pr       hosting.Pull
	// commit is the one that was pushed.
	commit string
}

func (w *waiting) follow(ctx context.Context) error {
	began := time.Now()
	var told forge.Obstacle
	for pause := firstPause; ; pause = min(pause*3/2, longestPause) {
		awaited, err := w.awaited(time.Since(began))
		if err != nil || awaited.Kind == "" {
			return err
		}
		if awaited != told {
			told = awaited
			w.caller.Emit(Waiting{Reason: awaited.Reason})
		}
		if awaited.Kind == forge.Settling && time.Since(began) < longestLag {
			pause = min(pause, settlingPause)
		}
		if err := run.Pause(ctx, pause); err != nil {
			return err
		}
		if err := w.poll(ctx); err != nil {
			return err
		}
	}
}

func (w *waiting) poll(ctx context.Context) error {
	before := w.pr.Head
	err := outlastTrouble(ctx, w.caller, func() (err error) {
		w.pr, err = w.forge.Reread(ctx, w.pr)
		return err
	})
	if err == nil && w.pr.Head != before && w.pr.Head != w.commit {
		return fault.New(CodeNotReady, "Pull request #%d has moved on to %s meanwhile", w.pr.Number, short(w.pr.Head)).
			WithHint("Run '%s' again to wait for that commit", command("wait", w.issueKey))
	}
	return err
}

// awaited is what there is still to wait for, or zero if the wait has succeeded.
func (w *waiting) awaited(waited time.Duration) (awaited forge.Obstacle, err error) {
	if w.pr.State.Live() && w.pr.Head != w.commit {
		if waited > longestLag {
			return awaited, fault.New(CodeNotReady, "Pull request #%d stays at %s, though %s was pushed", w.pr.Number, short(w.pr.Head), short(w.commit)).WithHint("See %s", w.pr.URL)
		}
		return forge.Obstacle{Kind: forge.Settling, Reason: "the forge has not seen " + short(w.commit) + " yet"}, nil
	}
	for _, obstacle := range w.pr.Verdict.Obstacles {
		if endsBadly(obstacle) {
			return forge.Obstacle{}, blockedBy(obstacle, w.pr, w.issueKey)
		}
		if obstacle.Kind.Passes() && awaited.Kind == "" {
			awaited = obstacle
		}
	}
	return awaited, nil
}

// endsBadly reports whether an obstacle means that the checks that count will not pass.
func endsBadly(obstacle forge.Obstacle) bool {
	if obstacle.Kind == forge.ChecksFailed || obstacle.Kind == forge.ChecksStalled {
		return obstacle.Override != forge.ByConsent || obstacle.Untested
	}
	return obstacle.Kind == forge.Conflict || obstacle.Kind == forge.IsClosed || obstacle.Kind == forge.LeftQueue
}
