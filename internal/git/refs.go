package git

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/storage/filesystem/dotgit"

	"github.com/iterative-works/iw/internal/paths"
)

// The prefixes of refs' full names.
const (
	Heads   = "refs/heads/"
	Remotes = "refs/remotes/"
	Tags    = "refs/tags/"
)

// packedLimit is the size of packed-refs beyond which go-git, which parses
// every line, is slower than starting git.
const packedLimit = 128 << 10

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

// Tip is Commit for the repository as a whole. A branch, local or remote, as a
// rule costs no subprocess.
func (r *Repo) Tip(ctx context.Context, rev string) (string, error) {
	if r.goGitReads(rev) {
		ref, err := dotgit.New(osfs.New(r.Common)).Ref(plumbing.ReferenceName(rev))
		if errors.Is(err, plumbing.ErrReferenceNotFound) {
			return "", nil
		}
		if err == nil && !ref.Hash().IsZero() {
			return ref.Hash().String(), nil
		}
	}
	return Commit(ctx, r.Root(), rev)
}

// goGitReads reports whether go-git is right and quick about rev. It peels no
// tag, knows no reftable, and cuts sha256 ids short.
func (r *Repo) goGitReads(rev string) bool {
	isBranch := strings.HasPrefix(rev, Heads) || strings.HasPrefix(rev, Remotes)
	if !isBranch || plumbing.ReferenceName(rev).Validate() != nil || usesReftable(r.Common) || namesObjectFormat(r.Common) {
		return false
	}
	packed, err := os.Stat(filepath.Join(r.Common, "packed-refs"))
	return err != nil || packed.Size() < packedLimit || readLine(filepath.Join(r.Common, rev)) != ""
}

// namesObjectFormat needs no parser, since git takes extensions from this one file.
func namesObjectFormat(common string) bool {
	config, _ := paths.Read(filepath.Join(common, "config"))
	return bytes.Contains(bytes.ToLower(config), []byte("objectformat"))
}

// Commit resolves rev, as seen from dir, to a commit id. It is empty when rev
// names none.
func Commit(ctx context.Context, dir, rev string) (string, error) {
	return textOrNone(ctx, Command(dir, "rev-parse", "--verify", "--quiet", "--end-of-options", rev+"^{commit}"))
}

// Qualify spells out the branch, local or remote, with which rev begins, so that it
// wins over a tag of its name: main~2 becomes refs/heads/main~2. Any other rev stays as it is.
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

// RefNames lists the full names under the prefixes, without the remotes' HEADs.
func (r *Repo) RefNames(ctx context.Context, prefixes ...string) ([]string, error) {
	out, err := r.Text(ctx, append([]string{"for-each-ref", "--format=%(refname)"}, prefixes...)...)
	names := slices.DeleteFunc(strings.Split(out, "\n"), func(ref string) bool { return ref == "" || strings.HasSuffix(ref, "/HEAD") })
	return names, err
}

// DeleteRef deletes one of iw's own refs, if it exists.
func (r *Repo) DeleteRef(ctx context.Context, ref string) error {
	return r.Command("update-ref", "-d", ref).Run(ctx)
}

// TipReader gives a Tip for many branches, local or remote, most of which may not
// exist. It reads packed-refs only once, so it does not see a later gc.
func (r *Repo) TipReader() func(ctx context.Context, ref string) (string, error) {
	packed := sync.OnceValue(func() []byte {
		text, _ := paths.Read(filepath.Join(r.Common, "packed-refs"))
		return text
	})
	reftable := usesReftable(r.Common)
	return func(ctx context.Context, ref string) (string, error) {
		loose := readLine(filepath.Join(r.Common, ref))
		if reftable || strings.HasPrefix(ref, Tags) || strings.HasPrefix(loose, "ref:") {
			return r.Tip(ctx, ref)
		}
		if loose != "" {
			return loose, nil
		}
		before, _, found := bytes.Cut(packed(), []byte(" "+ref+"\n"))
		if !found {
			return "", nil
		}
		return string(before[bytes.LastIndexByte(before, '\n')+1:]), nil
	}
}

// ValidBranch reports whether git accepts name for a branch.
func ValidBranch(name string) bool {
	return name != "HEAD" && !strings.HasPrefix(name, "-") && plumbing.NewBranchReferenceName(name).Validate() == nil
}
