package git

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/iterative-works/iw/internal/paths"
)

// The prefixes of refs' full names.
const (
	Heads   = "refs/heads/"
	Remotes = "refs/remotes/"
	Tags    = "refs/tags/"
)

// ShortName is a branch, a remote's branch or a tag as a user would type it.
func ShortName(ref string) string {
	for _, prefix := range []string{Heads, Remotes, Tags} {
		if short, ok := strings.CutPrefix(ref, prefix); ok {
			return short
		}
	}
	return ref
}

// HasRef reports whether a ref, given by its full name, stands for a commit.
func (r *Repo) HasRef(ctx context.Context, name string) (bool, error) {
	id, err := r.Tip(ctx, name)
	return id != "", err
}

// Tip resolves rev to a commit id, or to nothing if it names none. A local or remote
// branch usually costs no subprocess.
func (r *Repo) Tip(ctx context.Context, rev string) (string, error) {
	if isBranchRef(rev) && r.goGitReadsIDs() {
		if id, ok := r.goGitTip(r.Common, rev); ok {
			return id, nil
		}
	}
	return Commit(ctx, r.Root(), rev)
}

// HeadCommit is the commit of a worktree's HEAD, or empty on a branch without commits.
// It needs only the worktree's git folder.
func (r *Repo) HeadCommit(ctx context.Context, w Worktree) (string, error) {
	if r.goGitReadsIDs() {
		if id, ok := r.goGitTip(w.Admin, "HEAD"); ok {
			return id, nil
		}
	}
	return textOrNone(ctx, rawCommand(w.Admin, "rev-parse", "--verify", "--quiet", "HEAD"))
}

// Tips has the commit of each of these local or remote branches that exists, by its
// full name. It costs one subprocess at most.
func (r *Repo) Tips(ctx context.Context, refs ...string) (map[string]string, error) {
	if !r.goGitReadsIDs() {
		return r.listTips(ctx, refs...)
	}
	tips := map[string]string{}
	for _, ref := range refs {
		id, ok := r.goGitTip(r.Common, ref)
		if !ok {
			return r.listTips(ctx, refs...)
		}
		if id != "" {
			tips[ref] = id
		}
	}
	return tips, nil
}

// listTips asks git for the id of each ref that has one of these names, or lies below one.
func (r *Repo) listTips(ctx context.Context, names ...string) (map[string]string, error) {
	out, err := r.Text(ctx, append([]string{"for-each-ref", "--format=%(objectname) %(refname)"}, names...)...)
	tips := map[string]string{}
	for line := range strings.Lines(out) {
		id, ref, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		tips[ref] = id
	}
	return tips, err
}

// Commit resolves rev, as seen from dir, to a commit id. It is empty when rev
// names none.
func Commit(ctx context.Context, dir, rev string) (string, error) {
	return textOrNone(ctx, Command(dir, "rev-parse", "--verify", "--quiet", "--end-of-options", rev+"^{commit}"))
}

// Qualify gives the local or remote branch at the start of rev its full name, so that a tag of the same
// name cannot win: main~2 becomes refs/heads/main~2. Any other rev is unchanged.
func (r *Repo) Qualify(ctx context.Context, rev string) string {
	name := rev
	if end := strings.IndexAny(rev, "~^"); end >= 0 {
		name = rev[:end]
	}
	if !ValidBranch(name) || strings.HasPrefix(name, "refs/") {
		return rev
	}
	for _, prefix := range []string{Heads, Remotes} {
		if has, _ := r.HasRef(ctx, prefix+name); has {
			return prefix + rev
		}
	}
	return rev
}

// FullName is the ref that name stands for, as seen from dir. It is empty if that is no ref.
func FullName(ctx context.Context, dir, name string) string {
	ref, _ := Text(ctx, dir, "rev-parse", "--verify", "--quiet", "--symbolic-full-name", "--end-of-options", name)
	return ref
}

// RefNames lists the full names that match one of the prefixes or globs, without the remotes' HEADs.
func (r *Repo) RefNames(ctx context.Context, patterns ...string) ([]string, error) {
	out, err := r.Text(ctx, append([]string{"for-each-ref", "--format=%(refname)"}, patterns...)...)
	names := slices.DeleteFunc(strings.Split(out, "\n"), func(ref string) bool { return ref == "" || strings.HasSuffix(ref, "/HEAD") })
	return names, err
}

// TipReader returns a function like Tip, for asking about many branches of which most may not exist. It reads the
// list of refs once, so it may miss a later change.
func (r *Repo) TipReader() func(ctx context.Context, ref string) (string, error) {
	goGit := r.goGitReadsIDs()
	var (
		once    sync.Once
		listed  map[string]string
		listErr error
	)
	return func(ctx context.Context, ref string) (string, error) {
		isLoose := goGit && paths.Exists(filepath.Join(r.Common, ref))
		if isLoose || !isBranchRef(ref) {
			return r.Tip(ctx, ref)
		}
		once.Do(func() {
			if goGit {
				listed, listErr = r.packedTips()
			} else {
				listed, listErr = r.listTips(ctx, Heads, Remotes)
			}
		})
		return listed[ref], listErr
	}
}

// ValidBranch reports whether git accepts name for a branch.
func ValidBranch(name string) bool {
	return name != "HEAD" && !strings.HasPrefix(name, "-") && plumbing.NewBranchReferenceName(name).Validate() == nil
}
