package git

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/iterative-works/iw/internal/run"
)

// Summary is what a list shows of a commit.
type Summary struct {
	Subject string
	Time    time.Time
}

// History asks about a repository's commits, and how they relate.
type History struct{ repo *Repo }

// History is that of this repository.
func (r *Repo) History() History { return History{repo: r} }

// Summaries describes the commits with these full ids, with one git.
func (h History) Summaries(ctx context.Context, ids []string) (map[string]Summary, error) {
	cmd := h.repo.Command("rev-list", "--no-walk=unsorted", "--ignore-missing", "--encoding=UTF-8", "--format=%x00%H %ct %s%x00", "--stdin")
	cmd.Stdin = strings.NewReader(strings.Join(ids, "\n") + "\n")
	out, err := cmd.Output(ctx)
	found := map[string]Summary{}
	for n, part := range strings.Split(string(out), "\x00") {
		if col := strings.SplitN(part, " ", 3); n%2 == 1 && len(col) == 3 {
			seconds, _ := strconv.ParseInt(col[1], 10, 64)
			found[col[0]] = Summary{Subject: col[2], Time: time.Unix(seconds, 0).UTC()}
		}
	}
	return found, err
}

// Distance counts the commits that only head has, and those that only base has.
// Both are ids.
func (h History) Distance(ctx context.Context, head, base string) (ahead, behind int, err error) {
	out, err := h.repo.Text(ctx, "rev-list", "--left-right", "--count", head+"..."+base, "--")
	if err == nil {
		_, err = fmt.Sscan(out, &ahead, &behind)
	}
	return ahead, behind, err
}

// IsAncestor reports whether commit is in the history of head, or is head.
func IsAncestor(ctx context.Context, dir, commit, head string) (bool, error) {
	return Combiner{Dir: dir}.isAncestor(ctx, commit, head)
}

// HoldsFetched is IsAncestor for a commit that a forge has named. It is false for one
// that has not been fetched, and a partial clone does not go and get it.
func (h History) HoldsFetched(ctx context.Context, head, commit string) bool {
	held, _ := Combiner{Dir: h.repo.Root(), env: []string{"GIT_NO_LAZY_FETCH=1"}}.isAncestor(ctx, commit, head)
	return held
}

// MergeBase is where two commits forked. It is empty for unrelated histories.
func MergeBase(ctx context.Context, dir, one, other string) (string, error) {
	id, err := Text(ctx, dir, "merge-base", one, other)
	if run.ExitCode(err) == 1 {
		return "", nil
	}
	return id, err
}

// VerifySignature fails unless the commit is signed with a key of at least this trust level.
func VerifySignature(ctx context.Context, dir, commit, level string) error {
	_, err := Text(ctx, dir, "-c", "gpg.minTrustLevel="+level, "verify-commit", commit)
	return err
}
