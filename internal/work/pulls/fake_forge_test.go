package pulls

import (
	"context"
	"time"

	"github.com/iterative-works/iw/internal/apiclient"
	"github.com/iterative-works/iw/internal/apiclient/cache"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/forge"
	"github.com/iterative-works/iw/internal/hosting"
)

var errBadGateway = fault.New(apiclient.CodeFailed, "502")

// fakeForge is a forge in memory, for a test on synctest's clock.
type fakeForge struct {
	pushed time.Time
	// at changes the pull request, which starts out open at the commit "new", to what it is so long after its push.
	at       func(age time.Duration, pr *forge.PullRequest) error
	mergeErr error

	merges int
	done   cache.Done
}

func (f *fakeForge) Reread(_ context.Context, before hosting.Pull) (hosting.Pull, error) {
	age := time.Since(f.pushed)
	pr := forge.PullRequest{Number: 1, State: forge.Open, Head: "new"}
	if err := f.at(age, &pr); err != nil {
		return before, err
	}
	circumstances := forge.Circumstances{Grace: forge.DefaultGrace, Age: age, Unchanged: age, HasCI: true, WasQueued: before.Queued}
	return hosting.Pull{PullRequest: pr, Verdict: forge.Judge(pr, circumstances)}, nil
}

func (f *fakeForge) Merge(context.Context, forge.PullRequest, forge.Method, bool) error {
	f.merges++
	return f.mergeErr
}

func (f *fakeForge) Record(_ context.Context, _ *hosting.Pull, change func(*cache.Done)) error {
	change(&f.done)
	return nil
}

// phase is a change that holds from a second after the push on, until the next phase.
type phase struct {
	from   int
	checks forge.Outcome
	change func(*forge.PullRequest)
	err    error
}

// forgeThat goes through phases, and gives the pull request as it is at first.
func forgeThat(phases ...phase) (*fakeForge, hosting.Pull) {
	f := &fakeForge{pushed: time.Now(), at: func(age time.Duration, pr *forge.PullRequest) error {
		var now phase
		for _, p := range phases {
			if age >= time.Duration(p.from)*time.Second {
				now = p
			}
		}
		if now.checks != "" {
			pr.Checks = []forge.Check{{Name: "test", Outcome: now.checks}}
		}
		if now.change != nil {
			now.change(pr)
		}
		return now.err
	}}
	pr, _ := f.Reread(context.Background(), hosting.Pull{})
	return f, pr
}

func isMerged(pr *forge.PullRequest) { pr.State = forge.Merged }

func isQueued(pr *forge.PullRequest) { pr.Queued = true }
