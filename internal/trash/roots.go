package trash

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/iterative-works/iw/internal/git"
)

// roots is everything in a worktree that refers to git objects.
type roots struct {
	index indexState
	tip   string
	// reflog is that of a branch which is to be deleted.
	reflog string
	// named are the ids in all of these and in the admin folder. Some may be words that only look like ids.
	named []string
}

func (r roots) equal(other roots) bool {
	return r.index == other.index && r.tip == other.tip && slices.Equal(r.named, other.named)
}

func (c removal) rootsOf(ctx context.Context, w git.Worktree) (roots, error) {
	b := c.t.branches
	head, err := c.t.repo.HeadCommit(ctx, w)
	r := roots{index: stateOf(w.Admin, head), tip: head}
	if err == nil && w.Detached {
		r.tip, err = b.tipOf(ctx, w.Branch)
	}
	if err == nil && c.journal.DeleteBranch && r.tip != "" {
		r.reflog, err = b.reflog(ctx, w.Branch)
	}
	if err != nil {
		return r, err
	}
	r.named, err = namedIn(w.Admin)
	r.named = append(r.named, idsIn(r.reflog, false)...)
	if err == nil && git.UsesReftable(w.Admin) {
		var more []string
		more, err = namedInReftable(ctx, w.Admin)
		r.named = append(r.named, more...)
	}
	r.named = slices.DeleteFunc(append(r.named, head, r.tip), func(id string) bool { return strings.Trim(id, "0") == "" })
	slices.Sort(r.named)
	r.named = slices.Compact(r.named)
	return r, err
}

func isID(word string) bool { return (len(word) == 40 || len(word) == 64) && isHex(word) }

func isHex(word string) bool { return strings.Trim(word, "0123456789abcdef") == "" }

// namedIn collects the object ids in an admin folder: in the reflog, the per-worktree refs, and the state
// of an operation in progress. It searches every file that could have one, so that it also works with
// files that a later git adds.
func namedIn(admin string) ([]string, error) {
	var named []string
	err := filepath.WalkDir(admin, func(path string, d fs.DirEntry, err error) error {
		if err != nil {
			return ignoreAbsent(err)
		}
		top, _, _ := strings.Cut(strings.TrimPrefix(path, admin+"/"), "/")
		top, _, _ = strings.Cut(top, ".")
		// Git itself does not keep what only FETCH_HEAD names.
		if slices.Contains([]string{"index", "sharedindex", "modules", "iw", "reftable", "lfs",
			"gitdir", "commondir", "locked", "FETCH_HEAD"}, top) {
			if d.IsDir() {
				return fs.SkipDir
			}
			return nil
		}
		if !d.Type().IsRegular() {
			return nil
		}
		data, err := os.ReadFile(path)
		named = append(named, idsIn(string(data), strings.Contains(d.Name(), "todo"))...)
		return ignoreAbsent(err)
	})
	return named, err
}

// idsIn picks the words that could be ids. To-do lists abbreviate theirs.
func idsIn(text string, abbreviated bool) []string {
	const shortest = 4
	var ids []string
	for word := range strings.FieldsSeq(text) {
		if isID(word) || (abbreviated && len(word) >= shortest && isHex(word)) {
			ids = append(ids, word)
		}
	}
	return ids
}

// namedInReftable is namedIn for the refs and the reflog of a repository that uses reftable.
func namedInReftable(ctx context.Context, admin string) ([]string, error) {
	refs, err := lines(ctx, plumbing(admin, "for-each-ref", "--include-root-refs", "--format=%(objectname)",
		"*HEAD", "AUTO_MERGE", "MERGE_AUTOSTASH", "BISECT_*", "refs/worktree", "refs/bisect", "refs/rewritten"))
	log, logErr := lines(ctx, plumbing(admin, "rev-list", "--walk-reflogs", "--ignore-missing", "HEAD", "--"))
	return append(refs, log...), errors.Join(err, logErr)
}

func ignoreAbsent(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
