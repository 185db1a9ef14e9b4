// Package forge is what iw needs of a host of pull requests, and the verdict on
// whether one may merge. Each service has a folder below this one, and passes the
// suite in forgetest.
package forge

import (
	"context"
	"strings"
	"time"

	"github.com/iterative-works/iw/internal/apiclient"
)

// Forge is one repository's pull requests. All text that it returns has been
// through apiclient.Text or apiclient.Line.
type Forge interface {
	Reader
	Writer
}

// Reader is the requests that change nothing.
type Reader interface {
	// Find gives each branch of the source repository its open pull request, or
	// else its newest. A branch that has none is left out.
	Find(ctx context.Context, branches []string) (map[string]PullRequest, error)
	Get(ctx context.Context, number int) (PullRequest, error)
	// Checks lists the checks of pr.Head job by job, where pr.Checks may be only their sum.
	Checks(ctx context.Context, pr PullRequest) ([]Check, error)
	// Log is the end of a check's output, or empty if the forge does not have it.
	Log(ctx context.Context, check Check) (string, error)
	// Comments lists the conversation, the texts of reviews, and the threads that are still open.
	// With an error that is apiclient.IsRefusal, it may give those that the login can read.
	Comments(ctx context.Context, number int) ([]Comment, error)
	// Commits lists the ids of a pull request's commits.
	Commits(ctx context.Context, number int) ([]string, error)
	// HasHadChecks reports whether any of the repository's latest pull requests has a check.
	HasHadChecks(ctx context.Context) (bool, error)
	// Methods lists the ways in which pr may be merged, the default first.
	Methods(ctx context.Context, pr PullRequest) ([]Method, error)
}

// Writer is the requests that change a pull request. If one of them fails with an
// error that is apiclient.Unanswered, it may have had its effect all the same.
type Writer interface {
	// Create returns the new pull request's number.
	Create(ctx context.Context, proposal Proposal) (int, error)
	Update(ctx context.Context, pr PullRequest, change Change) error
	// RequestReviews adds to the reviewers. A name with a slash is a team.
	RequestReviews(ctx context.Context, pr PullRequest, names []string) error
	// Merge fails unless pr.Head is still the head. Where the base has a merge queue, it joins
	// that instead. With admin it asks the forge to pass over its rules, and over the queue.
	Merge(ctx context.Context, pr PullRequest, method Method, admin bool) error
}

// Repos are the two ends of a pull request, under the names that the git remotes
// have for them. They differ only for a fork.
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

// RecentPulls is how many pull requests HasHadChecks looks at.
const RecentPulls = 5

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
	Number      int
	URL         string
	Title, Body string
	State       State
	// Repo is the repository's present path, which is not the remote's after a rename or a transfer.
	Repo string
	// Branch is to be merged into Base. Head is the commit that the forge has for it.
	Branch, Base, Head string
	// FromFork is set if Branch is in another repository than Base.
	FromFork bool
	// MergeCommit is the last commit that its merge put on Base. GitLab names none for a fast-forward.
	MergeCommit string
	// Updated is when anything about it last changed.
	Updated time.Time

	// The rest may be left out unless the state is Live.

	// Checks are those of Head, and those that the base requires and Head still lacks.
	Checks []Check
	// Reviews has the latest decision of each member who has reviewed it.
	Reviews []Review
	// NeedsApproval is set when the forge's rules ask for more approvals.
	NeedsApproval bool
	Mergeability  Mergeability
	// Rule is set if the forge's rules forbid the merge. It says why, as far as the forge does.
	Rule string
	// HasQueue is set if Base takes its merges through a merge queue or train, and Queued once this is in it.
	HasQueue, Queued bool
}

// Mergeability is whether a pull request's branch fits its base.
type Mergeability int

// What a forge can say of that.
const (
	Mergeable Mergeability = iota
	// Computing is for a forge that has not worked it out yet.
	Computing
	// ComputingOrConflicting is for Gitea, which has one answer for both.
	ComputingOrConflicting
	Conflicting
	// Outdated is for a base that takes only branches that have its latest commit.
	Outdated
)

// Proposal is a pull request to be opened.
type Proposal struct {
	Branch, Base string
	Title, Body  string
	Draft        bool
}

// Change is an edit of a pull request. What is empty stays as it is.
type Change struct{ Base, Title, Body string }

// Fields is the change as a request's body, given the forge's names for the base and the body.
func (c Change) Fields(base, body string) apiclient.Object {
	fields := apiclient.Object{}
	for name, value := range map[string]string{base: c.Base, "title": c.Title, body: c.Body} {
		if value != "" {
			fields[name] = value
		}
	}
	return fields
}

// Method is how a pull request's commits reach its base.
type Method string

// The methods that the user can ask for. A forge may have others as its default.
const (
	MergeCommit Method = "merge"
	Squash      Method = "squash"
	Rebase      Method = "rebase"
)

// Prefer stores pr as its branch's pull request if the branch has none yet, or if pr is Live and the stored one is
// not. Call it with the newest pull request first.
func Prefer(found map[string]PullRequest, pr PullRequest) {
	if newer, ok := found[pr.Branch]; !ok || (pr.State.Live() && !newer.State.Live()) {
		found[pr.Branch] = pr
	}
}

// Missing names the pull request that a request did not find.
func Missing(err error, number int, repo apiclient.Repo) error {
	return apiclient.Missing(err, "Pull request %d not found in repository %s", number, repo.Path)
}

// ReviewerFields is the body with which GitHub and Gitea are asked for reviews.
func ReviewerFields(names []string) apiclient.Object {
	people, teams := []string{}, []string{}
	for _, name := range names {
		if _, team, isTeam := strings.Cut(name, "/"); isTeam {
			teams = append(teams, team)
		} else {
			people = append(people, name)
		}
	}
	return apiclient.Object{"reviewers": people, "team_reviewers": teams}
}
