package source

import "github.com/iterative-works/iw/internal/git"

// Fetching is a remote's branch or pull request that is about to be fetched.
type Fetching struct{ From git.Upstream }

// WhichRemote asks for the name of one of the remotes that have the branch.
type WhichRemote struct {
	Branch  string
	Remotes []string
}
