// Package landed says whether a branch's work has reached a base, by merge,
// rebase or squash. It only reads, takes no lock, and in doubt says no.
package landed

import (
	"context"
	"errors"

	"github.com/iterative-works/iw/internal/git"
)

// Relation is how a commit stands to a base.
type Relation string

// The relations.
const (
	// Unmerged holds changes that the base has never had.
	Unmerged Relation = "apart"
	// Contained is in the base's history: it was merged, or has no commits of its own.
	Contained Relation = "contained"
	// Copied had its changes put on the base by a rebase or a squash.
	Copied Relation = "copied"
	// Unsearched has no copy among what was searched, and the rest was too much to search.
	Unsearched Relation = "unsearched"
)

// compare relates the tip to the base. Unless the search is offline, a partial clone fetches the files that it needs.
func (s search) compare(ctx context.Context) (Relation, error) {
	if s.tip == s.base {
		return Contained, nil
	}
	fork, err := git.Fork(ctx, s.dir, s.tip, s.base, s.forkPoint)
	switch {
	case err != nil || fork == "" || fork == s.base:
		return Unmerged, err
	case fork == s.tip:
		return Contained, nil
	}
	s.fork = fork
	copied, err := s.copied(ctx)
	if copied {
		return Copied, nil
	}
	if errors.Is(err, errTooLarge) {
		return Unsearched, nil
	}
	return Unmerged, err
}

// Branch is a line of work.
type Branch struct {
	// Name is empty for a detached HEAD.
	Name string
	Tip  string
	// Start is the commit at which the branch was made, if that is known.
	Start string
	// ForkPoint, if set, is the last commit that is not the branch's own though the base lacks it.
	ForkPoint string
}

// Status is what has become of a branch.
type Status string

// The statuses.
const (
	Pending Status = "pending"
	// Empty has no commits of its own yet.
	Empty  Status = "empty"
	Landed Status = "landed"
	// EmptyOrLanded has no commit that the base lacks, and no reflog tells whether it ever had.
	EmptyOrLanded Status = "empty or landed"
	// PendingOrLanded has commits that the base lacks, and the search for their copies was cut short.
	PendingOrLanded Status = "pending or landed"
)

// IsCertain is false where the branch may have landed, but nothing shows it.
func (s Status) IsCertain() bool { return s != EmptyOrLanded && s != PendingOrLanded }

// LooksEmpty reports whether the branch has no commits that are known to be its own.
func (s Status) LooksEmpty() bool { return s == Empty || s == EmptyOrLanded }

// Of says what has become of a branch of the repository at dir. Its tip and the base are full commit ids.
func Of(ctx context.Context, dir string, b Branch, base string) (Status, error) {
	return search{dir: dir, tip: b.Tip, base: base}.status(ctx, b)
}

// OfOffline is Of, but fails where a partial clone would have to fetch.
func OfOffline(ctx context.Context, dir string, b Branch, base string) (Status, error) {
	return search{dir: dir, tip: b.Tip, base: base, offline: true}.status(ctx, b)
}

func (s search) status(ctx context.Context, b Branch) (Status, error) {
	if b.Tip == b.Start || b.Tip == b.ForkPoint {
		return Empty, nil
	}
	s.forkPoint = b.ForkPoint
	relation, err := s.compare(ctx)
	switch {
	case err != nil:
		return Pending, err
	case relation == Unmerged:
		return Pending, nil
	case relation == Unsearched:
		return PendingOrLanded, nil
	}
	return judgeByHistory(ctx, s.dir, b, s.base, relation)
}
