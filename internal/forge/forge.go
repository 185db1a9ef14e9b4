// Package forge is what iw needs of a host of pull requests. Each service has a
// folder below this one, and passes the suite in forgetest.
package forge

import (
	"context"

	"github.com/iterative-works/iw/internal/apiclient"
)

// Forge is one repository's pull requests. All text that it returns has been
// through apiclient.Text or apiclient.Line.
type Forge interface {
	// Find gives each branch of the source repository its open pull request, or
	// else its newest. A branch that has none is left out.
	Find(ctx context.Context, branches []string) (map[string]PullRequest, error)
	Get(ctx context.Context, number int) (PullRequest, error)
	// Create returns the new pull request's number.
	Create(ctx context.Context, proposal Proposal) (int, error)
	Retarget(ctx context.Context, number int, base string) error
	// Checks are those of pr.Head.
	Checks(ctx context.Context, pr PullRequest) ([]Check, error)
	// Log is the end of a check's output, or empty if the forge does not have it.
	Log(ctx context.Context, check Check) (string, error)
	// Unresolved lists the comments in the review threads that are still open.
	Unresolved(ctx context.Context, number int) ([]Comment, error)
	// Merge fails unless commit is the pull request's head.
	Merge(ctx context.Context, number int, commit string, method Method) error
}

// Repos are the two ends of a pull request. They differ only for a fork.
type Repos struct{ Target, Source apiclient.Repo }

// Head names a branch as GitHub and Gitea want it for a new pull request.
func (r Repos) Head(branch string) string {
	if r.Source.Same(r.Target) {
		return branch
	}
	return r.Source.Owner() + ":" + branch
}

// BatchSize is how many branches one request asks about, where a forge can.
const BatchSize = 20

// State is where a pull request stands.
type State string

// The states.
const (
	Draft  State = "draft"
	Open   State = "open"
	Merged State = "merged"
	Closed State = "closed"
)

// Live reports whether the pull request can still be merged, now or once it is ready.
func (s State) Live() bool { return s == Draft || s == Open }

// PullRequest is a pull request, or GitLab's merge request.
type PullRequest struct {
	Number int
	URL    string
	Title  string
	State  State
	// Branch is to be merged into Base. Head is the commit that the forge has for it.
	Branch, Base, Head string
	// MergeCommit is the last commit that its merge put on Base. GitLab names none for a fast-forward.
	MergeCommit string
	// Checks and Reviews may be left out unless the state is Live.
	Checks Outcome
	// Reviews are the standing verdicts of members, one for each.
	Reviews []Review
	// NeedsApproval is set when the forge's rules ask for more approvals.
	NeedsApproval bool
	// Blocked says why the forge's rules do not allow a merge now. It is empty if they do.
	Blocked string
}

// Proposal is a pull request to be opened.
type Proposal struct {
	Branch, Base string
	Title, Body  string
	Draft        bool
}

// Method is how a pull request's commits reach its base.
type Method string

// The methods.
const (
	MergeCommit Method = "merge"
	Squash      Method = "squash"
	Rebase      Method = "rebase"
)

// Prefer adds pr to what Find has found, where candidates come the newest first.
func Prefer(found map[string]PullRequest, pr PullRequest) {
	if newer, ok := found[pr.Branch]; !ok || pr.State.Live() && !newer.State.Live() {
		found[pr.Branch] = pr
	}
}

// Missing names the pull request that a request did not find.
func Missing(err error, number int, repo apiclient.Repo) error {
	return apiclient.Missing(err, "Pull request %d not found in repository %s", number, repo.Path)
}
