package git

import (
	"context"
	"slices"
	"strings"
)

// Authored is a commit, with the details that survive an amend, a rebase or a cherry-pick.
type Authored struct {
	ID string
	// Stamp is its author's address, its author date and its subject.
	Stamp string
	// From is the revision from which it was reached.
	From string
}

// Authored lists the commits that the revisions have and none of others has, children
// before their parents. It passes over a revision that git no longer has.
func (h History) Authored(ctx context.Context, revisions, others []string) ([]Authored, error) {
	cmd := h.repo.Command("log", "-z", "--topo-order", "--no-show-signature", "--encoding=UTF-8", "--format=%H %S %ae %at %s", "--ignore-missing", "--stdin", "--")
	lines, err := fieldsOf(ctx, withLines(cmd, slices.Concat(revisions, excluding(others...))))
	var commits []Authored
	for _, line := range lines {
		if fields := strings.SplitN(line, " ", 3); len(fields) == 3 {
			commits = append(commits, Authored{ID: fields[0], From: fields[1], Stamp: fields[2]})
		}
	}
	return commits, err
}

// RefsWithout lists the refs under the prefixes that have none of the commits in their history.
func (h History) RefsWithout(ctx context.Context, commits, prefixes []string) ([]string, error) {
	args := []string{"for-each-ref", "--format=%(refname)"}
	for _, commit := range commits {
		args = append(args, "--no-contains="+commit)
	}
	out, err := h.repo.Text(ctx, append(args, prefixes...)...)
	return strings.Fields(out), err
}

// OnlyFollowed reports whether the branch's reflog shows nothing but its creation and the
// moves that Builder.Register has made. Such a branch has no commit of the user's.
func (h History) OnlyFollowed(ctx context.Context, branch string) bool {
	out, err := h.repo.Text(ctx, "log", "--walk-reflogs", "--no-show-signature", "--format=%gs", Heads+branch, "--")
	for strings.HasPrefix(out, followMessage+"\n") {
		out = strings.TrimPrefix(out, followMessage+"\n")
	}
	return err == nil && strings.HasPrefix(out, "branch: Created from ") && !strings.Contains(out, "\n")
}
