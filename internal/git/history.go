package git

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/iterative-works/iw/internal/paths"
)

// Summary is what a list shows of a commit.
type Summary struct {
	Subject string
	Time    time.Time
}

// History asks about a repository's commits, and how they relate.
type History struct{ repo *Repo }

// History is the repository's History.
func (r *Repo) History() History { return History{repo: r} }

// Summaries describes the commits with these full ids, with one git.
func (h History) Summaries(ctx context.Context, ids []string) (map[string]Summary, error) {
	cmd := h.repo.Command("rev-list", "--no-walk=unsorted", "--ignore-missing", "--encoding=UTF-8", "--format=%x00%H %ct %s%x00", "--stdin")
	out, err := withLines(cmd, ids).Output(ctx)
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
	return Combiner{Dir: dir}.IsAncestor(ctx, commit, head)
}

// HoldsFetched is IsAncestor for a commit that a forge has named. It is false if the commit has not been
// fetched, and does not make a partial clone fetch it.
func (h History) HoldsFetched(ctx context.Context, head, commit string) bool {
	held, _ := Combiner{Dir: h.repo.Root(), env: []string{"GIT_NO_LAZY_FETCH=1"}}.IsAncestor(ctx, commit, head)
	return held
}

// MergeBase is where two commits forked. It is empty for unrelated histories.
func MergeBase(ctx context.Context, dir, one, other string) (string, error) {
	return textOrNone(ctx, Command(dir, "merge-base", one, other))
}

// VerifySignature fails unless the commit is signed with a key of at least this trust level.
func VerifySignature(ctx context.Context, dir, commit, level string) error {
	_, err := Text(ctx, dir, "-c", "gpg.minTrustLevel="+level, "verify-commit", commit)
	return err
}

// ChangedBetween lists the files that differ between two commits.
func (h History) ChangedBetween(ctx context.Context, one, other string) ([]string, error) {
	if one == other {
		return nil, nil
	}
	return Combiner{Dir: h.repo.Root()}.changed(ctx, one, other)
}

// EverHeld reports whether commit was ever part of the branch, as far back as the branch's reflog goes.
// It is false if the branch no longer exists.
func (h History) EverHeld(ctx context.Context, branch, commit string) (bool, error) {
	if known, err := Commit(ctx, h.repo.Root(), commit); known == "" {
		return false, err
	}
	tips, err := h.repo.Text(ctx, "rev-list", "--walk-reflogs", "--ignore-missing", Heads+branch, "--")
	if err != nil {
		return false, err
	}
	revisions := append([]string{commit}, excluding(strings.Fields(tips)...)...)
	beyond, err := withLines(h.repo.Command("rev-list", "--max-count=1", "--stdin"), revisions).Output(ctx)
	return err == nil && len(beyond) == 0, err
}

// IsShallow reports whether the clone lacks some of its history.
func (h History) IsShallow() bool { return paths.Exists(filepath.Join(h.repo.Common, "shallow")) }

// CountOwn counts the commits of tip that none of the others has. It ignores an empty string among others.
func (h History) CountOwn(ctx context.Context, tip string, others ...string) (int, error) {
	out, err := h.repo.Text(ctx, slices.Concat([]string{"rev-list", "--count", tip}, excluding(others...), []string{"--"})...)
	if err != nil {
		return 0, err
	}
	return strconv.Atoi(out)
}

// RenamedFrom finds which of the branches was once called ref, according to its reflog. It is empty if
// none was.
func (h History) RenamedFrom(ctx context.Context, ref string, branches []string) (string, error) {
	args := []string{"log", "--walk-reflogs", "--ignore-missing", "--no-show-signature", "--max-count=1", "--format=%gD",
		"--fixed-strings", "--grep-reflog=Branch: renamed " + ref + " to "}
	for _, branch := range branches {
		args = append(args, Heads+branch)
	}
	entry, err := h.repo.Text(ctx, append(args, "--")...)
	name, _, _ := strings.Cut(entry, "@{")
	return strings.TrimPrefix(name, Heads), err
}
