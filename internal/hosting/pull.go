package hosting

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"time"

	"github.com/iterative-works/iw/internal/apiclient/cache"
	"github.com/iterative-works/iw/internal/forge"
)

// Pull is a branch's pull request, with the verdict on it. The Number of none is zero.
type Pull struct {
	forge.PullRequest
	Verdict forge.Verdict
	// IsCopy is set if the local branch was started from the pull request, by its number.
	IsCopy bool

	localBranch string
	stored      cache.Pull
	// lacksWorkflow is set if a workflow should have run for its head, and none has.
	lacksWorkflow bool
}

// NewPull is a pull request that iw has just opened from a local branch at a commit. Reread fills it in.
func NewPull(localBranch, commit string, number int) Pull {
	return Pull{PullRequest: forge.PullRequest{Number: number}, localBranch: localBranch, stored: cache.Pull{Shared: commit}}
}

// Summary is the pull request as list shows it, or nil if there is none.
func (p Pull) Summary() *cache.Summary {
	if p.Number == 0 {
		return nil
	}
	return &p.stored.Summary
}

// Done is what iw has done about the pull request.
func (p Pull) Done() cache.Done { return p.stored.Done }

// Includes reports whether the pull request is known to have a commit. Others may have added to it.
func (p Pull) Includes(commit string) bool {
	return p.Head == commit || slices.Contains(p.stored.Commits, commit)
}

// catchUp copies from the cache what another iw has done about the pull request meanwhile.
func (p *Pull) catchUp(c cache.Cache) {
	if cached := c.Pulls[p.localBranch]; cached.URL == p.URL {
		p.stored.Done = cached.Done
	}
}

func (p Pull) storeIn(c *cache.Cache) {
	p.catchUp(*c)
	c.Pulls[p.localBranch] = p.stored
}

// How long the forge may take to show the effect of a request.
const (
	pushLag  = 2 * time.Minute
	mergeLag = time.Minute
)

// judge gives pull its verdict.
func (f *Forge) judge(ctx context.Context, pull Pull, lastPush cache.Push) (_ Pull, err error) {
	if pull.State.Live() {
		err = f.learnOfCI(ctx, &pull)
	}
	return pull.judgedAt(time.Now().UTC(), lastPush, f.Grace), err
}

// judgedAt compares what the forge says now with what was stored of it, and gives the verdict.
func (p Pull) judgedAt(now time.Time, lastPush cache.Push, grace time.Duration) Pull {
	before, seen := p.stored, p.stored.Seen
	if before.Head != p.Head || before.Base != p.Base || before.State != p.State || seen.Since.IsZero() {
		seen.Since = now
		// A forge may show the new head before it shows the time of that change.
		if p.Updated.After(before.AsOf) && p.Updated.Before(now) {
			seen.Since = p.Updated
		}
	}
	if lastPush.At.After(seen.Since) {
		seen.Since = lastPush.At
	}
	if digest := Digest(fmt.Sprint(p.Head, p.Mergeability, p.Queued, p.Checks)); digest != seen.Digest {
		seen.Digest = digest
		seen.Changed = now
	}
	if p.Queued {
		seen.Queued = p.Head
	}
	p.Verdict = forge.Judge(p.PullRequest, forge.Circumstances{
		Grace:         grace,
		Age:           now.Sub(seen.Since).Abs(),
		Unchanged:     now.Sub(seen.Changed).Abs(),
		HasCI:         seen.HasCI,
		LacksWorkflow: p.lacksWorkflow,
		PushUnderway:  p.Head == lastPush.Previous && now.Sub(lastPush.PushedAt).Abs() < pushLag,
		MergeUnderway: now.Sub(before.Done.MergeRequested).Abs() < mergeLag,
		WasQueued:     seen.Queued == p.Head,
	})
	summary := cache.Summary{
		Number: p.Number, URL: p.URL, State: p.State, Checks: p.Verdict.Checks, Review: p.Decision(),
		Obstacle: p.Verdict.First().Kind, AsOf: now.Truncate(time.Second),
	}
	// A forge may leave out the checks of what has been merged.
	if p.State == forge.Merged && before.Head == p.Head && len(p.Checks) == 0 && before.Checks == forge.Passed {
		summary.Checks = before.Checks
	}
	p.stored = cache.Pull{
		Summary: summary, Title: p.Title, Head: p.Head, Base: p.Base, MergeCommit: p.MergeCommit,
		Commits: before.Commits, Shared: before.Shared, Seen: seen, Done: before.Done,
	}
	return p
}

// Digest is a short hash of a text, to store and compare.
func Digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:8])
}
