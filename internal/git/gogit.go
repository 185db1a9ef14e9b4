package git

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-git/go-billy/v5"
	"github.com/go-git/go-billy/v5/helper/chroot"
	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/storage/filesystem/dotgit"

	"github.com/iterative-works/iw/internal/paths"
)

// A ref is read through go-git where that is right and quick, which saves a subprocess, and
// through git everywhere else. This file is the go-git half. It peels no tag, knows no
// reftable, cuts SHA-256 ids short, and takes a ref that is a symbolic link for its target.

// packedLimit is the size of packed-refs beyond which go-git, which parses
// every line, is slower than starting git.
const packedLimit = 128 << 10

// goGitReadsIDs reports whether go-git gets the ids of this repository's refs right.
func (r *Repo) goGitReadsIDs() bool {
	return !UsesReftable(r.Common) && !configMentions(r.Common, "objectformat")
}

// configMentions looks for lower-case text in the repository's own config file. That is
// enough for settings that git or git-lfs write there themselves.
func configMentions(common, text string) bool {
	config, _ := paths.Read(filepath.Join(common, "config"))
	return bytes.Contains(bytes.ToLower(config), []byte(text))
}

// MayTrackPullRequests is false if no branch has a pull request as its upstream. It runs no git.
func (r *Repo) MayTrackPullRequests() bool {
	return configMentions(r.Common, "refs/pull/") || configMentions(r.Common, "refs/merge-requests/")
}

// isBranchRef reports whether rev is the full name of a local or remote branch.
func isBranchRef(rev string) bool {
	hasPrefix := strings.HasPrefix(rev, Heads) || strings.HasPrefix(rev, Remotes)
	return hasPrefix && plumbing.ReferenceName(rev).Validate() == nil
}

// goGitTip is the commit that a branch or HEAD in gitDir stands for, or empty if there is
// none. Unless ok, git must be asked. The caller has checked goGitReadsIDs.
func (r *Repo) goGitTip(gitDir, name string) (id string, ok bool) {
	const maxDepth = 5 // of symbolic refs, as in git
	for range maxDepth {
		if (name != "HEAD" && !isBranchRef(name)) || r.isSlowToFind(gitDir, name) {
			return "", false
		}
		ref, err := readRef(gitDir, name)
		switch {
		case errors.Is(err, plumbing.ErrReferenceNotFound):
			return "", true
		case err != nil:
			return "", false
		case ref.Type() == plumbing.HashReference:
			return ref.Hash().String(), !ref.Hash().IsZero()
		}
		gitDir = r.Common
		name = ref.Target().String()
	}
	return "", false
}

// isSlowToFind reports whether go-git would search a large packed-refs for the ref.
func (r *Repo) isSlowToFind(gitDir, name string) bool {
	packed, err := os.Stat(filepath.Join(r.Common, "packed-refs"))
	return err == nil && packed.Size() >= packedLimit && !paths.Exists(filepath.Join(gitDir, name))
}

var errSymlinkRef = errors.New("the ref is a symbolic link")

// readRef reads one ref, and does not follow it if it is symbolic.
func readRef(gitDir, name string) (*plumbing.Reference, error) {
	if _, err := os.Readlink(filepath.Join(gitDir, name)); err == nil { // core.preferSymlinkRefs
		return nil, errSymlinkRef
	}
	return dotgit.New(filesIn(gitDir)).Ref(plumbing.ReferenceName(name))
}

// packedTips has the id of each branch in packed-refs, local or remote.
func (r *Repo) packedTips() (map[string]string, error) {
	refs, err := dotgit.New(withoutLooseRefs{filesIn(r.Common)}).Refs()
	tips := map[string]string{}
	for _, ref := range refs {
		if name := ref.Name(); name.IsBranch() || name.IsRemote() {
			tips[name.String()] = ref.Hash().String()
		}
	}
	return tips, err
}

// filesIn is a folder as go-git takes it. Unlike osfs.New it resolves no links, which
// would cost a system call for each folder of each path.
func filesIn(dir string) billy.Filesystem {
	return chroot.New(struct{ billy.Basic }{osfs.Default}, dir)
}

// withoutLooseRefs is a git folder whose folder of refs looks empty.
type withoutLooseRefs struct{ billy.Filesystem }

func (withoutLooseRefs) ReadDir(string) ([]fs.FileInfo, error) { return nil, nil }
